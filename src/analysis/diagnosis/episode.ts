// What detectors produce: episodes of a topic. A finding is one episode in words, and an incident is many.

import type { Row, Rows } from '../../model/rows';
import type { Severity } from '../../model/severity';
import type { Micros, TimeSpan } from '../../model/time';
import type { Rule } from '../knowledge/schema';
import type { SlowRequest } from '../requests/slow-requests';
import type { Stretch } from './stretches';
import type { Values } from './wording';

/**
 * - `alarm`: worth someone's time.
 * - `brief`: over too soon for that.
 * - `routine`: a part of a start or a shutdown.
 * - `background`: no fault, and reported only if it explains one.
 * - `minor`: too little to report, except as an effect.
 */
export const SIGNIFICANCES = ['alarm', 'brief', 'routine', 'background', 'minor'] as const;

export type Significance = (typeof SIGNIFICANCES)[number];

/** `unknown` means that the log ends too soon to tell, or would not show a recovery. */
export type State = 'ongoing' | 'recovered' | 'unknown';

export interface Episode extends Stretch {
  readonly topic: Topic;
  readonly severity: Severity;
  readonly significance: Significance;
  /** Where the detector knows better than the rhythm of the lines does. */
  readonly state?: State;
  /** The pods, Services or names that it is about. */
  readonly subjects?: readonly string[];
  /** Other names by which a cause or an effect may know it, such as the UIDs of its pods. */
  readonly aliases?: readonly string[];
  /** Its lines name a mistake in its own spec, which no trouble of the host or the cluster explains. */
  readonly isMistake?: boolean;
  /** The host that it is about, if that is not the one that logged it. */
  readonly host?: string;
  /** How long before its first line it may have begun. */
  readonly delay?: Micros;
  /** How long after a line its effects can go on, if that is longer than usual. */
  readonly lingers?: Micros;
  readonly downtime?: Downtime;
  /** A dying program's last words. Whatever episode has this line is its cause. */
  readonly lastWords?: Row;
  /** The episode that shows the same trouble better, where the detector knows it. */
  readonly signOf?: Episode;
  /** Overrides the topic's. */
  readonly incident?: string;
  /** The `NAME` or `NAME/SUBJECT` by which `finding:` selects it, if that is not its topic's name. */
  readonly selector?: string;
  /** The lines that show it, if they are more than its rows. */
  readonly evidence?: Rows;
  /** The slow requests that it is made of. Their records are its evidence. */
  readonly requests?: readonly SlowRequest[];
  /** A sentence for the details of its incident. */
  readonly note?: string;
}

/** A time in which a program was not running. It has effects beyond its lines: a dead server stays dead. */
export interface Downtime extends TimeSpan {
  readonly component: string;
  /** What holds meanwhile. */
  readonly condition?: string;
  /** False if the log gives no reason, so that what others say of its absence tells more. */
  readonly isExplained: boolean;
}

/** One kind of evidence, or one variant or subject of it. */
export interface Topic<Own extends Episode = Episode> extends Rule {
  readonly incident: string;
  /** Of several topics that show one condition, the lowest gives the title. Absent for 0. */
  readonly order?: number;
  /** Of one or more of its episodes together. `others` are the subjects of their signs. */
  factsOf(episodes: readonly Own[], rows: Rows, others: readonly string[]): Facts;
  /** A run of an episode's rows as an episode. Without this, an episode is never cut. */
  partOf?(episode: Own, rows: Rows): Own;
}

export interface Description {
  readonly title: string;
  /** The title as an effect of something else, if that reads differently. */
  readonly effect?: string;
  /** Whole sentences. */
  readonly details: readonly string[];
  /** The next read-only check. Never an order to delete, empty, remove or replace anything. */
  readonly advice: string;
  /** Where the cause lies: `etcd`, `apiserver`, `webhook`, `client`. Empty if that is unknown. */
  readonly component: string;
  /** The names to act on: a webhook, a user, a member, a flag, a file. */
  readonly subjects: readonly string[];
  /** Of what the title counts: requests, calls or lines. */
  readonly count: number;
}

/** What it gives of a description overrides the topic's words, but its details follow the topic's. */
export interface Facts extends Partial<Omit<Description, 'details'>> {
  readonly values?: Values;
  readonly details?: readonly (string | false | undefined)[];
  /** Another entry of detected.toml, whose words fit these episodes better. */
  readonly variant?: string;
  /** Advice can hold a command, so it gets one subject, which is quoted for the shell. */
  readonly subject?: string;
}

/** `flatMap` is ten times slower on lists this long. */
export function requestsOf(episodes: readonly Episode[]): SlowRequest[] {
  return ([] as SlowRequest[]).concat(...episodes.map(({ requests = [] }) => requests));
}
