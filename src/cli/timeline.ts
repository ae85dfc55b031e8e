import { buildTimeline } from '../analysis/timeline';
import type { Rows } from '../model/rows';
import { runToEnd } from '../model/task';
import type { EventStore } from '../store/event-store';
import { drawSparkline } from '../text/bars';
import { span, type Line, type Style } from '../text/styled';
import { QUIET, SEVERITY_STYLES } from '../text/styles';
import { drawTimeAxis } from '../text/time-axis';
import type { Printer } from './printer';
import { factLabel, LABEL_WIDTH } from './table';

/** A sparkline for each kind of event that occurs, each on its own scale, above a time axis. */
export function drawTimeline(store: EventStore, rows: Rows, { width, glyphs }: Printer): Line[] {
  const timeline = runToEnd(buildTimeline(store, rows, width - LABEL_WIDTH));
  if (!timeline || timeline.span.start === timeline.span.end) return [];
  const strips: [string, Uint32Array, Style | undefined][] = [
    ['events', timeline.events, undefined],
    ['warnings', timeline.warnings, SEVERITY_STYLES.warning],
    ['errors', timeline.errors, SEVERITY_STYLES.error],
    ['slow', timeline.slow, { color: 'magenta' }],
  ];
  return [
    ...strips
      .filter(([, counts]) => counts.some(Boolean))
      .map(([label, counts, style]) => [factLabel(label), span(drawSparkline(counts, glyphs), style)]),
    [factLabel(''), span(drawTimeAxis(timeline.span, timeline.events.length, store.zoneOffset), QUIET)],
  ];
}
