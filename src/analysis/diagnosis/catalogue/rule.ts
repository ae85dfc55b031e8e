import { SEVERITIES, type Severity } from '../../../model/severity';

/** A message, or a family of messages, that means something is wrong. */
export interface MessageRule extends Mechanism, Thresholds {
  readonly kind: string;
  /**
   * Any of these, on the message, its error and its keys as `key=value`. A request reads
   * `HTTP 429 list pods by CLIENT: message`. Wording counts and level does not: JSON logs have none. The capture
   * `subject` is the name to act on, and each subject must pass the thresholds by itself.
   */
  readonly match: readonly RegExp[];
  /** Further expressions, only for their captures. The first to give a name wins. */
  readonly captures?: readonly RegExp[];
  /** The components whose logs it applies to, besides those that are unknown. By default, all. */
  readonly in?: readonly string[];
  /** It also reads what `is:noise` selects, which is harmless only for a while. */
  readonly readsNoise?: true;
  /** It applies only to a program's last words. */
  readonly onExit?: true;
  /** Where the cause lies. By default, the component that logged it. */
  readonly component?: string;
  readonly severity: Severity;
  /** At most 12 cells. */
  readonly label: string;
  /**
   * `{name}` is a capture, `{program}` who logged it, `{count}` the number of lines, `{cause}` the network error,
   * and `{others}` the subjects of what it includes.
   * A part in brackets is left out if a name in it is unknown.
   */
  readonly title: string;
  /** The title as an effect of something else, if that reads differently. */
  readonly effect?: string;
  readonly advice: string;
}

/** How one kind of trouble relates to others. */
export interface Mechanism {
  /** The kinds that it can cause, when the times agree too. */
  readonly causes?: readonly string[];
  /** The kinds that are another side of the same cause. */
  readonly includes?: readonly string[];
  /** Effects that go without saying: they are nested, and get no line of their own. */
  readonly implies?: readonly string[];
  /** What others call it in `causes`. By default, its kind. */
  readonly symptom?: string;
  /** All that have the same name here make one incident. By default, the kind. */
  readonly incident?: string;
  /** It repeats what its cause says, and so makes an incident no more serious. */
  readonly isEcho?: boolean;
  /** The user chose its severity, so it stays, however short or long ago the trouble. */
  readonly keepsSeverity?: boolean;
}

/** When lines are worth an alarm. */
export interface Thresholds {
  /** Fewer lines than this within a minute count only as an effect of something else. */
  readonly minimum?: number;
  /** This many episodes count, however few lines each has. */
  readonly recurs?: number;
  /** Seconds. What is over sooner is `info`; a quarter of this is enough if the log ends first. */
  readonly lasts?: number;
  /** Seconds. What was over sooner is `info` once the log has gone on for ten minutes without it. */
  readonly fades?: number;
  /** Seconds. It is routine during a shutdown, and for this long after a start. */
  readonly grace?: number;
}

export interface CatalogueEntry extends MessageRule {
  /** Where the wording comes from. */
  readonly upstream: string;
  /** A message that sets the rule off, and a near miss that does not. */
  readonly examples: readonly [firing: string, quiet: string];
}

export class RuleError extends Error {
  constructor(
    message: string,
    readonly key?: string,
  ) {
    super(message);
  }
}

const TEXT_KEYS = ['kind', 'match', 'severity', 'title', 'advice', 'component', 'label', 'effect'];
const NUMBER_KEYS = ['minimum', 'lasts', 'grace'];
const KEYS = [...TEXT_KEYS, ...NUMBER_KEYS, 'causes'];
const BUILT_IN_NAMES = ['program', 'count', 'cause', 'others'];
const LONGEST_LABEL = 12;

