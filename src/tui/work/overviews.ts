import { diffLogs, type Diff } from '../../analysis/diff';
import { countPatterns } from '../../analysis/patterns/patterns';
import { buildTimeline, type Timeline } from '../../analysis/timeline';
import { slowestRequests, slowestTraces } from '../../analysis/traces/traces';
import { rowRange, type Rows } from '../../model/rows';
import type { Task } from '../../model/task';
import { windowOf, withoutWindow } from '../../query/edit';
import type { Selection } from '../../query/searcher';
import type { EventStore } from '../../store/event-store';
import type { Workspace } from '../../workspace/workspace';

/**
 * Traces, or where there are none, access lines and audit events. A watch's length says nothing about slowness, so
 * watches appear only when the query is after them.
 */
export function* slowestOf(store: EventStore, rows: Rows, query: string): Task<Rows> {
  const options = { includeLongRunning: /(?<![-!])\b(is:\S*long-running|verb:\S*(watch|connect))/i.test(query) };
  const traces = yield* slowestTraces(store, rows, options);
  return traces.length > 0 ? traces : yield* slowestRequests(store, rows, options);
}

/** It counts the matches outside the time window too, so that the window can be seen in its surroundings. */
export function* timelineOf(
  { store, searcher }: Workspace,
  { text, rows }: Selection,
  buckets: number,
  isZoomed: boolean,
): Task<Timeline | undefined> {
  const { since = -Infinity, until = Infinity } = windowOf(text, store);
  const hasWindow = since > -Infinity || until < Infinity;
  const counted = hasWindow && !isZoomed ? (yield* searcher.select(withoutWindow(text))).rows : rows;
  const whole = store.timeSpan;
  if (whole === undefined) return undefined;
  const zoomed = { start: Math.max(whole.start, since), end: Math.min(whole.end, until) };
  return yield* buildTimeline(store, counted, buckets, isZoomed && zoomed.start < zoomed.end ? zoomed : whole);
}

/** The baseline is from another time, so the window applies only to the log itself. */
export function* diffOf(baseline: Workspace, current: Workspace, { explicitText, rows }: Selection): Task<Diff> {
  const before = yield* baseline.searcher.select(withoutWindow(explicitText));
  return yield* diffLogs({ ...baseline, rows: before.rows }, { ...current, rows });
}

export function* patternIdsOf({ store, patterns }: Workspace): Task<ReadonlySet<string>> {
  const counts = yield* countPatterns(store, patterns, rowRange(store.firstRow, store.endRow));
  return new Set(counts.map(({ id }) => id));
}
