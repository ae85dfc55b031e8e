import type { Attribution, Bar } from '../../analysis/traces/attribution';
import type { Category } from '../../analysis/traces/steps';
import { describeRequest } from '../../analysis/traces/traces';
import { clamp } from '../../model/clamp';
import type { Row } from '../../model/rows';
import type { TimeSpan } from '../../model/time';
import { lookOf } from '../../reports/waterfall';
import { drawBar } from '../../text/bars';
import { formatClock } from '../../text/clock';
import { span, type Line, type Style } from '../../text/styled';
import { HEADING, QUIET } from '../../text/styles';
import { padEnd } from '../../text/width';
import { memoizeLast } from '../computation';
import type { Scene } from '../scene';
import { column, numberColumn } from './text';

/** A row of a chart. The cursor covers only the label, since a bar in inverse video would read as its opposite. */
export interface ChartRow {
  readonly label: Line;
  readonly bar: Line;
}

const MS_WIDTH = 7;

function widthsFor(width: number): { label: number; bar: number } {
  const label = clamp(Math.round(width * 0.45), 8, 64);
  return { label, bar: Math.max(0, width - label - MS_WIDTH - 4) };
}

function chartRow(
  scene: Scene,
  width: number,
  label: string,
  ms: string,
  bar: (cells: number) => string,
  style: Style,
  labelStyle?: Style,
): ChartRow {
  const widths = widthsFor(width);
  const edge = span(scene.glyphs.vertical, QUIET);
  return {
    label: [column(scene, label, widths.label, labelStyle), numberColumn(ms, MS_WIDTH, labelStyle)],
    bar: widths.bar < 3 ? [] : [edge, span(bar(widths.bar), style), edge],
  };
}

/** The heading of the number column, and the clock at both ends of the bars. */
export function drawScale({ store }: Scene, { start, end }: TimeSpan, width: number): Line {
  const { label, bar } = widthsFor(width);
  const clocks = Number.isNaN(start) || bar < 26 ? ['', ''] : [start, end].map((time) => formatClock(time, store.zone));
  return [
    span(
      `${'ms'.padStart(label + 1 + MS_WIDTH)} ${padEnd(clocks[0]!, bar + 2 - clocks[1]!.length)}${clocks[1]}`,
      QUIET,
    ),
  ];
}

export function drawStep(scene: Scene, { bars }: Attribution, bar: Bar, width: number): ChartRow {
  const { indent, text, ms, fill } = lookOf(bar, scene.glyphs);
  const totalMs = bars[0]!.durationMs || 1;
  return chartRow(
    scene,
    width,
    indent + text,
    ms,
    (cells) => drawBar(bar.startMs / totalMs, (bar.startMs + bar.durationMs) / totalMs, cells, fill),
    bar.depth === 0 ? {} : bar.note ? QUIET : categoryStyle(bar.category),
    bar === largestBar(bars) ? HEADING : undefined,
  );
}

export const largestBar = memoizeLast((bars: readonly Bar[]): Bar =>
  bars.reduce((largest, bar) => (bar.ownMs > largest.ownMs ? bar : largest)),
);

export function drawTraceBar(
  scene: Scene,
  row: Row,
  isOpen: boolean,
  { start, end }: TimeSpan,
  width: number,
): ChartRow {
  const { store, glyphs } = scene;
  const event = scene.eventAt(row);
  const { verb, target } = describeRequest(event);
  const fraction = (time: number): number => (time - start) / (end - start || 1);
  return chartRow(
    scene,
    width,
    `${isOpen ? '*' : ' '}${verb} ${target}`,
    String(Math.round(event.durationMs ?? 0)),
    (cells) =>
      drawBar(
        fraction(store.startTime(row)),
        fraction(store.time(row)),
        cells,
        isOpen ? glyphs.barSolid : glyphs.barSpan,
      ),
    isOpen ? {} : categoryStyle(event.attribution?.breakdown[0]?.category ?? 'unattributed'),
    isOpen ? HEADING : undefined,
  );
}

export function categoryStyle(category: Category): Style {
  if (category === 'unattributed') return QUIET;
  return { color: category === 'storage' ? 'cyan' : category === 'webhook' ? 'magenta' : 'green' };
}
