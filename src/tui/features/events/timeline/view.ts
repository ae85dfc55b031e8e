import type { Timeline } from '../../../../analysis/timeline';
import type { Zone } from '../../../../model/time';
import { windowOf } from '../../../../query/edit';
import { drawSparkline } from '../../../../text/bars';
import type { Glyphs } from '../../../../text/glyphs';
import { fitLine, plainText, sliceLine, span, type Line, type Span, type Style } from '../../../../text/styled';
import { CHART, CURSOR, KEY, QUIET, SEVERITY_STYLES } from '../../../../text/styles';
import { drawTimeAxis } from '../../../../text/time-axis';
import { padEnd } from '../../../../text/width';
import type { Scene } from '../../../scene';
import { INPUT } from '../../../widgets/event-row';
import { fitInput } from '../../../widgets/names';
import { paneName } from '../../../widgets/text';
import { eventsLayout, timelineLabelWidth } from '../layout';
import { bucketAt, pickedBuckets, pickedTime, timelineOf } from './state';

const SLOW: Style = { color: 'cyan' };

/** The timeline's rows, from the top. Where there is no room for all, those of the lowest `rank` with any bars stay. */
const KINDS = [
  { key: 'events', label: 'events', style: CHART, rank: 2 },
  { key: 'warnings', label: 'warnings', style: SEVERITY_STYLES.warning, rank: 3 },
  { key: 'errors', label: 'errors', style: SEVERITY_STYLES.error, rank: 0 },
  { key: 'slow', label: 'slow reqs', style: SLOW, rank: 1 },
] as const;

interface Lane {
  readonly label: string;
  readonly cells: readonly Span[];
}

export function drawTimeline(scene: Scene, height: number): Line[] {
  const { state, store, glyphs } = scene;
  const timeline = timelineOf(scene);
  if (timeline === undefined || height === 0) return [];
  const { since, until } = windowOf(state.query, store);
  const [first, last] = [since, until].map((time) => (time === undefined ? undefined : bucketAt(timeline, time)));
  const isOutside = (bucket: number): boolean => bucket < (first ?? 0) || bucket > (last ?? Infinity);
  const [labelWidth, inputs] = [timelineLabelWidth(scene), eventsLayout(scene).inputLanes];
  const drawLane = (label: string, style: Style, cells: readonly Span[]): Line => [
    span(padEnd(` ${label}`, labelWidth), style),
    ...cells.map((cell, bucket) => (isOutside(bucket) ? span(cell.text, QUIET) : cell)),
  ];
  const lanes = [
    ...kindLanes(timeline, glyphs, height - 1 - inputs).map(({ label, cells }) => drawLane(label, QUIET, cells)),
    ...inputLanes(timeline, glyphs, inputs).map(({ label, cells }) =>
      drawLane(fitInput(scene, label, labelWidth - 2), INPUT, cells),
    ),
  ];
  const name = fitLine(paneName('5', 'TIME', state.focus === 'timeline'), labelWidth, glyphs.ellipsis);
  const axis = withCursor(scene, timeline, drawAxis(timeline, store.zone, first, last));
  return [...Array<Line>(height - 1 - lanes.length).fill([]), ...lanes, [...name, ...axis]];
}

/** Errors and slow requests in one row. A bar is for slow requests, and is red where there are errors too. */
function troubleLane({ errors, slow }: Timeline, glyphs: Glyphs): Lane {
  const cells = [...drawSparkline(slow, glyphs)].map((bar, bucket) =>
    errors[bucket] ? span(slow[bucket] ? bar : '!', SEVERITY_STYLES.error) : span(bar, SLOW),
  );
  return { label: `!err ${glyphs.levels[4]}slow`, cells };
}

function kindLanes(timeline: Timeline, glyphs: Glyphs, count: number): Lane[] {
  // Where errors are everywhere, only bars of their own show when they were worst.
  const hasFewErrors = timeline.errors.filter(Boolean).length < timeline.errors.length / 2;
  if (count === 1 && hasFewErrors && timeline.errors.some(Boolean) && timeline.slow.some(Boolean))
    return [troubleLane(timeline, glyphs)];
  const rankOf = ({ key, rank }: (typeof KINDS)[number]): number =>
    rank + (key === 'events' || timeline[key].some(Boolean) ? 0 : KINDS.length);
  const shown = KINDS.toSorted((a, b) => rankOf(a) - rankOf(b)).slice(0, count);
  return KINDS.filter((kind) => shown.includes(kind)).map(({ key, label, style }) => ({
    label,
    cells: [...drawSparkline(timeline[key], glyphs)].map((cell) => span(cell, style)),
  }));
}

/** Each input's errors and slow requests, on one scale. A dotted line is a log without either, and a gap is silence. */
function inputLanes({ lanes, events: { length } }: Timeline, glyphs: Glyphs, count: number): Lane[] {
  const troubled = lanes.map((lane) => {
    const trouble = Array.from(lane.errors, (errors, bucket) => errors + lane.slow[bucket]!);
    return { ...lane, trouble, total: trouble.reduce((sum, each) => sum + each, 0) };
  });
  const worst = troubled.toSorted((a, b) => b.total - a.total).slice(0, count);
  const shown = troubled.filter((lane) => worst.includes(lane));
  const bars = drawSparkline(
    shown.flatMap(({ trouble }) => trouble),
    glyphs,
  );
  return shown.map(({ name, events, errors, trouble }, index) => ({
    label: name,
    cells: trouble.map((amount, bucket) =>
      amount === 0
        ? span(events[bucket] ? glyphs.idle : ' ', QUIET)
        : span(bars[index * length + bucket]!, errors[bucket] ? SEVERITY_STYLES.error : SLOW),
    ),
  }));
}

/** The window's ends are brackets. A label that one would cut into is left out. */
function drawAxis(timeline: Timeline, zone: Zone, first?: number, last?: number): Line {
  const labels = drawTimeAxis(timeline.span, timeline.events.length, zone).replace(
    /\|\S*(?: \d\S*)?/g,
    (label, start: number) =>
      [first, last].some((cell = -1) => cell > start && cell < start + label.length) ? ' '.repeat(label.length) : label,
  );
  return [...labels].map((cell, at) =>
    at === last ? span(']', KEY) : at === first ? span('[', KEY) : span(cell, QUIET),
  );
}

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
