import type { ReactElement } from 'react';
import type { Timeline } from '../../analysis/timeline';
import { windowOf } from '../../query/edit';
import { drawSparkline } from '../../text/bars';
import { span, type Line, type Span, type Style } from '../../text/styled';
import { drawTimeAxis } from '../../text/time-axis';
import { CHART, CURSOR, HEADING, KEY, QUIET, SEVERITY_STYLES } from '../draw/styles';
import type { Scene } from '../scene';
import { eventsLayout, TIMELINE_LABEL_WIDTH } from '../views/events-layout';
import { bucketAt, pickedBuckets, pickedTime } from '../views/timeline-pick';
import { Block } from './block';

const SLOW: Style = { color: 'cyan' };

export function TimelineStrip({ scene }: { readonly scene: Scene }): ReactElement {
  const { timelineHeight } = eventsLayout(scene);
  const timeline = scene.results.timeline.value;
  const lines = timeline && timelineHeight > 0 ? drawTimeline(scene, timeline, timelineHeight) : [];
  return <Block scene={scene} height={timelineHeight} lines={lines} />;
}

function drawTimeline(scene: Scene, timeline: Timeline, height: number): Line[] {
  const { state, store, glyphs } = scene;
  const { since, until } = windowOf(state.query, store);
  const window = [bucketAt(timeline, since ?? -Infinity), bucketAt(timeline, until ?? Infinity)] as const;
  const isOutside = (bucket: number): boolean => bucket < window[0] || bucket > window[1];
  const chart = (label: string, cells: readonly Span[]): Line => [
    span(` ${label}`.padEnd(TIMELINE_LABEL_WIDTH), QUIET),
    ...cells.map((cell, bucket) => (isOutside(bucket) ? span(cell.text, QUIET) : cell)),
  ];
  const levels = (values: Uint32Array, style: Style): Span[] =>
    [...drawSparkline(values, glyphs)].map((cell) => span(cell, style));
  const trouble = (otherwise: readonly Span[]): Span[] =>
    otherwise.map((cell, bucket) => {
      if (timeline.errors[bucket]) return span('E', { ...SEVERITY_STYLES.error, bold: true });
      return timeline.warnings[bucket] ? span('w', SEVERITY_STYLES.warning) : cell;
    });
  const volume = levels(timeline.events, CHART);
  // With a row to spare, the letters no longer have to cover the volume.
  const events =
    height > 3
      ? [chart('events', volume), chart('err/warn', trouble(volume.map(() => span(' '))))]
      : [chart('events', trouble(volume))];

  const brackets = new Map<number, string>();
  if (since !== undefined) brackets.set(window[0], '[');
  if (until !== undefined) brackets.set(window[1], ']');
  const axis = drawAxis(drawTimeAxis(timeline.span, timeline.events.length, store.zoneOffset), brackets);
  const isFocused = state.focus === 'timeline';
  const name = [
    span('5 ', KEY),
    span('TIME', isFocused ? { ...HEADING, ...CURSOR } : HEADING),
    span(' '.repeat(TIMELINE_LABEL_WIDTH - 6)),
  ];
  return [chart('slow', levels(timeline.slow, SLOW)), ...events, [...name, ...withCursor(scene, timeline, axis)]];
}

/** A label that a bracket would cut into is left out. */
function drawAxis(labels: string, brackets: ReadonlyMap<number, string>): Span[] {
  const clear = labels.replace(/\|\S*( \d\S*)?/g, (label, _, start: number) =>
    [...brackets.keys()].some((cell) => cell > start && cell < start + label.length) ? ' '.repeat(label.length) : label,
  );
  return [...clear].map((cell, index) => (brackets.has(index) ? span(brackets.get(index)!, KEY) : span(cell, QUIET)));
}

function withCursor(scene: Scene, timeline: Timeline, axis: readonly Span[]): Line {
  if (pickedTime(scene) === undefined) return axis;
  const isFocused = scene.state.focus === 'timeline';
  const here = bucketAt(timeline, pickedTime(scene)!);
  const [first, last] = isFocused ? pickedBuckets(scene, timeline) : [here, here];
  return axis.map((cell, bucket) => {
    if (bucket < first || bucket > last) return cell;
    return span(cell.text === ' ' && bucket === here ? '^' : cell.text, isFocused ? { ...KEY, ...CURSOR } : CURSOR);
  });
}
