import { indexAtOrAfter, type Row } from '../../model/rows';
import type { Movable } from '../keys/movement';
import type { Scene } from '../scene';
import { windowAt } from '../state/list-position';
import { eventsLayout } from './events-layout';

/** The cursor's own event if it is listed, else the nearest one that is. */
function cursorIndex({ state, results }: Scene): number {
  const rows = results.listed(state);
  const after = indexAtOrAfter(rows, state.cursor);
  if (after === rows.length) return after - 1;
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
  moveTo: ({ state, results }, { index, line }) => ({ cursor: results.listed(state)[index], cursorLine: line }),
};
