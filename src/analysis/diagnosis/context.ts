// What is worked out once for all detectors, and the judgement that they share.

import type { Rows } from '../../model/rows';
import type { Task } from '../../model/task';
import { MINUTE, SECOND, type Micros, type TimeSpan } from '../../model/time';
import { aggregate } from '../../query/aggregate';
import type { EventStore } from '../../store/event-store';
import { isPlatform, serverOf } from '../patterns/components';
import type { PatternIndex } from '../patterns/patterns';
import type { SlowRequest } from '../requests/slow-requests';
import type { SpanIndex } from '../spans';
import type { Thresholds } from './catalogue/rule';
import { SAME_MOMENT, sampleOf, type Standing, type Stretch } from './episode';
import type { Lifecycle } from './lifecycle';
import { isRecord, type Lines } from './lines';

export interface Context {
  readonly store: EventStore;
  readonly patterns: PatternIndex;
  readonly rows: Rows;
  readonly lines: Lines;
  readonly lifecycle: Lifecycle;
  readonly slow: SpanIndex<SlowRequest>;
  readonly logs: readonly ProgramLog[];
  /** When the platform's logs end, whatever is selected. */
  readonly end: Micros;
}

/** The selected events of one component on one server. Its times are NaN if it has none. */
export interface ProgramLog extends TimeSpan {
  readonly server: string;
  readonly component: string;
  /** Of events in a known format. */
  readonly records: number;
}

export function* readProgramLogs(store: EventStore, patterns: PatternIndex, rows: Rows): Task<ProgramLog[]> {
  const components = new Map(store.allTraits.map((traits, id) => [traits, patterns.components[id]!]));
  const groups = yield* aggregate(store, rows, [({ input }) => serverOf(input), (traits) => components.get(traits)!], {
    extremes: true,
    subtotals: [({ format }) => isRecord(format), ({ format }) => format !== 'banner'],
  });
  return groups.map(({ values: [server, component], first = NaN, last = NaN, subtotals }) => ({
    server: server!,
    component: component!,
    start: first,
    end: last,
    // A journal's envelope makes a record of any text.
    records: subtotals![component === 'systemd' || component === 'kernel' ? 1 : 0]!,
  }));
}

export function endOf(logs: readonly ProgramLog[]): Micros {
  const timed = logs.filter(({ end }) => !Number.isNaN(end));
  const platform = timed.filter(({ component, records }) => isPlatform(component) && records > 0);
  return (platform.length > 0 ? platform : timed).reduce((latest, { end }) => Math.max(latest, end), -Infinity);
}

/** Whether the log ends before the next line was due. */
export function isOngoing({ end }: Context, stretch: Stretch): boolean {
  return !(end - stretch.end > 2 * stretch.usualGap + 3 * SECOND);
}

/** Someone who pastes a few lines has already chosen what matters. */
const EXCERPT_SHARE = 0.3;
const EXCERPT_EVENTS = 200;

export function isExcerpt(context: Context, stretch: Stretch): boolean {
  const { store, lifecycle } = context;
  const { rows, end } = stretch;
  if (store.count > EXCERPT_EVENTS || rows.length < store.count * EXCERPT_SHARE) return false;
  // The whole log of a quiet program is short too, but it does not end in trouble that a start does not explain.
  const isStarting = lifecycle.excuses({ start: store.time(rows[0]!), end }, rows[0]!, MINUTE);
  return !lifecycle.hasLandmarks || (!isStarting && isOngoing(context, stretch) && store.count <= EXCERPT_EVENTS / 5);
}

/** A workload's complaints must go on for this many seconds to count. */
const BYSTANDER_LASTS = 600;

export const LONG_OVER = 10 * MINUTE;

/** Retries that back off get few, and yet never stop. */
const ENDLESS = 10 * MINUTE;
const ENDLESS_LINES = 15;

export function judge(
  context: Context,
  stretch: Stretch,
  { minimum = 1, lasts = 0, fades = 0, grace, component }: Thresholds & { readonly component?: string },
  isBystander = false,
): Standing {
  const { store, lifecycle, logs } = context;
  const { rows, start, end } = stretch;
  // A quiet program's whole log can end in one instant of refusals, when the apiserver restarts.
  const isInstant = lasts > 0 && lifecycle.hasLandmarks && end - start < SECOND;
  if (isExcerpt(context, stretch) && !isInstant) return 'alarm';
  const isDense = rows.some(
    (row, at) => at >= minimum - 1 && !(store.time(row) - store.time(rows[at - minimum + 1]!) > MINUTE),
  );
  const isEndless = lasts > 0 && rows.length >= ENDLESS_LINES && end - start >= ENDLESS;
  if (!isDense && !isEndless) return 'weak';
  const goesOn = isOngoing(context, stretch);
  const excuse = grace && lifecycle.excuses({ start: store.time(rows[0]!), end }, rows[0]!, grace * SECOND, component);
  // A start that is still failing when the log ends is not known to have gone well.
  const isStuck = excuse === 'start' && goesOn && end - start >= Math.max(8, grace! / 8) * SECOND;
  if (excuse && !isStuck) return 'routine';
  if (end - start < fades * SECOND && context.end - end > LONG_OVER) return isBystander ? 'weak' : 'brief';
  if (grace && isAllInShutdowns(context, stretch, component)) return 'routine';
  const needed = (isBystander ? Math.max(lasts, BYSTANDER_LASTS) : lasts) * SECOND;
  if (needed === 0 || Number.isNaN(start)) return 'alarm';
  if (!hasMoments(store, rows, 3)) return 'weak';
  // What fills a log from end to end began before it, unless the program had only just started.
  const server = serverOf(store.traits(rows[0]!).input);
  const isEndToEnd =
    goesOn &&
    !excuse &&
    !isBystander &&
    logs.some(
      (log) =>
        log.server === server &&
        start - log.start <= stretch.usualGap + SECOND &&
        lifecycle.serverAt(rows[0]!)?.starts.length === 0,
    );
  return isEndToEnd || end - start >= (goesOn ? needed / 4 : needed) ? 'alarm' : isBystander ? 'weak' : 'brief';
}

/** Shutdowns that follow each other closely can share one episode. */
function isAllInShutdowns({ store, lifecycle }: Context, { rows }: Stretch, component?: string): boolean {
  return [...sampleOf(rows, 12), rows.at(-1)!].every(
    (row) => lifecycle.excuses({ start: store.time(row), end: store.time(row) }, row, 0, component) === 'stop',
  );
}

function hasMoments(store: EventStore, rows: Rows, count: number): boolean {
  let [seen, last] = [0, -Infinity];
  for (let at = 0; at < rows.length && seen < count; at++) {
    if (store.time(rows[at]!) - last > SAME_MOMENT) [seen, last] = [seen + 1, store.time(rows[at]!)];
  }
  return seen >= count;
}
