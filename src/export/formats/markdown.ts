import { attribute } from '../../analysis/traces/attribution';
import { findFindings } from '../../analysis/diagnosis/findings';
import { type Finding } from '../../analysis/diagnosis/finding';
import { summarize, type Counts, type Summary } from '../../analysis/summary';
import { describeRequest, slowestTraces } from '../../analysis/traces/traces';
import { rowRange, type Rows } from '../../model/rows';
import { SEVERITIES } from '../../model/severity';
import type { Task } from '../../model/task';
import type { Micros } from '../../model/time';
import { addTerm } from '../../query/edit';
import type { EventStore } from '../../store/event-store';
import { formatClock, formatDateTime, formatSpan } from '../../text/clock';
import { formatDuration } from '../../text/duration';
import { listFirst, formatCount, plural } from '../../text/numbers';
import { escapeControls, toOneLine } from '../../text/escape';
import { ASCII_GLYPHS } from '../../text/glyphs';
import { wrap } from '../../text/width';
import { type DocumentFormat, type ExportRequest } from './format';
import { Redactor } from '../redact/redactor';
import { drawWaterfall } from '../../reports/waterfall';

const TOP_FINDINGS = 20;
const TOP_COUNTS = 5;
const TOP_TRACES = 5;
const BLOCK_WIDTH = 80;
/** A fence must be longer than any run of backticks within it, so a block's text is known before it is written. */
const EVENTS_PER_BLOCK = 500;
const REDACTED_PER_PAUSE = 50;

export const markdown: DocumentFormat = {
  name: 'markdown',
  extensions: ['.md', '.markdown'],
  *document(request) {
    // From the original, since a rule also looks outside the slice: was the server only starting?
    const found = yield* pausing(findFindings(request.store, request.patterns, request.rows));
    const { store, rows, clean } = yield* pausing(shownEvents(request));
    const summary = yield* pausing(summarize(store, rows));
    yield introduction(request, summary, clean);
    // A finding's own query selects its evidence only among the events that were searched.
    const withinSlice = found.map((finding) => ({ ...finding, query: addTerm(request.query, finding.query) }));
    yield findings(withinSlice, store.zoneOffset, clean);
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

/** Redacts text that does not come straight from an event, if redaction was asked for. */
type Clean = (text: string) => string;

function* shownEvents({ store, rows, redact }: ExportRequest): Task<{ store: EventStore; rows: Rows; clean: Clean }> {
  if (!redact) return { store, rows, clean: (text) => text };
  const redactor = new Redactor();
  for (const row of rows) {
    if (redactor.copy(store, row) % REDACTED_PER_PAUSE === 0) yield;
  }
  return { store: redactor.store, rows: rowRange(0, rows.length), clean: (text) => redactor.label(text) };
}

function introduction({ store, title, query, redact }: ExportRequest, summary: Summary, clean: Clean): string {
  const { events, first, last } = summary;
  const zone = store.zoneOffset;
  const facts = [
    query && `Query: ${inlineCode(clean(query))}`,
    `Events: ${formatCount(events)} of ${formatCount(store.count)}`,
    first !== undefined &&
      `Time: ${formatDateTime(first, zone)} to ${formatDateTime(last!, zone)}${zone === 0 ? ' UTC' : ''}`,
    redact && 'Redacted: IP addresses, user names, e-mail addresses and tokens have numbered stand-ins',
  ];
  const list = facts.flatMap((fact) => (fact ? `- ${fact}\n` : []));
  return `# Incident note: ${inlineCode(clean(title))}\n\n${list.join('')}\n`;
}

function findings(all: readonly Finding[], zone: Micros, clean: Clean): string {
  const sections = all.slice(0, TOP_FINDINGS).map((finding, index) => {
    const { severity, title, details, advice, query, span } = finding;
    const sentences = [title, ...details, advice && `Next: ${advice}`].filter(Boolean);
    const lines = sentences.flatMap((text) => wrap(toOneLine(clean(text)), BLOCK_WIDTH)).map((line) => line.trimEnd());
    const heading = `### ${index + 1}. ${severity}: ${inlineCode(clean(finding.label))}${span ? `, ${formatSpan(span, zone)}` : ''}`;
    return `${heading}\n\n${codeBlock(lines.join('\n'))}Evidence: ${inlineCode(clean(query))}\n\n`;
  });
  const rest = all.length > TOP_FINDINGS ? `And ${formatCount(all.length - TOP_FINDINGS)} less serious.\n\n` : '';
  return `## Findings\n\n${sections.join('') || 'Nothing was found.\n\n'}${rest}`;
}

function counts({ severity, sources, resources }: Summary): string {
  const top = (all: Counts): string =>
    listFirst([...all], TOP_COUNTS, ([name, count]) => `${inlineCode(name)} ${formatCount(count)}`);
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
    const event = store.event(row);
    if (!event.trace) continue;
    const { verb, target, client } = describeRequest(event);
    const by = client && ` by ${inlineCode(client)}`;
    const ended = event.time === undefined ? '' : `, ended ${formatClock(event.time, store.zoneOffset)}`;
    yield `### ${formatDuration(event.trace.totalMs || 0)} ${inlineCode(`${verb} ${target}`.trim())}${by}${ended}\n\n`;
    const verdict = toOneLine(attribute(event.trace).verdict);
    yield codeBlock(
      [
        verdict,
        '',
        ...drawWaterfall(event.trace, {
          width: BLOCK_WIDTH,
          cutWidth: BLOCK_WIDTH,
          glyphs: ASCII_GLYPHS,
          show: toOneLine,
        }),
      ].join('\n'),
    );
  }
}

function* events(store: EventStore, rows: Rows): Iterable<string> {
  yield '## Events\n\n';
  for (let at = 0; at < rows.length; at += EVENTS_PER_BLOCK) {
    const block = rows.subarray(at, at + EVENTS_PER_BLOCK);
    yield codeBlock(Array.from(block, (row) => store.text(row)).join('\n'));
  }
}

// Log text goes into Markdown only as code, where no renderer looks for HTML, links, mentions or emphasis.

function longestBacktickRun(text: string): number {
  return (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
}

function inlineCode(text: string): string {
  const line = toOneLine(text);
  if (line.trim() === '') return '';
  const ticks = '`'.repeat(longestBacktickRun(line) + 1);
  const padding = /^[` ]|[` ]$/.test(line) ? ' ' : '';
  return ticks + padding + line + padding + ticks;
}

function codeBlock(text: string): string {
  const fence = '`'.repeat(Math.max(3, longestBacktickRun(text) + 1));
  return `${fence}text\n${escapeControls(text)}\n${fence}\n\n`;
}

/** Renderers disagree on how a bar is escaped within code within a cell, so none is written. */
function tableRow(cells: readonly string[]): string {
  return `| ${cells.map((cell) => cell.replaceAll('|', '\\x7c')).join(' | ')} |\n`;
}

function table(titles: readonly string[], rows: readonly (readonly string[])[]): string {
  return `${[titles, titles.map(() => '---'), ...rows].map(tableRow).join('')}\n`;
}
