import { attribute } from '../analysis/traces/attribution';
import { describeRequest, tracesInFlight } from '../analysis/traces/traces';
import { drawWaterfall } from '../export/waterfall';
import type { Row } from '../model/rows';
import type { EventStore } from '../store/event-store';
import { drawBar } from '../text/bars';
import { formatClock, formatDateTime } from '../text/clock';
import { formatDuration } from '../text/duration';
import { formatCount } from '../text/numbers';
import { span, type Line } from '../text/styled';
import { HEADING, QUIET } from '../text/styles';
import type { Printer } from './printer';
import { drawFact, drawTable } from './table';

const MOST_IN_FLIGHT = 10;

/** One trace: its request, where its time went, and what else was slow at the time. */
export function drawTraceReport(store: EventStore, row: Row, out: Printer): Line[] {
  const event = store.event(row);
  const trace = event.trace!;
  const { verb, target, client } = describeRequest(event);
  const zone = store.zoneOffset;
  const remarks = [event.isLongRunning && 'long-running', !trace.complete && 'incomplete'];
  const facts = {
    Trace: [trace.id, !Number.isNaN(trace.totalMs) && formatDuration(trace.totalMs), ...remarks]
      .filter(Boolean)
      .join(', '),
    Request: `${verb} ${target}`.trim(),
    URL: event.uri,
    Client: [...new Set([client, event.client])].filter(Boolean).join(' from '),
    Time: event.time && `${formatDateTime(store.startTime(row), zone)} to ${formatClock(event.time, zone)}`,
    Audit: event.auditId,
    Verdict: attribute(trace).verdict,
  };
  return [
    ...Object.entries(facts).flatMap(([label, text]) => drawFact(label, text || '', out)),
    [],
    ...drawWaterfall(trace, out.width, out.glyphs, out.show).map((line) => [span(line)]),
    ...drawInFlight(store, row, out),
  ];
}

function drawInFlight(store: EventStore, row: Row, out: Printer): Line[] {
  const others = [...tracesInFlight(store, row)].filter((other) => other !== row && !store.traits(other).isLongRunning);
  if (others.length === 0) return [];
  const slowest = others.sort((a, b) => store.durationMs(b) - store.durationMs(a)).slice(0, MOST_IN_FLIGHT);
  const shown = [row, ...slowest].sort((a, b) => store.startTime(a) - store.startTime(b));
  const start = store.startTime(shown[0]!);
  const length = Math.max(...shown.map((other) => store.time(other))) - start;
  const { vertical, barSolid, barSpan } = out.glyphs;
  const barOf = (other: Row): string => {
    const [from, to] = [(store.startTime(other) - start) / length, (store.time(other) - start) / length];
    return vertical + drawBar(from, to, Math.floor(out.width / 4), other === row ? barSolid : barSpan) + vertical;
  };
  const requestOf = (other: Row): string => {
    const { verb, target } = describeRequest(store.event(other));
    return `${verb} ${target}`;
  };
  const table = drawTable(
    shown,
    [
      {
        title: 'IN FLIGHT AT THE SAME TIME',
        text: requestOf,
        style: (other) => (other === row ? HEADING : undefined),
        shrinksTo: 8,
      },
      { title: 'ID', text: (other) => store.event(other).trace!.id },
      { title: 'TOTAL', text: (other) => formatDuration(store.durationMs(other) || 0), alignRight: true },
      { title: '', text: barOf },
    ],
    out,
  );
  const hidden = others.length - slowest.length;
  return [[], ...table, ...(hidden > 0 ? [[span(`and ${formatCount(hidden)} faster`, QUIET)]] : [])];
}
