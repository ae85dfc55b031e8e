// Finds what is repeated, and the stretches of time in which it is repeated fast enough to matter.

import { NO_ROWS, type Rows } from '../../model/rows';
import type { Task } from '../../model/task';
import { SECOND, type TimeSpan } from '../../model/time';
import type { EventStore } from '../../store/event-store';
import { inTimeOrder, rowsDuring, timesOf } from '../row-lists';
import { isBuiltIn, type Family, type KeyAt, type Survey } from './requests';

/** So many repeats, at this rate or faster. A slower rate needs more repeats before it shows a lack of progress. */
export interface Pace {
  readonly count: number;
  readonly perSecond: number;
}

export interface Burst extends TimeSpan {
  /** Rising. */
  readonly rows: Rows;
}

/** For each client that is not built in, and each path that it asks for at least `fewest` times, the rows in order of time. */
export function* repeatsOf(survey: Survey, family: Family, fewest: number): Task<Rows[]> {
  const { store, clientAt, pathAt } = survey;
  const found: Rows[] = [];
  for (const rows of yield* survey.groups([family], pairOf(clientAt, pathAt), fewest)) {
    yield;
    if (!isBuiltIn(store.details(rows[0]!))) found.push(yield* inTimeOrder(store, rows));
  }
  return found;
}

/** Keeps the bursts during which the `others` with the same key are fewer than this share of the burst's own requests. */
export function* withFewAlike(
  survey: Survey,
  bursts: Burst[],
  { others, keyAt, share }: { others: readonly Family[]; keyAt: KeyAt; share: number },
): Task<Burst[]> {
  const { store } = survey;
  const alike = new Map(bursts.map(({ rows }) => [keyAt(rows[0]!), NO_ROWS]));
  if (alike.size === 0) return [];
  for (const rows of yield* survey.groups(others, keyAt, 1, (row) => alike.has(keyAt(row))))
    alike.set(keyAt(rows[0]!), yield* inTimeOrder(store, rows));
  return bursts.filter((it) => rowsDuring(store, alike.get(keyAt(it.rows[0]!))!, it).length < share * it.rows.length);
}

/** One key for two hashes. Each has 53 bits, and the result must fit in as many. */
export function pairOf(first: KeyAt, second: KeyAt): KeyAt {
  return (row) => Math.abs(first(row) - second(row));
}

export function fewestOf(paces: readonly Pace[]): number {
  return Math.min(...paces.map(({ count }) => count));
}

/** A pause of this many usual intervals is no part of a burst's start or end. */
const EDGE_INTERVALS = 10;

/** The stretches in which any of the paces is kept up. The rows are in order of time. */
export function burstsOf(store: EventStore, rows: Rows, paces: readonly Pace[]): Burst[] {
  const times = timesOf(store, rows);
  const bursts: [from: number, to: number][] = [];
  for (let from = 0; from < rows.length; from++) {
    for (let at = 0; at < paces.length; at++) {
      const { count, perSecond } = paces[at]!;
      const to = from + count - 1;
      if (to >= rows.length || !(times[to]! - times[from]! <= (count / perSecond) * SECOND)) continue;
      const last = bursts.at(-1);
      if (last && from <= last[1]) last[1] = Math.max(last[1], to);
      else bursts.push([from, to]);
    }
  }
  // A window that holds a fast burst also takes in the client's ordinary requests around it.
  return bursts.map(([from, to]) => {
    const gapAfter = (at: number): number => times[at + 1]! - times[at]!;
    if (gapAfter(from) > SECOND || gapAfter(to - 1) > SECOND) {
      const gaps = times.subarray(from, to).map((_, at) => gapAfter(from + at));
      const longest = Math.max(SECOND, EDGE_INTERVALS * gaps.sort()[Math.floor(gaps.length * 0.75)]!);
      while (gapAfter(from) > longest) from++;
      while (gapAfter(to - 1) > longest) to--;
    }
    return { start: times[from]!, end: times[to]!, rows: rows.slice(from, to + 1).sort() };
  });
}
