import { fieldNamed } from '../../model/fields';
import type { Row, Rows } from '../../model/rows';
import type { Task } from '../../model/task';
import { aggregate, rowsWith, type Group } from '../../query/aggregate';
import { keyOfField } from '../../query/columns';
import { fieldTerm } from '../../query/edit';
import type { EventStore } from '../../store/event-store';
import { tracesInFlight } from '../traces/traces';
import { findRepeats } from './request-records';
import { requestAround, SLOW_MS, type LinkedTrace } from './slow-requests';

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

const HOW_TO_GET_ALL = 'Run the apiserver with -v=3, or load its audit log, to see every request.';

/** Counts each request once, however many records it has, and leaves out watches and other long-running requests. */
export function* groupRequests(store: EventStore, rows: Rows, by: readonly RequestKey[]): Task<RequestReport> {
  const records = yield* rowsWith(store, rows, ({ isRequest, isLongRunning }) => isRequest && !isLongRunning);
  const repeats = yield* findRepeats(store, records);
  const requests = repeats.size === 0 ? records : records.filter((row) => !repeats.has(row));
  const keys = by.map((name) => keyOfField(store, fieldNamed(name)!));
  const counted = yield* aggregate(store, requests, keys, {
    extremes: true,
    percentiles: true,
    subtotals: [({ status }) => status >= 500, ({ status }) => status >= 400 && status < 500, ({ isTrace }) => isTrace],
  });
  const groups = counted.map((group) => describe(group, by)).sort((a, b) => b.count - a.count || b.maxMs - a.maxMs);
  const hasOnlyTraces = counted.every(({ count, subtotals }) => subtotals![2] === count);
  return { groups, caveat: hasOnlyTraces ? caveatFor(store, groups) : undefined };
}

function caveatFor(store: EventStore, groups: readonly RequestGroup[]): string | undefined {
  if (groups.length > 0)
    return `From traces only: these are the requests slower than ${SLOW_MS}ms, and have no status. ${HOW_TO_GET_ALL}`;
  return store.allTraits.some(({ isRequest }) => isRequest)
    ? undefined
    : `This log records no requests. ${HOW_TO_GET_ALL}`;
}

function describe(group: Group, by: readonly RequestKey[]): RequestGroup {
  const { values, count, subtotals, p50Ms = 0, p90Ms = 0, p99Ms = 0, maxMs = 0 } = group;
  const terms = by.map((key, index) =>
    key === 'status' && values[index] === '' ? '-status>=100' : fieldTerm(key, values[index]!),
  );
  return {
    key: Object.fromEntries(by.map((key, index) => [key, values[index]]).filter(([, value]) => value !== '')),
    count,
    errors: subtotals![0]!,
    clientErrors: subtotals![1]!,
    p50Ms,
    p90Ms,
    p99Ms,
    maxMs,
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
