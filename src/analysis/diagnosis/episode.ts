// What detectors produce: episodes of a topic. A finding is one episode in words, and an incident is many.

import type { Row, Rows } from '../../model/rows';
import type { Severity } from '../../model/severity';
import { MINUTE, SECOND, type Micros, type TimeSpan } from '../../model/time';
import type { EventStore } from '../../store/event-store';
import type { SlowRequest } from '../requests/slow-requests';
import { spanOfRows, startTimesOf, timesOf } from '../row-lists';
import type { Topic } from './topic';

/**
 * - `alarm`: worth someone's time.
 * - `brief`: over too soon for that.
 * - `routine`: a part of a start or a shutdown.
 * - `background`: no fault, and reported only if it explains one.
 * - `minor`: too little to report, except as an effect.
 */
export const SIGNIFICANCES = ['alarm', 'brief', 'routine', 'background', 'minor'] as const;

export type Significance = (typeof SIGNIFICANCES)[number];

/** `unknown` means that the log ends too soon to tell. */
export type State = 'ongoing' | 'recovered' | 'unknown';

/** A stretch of time in which lines came without a break. Its times are NaN in a log that has none. */
export interface Stretch extends TimeSpan {
  /** In order of time. */
  readonly rows: Rows;
  /** The time to expect between its lines. */
  readonly usualGap: Micros;
}

export interface Episode extends Stretch {
  readonly topic: Topic;
  readonly severity: Severity;
  readonly significance: Significance;
  /** Where the detector knows better than the rhythm of the lines does. */
  readonly state?: State;
  /** The pods, Services or names that it is about. */
  readonly subjects?: readonly string[];
  /** Another name of its subject, by which a cause may know it. */
  readonly alias?: string;
  /** The host that it is about, if that is not the one that logged it. */
  readonly host?: string;
  /** How long before its first line it may have begun. */
  readonly delay?: Micros;
  /** How long after a line its effects can go on, if that is longer than usual. */
  readonly lingers?: Micros;
  readonly downtime?: Downtime;
  /** A dying program's last words. Whatever episode has this line is its cause. */
  readonly lastWords?: Row;
  /** The episode that shows the same trouble better, where the detector knows it. */
  readonly signOf?: Episode;
  /** Overrides the topic's. */
  readonly incident?: string;
  /** The `NAME` or `NAME/SUBJECT` by which `finding:` selects it, if that is not its topic's name. */
  readonly selector?: string;
  /** The lines that show it, if they are more than its rows. */
  readonly evidence?: Rows;
  /** The slow requests that it is made of. Their records are its evidence. */
  readonly requests?: readonly SlowRequest[];
  /** A sentence for the details of its incident. */
  readonly note?: string;
}

/** A time in which a program was not running. It has effects beyond its lines: a dead server stays dead. */
export interface Downtime extends TimeSpan {
  readonly component: string;
  /** What holds meanwhile. */
  readonly condition?: string;
  /** False if the log gives no reason, so that what others say of its absence tells more. */
  readonly isExplained: boolean;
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

/** `flatMap` is ten times slower on lists this long. */
export function requestsOf(episodes: readonly Episode[]): SlowRequest[] {
  return ([] as SlowRequest[]).concat(...episodes.map(({ requests = [] }) => requests));
}

/** For lines that have no rhythm. */
export function stretchAt(store: EventStore, rows: Rows): Stretch {
  return { ...spanOfRows(store, rows), rows, usualGap: 0 };
}

const LINES_PER_RETRY = 3;
/** A controller's queue doubles its wait after each failure, up to this. */
const LONGEST_REQUEUE = 1000 * SECOND;

function isRequeued(gap: Micros, previousGap: Micros): boolean {
  return gap > LONGEST_LULL && [2 * previousGap, LONGEST_REQUEUE].some((wait) => Math.abs(gap - wait) < SECOND);
}

/** Cuts rows, which are in order of time, at the breaks. */
export function stretchesOf(store: EventStore, rows: Rows, shortestBreak?: Micros): Stretch[] {
  const [starts, ends] = [startTimesOf(store, rows), timesOf(store, rows)];
  const gaps = new Float64Array(rows.length);
  for (let at = 1; at < rows.length; at++) gaps[at] = starts[at]! - ends[at - 1]!;
  const { longestGap, usualGap } = breakFor(gaps, shortestBreak);
  const stretches: Stretch[] = [];
  for (let from = 0, to = 1; from < rows.length; from = to++) {
    let start = starts[from]!;
    const isTimed = !Number.isNaN(start);
    const goesOn = (at: number): boolean => gaps[at]! <= longestGap || isRequeued(gaps[at]!, gaps[at - 1]!);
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
