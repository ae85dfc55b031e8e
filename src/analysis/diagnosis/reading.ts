// Reads one line in three parts: what was called, the innermost error, and the rule that fits.

import { isAtLeast, type Severity } from '../../model/severity';
import { capturesIn, componentNamed, componentOfPod, ERRORS, LANDMARKS, RULES, TARGETS } from '../knowledge';
import type { InnermostError, Landmark, Rule } from '../knowledge/schema';
import { extentOf } from './graph';

/** Who logged a line, and how. */
export interface Witness {
  readonly component: string;
  readonly isWorkload: boolean;
  readonly severity: Severity;
  readonly isNoise: boolean;
  readonly isKlog: boolean;
}

export interface Reading {
  readonly rule: Rule;
  readonly error?: InnermostError;
  /** `subject` is the name to act on, and `why` a reason that tells one fault from another. */
  readonly names: Readonly<Record<string, string | undefined>>;
}

/** A part of the knowledge, in its order. */
export interface Candidates {
  readonly rules: readonly Rule[];
  readonly targets: readonly Rule[];
  readonly errors: readonly InnermostError[];
  readonly landmarks: readonly Landmark[];
}

const ALL: Candidates = { rules: RULES, targets: TARGETS, errors: ERRORS, landmarks: LANDMARKS };

export const FOR_LAST_WORDS: Candidates = { ...ALL, rules: RULES.filter(({ exit }) => exit) };

export function candidatesOf(rule: Rule): Candidates {
  return { ...ALL, rules: [rule] };
}

export function errorIn(line: string, errors = ERRORS): InnermostError | undefined {
  return errors.find(({ match }) => match.some((expression) => expression.test(line)));
}

/** From 1.21 the pod is a key; before, it is `name_namespace(uid)` in the text. */
const POD = [
  / pod=(?<namespace>[\w.-]+)\/(?<name>[\w.-]+)/,
  /(?<=["( ])(?<!in pod )(?<name>[a-z\d][a-z\d.-]*)_(?<namespace>[a-z\d-]+)\([\da-f-]{20,}\)/,
];

function podIn(line: string): string | undefined {
  const { namespace, name } = (POD[0]!.exec(line) ?? POD[1]!.exec(line))?.groups ?? {};
  return name && `${namespace}/${name}`;
}

/** After these, a line only passes on what a probe, a hook, a webhook or a storage driver answered. */
const BEFORE_ANSWER = [
  /\bprobe .* output=|.probe (failed|error):|" failed \(failure\):/i,
  /in Pod failed:|denied the request:/,
  /failed for volume .* : rpc error:(?!.*dial unix)|failed to provision volume with StorageClass \S+/,
];

/** A pod's "no space left" or "no leader" says nothing of its node or of etcd, unless it is the control plane's. */
function withoutAnswer(line: string): string {
  const found = BEFORE_ANSWER.find((expression) => expression.test(line))?.exec(line);
  return !found || componentOfPod(podIn(line) ?? '') ? line : line.slice(0, found.index + found[0].length);
}

export function readLine(whole: string, witness: Witness, candidates: Candidates): Reading | undefined {
  const line = candidates.rules[0]?.isOwn ? whole : withoutAnswer(whole);
  const error = errorIn(line, candidates.errors);
  let ofTarget: Record<string, string> | undefined;
  const target = candidates.targets.find((it) => runsIn(it, witness) && (ofTarget = capturesIn(it, line)));
  for (const rule of candidates.rules) {
    if (rule.target !== undefined && rule.target !== target?.name) continue;
    if (!allows(rule, error) || !reads(rule, witness, line)) continue;
    const own = capturesIn(rule, line);
    if (!own) continue;
    const names = line === whole ? own : capturesIn(rule, whole);
    return {
      rule,
      error,
      names: { ...(rule.target && ofTarget), ...names, ...(rule.pod && { subject: podIn(whole) }) },
    };
  }
  return undefined;
}

export function allows({ error: wanted = [] }: Rule, error: InnermostError | undefined): boolean {
  return wanted.length === 0 || wanted.some((name) => name === error?.name || name === error?.group);
}

/** A rule that quotes what it does not know must not quote what is known to be routine. */
export function quotesMessage({ title, isOwn }: Rule): boolean {
  return title.includes('{message}') && !isOwn;
}

/** Words that show a line to be about a call to Kubernetes. */
const OF_KUBERNETES = /k8s|kube|client-go|api ?server|\/apis?\b|\blease|namespace|\*v\d|(from|on) (the )?server/i;

function reads(rule: Rule, witness: Witness, line: string): boolean {
  // A workload has databases, logins and even an etcd of its own, which fail in the same words.
  const isOfCluster = extentOf(rule.condition) === 'cluster' && !rule.isOwn;
  if (isOfCluster && witness.isWorkload && !witness.isKlog && !OF_KUBERNETES.test(line)) return false;
  if (rule.level && !isAtLeast(witness.severity, rule.level)) return false;
  return runsIn(rule, witness) && !(witness.isNoise && quotesMessage(rule));
}

function runsIn(rule: Rule, { component, isWorkload }: Witness): boolean {
  if (rule.in?.includes(component)) return true;
  if (rule.strict) return false;
  const { role, hosts } = componentNamed(component) ?? {};
  if (role === 'tool') return rule.isOwn ?? false;
  // An event passes on what a kubelet or a controller says.
  return !rule.in || (!isWorkload && (component === '' || component === 'event' || (hosts ?? false)));
}
