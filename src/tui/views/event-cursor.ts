import { indexAtOrAfter, type Row } from '../../model/rows';
import { hasEnded, type Load } from '../../workspace/load';
import type { Movable } from '../keys/movement';
import type { Scene } from '../scene';
import { windowAt } from '../state/list-position';
import { STAY_AT_END } from '../state/transitions';
import { eventsLayout } from './events-layout';

/** The cursor's own event if it is listed, else the nearest one that is. */
function cursorIndex({ state, results }: Scene): number {
  const rows = results.listed(state);
  const after = indexAtOrAfter(rows, state.cursor);
  if (after === rows.length) return after - 1;
  if (results.folds(state)) return rows[after] === state.cursor ? after : Math.max(0, after - 1);
  return after > 0 && state.cursor - rows[after - 1]! < rows[after]! - state.cursor ? after - 1 : after;
}

export function cursorRow(scene: Scene): Row | undefined {
  return scene.results.listed(scene.state)[cursorIndex(scene)];
}

export const eventList: Movable = {
  window: (scene) =>
    windowAt(
      { index: cursorIndex(scene), line: scene.state.cursorLine },
      scene.results.listed(scene.state).length,
      eventsLayout(scene).listHeight,
    ),
  moveTo: ({ state, results, load }, { index, line }) => {
    const rows = results.listed(state);
    return isLive(load) && index === rows.length - 1 ? STAY_AT_END : { cursor: rows[index], cursorLine: line };
  },
};

/** More events may come at any time. */
export function isLive(load: Load): boolean {
  return load.following || (load.totalBytes === undefined && !hasEnded(load));
}