/** Checks a rule that was written as plain data, as in the configuration. */
export function validateRule(entry: unknown): MessageRule {
  if (typeof entry !== 'object' || entry === null || Array.isArray(entry)) {
    throw new RuleError('A rule is a table with kind, match and title.');
  }
  for (const [key, value] of Object.entries(entry)) checkType(key, value);
  const {
    kind,
    match,
    title,
    severity = 'warning',
    ...rest
  } = withSubject(entry as Record<string, string | undefined>);
  if (!kind || !match || !title) throw new RuleError(`A rule needs a ${!kind ? 'kind' : !match ? 'match' : 'title'}.`);
  if (!SEVERITIES.includes(severity as Severity)) {
    throw new RuleError(`"${severity}" is not a severity. Use info, warning, error or fatal.`, 'severity');
  }
  const label = kind.slice(0, LONGEST_LABEL);
  const rule = {
    advice: '',
    label,
    ...rest,
    kind,
    title,
    severity: severity as Severity,
    match: [compile(match)],
    keepsSeverity: true,
  };
  checkRule(rule);
  return rule;
}

/** With no `subject`, the title's first capture is one. Otherwise its commonest value would be blamed for every line. */
function withSubject(entry: Record<string, string | undefined>): Record<string, string | undefined> {
  const { match = '', title = '' } = entry;
  const name = [...title.matchAll(/\{(\w+)\}/g)].find(([, it]) => match.includes(`(?<${it}>`))?.[1];
  if (!name || match.includes('(?<subject>')) return entry;
  const renamed = ['match', 'title', 'effect', 'advice'].flatMap((key) =>
    key in entry
      ? [[key, entry[key]!.replace(new RegExp(`(?<=[?k]<)${name}(?=>)|(?<=\\{)${name}(?=\\})`, 'g'), 'subject')]]
      : [],
  );
  return { ...entry, ...Object.fromEntries(renamed) };
}

function checkType(key: string, value: unknown): void {
  if (!KEYS.includes(key)) throw new RuleError(`"${key}" is not a key of a rule. Use ${KEYS.join(', ')}.`, key);
  if (TEXT_KEYS.includes(key) && typeof value !== 'string') throw new RuleError(`${key} must be text.`, key);
  if (NUMBER_KEYS.includes(key) && !(typeof value === 'number' && value > 0)) {
    throw new RuleError(`${key} must be a number above zero.`, key);
  }
  if (key === 'causes' && !(Array.isArray(value) && value.every((kind) => typeof kind === 'string'))) {
    throw new RuleError('causes must be a list of kinds.', key);
  }
}

function compile(source: string): RegExp {
  try {
    return new RegExp(source, 'i');
  } catch (error) {
    throw new RuleError(`${(error as Error).message}.`, 'match');
  }
}

/** What the types cannot check. */
export function checkRule(rule: MessageRule): void {
  if (!/^[a-z][a-z\d-]*$/.test(rule.kind)) throw new RuleError('A kind is lower case, with hyphens: my-rule.', 'kind');
  if (rule.label.length > LONGEST_LABEL) throw new RuleError(`A label has at most ${LONGEST_LABEL} letters.`, 'label');
  if (rule.match.some((match) => match.test(''))) throw new RuleError('match would match every line.', 'match');
  const sources = [...rule.match, ...(rule.captures ?? [])].map(({ source }) => source).join();
  for (const key of ['title', 'effect', 'advice'] as const) {
    for (const [, name] of (rule[key] ?? '').matchAll(/\{(\w+)\}/g)) {
      if (BUILT_IN_NAMES.includes(name!) || sources.includes(`(?<${name}>`)) continue;
      throw new RuleError(`{${name}} is not captured. Write (?<${name}>...) in match.`, key);
    }
  }
}

/** The named captures of a rule in a line, or undefined if the rule does not match it. */
export function capturesIn(rule: MessageRule, line: string): Record<string, string> | undefined {
  let found: RegExpExecArray | null = null;
  if (!rule.match.some((match) => (found = match.exec(line)))) return undefined;
  const names: Record<string, string> = {};
  for (const result of [found, ...(rule.captures ?? []).map((capture) => capture.exec(line))]) {
    for (const [name, value] of Object.entries(result?.groups ?? {})) if (value) names[name] ??= value;
  }
  return names;
}
