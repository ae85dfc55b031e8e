// Cuts lines into stretches, by their rhythm.

import type { Rows } from '../../model/rows';
import { MINUTE, SECOND, type Micros, type TimeSpan } from '../../model/time';
import type { EventStore } from '../../store/event-store';
import { spanOfRows, startTimesOf, timesOf } from '../row-lists';

/** A stretch of time in which lines came without a break. Its times are NaN in a log that has none. */
export interface Stretch extends TimeSpan {
  /** In order of time. */
  readonly rows: Rows;
  /** The time to expect between its lines. */
  readonly usualGap: Micros;
}

/** Lines closer than this belong to one occurrence, as a warning and its error do. */
export const SAME_MOMENT = SECOND / 20;
export const SHORTEST_BREAK = 8 * SECOND;
const LONGEST_LULL = 6 * MINUTE;
/** A single gap is no rhythm, and clients retry at least this often. */
const LONGEST_ONLY_GAP = 30 * SECOND;
const BREAK_IN_USUAL_GAPS = 6;
const FEWEST_LULLS = 6;
export const MAX_EPISODES = 100;

/**
 * What counts as a break in a fault depends on its rhythm: ten quiet seconds end one that showed every second, but not
 * one that shows once a minute. `between` is the time from each of its lines to the next.
 */
export function breakFor(between: Float64Array, shortest = SHORTEST_BREAK): { longestGap: Micros; usualGap: Micros } {
  // A flood has no gaps, and counts as a line every second.
  const moments: Micros[] = [];
  for (let at = 0, flood = 0; at < between.length; at++) {
    const gap = between[at]!;
    if (gap <= SAME_MOMENT) flood = flood >= SECOND ? 0 : flood + Math.max(gap, 0);
    if (gap > SAME_MOMENT) moments.push(gap);
    else if (flood >= SECOND) moments.push(SECOND);
  }
  const gaps = Float64Array.from(moments).sort();
  const usual = gaps[Math.floor((gaps.length - 1) * 0.75)] ?? 0;
  // Many clients that retry together log in bursts, and then the rhythm is that of the bursts.
  const lulls = gaps.filter((gap) => gap > Math.max(usual * BREAK_IN_USUAL_GAPS, shortest) && gap <= LONGEST_ONLY_GAP);
  const usualGap = lulls.length >= FEWEST_LULLS ? lulls[lulls.length >> 1]! : usual;
  const byRhythm = Math.min(usualGap * BREAK_IN_USUAL_GAPS, gaps.length > 1 ? LONGEST_LULL : LONGEST_ONLY_GAP);
  return { usualGap, longestGap: Math.max(byRhythm, shortest, gaps.at(-MAX_EPISODES) ?? 0) };
}

/** For lines that have no rhythm. */
export function stretchAt(store: EventStore, rows: Rows): Stretch {
  return { ...spanOfRows(store, rows), rows, usualGap: 0 };
}

const LINES_PER_RETRY = 3;
/** A controller's queue doubles its wait after each failure, up to this. */
const LONGEST_REQUEUE = 1000 * SECOND;

function isRequeued(gaps: Float64Array, at: number): boolean {
  const [gap, previousGap] = [gaps[at]!, Math.max(...gaps.subarray(Math.max(0, at - LINES_PER_RETRY), at))];
  return [2 * previousGap, LONGEST_REQUEUE].some((wait) => Math.abs(gap - wait) < SECOND);
}

/** Cuts rows, which are in order of time, at the breaks. */
export function stretchesOf(store: EventStore, rows: Rows, shortestBreak?: Micros): Stretch[] {
  const [starts, ends] = [startTimesOf(store, rows), timesOf(store, rows)];
  const gaps = new Float64Array(rows.length);
  for (let at = 1; at < rows.length; at++) gaps[at] = starts[at]! - ends[at - 1]!;
  const { longestGap, usualGap } = breakFor(gaps, shortestBreak);
  const goesOn = (at: number): boolean => gaps[at]! <= longestGap || isRequeued(gaps, at);
  const stretches: Stretch[] = [];
  for (let from = 0, to = 1; from < rows.length; from = to++) {
    let start = starts[from]!;
    const isTimed = !Number.isNaN(start);
    for (; to < rows.length && (isTimed ? goesOn(to) : Number.isNaN(starts[to]!)); to++) {
      start = Math.min(start, starts[to]!);
    }
    const end = ends[to - 1]!;
    // Retries back off, so the latest wait says more about the next than the early ones do.
    const gap = Math.max(usualGap, ...gaps.subarray(Math.max(from + 1, to - LINES_PER_RETRY), to));
    stretches.push({ start, end, rows: rows.subarray(from, to), usualGap: Math.min(gap, end - start) || 0 });
  }
  return stretches;
}
