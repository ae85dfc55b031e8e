import { previewHeight } from '../draw/preview';
import type { Scene } from '../scene';
import { clamp } from '../state/list-position';

/** Below this the panes and the list take turns to fill the width. */
const WIDTH_FOR_PANES = 64;

export interface EventsLayout {
  /** Of the panes, and of the list with its heading. */
  readonly middleHeight: number;
  readonly previewHeight: number;
  readonly panesWidth: number;
  readonly listWidth: number;
  readonly listHeight: number;
  readonly hasHeading: boolean;
}

export function eventsLayout({ state, columns, rows, bodyHeight }: Scene): EventsLayout {
  // Sized by the terminal rather than by the body, so that it holds still when a prompt opens.
  const preview = bodyHeight < 10 ? 0 : previewHeight(rows - 2);
  const middleHeight = Math.max(0, bodyHeight - preview);
  const isNarrow = columns < WIDTH_FOR_PANES;
  const panesWidth = isNarrow ? (state.focus === 'events' ? 0 : columns) : clamp(Math.floor(columns / 5), 19, 32);
  const hasHeading = middleHeight > 2;
  return {
    middleHeight,
    previewHeight: preview,
    panesWidth,
    listWidth: columns - panesWidth - (isNarrow ? 0 : 1),
    listHeight: middleHeight - Number(hasHeading),
    hasHeading,
  };
}
