import { clamp } from '../../model/clamp';

/** A cursor in a list, and the line of the window that it would like to be on. */
export interface ListPosition {
  readonly index: number;
  readonly line: number;
}

/** The part of a list that is on screen. */
export interface ListWindow {
  readonly count: number;
  readonly height: number;
  readonly top: number;
  readonly index: number;
}

export const LIST_START: ListPosition = { index: 0, line: 0 };

export function windowAt(position: ListPosition, count: number, height: number): ListWindow {
  const index = clamp(position.index, 0, count - 1);
  const top = clamp(index - clamp(position.line, 0, height - 1), 0, count - height);
  return { count, height, top, index };
}

export function visibleIndexes({ count, height, top }: ListWindow): number[] {
  return Array.from({ length: clamp(count - top, 0, height) }, (_, line) => top + line);
}

/** Scrolls no more than it must. */
export function stepTo(window: ListWindow, target: number): ListPosition {
  const index = clamp(target, 0, window.count - 1);
  return { index, line: clamp(index - window.top, 0, window.height - 1) };
}

/** Moves the window along with the cursor. */
export function scrollBy(window: ListWindow, lines: number): ListPosition {
  return { index: clamp(window.index + lines, 0, window.count - 1), line: window.index - window.top };
}

/** A target that is off screen lands in the middle, with its surroundings in sight. */
export function jumpTo(window: ListWindow, index: number): ListPosition {
  const line = index - window.top;
  return { index, line: line >= 0 && line < window.height ? line : window.height >> 1 };
}
