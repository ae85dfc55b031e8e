import { attribute } from '../analysis/attribution';
import { summarize, type Counts, type Summary } from '../analysis/summary';
import { describeRequest, slowestTraces } from '../analysis/traces';
import type { Rows } from '../model/rows';
import { SEVERITIES } from '../model/severity';
import type { Task } from '../model/task';
import type { EventStore } from '../store/event-store';
import { formatDateTime } from '../text/clock';
import { formatDuration } from '../text/duration';
import { toOneLine } from '../text/escape';
import { ASCII_GLYPHS } from '../text/glyphs';
import { formatCount, plural } from '../text/numbers';
import type { DocumentFormat, ExportRequest } from './format';
import { codeBlock, inlineCode, table } from './markdown-syntax';
import { drawWaterfall } from './waterfall';

const TOP_COUNTS = 5;
const TOP_TRACES = 5;
const WATERFALL_WIDTH = 80;
/** A fence must be longer than any run of backticks within it, so a block's text is known before it is written. */
const EVENTS_PER_BLOCK = 500;

export const markdown: DocumentFormat = {
  name: 'markdown',
  extensions: ['.md', '.markdown'],
  description: 'an incident note for a ticket',
  *document(request) {
    const { store, rows } = request;
    const summary = yield* pausing(summarize(store, rows));
    yield introduction(request, summary);
    yield counts(summary);
    yield* waterfalls(store, yield* pausing(slowestTraces(store, rows)));
    yield* events(store, rows);
  },
};

function* pausing<Result>(task: Task<Result>): Generator<string, Result> {
  for (let step = task.next(); ; step = task.next()) {
    if (step.done) return step.value;
    yield '';
  }
}

function introduction({ store, title, query }: ExportRequest, { events, first, last }: Summary): string {
  const zone = store.zoneOffset;
  const lines = [
    query && `Query: ${inlineCode(query)}`,
    `Events: ${formatCount(events)} of ${formatCount(store.count)}`,
    first !== undefined &&
      `Time: ${formatDateTime(first, zone)} to ${formatDateTime(last!, zone)}${zone === 0 ? ' UTC' : ''}`,
  ];
  return `# Incident note: ${inlineCode(title)}\n\n${lines.flatMap((line) => (line ? `- ${line}\n` : [])).join('')}\n`;
}

function counts({ severity, sources, resources }: Summary): string {
  const top = (all: Counts): string => {
    const shown = [...all].slice(0, TOP_COUNTS).map(([name, count]) => `${inlineCode(name)} ${formatCount(count)}`);
    return shown.join(', ') + (all.size > TOP_COUNTS ? ` and ${formatCount(all.size - TOP_COUNTS)} more` : '');
  };
  const severities = SEVERITIES.filter((name) => severity[name] > 0).reverse();
  const rows = [
    ['Severity', severities.map((name) => `${name} ${formatCount(severity[name])}`).join(', ')],
    ['Source file', top(sources)],
    ['Resource', top(resources)],
  ].filter(([, cell]) => cell !== '');
  return `## Counts\n\n${table(['By', 'Events'], rows)}`;
}

function* waterfalls(store: EventStore, slowest: Rows): Iterable<string> {
  if (slowest.length === 0) return;
  yield '## Slowest traces\n\n';
  if (slowest.length > TOP_TRACES) yield `The slowest ${TOP_TRACES} of ${plural(slowest.length, 'trace')}.\n\n`;
  for (const row of slowest.subarray(0, TOP_TRACES)) {
    const event = store.has(row) ? store.event(row) : undefined;
    if (!event?.trace) continue;
    const { verb, target, client } = describeRequest(event);
    const by = client && ` by ${inlineCode(client)}`;
    yield `### ${formatDuration(event.trace.totalMs)} ${inlineCode(`${verb} ${target}`.trim())}${by}\n\n`;
    const verdict = toOneLine(attribute(event.trace).verdict);
    yield codeBlock([verdict, '', ...drawWaterfall(event.trace, WATERFALL_WIDTH, ASCII_GLYPHS)].join('\n'));
  }
}

function* events(store: EventStore, rows: Rows): Iterable<string> {
  yield '## Events\n\n';
  for (let at = 0; at < rows.length; at += EVENTS_PER_BLOCK) {
    const block = rows.subarray(at, at + EVENTS_PER_BLOCK).filter((row) => store.has(row));
    yield codeBlock(Array.from(block, (row) => store.text(row)).join('\n'));
  }
}
