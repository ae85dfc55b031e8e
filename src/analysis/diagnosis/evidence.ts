// The events that a finding rests on, with a query that selects just those.

import type { Row, Rows } from '../../model/rows';
import { runToEnd } from '../../model/task';
import { MINUTE, type Micros, type TimeSpan } from '../../model/time';
import { timeTerm } from '../../query/edit';
import { quote, quoteIfNeeded } from '../../query/syntax/query';
import type { EventStore } from '../../store/event-store';
import { SLOW_TERMS, type SlowRecord, type SlowRequest } from '../requests/slow-requests';
import { spanOf, type SpanIndex } from '../spans';
import { concatRows, inputsOf, inTimeOrder, rowsDuring, spanOfRows, unionOf } from '../row-lists';

export interface Evidence {
  readonly query: string;
  /** Rising. */
  readonly rows: Rows;
}

const MOST_SUBJECTS = 4;
/** No request that is not a watch is logged later than this after it began. */
const LONGEST_REQUEST = 5 * MINUTE;

/** What `finding:NAME` and `finding:NAME/SUBJECT` select: the lines that were read as such, reported or not. */
export class Selectors {
  private readonly lists = new Map<string, { rows: Rows }[]>();
  private readonly ordered = new Map<string, Rows>();

  constructor(private readonly store: EventStore) {}

  add(name: string, subject: string, rows: Rows): void {
    for (const key of subject ? [name, `${name}/${subject}`] : [name]) {
      if (!this.lists.get(key)?.push({ rows })) this.lists.set(key, [{ rows }]);
    }
  }

  rowsOf(name: string): Rows {
    return unionOf(this.lists.get(name) ?? []);
  }

  /** Other lines that the query cannot tell from these become part of the evidence. */
  evidenceOf(name: string, rows: Rows, subjects: readonly string[] = []): Evidence {
    const { store } = this;
    const [inputs, span] = [new Set(inputsOf(store, rows)), spanOfRows(store, rows)];
    const keys = subjects.map((subject) => `${name}/${subject}`);
    const hasOthers =
      keys.reduce((sum, key) => sum + (this.lists.get(key)?.length ?? NaN), 0) < this.lists.get(name)!.length;
    const names = hasOthers && keys.length > 0 && keys.length <= MOST_SUBJECTS ? keys : [name];
    const terms = [`finding:${names.map(quoteIfNeeded).join()}`];
    const byName = names.map((key) => ({ key, rows: this.during(key, span) }));
    const found = byName.length === 1 ? byName[0]!.rows : unionOf(byName);
    const foundIn = inputsOf(store, found);
    // `input:` also takes a part of a name.
    const isExact = (input: string): boolean => inputs.has(input) || [...inputs].every((it) => !input.includes(it));
    const isNarrowed = foundIn.some((input) => !inputs.has(input)) && foundIn.every(isExact);
    if (isNarrowed) terms.push(`input:${[...inputs].map(quote).join()}`);
    const own = isNarrowed ? found.filter((row) => inputs.has(store.traits(row).input)) : found;
    const isAll = byName.every((it) => this.ordered.get(it.key)!.length === it.rows.length);
    return { query: isAll ? terms.join(' ') : queryOf(store, span, terms), rows: own };
  }

  /** As `since:` and `until:` do, it also takes a request that began in the span and ended later. */
  private during(key: string, span: TimeSpan): Rows {
    const { store } = this;
    if (!this.ordered.has(key)) this.ordered.set(key, runToEnd(inTimeOrder(store, concatRows(this.lists.get(key)!))));
    const rows = this.ordered.get(key)!;
    const later = rowsDuring(store, rows, { start: span.end + 1, end: span.end + LONGEST_REQUEST });
    return unionOf([{ rows: rowsDuring(store, rows, span) }, { rows: begunBy(store, later, span.end) }]);
  }
}

function begunBy(store: EventStore, rows: Rows, time: Micros): Rows {
  const begun: Row[] = [];
  for (let at = 0; at < rows.length; at++) if (store.startTime(rows[at]!) <= time) begun.push(rows[at]!);
  return Uint32Array.from(begun);
}

/** A query that lists more ids than this is no longer one that a person can read. */
const MOST_EXCLUDED_IDS = 8;

/**
 * Every record of the requests. Other slow requests of the same time are excluded by resource or by id; where they are
 * too many for that, they stay in the query and so become part of the evidence.
 */
export function evidenceOfRequests(
  { store, slow }: { store: EventStore; slow: SpanIndex<SlowRequest> },
  requests: readonly SlowRequest[],
): Evidence {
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
  return [timeTerm('since', start, store), timeTerm('until', end, store), ...terms].join(' ');
}
