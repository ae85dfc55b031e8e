import type { PatternIndex } from '../../../analysis/patterns/patterns';
import { indexAtOrAfter, rowRange, type Row, type Rows } from '../../../model/rows';
import type { Task } from '../../../model/task';
import type { EventStore } from '../../../store/event-store';
import { hasEnded, type Load } from '../../../workspace/load';
import { memoizeLast } from '../../computation';
import { matchingRows, overMatches, type Context, type Job, type Movable, type Scene } from '../../scene';
import { stateSlice, STAY_AT_END } from '../../state';
import { windowAt } from '../../widgets/list';
import { withoutHiding } from '../search/state';
import { eventsLayout } from './layout';

export const listState = stateSlice({ foldsRepeats: false });

const ROWS_BETWEEN_PAUSES = 8192;

interface Folded {
  /** The first row of each run of one pattern. */
  readonly rows: Rows;
  /** How many events each of them stands for. */
  readonly counts: Uint32Array;
}

/**
 * Two messages that take turns, like the warning and the error for each failed webhook call, fold into two rows.
 * Traces are never folded: each has a duration and a cause of its own.
 */
function* foldRepeats(store: EventStore, patterns: PatternIndex, rows: Rows): Task<Folded> {
  yield* patterns.update();
  const firsts = new Uint32Array(rows.length);
  const counts = new Uint32Array(rows.length);
  let runs = 0;
  let [last, beforeLast] = ['', ''];
  for (let index = 0; index < rows.length; index++) {
    if (index % ROWS_BETWEEN_PAUSES === 0) yield;
    const row = rows[index]!;
    const pattern = store.traits(row).isTrace ? undefined : patterns.patternIdAt(row);
    if (pattern === last) counts[runs - 1]!++;
    else if (pattern === beforeLast) counts[runs - 2]!++;
    else {
      [firsts[runs], counts[runs]] = [row, 1];
      runs++;
      [last, beforeLast] = pattern === undefined ? ['', ''] : [pattern, last];
    }
  }
  return { rows: firsts.slice(0, runs), counts: counts.slice(0, runs) };
}

export const foldJob: Job<Folded> = (context) =>
  listState.get(context.state).foldsRepeats
    ? overMatches(context, ({ store, rows }) => foldRepeats(store, context.workspace.patterns, rows))
    : undefined;

/** The runs that the list shows in place of its events, if it is folded. */
export function foldsOf({ state, results, store }: Context): Folded | undefined {
  const folded = state.showsContext ? undefined : results.of(foldJob).current;
  const dropped = folded ? indexAtOrAfter(folded.rows, store.firstRow) : 0;
  return dropped === 0 ? folded : { rows: folded!.rows.subarray(dropped), counts: folded!.counts.subarray(dropped) };
}

const allRows = memoizeLast(rowRange);

/** The rows of the event list. */
export function listedRows(context: Context): Rows {
  const { state, store, selection } = context;
  if (state.showsContext)
    return allRows(store.firstRow, Math.max(store.firstRow, selection.value?.endRow ?? store.endRow));
  return foldsOf(context)?.rows ?? matchingRows(context);
}

/** The cursor's own event if it is listed, else the nearest one that is. */
function cursorIndex(scene: Scene): number {
  const { state } = scene;
  const rows = listedRows(scene);
  const after = indexAtOrAfter(rows, state.cursor);
  if (after === rows.length) return after - 1;
  if (foldsOf(scene)) return rows[after] === state.cursor ? after : Math.max(0, after - 1);
  return after > 0 && state.cursor - rows[after - 1]! < rows[after]! - state.cursor ? after - 1 : after;
}

export function cursorRow(scene: Scene): Row | undefined {
  return listedRows(scene)[cursorIndex(scene)];
}

export const eventList: Movable = {
  window: (scene) =>
    windowAt(
      { index: cursorIndex(scene), line: scene.state.cursorLine },
      listedRows(scene).length,
      eventsLayout(scene).listHeight,
    ),
  moveTo: (scene, { index, line }) => {
    const rows = listedRows(scene);
    return isLive(scene.load) && index === rows.length - 1 ? STAY_AT_END : { cursor: rows[index], cursorLine: line };
  },
};

/** More events may come at any time. */
export function isLive(load: Load): boolean {
  return load.following || (load.totalBytes === undefined && !hasEnded(load));
}

/** How many events `Z` and the configuration's `hide` keep out of the list. */
export const hiddenCountJob: Job<number> = (context) => {
  const wider = withoutHiding(context.state.query);
  if (wider === context.state.query) return undefined;
  return overMatches(context, function* ({ rows }) {
    return Math.max(0, (yield* context.workspace.searcher.select(wider, { facets: false })).rows.length - rows.length);
  });
};
