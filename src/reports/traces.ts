import { hasTraces, NO_TRACES } from '../analysis/traces/verbosity';
import { attribute, type Bar } from '../analysis/traces/attribution';
import { describeRequest, slowestTraces, tracesInFlight } from '../analysis/traces/traces';
import { UserError } from '../model/errors';
import type { LogEvent } from '../model/event';
import type { Row, Rows } from '../model/rows';
import { MILLISECOND } from '../model/time';
import type { Trace } from '../model/trace';
import type { EventStore } from '../store/event-store';
import { drawBar } from '../text/bars';
import { formatClock, formatDateTime } from '../text/clock';
import { formatDuration } from '../text/duration';
import { formatCount } from '../text/numbers';
import { fieldsJson, timeJson } from '../text/json';
import { span, type Line } from '../text/styled';
import { HEADING, QUIET } from '../text/styles';
import { drawFact, drawTable, joinParagraphs, type Page } from '../text/table';
import { clockOf, ROOMY_WIDTH, type Report, type Table } from './report';
import { drawWaterfall } from './waterfall';

const MOST_IN_FLIGHT = 10;

export const traces: Report<Row> = {
  name: 'traces',
  description: 'list traces, slowest first, or draw the waterfall of one',
  examples: [
    ['The slowest requests on leases', 'kloupe traces apiserver.log --resource leases | head'],
    ['Where did this one spend its time?', 'kloupe traces apiserver.log --id 1234567890'],
  ],
  key: 's',
  options: ['id'],
  *build({ store, rows }, { id }) {
    const all = yield* slowestTraces(store, rows, { includeLongRunning: true });
    if (id === undefined) return traceTable(store, all);
    return {
      ...traceTable(store, withId(store, all, id)),
      draw: (chosen, page) => joinParagraphs(chosen.map((row) => drawTrace(store, row, page))),
    };
  },
};

function traceTable(store: EventStore, rows: Rows): Table<Row> {
  const clock = clockOf(store);
  const isMerged = new Set(store.allTraits.flatMap(({ isTrace, input }) => (isTrace ? input : []))).size > 1;
  // A row's cells are asked for one after another, and parsing its event is most of their cost.
  let last: LogEvent | undefined;
  const cell =
    (text: (event: LogEvent, trace: Trace) => string) =>
    (row: Row): string => {
      if (last?.row !== row) last = store.event(row);
      return text(last, last.trace!);
    };
  return {
    items: Array.from(rows),
    columns: [
      {
        title: 'total',
        text: cell((_, { totalMs }) => (Number.isNaN(totalMs) ? '?' : formatDuration(totalMs))),
        alignRight: true,
      },
      { title: 'ended', text: cell(({ time }) => (time === undefined ? '' : clock.at(time, 1))) },
      { title: 'request', text: cell(requestOf), shrinksTo: 16 },
      {
        title: 'client',
        text: cell((event) => describeRequest(event).client),
        shrinksTo: 8,
        fromWidth: { command: ROOMY_WIDTH, explorer: ROOMY_WIDTH },
      },
      {
        title: 'input',
        text: (row) => (isMerged ? store.traits(row).input : ''),
        shrinksTo: 8,
        isName: true,
        fromWidth: { command: ROOMY_WIDTH, explorer: ROOMY_WIDTH },
      },
      {
        title: 'time in',
        text: cell((event, trace) => (event.isLongRunning ? 'long-running' : attribute(trace).headline)),
      },
      { title: 'id', text: cell((_, { id }) => id) },
    ],
    whyEmpty: hasTraces(store) ? 'None of these events is a trace.' : NO_TRACES,
    toJson(row) {
      const event = store.event(row);
      return traceJson(event, event.trace!);
    },
  };
}

export function requestOf(event: LogEvent): string {
  const { verb, target } = describeRequest(event);
  return `${verb} ${target}`.trim();
}

/** Ids are random 31-bit numbers, so a long log can have one twice. */
function withId(store: EventStore, rows: Rows, typed: string): Rows {
  const id = /^Trace\[(.*)\]:?$/i.exec(typed)?.[1] ?? typed;
  const found = rows.filter((row) => store.text(row).includes(id) && store.event(row).trace?.id === id);
  if (found.length === 0) throw new UserError(`No trace has the id ${id}. Leave out --id to list them.`);
  return found;
}

