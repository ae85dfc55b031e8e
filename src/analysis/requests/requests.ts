import { detach } from '../../model/byte-string';
import type { Traits } from '../../model/event';
import type { Row, Rows } from '../../model/rows';
import type { Task } from '../../model/task';
import { fieldTerm } from '../../query/edit';
import type { EventStore } from '../../store/event-store';
import { SEGMENT_ROWS, type Segment } from '../../store/segment';
import { findRepeats } from './request-records';
import { segmentRuns } from '../segment-runs';
import { requestAround, SLOW_MS, type LinkedTrace } from './slow-requests';
import { sortedOrder } from '../sorted-order';
import { productOf, tracesInFlight } from '../traces/traces';

export const REQUEST_KEYS = ['resource', 'verb', 'agent', 'namespace', 'status'] as const;

export type RequestKey = (typeof REQUEST_KEYS)[number];

export interface RequestGroup {
  /** What is unknown is left out. */
  readonly key: Partial<Record<RequestKey, string>>;
  readonly count: number;
  /** Status 500 and above. */
  readonly errors: number;
  /** Status 400 to 499, much of which is routine: not found, conflict. */
  readonly clientErrors: number;
  readonly p50Ms: number;
  readonly p90Ms: number;
  readonly p99Ms: number;
  readonly maxMs: number;
  /** Selects every record of the group's requests. */
  readonly query: string;
}

export interface RequestReport {
  /** Largest first. */
  readonly groups: RequestGroup[];
  /** Why the figures do not describe the whole server. */
  readonly caveat?: string;
}

interface Counter {
  readonly values: readonly string[];
  readonly durations: number[];
  errors: number;
  clientErrors: number;
}

const HOW_TO_GET_ALL = 'Run the apiserver with -v=3, or load its audit log, to see every request.';

/** Counts each request once, however many records it has, and leaves out watches and other long-running requests. */
export function* groupRequests(store: EventStore, rows: Rows, by: readonly RequestKey[]): Task<RequestReport> {
  const requests = yield* requestRows(store, rows);
  const repeats = yield* findRepeats(store, requests);
  const needsText = by.includes('agent') || by.includes('namespace');
  const counters = new Map<string, Counter>();
  const countersByTraits: (Counter | undefined)[] = [];
  let hasOnlyTraces = true;

  function counterOf(traits: Traits, caller?: Caller): Counter {
    const values = by.map((key) => (key === 'agent' || key === 'namespace' ? caller![key] : String(traits[key] || '')));
    const name = values.join('\n');
    if (!counters.has(name)) counters.set(name, { values, durations: [], errors: 0, clientErrors: 0 });
    return counters.get(name)!;
  }

  for (const { segment, rows: inSegment } of segmentRuns(store, requests)) {
    for (const row of inSegment) {
      if (repeats.has(row)) continue;
      if (needsText && row % DECODED_PER_PAUSE === 0) yield;
      if (!store.has(row)) break;
      const id = segment.traitsIds[row - segment.firstRow]!;
      const traits = store.allTraits[id]!;
      const counter = needsText
        ? counterOf(traits, callerOf(store, segment, row))
        : (countersByTraits[id] ??= counterOf(traits));
      counter.durations.push(segment.durations[row - segment.firstRow]!);
      if (traits.status >= 500) counter.errors++;
      else if (traits.status >= 400) counter.clientErrors++;
      hasOnlyTraces &&= traits.isTrace;
    }
    yield;
  }

  const groups: RequestGroup[] = [];
  for (const counter of counters.values()) groups.push(yield* finish(counter, by));
  groups.sort((a, b) => b.count - a.count || b.maxMs - a.maxMs);
  return { groups, caveat: hasOnlyTraces ? caveatFor(store, groups) : undefined };
}

function caveatFor(store: EventStore, groups: readonly RequestGroup[]): string | undefined {
  if (groups.length > 0)
    return `From traces only: these are the requests slower than ${SLOW_MS}ms, and have no status. ${HOW_TO_GET_ALL}`;
  return store.allTraits.some(({ isRequest }) => isRequest)
    ? undefined
    : `This log records no requests. ${HOW_TO_GET_ALL}`;
}

function* requestRows(store: EventStore, rows: Rows): Task<Rows> {
  const isCounted = store.allTraits.map(({ isRequest, isLongRunning }) => isRequest && !isLongRunning);
  const found = new Uint32Array(rows.length);
  let count = 0;
  for (const run of segmentRuns(store, rows)) {
    const { traitsIds, firstRow } = run.segment;
    for (const row of run.rows) if (isCounted[traitsIds[row - firstRow]!]) found[count++] = row;
    yield;
  }
  return found.subarray(0, count);
}

type Caller = Readonly<Record<'agent' | 'namespace', string>>;

const DECODED_PER_PAUSE = 128;
const callersBySegment = new WeakMap<Segment, { byIndex: (Caller | undefined)[]; distinct: Map<string, Caller> }>();

/** Parses a request's text only once, however often it is grouped. */
function callerOf(store: EventStore, segment: Segment, row: Row): Caller {
  let callers = callersBySegment.get(segment);
  if (!callers) callersBySegment.set(segment, (callers = { byIndex: new Array(SEGMENT_ROWS), distinct: new Map() }));
  const known = callers.byIndex[row - segment.firstRow];
  if (known) return known;
  const { agent, namespace = '' } = store.event(row);
  const name = `${productOf(agent)}\n${namespace}`;
  if (!callers.distinct.has(name))
    callers.distinct.set(detach(name), { agent: detach(productOf(agent)), namespace: detach(namespace) });
  return (callers.byIndex[row - segment.firstRow] = callers.distinct.get(name)!);
}

/** Sorting this many numbers natively takes about a millisecond. */
const MOST_SORTED_AT_ONCE = 16_384;

function* finish({ values, durations, errors, clientErrors }: Counter, by: readonly RequestKey[]): Task<RequestGroup> {
  const known = new Float64Array(durations).filter((ms) => !Number.isNaN(ms));
  const order = known.length > MOST_SORTED_AT_ONCE ? yield* sortedOrder(known) : undefined;
  if (!order) known.sort();
  yield;
  const percentile = (percent: number): number => {
    const rank = Math.ceil((percent * known.length) / 100) - 1;
    return known[order?.[rank] ?? rank] ?? 0;
  };
  const terms = by.map((key, index) =>
    key === 'status' && values[index] === '' ? '-status>=100' : fieldTerm(key, values[index]!),
  );
  return {
    key: Object.fromEntries(by.map((key, index) => [key, values[index]]).filter(([, value]) => value !== '')),
    count: durations.length,
    errors,
    clientErrors,
    p50Ms: percentile(50),
    p90Ms: percentile(90),
    p99Ms: percentile(99),
    maxMs: percentile(100),
    query: ['is:request -is:long-running', ...terms].join(' '),
  };
}

/** Before Kubernetes 1.26, the etcd and webhook parts of a request are separate traces. These are the parts of one. */
export function storageTracesOf(store: EventStore, row: Row): Rows {
  const inFlight = tracesInFlight(store, row);
  const parts = inFlight.filter((other) => !store.traits(other).isRequest && other < row);
  if (parts.length === 0) return parts;
  const linked = (other: Row): LinkedTrace & { row: Row } => ({
    row: other,
    start: store.startTime(other),
    end: store.time(other),
    traits: store.traits(other),
    auditId: store.event(other).auditId ?? '',
  });
  const traces = Array.from(inFlight, linked);
  return parts.filter(
    (part) =>
      requestAround(
        linked(part),
        traces.filter((trace) => trace.row > part),
      )?.row === row,
  );
}
