import type { Row } from '../../model/rows';
import type { TimeSpan } from '../../model/time';
import { timeTerm } from '../../query/edit';
import { quote, quoteIfNeeded } from '../../query/syntax/query';
import type { EventStore } from '../../store/event-store';
import type { Hit } from './hits';
import { SLOW_TERMS, type SlowRecord, type SlowRequest } from '../requests/slow-requests';
import { spanOf, type SpanIndex } from '../spans';

/** The events that a finding rests on, and the query that selects just those. */
export interface Evidence extends TimeSpan {
  readonly query: string;
  readonly rows: readonly Row[];
}

/** The hits must be all that their patterns have in that time, within the further terms. */
export function evidenceOfHits(store: EventStore, hits: readonly Hit[], ...terms: string[]): Evidence {
  const span = spanOf(hits);
  const ids = [...new Set(hits.map(({ pattern }) => pattern.id))];
  return {
    ...span,
    query: queryOf(store, span, [`pattern:${ids.join()}`, ...terms]),
    rows: hits.map(({ row }) => row),
  };
}

/** Keeps other servers' lines out of the evidence; empty for a log of one input. */
export function inputTerm(store: EventStore, hits: readonly Hit[]): string {
  const inputs = new Set(hits.map(({ traits }) => traits.input));
  return store.allTraits.every(({ input }) => inputs.has(input)) ? '' : `input:${[...inputs].map(quote).join()}`;
}

/** A query that lists more ids than this is no longer one that a person can read. */
const MOST_EXCLUDED_IDS = 8;

/**
 * Every record of the requests. Other slow requests of the same time are excluded by resource or by id; where they are
 * too many for that, they stay in the query and so become part of the evidence.
 */
export function evidenceOfRequests(
  store: EventStore,
  requests: readonly SlowRequest[],
  slow: SpanIndex<SlowRequest>,
): Evidence {
  const records = requests.flatMap((request) => request.records);
  const span = spanOf(records);
  const own = new Set(requests);
  let others = slow
    .touching(span)
    .flatMap((request) => (own.has(request) ? [] : request.records))
    .filter(({ start, end }) => start <= span.end && end >= span.start);
  const terms = [SLOW_TERMS];
  const exclusions: [field: string, valueOf: (record: SlowRecord) => string][] = [
    ['resource', ({ traits }) => traits.resource],
    ['verb', ({ traits }) => traits.verb],
    ['audit', ({ auditId }) => auditId],
    ['trace', ({ traceId }) => traceId],
  ];
  for (const [field, valueOf] of others.length > 0 ? exclusions : []) {
    const wanted = new Set(records.map(valueOf)).add('');
    const values = new Set(others.map(valueOf).filter((value) => !wanted.has(value)));
    if (values.size === 0 || values.size > MOST_EXCLUDED_IDS) continue;
    terms.push(`-${field}:${[...values].map(quoteIfNeeded).join()}`);
    others = others.filter((record) => !values.has(valueOf(record)));
  }
  return { ...span, query: queryOf(store, span, terms), rows: [...records, ...others].map(({ row }) => row) };
}

function queryOf(store: EventStore, { start, end }: TimeSpan, terms: readonly string[]): string {
  const window = Number.isNaN(start) ? [] : [timeTerm('since', start, store), timeTerm('until', end, store)];
  return [...window, ...terms].filter(Boolean).join(' ');
}
