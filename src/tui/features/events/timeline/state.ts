import { buildTimeline, type Timeline } from '../../../../analysis/timeline';
import { clamp } from '../../../../model/clamp';
import type { Task } from '../../../../model/task';
import type { Micros, TimeSpan } from '../../../../model/time';
import { windowOf, withoutWindow } from '../../../../query/edit';
import type { Workspace } from '../../../../workspace/workspace';
import { overMatches, type Context, type Job, type Matches, type Scene } from '../../../scene';
import { stateSlice } from '../../../state';
import { timelineLabelWidth } from '../layout';

interface TimelineState {
  /** The timeline's own cursor, and the other end of the stretch being selected. */
  readonly pick?: Micros;
  readonly pickStart?: Micros;
  /** The timeline covers the time window rather than the whole log. */
  readonly isZoomed?: boolean;
}

export const timelineState = stateSlice<TimelineState>({});

export const NOTHING_PICKED: TimelineState = { pick: undefined, pickStart: undefined };

/** It counts the matches outside the time window too, so that the window can be seen in its surroundings. */
function* countOverTime(
  { searcher }: Workspace,
  { store, text, rows }: Matches,
  buckets: number,
  isZoomed: boolean,
): Task<Timeline | undefined> {
  const { since = -Infinity, until = Infinity } = windowOf(text, store);
  const hasWindow = since > -Infinity || until < Infinity;
  const counted = hasWindow && !isZoomed ? (yield* searcher.select(withoutWindow(text))).rows : rows;
  const whole = store.timeSpan;
  if (whole === undefined) return undefined;
  const zoomed = { start: Math.max(whole.start, since), end: Math.min(whole.end, until) };
  return yield* buildTimeline(store, counted, buckets, isZoomed && zoomed.start < zoomed.end ? zoomed : whole);
}

export const timelineJob: Job<Timeline | undefined> = (context) => {
  const buckets = Math.max(1, context.columns - timelineLabelWidth(context) - 1);
  const { isZoomed = false } = timelineState.get(context.state);
  return overMatches(
    context,
    (matches) => countOverTime(context.workspace, matches, buckets, isZoomed),
    `${buckets} ${isZoomed}`,
  );
};

export function timelineOf({ results }: Context): Timeline | undefined {
  return results.of(timelineJob).value;
}

export function bucketAt({ span, events }: Timeline, time: Micros): number {
  return clamp(Math.floor(((time - span.start) / (span.end - span.start || 1)) * events.length), 0, events.length - 1);
}

export function bucketSpan({ span, events }: Timeline, bucket: number): TimeSpan {
  const width = (span.end - span.start) / events.length;
  return { start: span.start + bucket * width, end: span.start + (bucket + 1) * width };
}

/** Where the timeline's cursor is: where the user put it, or else at the selected event. */
export function pickedTime({ state, store, selected }: Scene): Micros | undefined {
  const { pick } = timelineState.get(state);
  if (state.focus === 'timeline' && pick !== undefined) return pick;
  return selected === undefined ? undefined : store.time(selected);
}

/** The first and last bucket of what Enter would zoom to. */
export function pickedBuckets(scene: Scene, timeline: Timeline): [first: number, last: number] {
  const here = bucketAt(timeline, pickedTime(scene) ?? timeline.span.start);
  const { pickStart } = timelineState.get(scene.state);
  const there = pickStart === undefined ? here : bucketAt(timeline, pickStart);
  return [Math.min(here, there), Math.max(here, there)];
}
