// Names and quotes for titles and details.

import type { Row, Rows } from '../../model/rows';
import { MILLISECOND, type Micros } from '../../model/time';
import { formatDuration } from '../../text/duration';
import { isAudit, messageWithCause } from '../patterns/template';
import { lineOf } from './line';
import type { Place } from './places';
import { errorIn } from './reading';
import type { Log } from './signals';

export function formatTime(time: Micros): string {
  return formatDuration(time / MILLISECOND);
}

const LONGEST_QUOTE = 300;
export const LONGEST_TITLE_QUOTE = 140;

/** Keeps the start, which says what failed, and the innermost error, which says why. It never cuts a word. */
export function shorten(text: string, length = LONGEST_QUOTE): string {
  if (text.length <= length) return text;
  const head = text.slice(0, length * 0.4).replace(/ \S*$/, '');
  const room = Math.round(length * 0.6);
  // Keys and hints can follow the error, and must not push it out.
  const error = errorIn(text)?.match[0]!.exec(text);
  const end =
    error && error.index < text.length - room ? error.index + Math.max(error[0].length, room / 2) : text.length;
  const from = Math.max(head.length, end - room);
  const tail = text.slice(from, end).replace(end < text.length ? / \S*$/ : /$/, '');
  if (from === head.length) return `${head}${tail} ...`;
  return `${head} ... ${tail.replace(/^\S* /, '')}${end < text.length ? ' ...' : ''}`;
}

/** A clause that only says which call passed an error on. */
const WRAPPER = /^\W*(failed to|unable to|could not|error\b)|\bfailed( \(\w+\))?$|Error$/;
const SHORTEST_REASON = 20;

/** Go wraps an error in a clause for each caller. The clauses after the last of those give the reason. */
export function reasonIn(message: string): string {
  const clauses = message
    .replace(/\\+"/g, '"')
    // A volume's operation puts this between its own words and its error.
    .replace(/^.* : /s, '')
    .replace(/rpc error: code = \w+ desc = |(: unknown)?"*\s*$/g, '')
    // A path stays with its error.
    .split(/(?<! \/\S+):\s+/);
  const last = clauses.slice(0, -1).findLastIndex((it) => WRAPPER.test(it));
  const inner = clauses.slice(last + 1 || -1).join(': ');
  // "errno 524" or "timed out" needs what failed.
  const reason = inner.length < SHORTEST_REASON && last >= 0 ? `${clauses[last]}: ${inner}` : inner;
  const text = reason.split('"').length % 2 === 1 ? reason : reason.includes(' "') ? `${reason}"` : reason.slice(1);
  return shorten(text.replace(/\s+/g, ' '), LONGEST_TITLE_QUOTE);
}

/** An event's message as the log has it, on one line. */
export function quoteRow({ store }: Log, row: Row, length = LONGEST_QUOTE): string {
  const event = store.event(row);
  const isWhole = isAudit(event) || (event.message.length < 60 && messageWithCause(event) === event.message);
  const text = isWhole ? lineOf(event) : lineOf({ ...event, message: messageWithCause(event), fields: new Map() });
  return shorten(
    text
      .replace(/: (?=\(\/)/, ' ')
      .replace(/^\S+\.go:\d+: |^apiserver received an error that is not an \S+ (\S+\{.*\}: )?/, ''),
    length,
  );
}

/** What to call a program: its component, with its host or its input where the log has several. Empty if unknown. */
export function programOf({ places }: Log, place: Place): string {
  const { name, host, member, workload } = place;
  const others = places.all.filter((other) => other !== place && other.records > 0);
  const program = plainNameOf(place);
  if (program === '') return workload ?? (others.length > 0 ? name : '');
  const alike = others.filter((other) => plainNameOf(other) === program);
  if (alike.length === 0) return program;
  if (member) return `${program} (${member})`;
  return host && alike.every((other) => other.host !== host) ? `${program} on ${host}` : `${program} (${name})`;
}

/** The component "runtime" is several programs. */
function plainNameOf({ component, name }: Place): string {
  return (component === 'runtime' && /containerd|(cri-)?dockerd?|cri-?o/.exec(name)?.[0]) || component;
}

export function programsOf(log: Log, rows: Rows): string[] {
  return [...new Set(log.places.of(rows).map((place) => programOf(log, place)))].filter(Boolean).sort();
}

/** What is not text prints nothing, and only keeps or drops the part in brackets that names it. */
export type Values = Readonly<Record<string, string | boolean | undefined>>;

/** A part in brackets goes if a name in it is unknown. */
export function fillIn(text: string, values: Values): string {
  return text
    .replace(/\[([^[\]]*\{\w+\}[^[\]]*)\]/g, (_, part: string) =>
      [...part.matchAll(/\{(\w+)\}/g)].every(([, name]) => values[name!]) ? part : '',
    )
    .replace(/(?<=^\{program\} )\w+s\b/, (verb) => (/ and /.test(`${values.program}`) ? pluralOf(verb) : verb))
    .replace(/\{(\w+)\}( (?:time|error|line|pod)s\b)?/g, (_, name: string, unit: string = '') => {
      const value = values[name] ?? 'one that the log does not name';
      if (value === '1') return unit === ' times' ? 'once' : `1${unit.slice(0, -1)}`;
      // Go prints a duration to the nanosecond.
      return typeof value === 'string' ? value.replace(/^([\dhm]+\.\d\d)\d+s\b/, '$1s') + unit : '';
    })
    .replace(/^the program\b/, 'The program');
}

function pluralOf(verb: string): string {
  return { is: 'are', was: 'were', does: 'do' }[verb] ?? verb.slice(0, -1);
}
