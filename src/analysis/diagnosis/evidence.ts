// The events that a finding rests on, with a query that selects just those.

import type { Rows } from '../../model/rows';
import { runToEnd } from '../../model/task';
import { MINUTE, type TimeSpan } from '../../model/time';
import { timeTerm } from '../../query/edit';
import { quote, quoteIfNeeded } from '../../query/syntax/query';
import type { EventStore } from '../../store/event-store';
import { SLOW_TERMS, type SlowRecord, type SlowRequest } from '../requests/slow-requests';
import { concatRows, inputsOf, inTimeOrder, rowsDuring, spanOfRows, unionOf } from '../row-lists';
import { spanOf } from '../spans';
import type { Context } from './context';
import { requestsOf, type Episode } from './episode';

export interface Evidence {
  /** Among the rows that were searched, it selects exactly `evidence`. */
  readonly query: string;
  /** Rising. */
  readonly evidence: Rows;
}

const MOST_SUBJECTS = 4;
/** No request that is not a watch is logged later than this after it began. */
const LONGEST_REQUEST = 5 * MINUTE;

/** What follows `finding:` in a query. */
export function selectorFor(name: string, subject: string): string {
  return subject ? `${name}/${subject}` : name;
}

const selectorOf = ({ selector, topic }: Episode): string => selector ?? topic.name;
const nameIn = (selector: string): string => selector.split('/', 1)[0]!;
const linesOf = ({ rows, evidence = rows }: Episode): { rows: Rows } => ({ rows: evidence });

/** What `finding:NAME` and `finding:NAME/SUBJECT` select: the lines that were read as such, reported or not. */
export class Selectors {
  private readonly lists = new Map<string, Set<Rows>>();
  private readonly ordered = new Map<string, Rows>();

  constructor(
    private readonly context: Context,
    episodes: readonly Episode[],
  ) {
    for (const { pattern, rows } of context.unknown) this.add(selectorFor('unknown', pattern.id), rows);
    for (const episode of episodes) if (!episode.requests) this.add(selectorOf(episode), linesOf(episode).rows);
  }

  private add(selector: string, rows: Rows): void {
    for (const key of [selector, nameIn(selector)]) this.lists.set(key, (this.lists.get(key) ?? new Set()).add(rows));
  }

  rowsOf(selector: string): Rows {
    return unionOf(this.listsOf(selector));
  }

  private listsOf(selector: string): { rows: Rows }[] {
    return [...(this.lists.get(selector) ?? [])].map((rows) => ({ rows }));
  }

  /** Other lines that the query cannot tell from those of the episodes become part of the evidence. */
  evidenceOf(episodes: readonly Episode[]): Evidence {
    if (episodes[0]!.requests) return evidenceOfRequests(this.context, requestsOf(episodes));
    const { lists } = this;
    const { store } = this.context;
    const rows = concatRows(episodes.map(linesOf));
    const [inputs, span] = [new Set(inputsOf(store, rows)), spanOfRows(store, rows)];
    const keys = [...new Set(episodes.map(selectorOf))];
    const names = [...new Set(keys.map(nameIn))];
    const sizeOf = (some: readonly string[]): number => some.reduce((sum, key) => sum + lists.get(key)!.size, 0);
    const selected = keys.length <= MOST_SUBJECTS && sizeOf(keys) < sizeOf(names) ? keys : names;
    const terms = [`finding:${selected.map(quoteIfNeeded).join()}`];
    const found = unionOf(selected.flatMap((key) => this.during(key, span)));
    const foundIn = inputsOf(store, found);
    // `input:` also takes a part of a name.
    const isExact = (input: string): boolean => inputs.has(input) || [...inputs].every((it) => !input.includes(it));
    const isNarrowed = foundIn.some((input) => !inputs.has(input)) && foundIn.every(isExact);
    if (isNarrowed) terms.push(`input:${[...inputs].map(quote).join()}`);
    const isAll = found.length === selected.reduce((sum, key) => sum + this.ordered.get(key)!.length, 0);
    return {
      query: isAll ? terms.join(' ') : queryOf(store, span, terms),
      evidence: isNarrowed ? found.filter((row) => inputs.has(store.traits(row).input)) : found,
    };
  }

  /** As `since:` and `until:` do, it also takes a request that began in the span and ended later. */
  private during(key: string, span: TimeSpan): { rows: Rows }[] {
    const { ordered } = this;
    const { store } = this.context;
    if (!ordered.has(key)) ordered.set(key, runToEnd(inTimeOrder(store, concatRows(this.listsOf(key)))));
    const later = rowsDuring(store, ordered.get(key)!, { start: span.end + 1, end: span.end + LONGEST_REQUEST });
    const begun = later.filter((row) => store.startTime(row) <= span.end);
    return [{ rows: rowsDuring(store, ordered.get(key)!, span) }, { rows: begun }];
  }
}

/** A query that lists more ids than this is no longer one that a person can read. */
const MOST_EXCLUDED_IDS = 8;

/**
 * Every record of the requests. Other slow requests of the same time are excluded by resource or by id; where they are
 * too many for that, they stay in the query and so become part of the evidence.
 */
function evidenceOfRequests({ store, slow }: Context, requests: readonly SlowRequest[]): Evidence {
  const records = requests.flatMap((request) => request.records);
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
    evidence: new Uint32Array(records.concat(others).map(({ row }) => row)).sort(),
  };
}

function queryOf(store: EventStore, { start, end }: TimeSpan, terms: readonly string[]): string {
  return [timeTerm('since', start, store), timeTerm('until', end, store), ...terms].join(' ');
}
