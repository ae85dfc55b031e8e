import type { Rows } from '../model/rows';
import { SEVERITY_RANK } from '../model/severity';
import type { Task } from '../model/task';
import type { TimeSpan } from '../model/time';
import type { EventStore } from '../store/event-store';
import { segmentRuns } from './segment-runs';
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
  const counts = (): Uint32Array => new Uint32Array(buckets);
  const timeline = { span, events: counts(), warnings: counts(), errors: counts(), slow: counts() };
  const { events, warnings, errors, slow } = timeline;
  const { start, end } = span;
  const perMicro = buckets / (end - start + 1);
  const ranks = Uint8Array.from(store.allTraits, (traits) => SEVERITY_RANK[traits.severity]);
  const canBeSlow = store.allTraits.map(hasLatency);
  for (const run of segmentRuns(store, rows)) {
    const { times, durations, traitsIds, firstRow } = run.segment;
    for (let at = 0; at < run.rows.length; at++) {
      const index = run.rows[at]! - firstRow;
      const time = times[index]!;
      const id = traitsIds[index]!;
      const bucket = Math.floor((time - start) * perMicro);
      if (durations[index]! >= SLOW_MS && canBeSlow[id]) {
        const first = Math.max(0, Math.floor((time - durations[index]! * 1000 - start) * perMicro));
        for (let covered = first; covered <= bucket && covered < buckets; covered++) slow[covered]!++;
      }
      if (!(time >= start && time <= end)) continue;
      events[bucket]!++;
      if (ranks[id] === SEVERITY_RANK.warning) warnings[bucket]!++;
      else if (ranks[id]! > SEVERITY_RANK.warning) errors[bucket]!++;
    }
    yield;
  }
  return timeline;
}

/** From the earliest of the rows to the latest. Undefined if none has a time. */
export function* timeSpanOf(store: EventStore, rows: Rows): Task<TimeSpan | undefined> {
  let start = Infinity;
  let end = -Infinity;
  for (const run of segmentRuns(store, rows)) {
    const { times, firstRow } = run.segment;
    for (let at = 0; at < run.rows.length; at++) {
      const time = times[run.rows[at]! - firstRow]!;
      if (time < start) start = time;
      if (time > end) end = time;
    }
    yield;
  }
  return start <= end ? { start, end } : undefined;
}
