// The shape of the knowledge. The TOML files explain their own keys, and docs/diagnosis.md those of a rule.

import type { Severity } from '../../model/severity';

/** Expressions are written as text, alone or in a list, and match in any letter case. */
export type Expressions = string | readonly string[];

export interface Matcher {
  /** Any of these. A rule without any goes by its target and error alone. */
  readonly match: readonly RegExp[];
  readonly unless: readonly RegExp[];
  /** Further expressions, only for their named groups. The first to give a name wins. */
  readonly captures: readonly RegExp[];
}

type Written<Entry> = Omit<Entry, keyof Matcher> & Partial<Record<keyof Matcher, Expressions>>;

/** Times are in seconds. */
export interface Thresholds {
  readonly minimum?: number;
  readonly within?: number;
  readonly apart?: number;
  readonly recurs?: number;
  readonly lasts?: number;
  readonly fades?: number;
  readonly grace?: number;
  readonly stays?: boolean;
  readonly background?: boolean;
}

/** A message, or a family of messages, that means something is wrong. */
export interface Rule extends Matcher, Thresholds {
  /** Unique. `finding:NAME` selects its lines. */
  readonly name: string;
  readonly kind: string;
  readonly condition?: string;
  /** Rules with the same value are reported as one incident. */
  readonly incident?: string;
  /** The kinds that a user's rule can cause. */
  readonly causes?: readonly string[];
  readonly target?: string;
  /** Names of errors or of their groups. Empty for any line. */
  readonly error?: readonly string[];
  readonly level?: Severity;
  readonly in?: readonly string[];
  /** `in` does not extend to programs that are unknown, or that host others. */
  readonly strict?: boolean;
  readonly exit?: boolean;
  readonly pod?: boolean;
  readonly witnesses?: boolean;
  /** In seconds: how long before its first line it may have begun, and how long after its last its effects go on. */
  readonly delay?: number;
  readonly lingers?: number;
  /** Code judges its lines, and detected.toml words them. */
  readonly detector?: string;
  readonly component?: string;
  readonly severity: Severity;
  readonly label: string;
  readonly title: string;
  readonly effect?: string;
  /** Whole sentences. */
  readonly detail?: string | readonly string[];
  readonly advice: string;
  /** From the user's configuration. */
  readonly isOwn?: boolean;
}

export type RuleEntry = Partial<Written<Rule>> & { readonly kind: string; readonly profile?: string };

export interface InnermostError extends Matcher {
  readonly name: string;
  readonly group?: string;
  readonly words: string;
  readonly check: string;
  readonly starting?: boolean;
  readonly delay?: number;
}

export interface Landmark extends Matcher {
  readonly type: string;
  readonly component?: string;
  /** Names of conditions or of rules. */
  readonly ends?: readonly string[];
  /** In seconds: how long before the last line of what it ends it can come. */
  readonly early?: number;
  /** It speaks only for the program that logs it. */
  readonly own?: boolean;
}

export interface Component {
  readonly name: string;
  readonly role: 'control-plane' | 'node' | 'host' | 'add-on' | 'tool';
  readonly names: string;
  readonly sources?: string;
  readonly hosts?: boolean;
  readonly announcesStop?: boolean;
  readonly mostBehind?: number;
  readonly absence?: string;
  readonly pod?: string;
}

export const SCOPES = [
  'same-process',
  'same-host',
  'seen-from-host',
  'seen-from-pod',
  'same-subject',
  'cluster',
] as const;

export interface Edge {
  readonly effect: string;
  readonly scope: (typeof SCOPES)[number];
  readonly because: string;
  readonly seldom?: boolean;
}

export interface Condition {
  readonly extent: 'cluster' | 'host' | 'workload';
  readonly causes?: readonly Edge[];
  readonly blocksWrites?: boolean;
  readonly signs?: readonly string[];
  readonly incident?: string;
}

export interface BlindSpot {
  readonly with?: readonly string[];
  readonly without?: readonly string[];
  readonly unseen: readonly string[];
  readonly sentence: string;
}

export interface KnowledgeData {
  readonly graph: Readonly<Record<string, Condition>>;
  readonly profiles: Readonly<Record<string, Thresholds>>;
  readonly detected: Readonly<Record<string, Partial<RuleEntry> & { readonly like?: string }>>;
  readonly components: readonly Component[];
  readonly landmarks: readonly Written<Landmark>[];
  readonly errors: readonly Written<InnermostError>[];
  readonly targets: readonly (RuleEntry & { readonly name: string })[];
  readonly causes: readonly RuleEntry[];
  readonly symptoms: readonly RuleEntry[];
  readonly routine: readonly string[];
  readonly blindSpots: readonly BlindSpot[];
}