/** One trace: its request, where its time went, and what else was slow at the time. */
function drawTrace(store: EventStore, row: Row, page: Page): Line[] {
  const event = store.event(row);
  const trace = event.trace!;
  const zone = store.zone;
  const remarks = [event.isLongRunning && 'long-running', !trace.complete && 'incomplete'];
  const facts = {
    Trace: [trace.id, !Number.isNaN(trace.totalMs) && formatDuration(trace.totalMs), ...remarks]
      .filter(Boolean)
      .join(', '),
    Request: requestOf(event),
    URL: event.uri,
    Client: [...new Set([describeRequest(event).client, event.client])].filter(Boolean).join(' from '),
    Time: event.time && `${formatDateTime(store.startTime(row), zone)} to ${formatClock(event.time, zone)}`,
    Input: store.allTraits.some(({ input }) => input !== event.input) && event.input,
    Audit: event.auditId,
    Verdict: attribute(trace).verdict,
  };
  return [
    ...Object.entries(facts).flatMap(([label, text]) => drawFact(label, text || '', page)),
    [],
    ...drawWaterfall(trace, page).map((line) => [span(line)]),
    ...drawInFlight(store, row, page),
  ];
}

function drawInFlight(store: EventStore, row: Row, page: Page): Line[] {
  const others = [...tracesInFlight(store, row)].filter((other) => other !== row && !store.traits(other).isLongRunning);
  if (others.length === 0) return [];
  const slowest = others.sort((a, b) => store.durationMs(b) - store.durationMs(a)).slice(0, MOST_IN_FLIGHT);
  const shown = [row, ...slowest].sort((a, b) => store.startTime(a) - store.startTime(b));
  const start = store.startTime(shown[0]!);
  const length = Math.max(...shown.map((other) => store.time(other))) - start;
  const { vertical, barSolid, barSpan } = page.glyphs;
  const barOf = (other: Row): string => {
    const [from, to] = [(store.startTime(other) - start) / length, (store.time(other) - start) / length];
    return vertical + drawBar(from, to, Math.floor(page.width / 4), other === row ? barSolid : barSpan) + vertical;
  };
  const table = drawTable(
    shown,
    [
      {
        title: 'IN FLIGHT AT THE SAME TIME',
        text: (other) => requestOf(store.event(other)),
        style: (other) => (other === row ? HEADING : undefined),
        shrinksTo: 8,
      },
      { title: 'ID', text: (other) => store.event(other).trace!.id },
      { title: 'TOTAL', text: (other) => formatDuration(store.durationMs(other) || 0), alignRight: true },
      { title: '', text: barOf },
    ],
    page,
  );
  const hidden = others.length - slowest.length;
  return [[], ...table, ...(hidden > 0 ? [[span(`and ${formatCount(hidden)} faster`, QUIET)]] : [])];
}

/** One element of `traces --json`, and the `trace` of a JSONL record. */
export function traceJson(event: LogEvent, trace: Trace): object {
  const { bars, breakdown } = attribute(trace);
  return {
    id: trace.id,
    operation: trace.operation || undefined,
    start: timeJson((event.time ?? NaN) - trace.totalMs * MILLISECOND),
    end: timeJson(event.time),
    totalMs: Number.isNaN(trace.totalMs) ? undefined : trace.totalMs,
    resource: event.resource || undefined,
    namespace: event.namespace,
    name: event.name,
    verb: event.verb || undefined,
    agent: event.agent,
    auditId: event.auditId,
    fields: fieldsJson(trace.fields),
    steps: nest(bars),
    breakdown,
    complete: trace.complete,
    longRunning: event.isLongRunning || undefined,
  };
}

function nest(bars: readonly Bar[]): object[] {
  const stepsByDepth: object[][] = [[]];
  for (const { text, depth, startMs, durationMs, fields } of bars.slice(1)) {
    const step = { text, startMs, durationMs, fields: fieldsJson(fields), steps: [] };
    stepsByDepth[depth - 1]!.push(step);
    stepsByDepth[depth] = step.steps;
  }
  return stepsByDepth[0]!;
}
