import type { Rows } from '../model/rows';
import { SEVERITIES } from '../model/severity';
import type { Task } from '../model/task';
import { MILLISECOND, type TimeSpan } from '../model/time';
import { aggregate } from '../query/aggregate';
import type { EventStore } from '../store/event-store';
import { SLOW_MS, hasLatency } from './requests/slow-requests';

/** Counts for equal stretches of time. */
export interface Timeline {
  readonly span: TimeSpan;
  readonly events: Uint32Array;
  readonly warnings: Uint32Array;
  /** Errors and fatal events. */
  readonly errors: Uint32Array;
  /** Slow requests and traces in flight, so that a stall shows for as long as it lasted. */
  readonly slow: Uint32Array;
}

/** Reads columns only. Undefined if there is no span to divide: no rows, or no times. */
export function* buildTimeline(
  store: EventStore,
  rows: Rows,
  buckets: number,
  span?: TimeSpan,
): Task<Timeline | undefined> {
  span ??= yield* timeSpanOf(store, rows);
  if (!span || buckets < 1) return undefined;
  const groups = yield* aggregate(store, rows, [({ severity }) => severity], { histogram: { span, buckets } });
  const sumOf = (...severities: string[]): Uint32Array => {
    const wanted = groups.filter(({ values }) => severities.includes(values[0]!));
    return new Uint32Array(buckets).map((_, at) => wanted.reduce((sum, { histogram }) => sum + histogram![at]!, 0));
  };
  const slow = yield* slowInFlight(store, rows, buckets, span);
  return { span, events: sumOf(...SEVERITIES), warnings: sumOf('warning'), errors: sumOf('error', 'fatal'), slow };
}

function* slowInFlight(store: EventStore, rows: Rows, buckets: number, { start, end }: TimeSpan): Task<Uint32Array> {
  const slow = new Uint32Array(buckets);
  const bucketOf = (time: number): number => Math.floor((time - start) * (buckets / (end - start + 1)));
  for (const { block, rows: some } of store.scan(rows)) {
    const { times, durations, firstRow } = block;
    for (let at = 0; at < some.length; at++) {
      const index = some[at]! - firstRow;
      if (!(durations[index]! >= SLOW_MS) || !hasLatency(store.traits(some[at]!))) continue;
      const first = Math.max(0, bucketOf(times[index]! - durations[index]! * MILLISECOND));
      const last = Math.min(buckets - 1, bucketOf(times[index]!));
      for (let bucket = first; bucket <= last; bucket++) slow[bucket]!++;
    }
    yield;
  }
  return slow;
}

/** From the earliest of the rows to the latest. Undefined if none has a time. */
export function* timeSpanOf(store: EventStore, rows: Rows): Task<TimeSpan | undefined> {
  if (rows.length === store.count && rows[0] === store.firstRow) return store.timeSpan;
  const [all] = yield* aggregate(store, rows, [], { extremes: true });
  return all?.first === undefined ? undefined : { start: all.first, end: all.last! };
}
