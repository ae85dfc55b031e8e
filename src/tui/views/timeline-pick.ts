import type { Timeline } from '../../analysis/timeline';
import { clamp } from '../../model/clamp';
import type { Micros, TimeSpan } from '../../model/time';
import type { Scene } from '../scene';

export function bucketAt({ span, events }: Timeline, time: Micros): number {
  return clamp(Math.floor(((time - span.start) / (span.end - span.start || 1)) * events.length), 0, events.length - 1);
}

export function bucketSpan({ span, events }: Timeline, bucket: number): TimeSpan {
  const width = (span.end - span.start) / events.length;
  return { start: span.start + bucket * width, end: span.start + (bucket + 1) * width };
}

/** Where the timeline's cursor is: where the user put it, or else at the selected event. */
export function pickedTime({ state, store, selected }: Scene): Micros | undefined {
  if (state.focus === 'timeline' && state.pick !== undefined) return state.pick;
  return selected === undefined ? undefined : store.time(selected);
}

/** The first and last bucket of what Enter would zoom to. */
export function pickedBuckets(scene: Scene, timeline: Timeline): [first: number, last: number] {
  const here = bucketAt(timeline, pickedTime(scene) ?? timeline.span.start);
  const there = scene.state.pickStart === undefined ? here : bucketAt(timeline, scene.state.pickStart);
  return [Math.min(here, there), Math.max(here, there)];
}
