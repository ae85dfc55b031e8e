import { clamp } from '../../../model/clamp';
import type { Scene } from '../../scene';
import { findingsOf, showsTopFindings } from '../findings/state';

/** Below this the panes and the list take turns to fill the width. */
const WIDTH_FOR_PANES = 64;

/** The list is the point of the screen: everything else gives way before it gets fewer rows than this. */
const LEAST_MIDDLE_HEIGHT = 7;

export const TIMELINE_LABEL_WIDTH = 10;

export function timelineBuckets(columns: number): number {
  return Math.max(1, columns - TIMELINE_LABEL_WIDTH - 1);
}

interface EventsLayout {
  readonly timelineHeight: number;
  readonly findingsHeight: number;
  /** Of the panes, and of the list with its heading. */
  readonly middleHeight: number;
  readonly previewHeight: number;
  readonly panesWidth: number;
  readonly listWidth: number;
  readonly listHeight: number;
  readonly hasHeading: boolean;
}

function previewHeight(bodyHeight: number): number {
  if (bodyHeight < 12) return 0;
  return bodyHeight < 28 ? 3 : Math.min(8, Math.floor(bodyHeight / 5));
}

export function eventsLayout(scene: Scene): EventsLayout {
  const { state, store, columns, rows, bodyHeight } = scene;
  let spare = bodyHeight - LEAST_MIDDLE_HEIGHT;
  const take = (least: number, most = least): number => {
    const taken = spare < least ? 0 : Math.min(spare, most);
    spare -= taken;
    return taken;
  };
  // Heights go by the terminal rather than by the body, so that they hold still when a prompt opens.
  const timelineRows = rows >= 36 ? 4 : 3;
  const findingRows = clamp(findingsOf(scene)?.length ?? 1, 1, Math.floor(rows / 6));
  const preview = take(previewHeight(rows - 2));
  const isPicking = state.focus === 'timeline';
  const findingsHeight = showsTopFindings(scene) && store.count > 0 ? take(2, findingRows + 1) : 0;
  const timelineHeight = store.timeSpan && columns >= 40 ? take(timelineRows) : 0;
  const forcedTimeline = isPicking && timelineHeight === 0 ? Math.min(3, bodyHeight - preview - findingsHeight) : 0;

  const middleHeight = bodyHeight - preview - findingsHeight - timelineHeight - forcedTimeline;
  const isNarrow = columns < WIDTH_FOR_PANES;
  const paneHasFocus = state.focus !== 'events' && !isPicking;
  const panesWidth = isNarrow ? (paneHasFocus ? columns : 0) : clamp(Math.floor(columns / 5), 19, 32);
  const hasHeading = middleHeight > 2;
  return {
    timelineHeight: timelineHeight + forcedTimeline,
    findingsHeight,
    middleHeight,
    previewHeight: preview,
    panesWidth,
    listWidth: columns - panesWidth - (isNarrow ? 0 : 1),
    listHeight: middleHeight - Number(hasHeading),
    hasHeading,
  };
}
