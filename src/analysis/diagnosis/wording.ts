import type { EventStore } from '../../store/event-store';
import { formatCount } from '../../text/numbers';
import type { Hit } from './hits';
import { messageWithCause } from '../patterns/template';

const MOST_LISTED = 4;

/** `leases (7), pods (5) and 3 more`. */
export function listCounts(ranked: readonly (readonly [string, number])[]): string {
  return listNames(ranked.map(([name, count]) => `${name} (${formatCount(count)})`));
}

export function listNames(names: readonly string[], most = MOST_LISTED): string {
  const rest = names.length - most;
  return names.slice(0, most).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}

const LONGEST_QUOTE = 300;

/** The first line of an event's message as the log has it, with the names that its pattern masks. */
export function quoteHit(store: EventStore, { row }: Hit): string {
  const text = messageWithCause(store.event(row));
  const line = text
    .split(/\n+goroutine \d/, 1)[0]!
    .slice(0, 10 * LONGEST_QUOTE)
    .replace(/\s+/g, ' ')
    .replace(/^\S+\.go:\d+: /, '')
    .trim();
  return line.length > LONGEST_QUOTE
    ? `${line.slice(0, LONGEST_QUOTE / 2)} ... ${line.slice(-LONGEST_QUOTE / 2)}`
    : line;
}

/** The first hit of the pattern that has the most. */
export function typicalHit(hits: readonly Hit[]): Hit {
  const counts = new Map<Hit['pattern'], number>();
  for (const { pattern } of hits) counts.set(pattern, (counts.get(pattern) ?? 0) + 1);
  const [commonest] = [...counts].reduce((a, b) => (b[1] > a[1] ? b : a));
  return hits.find(({ pattern }) => pattern === commonest)!;
}

const CAUSES: readonly (readonly [RegExp, string])[] = [
  [/service "\*" not found/, 'service not found'],
  [/no endpoints available/, 'no endpoints'],
  [/certificate has expired/, 'certificate expired'],
  [/unknown authority/, 'certificate not trusted'],
  [/x509/, 'certificate rejected'],
  [/connection refused/, 'connection refused'],
  [/no such host/, 'no such host'],
  [/no route to host|network is unreachable/, 'no route to host'],
  [/deadline exceeded|Client\.Timeout|i\/o timeout|handshake timeout|timed out/i, 'timed out'],
  [/connection reset|connection lost|EOF/, 'connection lost'],
  [/context canceled/, 'caller gave up'],
];

/** Why a call over the network failed, in two or three words. */
export function networkCause(template: string): string | undefined {
  return CAUSES.find(([wording]) => wording.test(template))?.[1];
}
