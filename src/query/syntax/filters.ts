// What can stand before the colon of a term: every named field, and `is`, `since` and `until`.

import { fieldValue, type Traits } from '../../model/event';
import { NAMED_FIELDS, type FieldKey, type NamedField } from '../../model/fields';
import { SEVERITIES, SEVERITY_RANK, type Severity } from '../../model/severity';
import { parseDuration } from '../../text/duration';
import { toOneLine } from '../../text/escape';
import { QueryError, type Condition, type Operator, type Value } from './query';
import { parseMoment, type Bound } from './times';
import { ALIASES, nameTest, textTest, verbTest } from './values';

export interface Filter extends Pick<NamedField, 'name' | 'shortForms' | 'example' | 'description'> {
  /** Takes `<`, `<=`, `>` and `>=`. */
  readonly isOrdered?: boolean;
  /** Values to complete that do not come from the log. */
  readonly choices?: readonly string[];
  read(value: Value, operator: Operator): Condition;
}

const KINDS: ReadonlyMap<string, Condition> = new Map<string, Condition>([
  ['trace', { on: 'traits', test: (traits) => traits.isTrace }],
  ['request', { on: 'traits', test: (traits) => traits.isRequest }],
  ['long-running', { on: 'traits', test: (traits) => traits.isLongRunning }],
  ['noise', { on: 'classifier', test: (classifier, row) => classifier.isNoise(row) }],
]);

/** Any other field is matched as text. */
const READERS: Partial<Record<FieldKey, Filter['read']>> = {
  severity: readSeverity,
  source: readSource,
  resource: readName('resource'),
  input: readName('input'),
  verb: readVerb,
  agent: readAgent,
  pattern: readPattern,
  status: readStatus,
  durationMs: readDuration,
};

export const FILTERS: readonly Filter[] = [
  ...NAMED_FIELDS.map((field) => ({
    ...field,
    isOrdered: field.type !== undefined,
    choices: field.type === 'severity' ? SEVERITIES : undefined,
    read: READERS[field.key] ?? readText(field),
  })),
  {
    name: 'is',
    example: 'is:trace',
    description: '`trace`, `request`, `long-running` (watches and the like), `noise` (harmless)',
    choices: [...KINDS.keys()],
    read: readKind,
  },
  {
    name: 'since',
    example: 'since:16:49:30',
    description: 'Events at or after a [time](#times)',
    read: readTime('since'),
  },
  { name: 'until', example: 'until:2026-05-09T16:50Z', description: 'Events at or before it', read: readTime('until') },
];

export function findFilter(typed: string): Filter | undefined {
  const name = typed.toLowerCase();
  return FILTERS.find((filter) => filter.name === name || filter.shortForms?.includes(name));
}

/** Whether a number stands in that relation to the range from `low` to `high`. Never true of NaN. */
function comparison(operator: Operator, low: number, high = low): (actual: number) => boolean {
  return {
    ':': (actual: number) => actual >= low && actual <= high,
    '<': (actual: number) => actual < low,
    '<=': (actual: number) => actual <= high,
    '>': (actual: number) => actual > high,
    '>=': (actual: number) => actual >= low,
  }[operator];
}

function refuse({ text, span }: Value, problem: string): never {
  throw new QueryError(`"${toOneLine(text)}" is not ${problem}.`, span);
}

function readSeverity(value: Value, operator: Operator): Condition {
  const typed = value.text.toLowerCase();
  const rank = SEVERITIES.findIndex((name) =>
    [name[0], name.replace(/ing$|or$/, ''), name, `${name}s`].includes(typed),
  );
  if (rank < 0) refuse(value, 'a severity. Use info, warning, error or fatal');
  const accepts = comparison(operator, rank);
  const names = (severity: string): boolean => accepts(SEVERITY_RANK[severity as Severity]);
  return { on: 'traits', test: ({ severity }) => names(severity), names };
}

function readSource(value: Value): Condition {
  const [, file = value.text, line] = (value.isQuoted ? null : /^(.+):(\d+)$/.exec(value.text)) ?? [];
  const names = nameTest(value, ALIASES.source(file));
  return { on: 'traits', test: (traits) => (!line || traits.line === Number(line)) && names(traits.source), names };
}

function readName(field: 'resource' | 'input'): Filter['read'] {
  return (value) => {
    const names = nameTest(value, ALIASES[field](value.text));
    return { on: 'traits', test: (traits) => names(traits[field]), names };
  };
}

function readVerb(value: Value): Condition {
  const test = verbTest(value);
  return { on: 'traits', test: ({ verb }) => test(verb) };
}

/** `kubelet/v1.28.13 (linux/amd64) …` also answers to `kubelet/v1.28.13` and to `kubelet`. */
function readAgent(value: Value): Condition {
  const test = textTest(value);
  const namesOf = (agent: string): string[] => [agent, ...[' ', '/', /[ /]/].map((end) => agent.split(end)[0]!)];
  return { on: 'details', test: ({ agent }) => (agent ? namesOf(agent).some(test) : test(agent)) };
}

function readText(field: NamedField): Filter['read'] {
  return (value) => {
    const test = textTest(value);
    if (field.storage !== 'trait')
      return { on: 'details', test: (event) => test(fieldValue(event, field)?.toString()) };
    return { on: 'traits', test: (traits) => test(String(traits[field.key as keyof Traits] || '')), names: test };
  };
}

function readPattern(value: Value): Condition {
  const test = textTest(value);
  return { on: 'classifier', test: (classifier, row) => test(classifier.patternIdAt(row)) };
}

function readStatus(value: Value, operator: Operator): Condition {
  const digits = value.text.replace(/^\d\d?\*$/, (start) => start.slice(0, -1).padEnd(3, 'x'));
  if (!/^\d(\d\d|\dx|xx)$/i.test(digits)) refuse(value, 'an HTTP status. Use one like 404 or 5xx');
  const accepts = comparison(operator, Number(digits.replace(/x/gi, '0')), Number(digits.replace(/x/gi, '9')));
  return { on: 'traits', test: ({ status }) => status !== 0 && accepts(status) };
}

function readDuration(value: Value, operator: Operator): Condition {
  const ms = value.text === '0' ? 0 : parseDuration(value.text);
  if (Number.isNaN(ms)) refuse(value, 'a duration. Give a unit, as in 500ms, 1.5s or 2m');
  if (operator === ':') refuse(value, `a comparison. Use duration>${value.text} or duration<${value.text}`);
  return { on: 'duration', test: comparison(operator, ms) };
}

function readKind(value: Value): Condition {
  const kind = KINDS.get(value.text.toLowerCase());
  return kind ?? refuse(value, 'a kind of event. Use trace, request, long-running or noise');
}

function readTime(bound: Bound): Filter['read'] {
  return (value) => {
    const moment = parseMoment(value.text) ?? refuse(value, 'a time. Use 16:49:30, 2026-05-09T16:50Z or -5m');
    return { on: 'time', bound, moment };
  };
}
