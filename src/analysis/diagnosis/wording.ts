import type { Row, Rows } from '../../model/rows';
import { MILLISECOND, type Micros } from '../../model/time';
import { formatDuration } from '../../text/duration';
import { formatCount } from '../../text/numbers';
import { tallyOf } from '../collections';
import { serverOf } from '../patterns/components';
import { isAudit, messageWithCause } from '../patterns/template';
import type { Context } from './context';
import { sampleOf } from './episode';
import { lineOf } from './rule-input';

const MOST_LISTED = 4;

/** `leases (7), pods (5) and 3 more`. */
export function listCounts(ranked: readonly (readonly [string, number])[], most = MOST_LISTED): string {
  return listNames(
    ranked.map(([name, count]) => `${name} (${formatCount(count)})`),
    most,
  );
}

export function listNames(names: readonly string[], most = MOST_LISTED): string {
  const rest = names.length - most;
  if (names.length === 2 && rest <= 0) return names.join(' and ');
  return names.slice(0, most).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}

/** `once`, `12 times`. */
export function times(count: number): string {
  return count === 1 ? 'once' : count === 2 ? 'twice' : `${formatCount(count)} times`;
}

export function formatTime(time: Micros): string {
  return formatDuration(time / MILLISECOND);
}

/** Keeps the start, which says what failed, and the end, which says why. It never cuts a word. */
export function shorten(text: string, length: number): string {
  if (text.length <= length) return text;
  const head = text.slice(0, length * 0.4).replace(/ \S*$/, '');
  return `${head} ... ${text.slice(-length * 0.6).replace(/^\S* /, '')}`;
}

const LONGEST_QUOTE = 300;

/** An event's message as the log has it, on one line. */
export function quoteRow({ store }: Context, row: Row, length = LONGEST_QUOTE): string {
  const event = store.event(row);
  const isWhole =
    event.isRequest || isAudit(event) || (event.message.length < 60 && messageWithCause(event) === event.message);
  const text = isWhole ? lineOf(event) : lineOf({ ...event, message: messageWithCause(event), fields: new Map() });
  return shorten(
    text
      .replace(/: (?=\(\/)/, ' ')
      .replace(/^\S+\.go:\d+: |^apiserver received an error that is not an \S+ (\S+\{.*\}: )?/, ''),
    length,
  );
}

/** Enough rows to tell what is commonest. */
export const SAMPLE = 48;

/** The first row of the commonest pattern. */
export function typicalRow({ patterns }: Context, rows: Rows): Row {
  const sample = sampleOf(rows, SAMPLE);
  const [[id]] = tallyOf(sample, (row) => patterns.patternIdAt(row)) as [[string, number]];
  return sample.find((row) => patterns.patternIdAt(row) === id)!;
}

export function programAt(context: Context, row: Row): string {
  const { store, patterns, lifecycle } = context;
  const component = patterns.componentAt(row) || lifecycle.serverAt(row)?.component;
  return programOf(context, serverOf(store.traits(row).input), component);
}

/** What to call a program: its component, or its input where that tells more. */
export function programOf({ logs }: Context, server: string, component = ''): string {
  const others = logs.filter((log) => log.server !== server && log.records > 0);
  // RKE2 and k0s count as k3s, but are not called so.
  if (component === 'k3s') return /rke2|k0s|kubelite/.exec(server)?.[0] ?? component;
  if (component === '') return others.length > 0 ? server : '';
  return others.some((log) => log.component === component) ? `${component} (${server})` : component;
}

export function programsOf(context: Context, rows: Rows): string[] {
  const firstRows = new Map<number, Row>();
  for (const row of sampleOf(rows, 10 * SAMPLE)) firstRows.set(context.store.traitsId(row), row);
  return tallyOf([...firstRows.values()], (row) => programAt(context, row)).map(([name]) => name);
}

const CAUSES: readonly (readonly [RegExp, string])[] = [
  [/service "[^"]*" not found/, 'service not found'],
  [/no endpoints available/, 'no endpoints'],
  [/certificate has expired|tls: expired certificate/, 'certificate expired'],
  [/unknown authority/, 'certificate not trusted'],
  [/certificate is (not )?valid for|doesn't contain any IP SANs/, 'certificate is for another name'],
  [/x509|tls: (bad|unknown) certificate/, 'certificate rejected'],
  [/does not look like a TLS handshake|HTTP response to HTTPS client/, 'one side does not use TLS'],
  [/connection refused|actively refused/, 'connection refused'],
  [/no such host|server misbehaving|lookup \S+ on /, 'name lookup failed'],
  [/no route to host|network is unreachable/, 'no route to host'],
  [
    /deadline exceeded|Client\.Timeout|i\/o timeout|handshake timeout|timed out|request canceled|time allotted/i,
    'timed out',
  ],
  [/connection reset|connection lost|EOF/, 'connection lost'],
  [/context canceled/, 'caller gave up'],
];

/** Why a call over the network failed, in two or three words. */
export function networkCause(line: string): string | undefined {
  return CAUSES.find(([wording]) => wording.test(line))?.[1];
}
