// The events that a finding rests on, with a query that selects just those.

import type { Rows } from '../../model/rows';
import { MINUTE, type TimeSpan } from '../../model/time';
import { timeTerm } from '../../query/edit';
import { quote, quoteIfNeeded } from '../../query/syntax/query';
import type { EventStore } from '../../store/event-store';
import { SLOW_TERMS, type SlowRecord, type SlowRequest } from '../requests/slow-requests';
import { spanOf } from '../spans';
import type { Context } from './context';
import { concatRows, type Evidence } from './episode';
import { indexAtTime } from './lifecycle';

const MOST_NAMES = 4;
/** No request that is not a watch is logged later than this after it began. */
const LONGEST_REQUEST = 5 * MINUTE;

/**
 * The query names the lines' patterns, inputs and times, and their subjects if others share all of those. Lines that it
 * still cannot tell from them become part of the evidence.
 */
export function evidenceOfLines(context: Context, rows: Rows, subjects: readonly string[] = []): Evidence {
  const { store, patterns, lines } = context;
  const [ids, inputs, severities] = [new Set<string>(), new Set<string>(), new Set<string>()];
  const span = { start: Infinity, end: -Infinity };
  for (const row of rows) {
    ids.add(patterns.patternIdAt(row));
    inputs.add(store.traits(row).input);
    severities.add(store.traits(row).severity);
    span.start = Math.min(span.start, store.time(row));
    span.end = Math.max(span.end, store.time(row));
  }
  const ofPatterns = lines.groups.filter(({ pattern }) => ids.has(pattern.id) && severities.has(pattern.severity));
  const terms = [`pattern:${[...ids].join()}`];
  // One id can stand for a message at several levels.
  if (patterns.all.some(({ id, severity }) => !severities.has(severity) && ids.has(id)))
    terms.push(`severity:${[...severities].join()}`);
  if (ofPatterns.some(({ input }) => !inputs.has(input))) terms.push(`input:${[...inputs].map(quote).join()}`);
  const alike = ofPatterns.filter(({ input }) => inputs.has(input)).map((group) => within(store, group.rows, span));
  let found = lines.selected(concatRows(alike.map((rows) => ({ rows }))));

  if (found.length > rows.length && subjects.length > 0 && subjects.length <= MOST_NAMES) {
    const names = subjects.map((name) => name.toLowerCase());
    const named = found.filter((row) => names.some((name) => store.text(row).toLowerCase().includes(name)));
    if (named.length >= rows.length && named.length < found.length) {
      found = named;
      terms.push(subjects.length > 1 ? `(${subjects.map(quote).join(' | ')})` : quote(subjects[0]!));
    }
  }
  return { query: queryOf(store, span, terms), rows: found.toSorted() };
}

function within(store: EventStore, rows: Rows, { start, end }: TimeSpan): Rows {
  if (Number.isNaN(start)) return rows;
  const near = rows.subarray(indexAtTime(store, rows, start), indexAtTime(store, rows, end + LONGEST_REQUEST));
  const later = indexAtTime(store, near, end + 1);
  const begun = near.subarray(later).filter((row) => store.startTime(row) <= end);
  return begun.length === 0
    ? near.subarray(0, later)
    : concatRows([{ rows: near.subarray(0, later) }, { rows: begun }]);
}

/** A query that lists more ids than this is no longer one that a person can read. */
const MOST_EXCLUDED_IDS = 8;

/**
 * Every record of the requests. Other slow requests of the same time are excluded by resource or by id; where they are
 * too many for that, they stay in the query and so become part of the evidence.
 */
export function evidenceOfRequests({ store, slow }: Context, requests: readonly SlowRequest[]): Evidence {
  const records: SlowRecord[] = [];
  for (const request of requests) for (const record of request.records) records.push(record);
  const span = spanOf(records);
  const own = new Set(requests);
  let others = slow
    .touching(span)
    .filter((request) => !own.has(request))
    .flatMap((request) => request.records)
    .filter(({ start, end }) => start <= span.end && end >= span.start);
  const terms = [SLOW_TERMS];
  const exclusions: [field: string, valueOf: (record: SlowRecord) => string][] = [
    ['resource', ({ traits }) => traits.resource],
    ['verb', ({ traits }) => traits.verb],
    ['audit', ({ auditId }) => auditId],
    ['trace', ({ traceId }) => traceId],
  ];
  for (const [field, valueOf] of exclusions) {
    const values = new Set(others.map(valueOf));
    values.delete('');
    // Ids are hardly ever shared, so this many cannot become few enough.
    if (values.size > 10 * MOST_EXCLUDED_IDS) continue;
    for (const record of values.size > 0 ? records : []) values.delete(valueOf(record));
    if (values.size === 0 || values.size > MOST_EXCLUDED_IDS) continue;
    terms.push(`-${field}:${[...values].map(quoteIfNeeded).join()}`);
    others = others.filter((record) => !values.has(valueOf(record)));
  }
  return {
    query: queryOf(store, span, terms),
    rows: new Uint32Array(records.concat(others).map(({ row }) => row)).sort(),
  };
}

function queryOf(store: EventStore, { start, end }: TimeSpan, terms: readonly string[]): string {
  const window = Number.isNaN(start) ? [] : [timeTerm('since', start, store), timeTerm('until', end, store)];
  return [...window, ...terms].filter(Boolean).join(' ');
}
