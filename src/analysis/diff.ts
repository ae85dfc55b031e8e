import type { Rows } from '../model/rows';
import { SEVERITY_RANK, type Severity } from '../model/severity';
import type { Task } from '../model/task';
import { MILLISECOND, type Micros } from '../model/time';
import type { EventStore } from '../store/event-store';
import { formatDuration } from '../text/duration';
import { plural } from '../text/numbers';
import { countPatterns, type PatternCount, type PatternIndex } from './patterns/patterns';
import { recordKindOf } from './requests/request-records';
import { findSlowRequests, SLOW_MS } from './requests/slow-requests';
import { serverVersion } from './summary';
import { timeSpanOf } from './timeline';

export interface DiffSide {
  readonly store: EventStore;
  readonly patterns: PatternIndex;
  readonly rows: Rows;
}

export interface PatternChange {
  readonly id: string;
  readonly pattern: string;
  readonly severity: Severity;
  readonly isNoise: boolean;
  readonly count: number;
  readonly baselineCount: number;
  readonly query: string;
}

export interface Coverage {
  readonly events: number;
  readonly first?: Micros;
  readonly last?: Micros;
  readonly durationMs: number;
  readonly version?: string;
}

export interface SlowFigures {
  readonly count: number;
  readonly worstMs: number;
}

/** The three lists are most serious first, with known noise last. */
export interface Diff {
  readonly added: PatternChange[];
  readonly removed: PatternChange[];
  /** Much more frequent than in the baseline, allowing for the time that each log covers. */
  readonly changed: PatternChange[];
  readonly coverage: { readonly baseline: Coverage; readonly current: Coverage; readonly comparable: boolean };
  readonly slowRequests: { readonly baseline: SlowFigures; readonly current: SlowFigures };
  /** Sentences on the spans, versions, verbosities and the slow requests. */
  readonly remarks: readonly string[];
}

const MUCH_MORE = 3;
const FEWEST_EXTRA = 5;

/** Patterns are compared by template alone, since source lines move between versions. */
export function* diffLogs(baseline: DiffSide, current: DiffSide): Task<Diff> {
  const [before, after] = [yield* survey(baseline), yield* survey(current)];
  const [baselineMs, currentMs] = [before.coverage.durationMs, after.coverage.durationMs];
  const comparable = Math.max(baselineMs, currentMs) <= MUCH_MORE * Math.min(baselineMs, currentMs);

  const added: PatternChange[] = [];
  const changed: PatternChange[] = [];
  for (const pattern of after.counts.values()) {
    const old = before.counts.get(pattern.id);
    if (!old) added.push(changeOf(pattern, pattern.count, 0));
    else if (isMuchMore(pattern.count, expectedCount(old, baselineMs, currentMs)))
      changed.push(changeOf(pattern, pattern.count, old.count));
  }
  yield;
  const removed = [...before.counts.values()]
    .filter(({ id }) => !after.counts.has(id))
    .map((old) => changeOf(old, 0, old.count));

  const versions = [before.coverage.version, after.coverage.version];
  const remarks = [
    !comparable &&
      `The logs cover very different spans: ${formatDuration(currentMs)} against the baseline's ${formatDuration(baselineMs)}. What only the longer one has may be routine.`,
    versions.every(Boolean) &&
      versions[0] !== versions[1] &&
      `The version is ${versions[1]} against the baseline's ${versions[0]}, so some messages may only be reworded.`,
    hasAccessLines(baseline) !== hasAccessLines(current) &&
      'Only one of the logs has access lines, so they were probably written at different verbosities.',
    before.slow.count + after.slow.count > 0 &&
      `Slower than ${SLOW_MS}ms: ${describeSlow(after.slow)}, against ${describeSlow(before.slow)} in the baseline.`,
  ];
  return {
    added: added.sort(bySeriousness),
    removed: removed.sort(bySeriousness),
    changed: changed.sort(bySeriousness),
    coverage: { baseline: before.coverage, current: after.coverage, comparable },
    slowRequests: { baseline: before.slow, current: after.slow },
    remarks: remarks.filter((remark) => typeof remark === 'string'),
  };
}

function* survey({
  store,
  patterns,
  rows,
}: DiffSide): Task<{ counts: Map<string, PatternCount>; coverage: Coverage; slow: SlowFigures }> {
  const counts = yield* countPatterns(store, patterns, rows);
  const span = yield* timeSpanOf(store, rows);
  const slow = (yield* findSlowRequests(store, rows)).all.filter(({ traits }) => traits.isRequest);
  return {
    counts: new Map(counts.map((count) => [count.id, count])),
    coverage: {
      events: rows.length,
      first: span?.start,
      last: span?.end,
      durationMs: span ? (span.end - span.start) / MILLISECOND : 0,
      version: serverVersion(store),
    },
    slow: { count: slow.length, worstMs: slow.reduce((worst, { durationMs }) => Math.max(worst, durationMs), 0) },
  };
}

/** What ran all through the baseline is expected at the same rate. What came in one go, as at a start, as many times. */
function expectedCount({ count, histogram }: PatternCount, baselineMs: number, currentMs: number): number {
  const isSteady = histogram.filter(Boolean).length >= histogram.length / 2;
  return isSteady && currentMs > 0 ? (count * currentMs) / baselineMs : count;
}

function isMuchMore(count: number, expected: number): boolean {
  return count >= MUCH_MORE * expected && count >= expected + FEWEST_EXTRA;
}

function changeOf(
  { id, template, severity, isNoise }: PatternCount,
  count: number,
  baselineCount: number,
): PatternChange {
  return { id, pattern: template, severity, isNoise, count, baselineCount, query: `pattern:${id}` };
}

function bySeriousness(a: PatternChange, b: PatternChange): number {
  return (
    Number(a.isNoise) - Number(b.isNoise) ||
    SEVERITY_RANK[b.severity] - SEVERITY_RANK[a.severity] ||
    Math.abs(b.count - b.baselineCount) - Math.abs(a.count - a.baselineCount)
  );
}

function hasAccessLines({ store }: DiffSide): boolean {
  return store.allTraits.some((traits) => traits.isRequest && recordKindOf(traits) === 'access');
}

function describeSlow({ count, worstMs }: SlowFigures): string {
  return count === 0 ? 'none' : `${plural(count, 'request')} (worst ${formatDuration(worstMs)})`;
}
