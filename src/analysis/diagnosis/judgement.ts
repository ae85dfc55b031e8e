// Whether an episode is worth an alarm, and whether it is over. Its own lines and their times count. The number of
// routine lines around it counts only in a log without times, to tell whether that is an excerpt.

import type { Row, Rows } from '../../model/rows';
import { MINUTE, SECOND, type Micros, type TimeSpan } from '../../model/time';
import type { EventStore } from '../../store/event-store';
import { GRAPH } from '../knowledge';
import type { Rule, Thresholds } from '../knowledge/schema';
import { lengthOf, spanOf } from '../spans';
import type { Context } from './context';
import type { Episode, Significance, State } from './episode';
import { extentOf } from './graph';
import type { Place } from './places';
import { SAME_MOMENT, type Stretch } from './stretches';

export const LONG_OVER = 10 * MINUTE;
/** After a single line, nothing says when the next would be due. */
const QUIET_AFTER_ONE = 30 * SECOND;

/** By the time since its last line, against the time between its lines. */
export function stateByRhythm({ places }: Context, { end, usualGap }: Stretch): State {
  const quiet = places.watchedUntil(end) - end;
  if (usualGap <= SAME_MOMENT) return quiet > QUIET_AFTER_ONE ? 'recovered' : 'unknown';
  if (quiet <= 2 * usualGap + 3 * SECOND) return 'ongoing';
  return quiet > 4 * usualGap + 5 * SECOND ? 'recovered' : 'unknown';
}

/** The times at which a line says that such trouble has ended, in order. */
export function successesOf({ store, successes }: Context, rule: Rule, witness: Place, subject?: string): Micros[] {
  const { name, condition } = rule;
  // Trouble that names nobody may be that of any node or member, but pods come and go all the time.
  const isOfAnyone = subject === undefined && extentOf(condition) !== 'workload';
  return [...new Set(isOfAnyone ? successes.keys() : ['', subject ?? ''])]
    .flatMap((key) => successes.get(key) ?? [])
    .filter(
      ({ landmark: { ends, own }, place }) =>
        ends!.some((it) => it === condition || it === name) && (!own || place === witness),
    )
    .flatMap(({ row, landmark: { early = 0 } }) => store.time(row) + early * SECOND || [])
    .sort((a, b) => a - b);
}

export function hasSuccessAfter(
  context: Context,
  { topic, rows, subjects, aliases = [] }: Episode,
  time: Micros,
): boolean {
  const witness = context.places.at(rows[0]!);
  return [subjects?.[0], aliases[0] ?? ''].some((name) => successesOf(context, topic, witness, name).at(-1)! >= time);
}

export function stateOf(context: Context, episode: Episode): State {
  if (episode.state) return episode.state;
  const byRhythm = stateByRhythm(context, episode);
  if (byRhythm === 'recovered' && !episode.topic.stays) return 'recovered';
  const { end, usualGap } = episode;
  // Trouble that comes and goes has successes in between, so a write must come after the next failure was due.
  const later = { start: end + usualGap + 1, end: Infinity };
  const isServed =
    GRAPH[episode.topic.condition ?? '']?.blocksWrites && hasWrite(context.store, later, context.store.endRow);
  if (hasSuccessAfter(context, episode, end) || isServed) return 'recovered';
  return byRhythm === 'ongoing' ? 'ongoing' : 'unknown';
}

/** An update that began and succeeded within a span shows that storage was working. It is looked for before a row. */
export function hasWrite(store: EventStore, { start, end }: TimeSpan, before: Row, mostRows = Infinity): boolean {
  for (let row = before - 1; row >= Math.max(before - mostRows, store.firstRow) && store.time(row) >= start; row--) {
    const { verb, status } = store.traits(row);
    const isWrite = (verb === 'update' || verb === 'patch') && status === 200;
    if (isWrite && store.startTime(row) >= start && store.time(row) <= end) return true;
  }
  return false;
}

/** A log without times is an excerpt if at least one line in this many shows the trouble. */
const LINES_PER_CHOSEN = 20;

/** Someone who pastes less than a minute of a log has already chosen what matters, if it fills half of that time. */
export function isExcerpt({ store, places, phases }: Context, { start, end, rows }: Stretch): boolean {
  if (places.timed.length === 0) return rows.length * LINES_PER_CHOSEN >= store.count;
  const length = lengthOf(spanOf(places.timed));
  return phases.isEmpty && length < MINUTE && !(end - start < length / 2);
}

/** Whether it lies in a shutdown, or in the first minute after a start. */
export function isInPhase({ phases, places }: Context, episode: Episode): boolean {
  return phases.during(episode, places.at(episode.rows[0]!), MINUTE) !== undefined;
}

/** Retries that back off get few, and yet never stop. */
const ENDLESS_LINES = 5;

const SHUTDOWN_FELT = 30 * SECOND;

/** `blamed` is the component where the cause lies. */
export function judge(context: Context, stretch: Stretch, thresholds: Thresholds, blamed?: string): Significance {
  const { store, places, phases } = context;
  const { minimum = 1, within = 60, apart = 0, lasts = 0, fades = 0, grace = 0, recurs, background } = thresholds;
  const { rows, start, end } = stretch;
  if (background) return 'background';
  const atFullRate = (minimum * (end - start)) / (within * SECOND);
  if (isExcerpt(context, stretch) && !(rows.length < atFullRate)) return 'alarm';
  const isEndless = end - start >= LONG_OVER && rows.length >= (lasts > 0 || recurs ? ENDLESS_LINES : atFullRate / 2);
  if (!isEndless && !reaches(store, rows, minimum, within * SECOND, apart * SECOND)) return 'minor';

  const isOngoing = stateByRhythm(context, stretch) === 'ongoing';
  const witness = places.at(rows[0]!);
  const phase = grace > 0 && phases.during({ start: store.time(rows[0]!), end }, witness, grace * SECOND, blamed);
  // A start that is still failing when the log ends is not known to have gone well.
  const isStuck = phase === 'start' && end - start >= Math.max(8, grace / 12) * SECOND;
  // Nor is a shutdown harmless if those that keep running do not get over it.
  const isLeftBehind = phase === 'stop' && end - start >= SHUTDOWN_FELT && !context.lifetimes.get(witness)?.at(-1)!.end;
  if (phase && !(isOngoing && (isStuck || isLeftBehind))) return isOngoing && phase === 'start' ? 'brief' : 'routine';
  if (end - start < fades * SECOND && places.watchedUntil(end) - end > LONG_OVER) return 'brief';
  if (lasts > 0 && !reaches(store, rows, 3, Infinity, SAME_MOMENT)) return 'minor';
  if (lasts === 0 || Number.isNaN(start)) return 'alarm';
  // What fills a log from end to end began before it, unless the program had only just started.
  const hasStart = context.lifetimes.get(witness)?.some((it) => it.start !== undefined || it.ready.length > 0);
  const fillsLog = isOngoing && !hasStart && !witness.isWorkload && start - witness.start <= stretch.usualGap + SECOND;
  return fillsLog || end - start >= (isOngoing ? lasts / 4 : lasts) * SECOND ? 'alarm' : 'brief';
}

/** Whether `count` lines come within a time, if those that are not `apart` from the last count as one. */
function reaches(store: EventStore, rows: Rows, count: number, within: Micros, apart: Micros): boolean {
  const times: Micros[] = [];
  for (const row of rows) {
    const time = store.time(row);
    if (apart > 0 && time - times.at(-1)! <= apart) continue;
    if (times.push(time) >= count && !(time - times.at(-count)! > within)) return true;
  }
  return false;
}
