import { attribute } from '../../analysis/traces/attribution';
import { describeRequest, slowestTraces } from '../../analysis/traces/traces';
import { hasTraces, NO_TRACES } from '../../analysis/diagnosis/verbosity';
import { traceJson } from '../../export/trace-json';
import { UserError } from '../../model/errors';
import type { Row, Rows } from '../../model/rows';
import { runToEnd } from '../../model/task';
import type { EventStore } from '../../store/event-store';
import { formatClock } from '../../text/clock';
import { formatDuration } from '../../text/duration';
import type { Line } from '../../text/styled';
import { EXIT, type Command } from '../command';
import type { Printer } from '../printer';
import { readSlice } from '../reading';
import { drawTable, ROOMY_WIDTH } from '../table';
import { drawTraceReport } from '../trace-report';

export const traces: Command = {
  name: 'traces',
  operands: '[INPUT...]',
  description: 'list traces, slowest first, or draw the waterfall of one',
  flags: ['id', 'json', 'wide'],
  examples: [
    ['The slowest requests on leases', 'kloupe traces apiserver.log --resource leases | head'],
    ['Where did this one spend its time?', 'kloupe traces apiserver.log --id 1234567890'],
  ],
  async run(invocation) {
    const { options, out } = invocation;
    const { store, rows } = await readSlice(invocation);
    const all = runToEnd(slowestTraces(store, rows, { includeLongRunning: true }));
    const id = options.value('id');
    const chosen = id === undefined ? all : withId(store, all, id);
    if (chosen.length === 0 && rows.length > 0)
      out.note(hasTraces(store) ? 'None of the matching events is a trace.' : NO_TRACES);

    if (options.has('json')) await out.jsonArray(chosen, (row) => toJson(store, row));
    else if (id !== undefined)
      await out.lines([...chosen].flatMap((row) => [[], ...drawTraceReport(store, row, out)]).slice(1));
    else await out.lines(drawTraces(store, chosen, out));
    return EXIT.done;
  },
};

function toJson(store: EventStore, row: Row): object {
  const event = store.event(row);
  return traceJson(event, event.trace!);
}

/** Ids are random 31-bit numbers, so a long log can have one twice. */
function withId(store: EventStore, rows: Rows, typed: string): Rows {
  const id = /^Trace\[(.*)\]:?$/i.exec(typed)?.[1] ?? typed;
  const found = rows.filter((row) => store.text(row).includes(id) && store.event(row).trace?.id === id);
  if (found.length === 0) throw new UserError(`No trace has the id ${id}. Leave out --id to list them.`);
  return found;
}

function drawTraces(store: EventStore, rows: Rows, out: Printer): Line[] {
  const items = Array.from(rows, (row) => {
    const event = store.event(row);
    const trace = event.trace!;
    const { verb, target, client } = describeRequest(event);
    return {
      id: trace.id,
      end: event.time === undefined ? '' : formatClock(event.time, store.zoneOffset, 1),
      total: Number.isNaN(trace.totalMs) ? '?' : formatDuration(trace.totalMs),
      request: `${verb} ${target}`.trim(),
      client,
      cause: event.isLongRunning ? 'long-running' : attribute(trace).headline,
    };
  });
  return drawTable(
    items,
    [
      { title: 'TOTAL', text: ({ total }) => total, alignRight: true },
      { title: 'ENDED', text: ({ end }) => end },
      { title: 'REQUEST', text: ({ request }) => request, shrinksTo: 16 },
      { title: 'CLIENT', text: ({ client }) => (out.cutWidth >= ROOMY_WIDTH ? client : ''), shrinksTo: 8 },
      { title: 'TIME IN', text: ({ cause }) => cause },
      { title: 'ID', text: ({ id }) => id },
    ],
    out,
  );
}
