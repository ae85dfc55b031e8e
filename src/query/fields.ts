import type { LogEvent, Traits } from '../model/event';
import type { Row } from '../model/rows';
import { SEVERITIES, SEVERITY_RANK, type Severity } from '../model/severity';
import type { Task } from '../model/task';
import { parseDuration } from '../text/duration';
import { toOneLine } from '../text/escape';
import { nameTest, READINGS, textTest, verbTest } from './names';
import { QueryError, type TextSpan } from './syntax';
import { parseMoment, type Bound, type Moment } from './time-bounds';

export type Operator = ':' | '<' | '<=' | '>' | '>=';

export interface Value {
  readonly text: string;
  readonly isQuoted: boolean;
  readonly span: TextSpan;
}

/** What analysis knows about an event and a query can ask. Its answers for a row never change. */
export interface Classifier {
  update(): Task<void>;
  patternIdAt(row: Row): string;
  isNoise(row: Row): boolean;
}

/** What one value asks of an event, by the part of the store that can answer. `names` tests a row of a pane. */
export type Condition =
  | { readonly on: 'traits'; test(traits: Traits): boolean; names?(paneValue: string): boolean }
  | { readonly on: 'duration'; test(ms: number): boolean }
  | { readonly on: 'time'; readonly bound: Bound; readonly moment: Moment }
  | { readonly on: 'details'; test(event: LogEvent): boolean }
  | { readonly on: 'classifier'; test(classifier: Classifier, row: Row): boolean };

export interface Field {
  readonly name: string;
  readonly shortForms?: readonly string[];
  readonly example: string;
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

export const FIELDS: readonly Field[] = [
  {
    name: 'severity',
    shortForms: ['sev', 'level'],
    example: 'severity>=warning',
    isOrdered: true,
    choices: SEVERITIES,
    read: readSeverity,
  },
  { name: 'source', shortForms: ['src'], example: 'source:dispatcher.go', read: readSource },
  { name: 'resource', shortForms: ['res'], example: 'resource:leases', read: readName('resource') },
  { name: 'input', example: 'input:etcd.log', read: readName('input') },
  { name: 'namespace', shortForms: ['ns'], example: 'namespace:kube-system', read: readDetail((e) => [e.namespace]) },
  { name: 'name', example: 'name:coredns-*', read: readDetail((event) => [event.name]) },
  { name: 'verb', example: 'verb:update', read: readVerb },
  { name: 'agent', example: 'agent:kubelet', read: readDetail(agentNames) },
  { name: 'audit', example: 'audit:2fc6f34c-*', read: readDetail((event) => [event.auditId]) },
  { name: 'trace', example: 'trace:951831033', read: readDetail((event) => [event.trace?.id]) },
  { name: 'pattern', example: 'pattern:iy18wuhw', read: readPattern },
  { name: 'status', example: 'status:5xx', isOrdered: true, read: readStatus },
  { name: 'duration', shortForms: ['dur'], example: 'duration>1s', isOrdered: true, read: readDuration },
  { name: 'is', example: 'is:trace', choices: [...KINDS.keys()], read: readKind },
  { name: 'since', example: 'since:16:49:30', read: readTime('since') },
  { name: 'until', example: 'until:2026-05-09T16:50Z', read: readTime('until') },
];

export function findField(typed: string): Field | undefined {
  const name = typed.toLowerCase();
  return FIELDS.find((field) => field.name === name || field.shortForms?.includes(name));
}

/** `kubelet/v1.28.13 (linux/amd64) …` also answers to `kubelet/v1.28.13` and to `kubelet`. */
function agentNames({ agent }: LogEvent): (string | undefined)[] {
  return agent ? [agent, agent.split(' ')[0], agent.split('/')[0], agent.split(/[ /]/)[0]] : [agent];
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
  const names = nameTest(value, READINGS.source(file));
  return { on: 'traits', test: (traits) => (!line || traits.line === Number(line)) && names(traits.source), names };
}

function readName(field: 'resource' | 'input'): Field['read'] {
  return (value) => {
    const names = nameTest(value, READINGS[field](value.text));
    return { on: 'traits', test: (traits) => names(traits[field]), names };
  };
}

function readVerb(value: Value): Condition {
  const test = verbTest(value);
  return { on: 'traits', test: ({ verb }) => test(verb) };
}

function readDetail(namesOf: (event: LogEvent) => (string | undefined)[]): Field['read'] {
  return (value) => {
    const test = textTest(value);
    return { on: 'details', test: (event) => namesOf(event).some(test) };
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

function readTime(bound: Bound): Field['read'] {
  return (value) => {
    const moment = parseMoment(value.text) ?? refuse(value, 'a time. Use 16:49:30, 2026-05-09T16:50Z or -5m');
    return { on: 'time', bound, moment };
  };
}
