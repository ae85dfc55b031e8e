import { Box } from 'ink';
import type { ReactElement } from 'react';
import type { Timeline } from '../../../../analysis/timeline';
import type { Micros } from '../../../../model/time';
import { windowOf } from '../../../../query/edit';
import { drawSparkline } from '../../../../text/bars';
import type { Glyphs } from '../../../../text/glyphs';
import { plainText, sliceLine, span, type Line, type Span, type Style } from '../../../../text/styled';
import { CHART, CURSOR, KEY, PROBLEM, QUIET, SEVERITY_STYLES } from '../../../../text/styles';
import { drawTimeAxis } from '../../../../text/time-axis';
import { memoizeLast } from '../../../computation';
import type { Scene, SceneProps } from '../../../scene';
import { Lines, PaneName, Strip } from '../../../widgets/components';
import { TIMELINE_LABEL_WIDTH } from '../layout';
import { bucketAt, pickedBuckets, pickedTime, timelineOf } from './state';

const SLOW: Style = { color: 'cyan' };

export function TimelineStrip({ scene, height }: SceneProps & { readonly height: number }): ReactElement {
  const { state, store, glyphs, columns } = scene;
  const timeline = timelineOf(scene);
  if (timeline === undefined) return <Box height={height} flexShrink={0} />;
  const { since, until } = windowOf(state.query, store);
  const [first, last] = [since, until].map((time) => (time === undefined ? undefined : bucketAt(timeline, time)));
  const axis = withCursor(scene, timeline, drawAxis(timeline, store.zoneOffset, first, last));
  return (
    <>
      <Lines width={columns} height={height - 1} lines={drawCharts(timeline, height, glyphs, first, last)} />
      <Strip>
        <Box width={TIMELINE_LABEL_WIDTH}>
          <PaneName hotkey="5" name="TIME" isFocused={state.focus === 'timeline'} />
        </Box>
        <Lines width={columns - TIMELINE_LABEL_WIDTH} lines={[axis]} />
      </Strip>
    </>
  );
}

/** `first` and `last` are the buckets at the ends of the time window. */
const drawCharts = memoizeLast((timeline: Timeline, height: number, glyphs: Glyphs, first?: number, last?: number) => {
  const isOutside = (bucket: number): boolean => bucket < (first ?? 0) || bucket > (last ?? Infinity);
  const chart = (label: string, cells: readonly Span[]): Line => [
    span(` ${label}`.padEnd(TIMELINE_LABEL_WIDTH), QUIET),
    ...joinRuns(cells.map((cell, bucket) => (isOutside(bucket) ? span(cell.text, QUIET) : cell))),
  ];
  const levels = (values: Uint32Array, style: Style): Span[] =>
    [...drawSparkline(values, glyphs)].map((cell) => span(cell, style));
  const trouble = (otherwise: readonly Span[]): Span[] =>
    otherwise.map((cell, bucket) => {
      if (timeline.errors[bucket]) return span('E', PROBLEM);
      return timeline.warnings[bucket] ? span('w', SEVERITY_STYLES.warning) : cell;
    });
  const slow = chart('slow', levels(timeline.slow, SLOW));
  const volume = levels(timeline.events, CHART);
  if (height < 4) return [slow, chart('events', trouble(volume))];
  // With a row to spare, the letters no longer have to cover the volume.
  return [slow, chart('events', volume), chart('err/warn', trouble(volume.map(() => span(' '))))];
});

function joinRuns(cells: readonly Span[]): Line {
  const runs: Span[] = [];
  for (const { text, style } of cells) {
    runs.push(
      runs.length > 0 && runs.at(-1)!.style === style ? span(runs.pop()!.text + text, style) : span(text, style),
    );
  }
  return runs;
}

/** The window's ends are brackets. A label that one would cut into is left out. */
const drawAxis = memoizeLast((timeline: Timeline, zone: Micros, first?: number, last?: number): Line => {
  const labels = drawTimeAxis(timeline.span, timeline.events.length, zone).replace(
    /\|\S*(?: \d\S*)?/g,
    (label, start: number) =>
      [first, last].some((cell = -1) => cell > start && cell < start + label.length) ? ' '.repeat(label.length) : label,
  );
  return joinRuns(
    [...labels].map((cell, at) => (at === last ? span(']', KEY) : at === first ? span('[', KEY) : span(cell, QUIET))),
  );
});

function withCursor(scene: Scene, timeline: Timeline, axis: Line): Line {
  const time = pickedTime(scene);
  if (time === undefined) return axis;
  const isFocused = scene.state.focus === 'timeline';
  const here = bucketAt(timeline, time);
  const [first, last] = isFocused ? pickedBuckets(scene, timeline) : [here, here];
  const picked = [...plainText(sliceLine(axis, first, last + 1))].map((cell, at) =>
    cell === ' ' && first + at === here ? '^' : cell,
  );
  return [
    ...sliceLine(axis, 0, first),
    span(picked.join(''), isFocused ? { ...KEY, ...CURSOR } : CURSOR),
    ...sliceLine(axis, last + 1),
  ];
}
