import { clamp } from '../../../model/clamp';
import { memoizeLast } from '../../computation';
import type { Context, Scene } from '../../scene';
import { inputLabels } from '../../widgets/names';
import { topIncidentLines } from '../incidents/lines';
import { showsTopIncidents } from '../incidents/state';

/** Below this the panes and the list take turns to fill the width. */
const WIDTH_FOR_PANES = 64;

/** The list is the point of the screen: everything else gives way before it gets fewer rows than this. */
const LEAST_MIDDLE_HEIGHT = 7;

/** From this height on, the timeline has a row for each kind of event, and one for each input. */
const ROOMY_HEIGHT = 36;
const MOST_INPUT_LANES = 8;

export function timelineLabelWidth({ store, columns }: Context): number {
  return inputLabels(store).size > 1 && columns >= 120 ? 22 : 11;
}

interface EventsLayout {
  readonly timelineHeight: number;
  /** How many of the timeline's rows are for single inputs. */
  readonly inputLanes: number;
  readonly incidentsHeight: number;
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

export const eventsLayout = memoizeLast((scene: Scene): EventsLayout => {
  const { state, store, columns, rows, bodyHeight } = scene;
  let spare = bodyHeight - LEAST_MIDDLE_HEIGHT;
  const take = (least: number, most = least): number => {
    const taken = spare < least ? 0 : Math.min(spare, most);
    spare -= taken;
    return taken;
  };
  // Heights go by the terminal rather than by the body, so that they hold still when a prompt opens.
  const isPicking = state.focus === 'timeline';
  const preview = state.prompt?.name === 'query' && rows < ROOMY_HEIGHT ? 0 : take(previewHeight(rows - 2));
  const incidentsHeight =
    showsTopIncidents(scene) && store.count > 0 ? take(2, topIncidentLines(scene).lines.length + 1) : 0;
  const hasTimeline = store.timeSpan !== undefined && columns >= 40;
  const chartHeight = hasTimeline ? take(3, rows >= ROOMY_HEIGHT || isPicking ? 5 : 3) : 0;
  const inputs = Math.min(inputLabels(store).size, MOST_INPUT_LANES, isPicking ? Infinity : Math.floor(rows / 8));
  const inputLanes = chartHeight > 3 && inputs > 1 ? take(2, inputs) : 0;
  const forcedHeight = isPicking && chartHeight === 0 ? Math.min(3, bodyHeight - preview) : 0;
  const timelineHeight = chartHeight + inputLanes + forcedHeight;

  const middleHeight = bodyHeight - preview - incidentsHeight - timelineHeight;
  const isNarrow = columns < WIDTH_FOR_PANES;
  const paneHasFocus = state.focus !== 'events' && !isPicking;
  const usualWidth = isNarrow || state.hidesPanes ? 0 : clamp(Math.floor(columns / 5), 19, 32);
  const panesWidth = !paneHasFocus ? usualWidth : isNarrow ? columns : clamp(Math.floor(columns * 0.36), 19, 48);
  const hasHeading = middleHeight > 2;
  return {
    timelineHeight,
    inputLanes,
    incidentsHeight,
    middleHeight,
    previewHeight: preview,
    panesWidth,
    listWidth: columns - panesWidth - (isNarrow || panesWidth === 0 ? 0 : 1),
    listHeight: middleHeight - Number(hasHeading),
    hasHeading,
  };
});
