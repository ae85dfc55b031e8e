import { clamp } from '../../model/clamp';
import { span, type Line } from '../../text/styled';
import { KEY, QUIET } from '../../text/styles';
import { areaOf, type Binding, type ListWindow, type Movable, type Scene } from '../scene';
import { changeTopScreen, topScreen, type Change, type ListPosition } from '../state';

export const LIST_START: ListPosition = { index: 0, line: 0 };

export function windowAt(position: ListPosition, count: number, height: number): ListWindow {
  const index = clamp(position.index, 0, count - 1);
  const top = clamp(index - clamp(position.line, 0, height - 1), 0, count - height);
  return { count, height, top, index };
}

export function visibleIndexes({ count, height, top }: ListWindow): number[] {
  return Array.from({ length: clamp(count - top, 0, height) }, (_, line) => top + line);
}

/** Scrolls only when the cursor leaves the window. */
export function stepTo({ top, count, height, heightAbove, lookAhead = 0 }: ListWindow, target: number): ListPosition {
  const index = clamp(target, 0, count - 1);
  const line = index - top;
  // Where items differ in height, the window itself finds out how many still fit above.
  const fits = line < height || heightAbove !== undefined;
  return { index, line: line < 0 ? lookAhead : fits ? line : height - 1 - lookAhead };
}

/** Moves the window along with the cursor. Where items differ in height, the cursor goes to the top, so that none is skipped. */
function scrollBy({ index, top, count, height, heightAbove }: ListWindow, pages: number): ListPosition {
  const items = Math.max(1, Math.floor(Math.abs(pages) * (pages < 0 ? (heightAbove ?? height) : height)));
  const line = heightAbove === undefined ? index - top : 0;
  return { index: clamp(top + line + Math.sign(pages) * items, 0, count - 1), line };
}

/** A target that is off screen lands in the middle, with its surroundings in sight. */
export function jumpTo(window: ListWindow, index: number): ListPosition {
  const line = index - window.top;
  return { index, line: line >= 0 && line < window.height ? line : window.height >> 1 };
}

/** Moves the cursor of whatever has the focus. */
export function moveCursor(scene: Scene, move: (window: ListWindow) => ListPosition): Change {
  const { movable } = areaOf(scene);
  const window = movable.window(scene);
  return window.count === 0 ? {} : movable.moveTo(scene, move(window));
}

function moveKey(keys: string[], description: string, move: (window: ListWindow) => ListPosition): Binding {
  return { keys, description, run: (scene) => moveCursor(scene, move) };
}

export const MOVEMENT_KEYS: readonly Binding[] = [
  moveKey(['j', 'down'], 'Down', (window) => stepTo(window, window.index + 1)),
  moveKey(['k', 'up'], 'Up', (window) => stepTo(window, window.index - 1)),
  moveKey(['ctrl-d'], 'Down half a page', (window) => scrollBy(window, 0.5)),
  moveKey(['ctrl-u'], 'Up half a page', (window) => scrollBy(window, -0.5)),
  moveKey(['pagedown', 'space', 'ctrl-f'], 'Down a page', (window) => scrollBy(window, 1)),
  moveKey(['pageup', 'b', 'ctrl-b'], 'Up a page', (window) => scrollBy(window, -1)),
  moveKey(['g', 'home'], 'To the top', (window) => stepTo(window, 0)),
  moveKey(['G', 'end'], 'To the bottom', (window) => stepTo(window, window.count - 1)),
];

/** Text with no cursor: the position is the first line on screen. */
export function scrollable(lineCount: (scene: Scene) => number): Movable {
  return {
    window: (scene) => {
      const count = Math.max(1, lineCount(scene) - scene.bodyHeight + 1);
      const index = clamp(topScreen(scene.state).position?.index ?? 0, 0, count - 1);
      return { count, height: scene.bodyHeight, top: index, index };
    },
    moveTo: ({ state }, position) => changeTopScreen(state, { position }),
  };
}

/** The part of some details that is in sight. If there is more, its last line says so. */
export function scrolledDetails({ state, glyphs }: Scene, lines: readonly Line[], height: number): Line[] {
  const top = clamp(topScreen(state).detailTop ?? 0, 0, lines.length - height);
  const more = lines.length - top - height + 1;
  if (more <= 1) return lines.slice(top, top + height);
  const hint = [span(` ${glyphs.ellipsis} `, QUIET), span('Space', KEY), span(` shows ${more} more lines`, QUIET)];
  return [...lines.slice(top, top + height - 1), hint];
}

export function detailsKey(measure: (scene: Scene) => { count: number; height: number }): Binding {
  return {
    keys: ['space'],
    description: 'Page through long details',
    run: (scene) => {
      const { count, height } = measure(scene);
      const top = topScreen(scene.state).detailTop ?? 0;
      return changeTopScreen(scene.state, { detailTop: top + height >= count ? 0 : top + Math.max(1, height - 1) });
    },
  };
}
