import { serverVersion, summarize, type Counts, type Summary } from '../../analysis/summary';
import { verbosityHint } from '../../analysis/diagnosis/verbosity';
import { timeJson } from '../../export/json';
import { SEVERITIES } from '../../model/severity';
import { runToEnd } from '../../model/task';
import { MILLISECOND } from '../../model/time';
import { parseQuery } from '../../query/parse-query';
import { termsOf } from '../../query/syntax';
import { formatClock, formatDateTime, isSameDay } from '../../text/clock';
import { formatDuration } from '../../text/duration';
import { listFirst } from '../../text/list';
import { formatCount } from '../../text/numbers';
import { fitLine, lineWidth, span, type Line } from '../../text/styled';
import { QUIET, SEVERITY_STYLES } from '../../text/styles';
import { EXIT, type Command } from '../command';
import type { Printer } from '../printer';
import { readSlice, type Slice } from '../reading';
import { drawFact, drawTable, factLabel } from '../table';
import { drawTimeline } from '../timeline';

/** The whole summary fits 24 rows. */
const TOP_COUNTS = 8;
const TOP_INPUTS = 4;
const COLUMN_GAP = 4;

export const summary: Command = {
  name: 'summary',
  operands: '[INPUT...]',
  description: 'count events by severity, source file, resource and time',
  flags: ['json', 'wide'],
  examples: [
    ['What is in this log?', 'kloupe summary apiserver.log'],
    ['Where do the errors come from?', 'kloupe summary apiserver.log --severity error'],
    ['For a script', 'kloupe summary apiserver.log --json | jq .severity.error'],
  ],
  async run(invocation) {
    const { options, out } = invocation;
    // The figures come from the columns, so text is kept only for the table's version or for the query.
    const slice = await readSlice(invocation, { keepText: !options.has('json') || readsText(options.query) });
    const counted = runToEnd(summarize(slice.store, slice.rows));
    await (options.has('json') ? out.json(summaryJson(counted, slice)) : out.lines(drawSummary(counted, slice, out)));
    return EXIT.done;
  },
};

function readsText(query: string): boolean {
  return termsOf(parseQuery(query)).some(
    ({ term }) => term.kind !== 'field' || term.conditions.some(({ on }) => on === 'details' || on === 'classifier'),
  );
}

function summaryJson(
  { events, severity, sources, resources, inputs, first, last, traces }: Summary,
  { load }: Slice,
): object {
  return {
    events,
    severity,
    sources: Object.fromEntries(sources),
    resources: Object.fromEntries(resources),
    inputs: inputs.size > 1 ? Object.fromEntries(inputs) : undefined,
    first: timeJson(first),
    last: timeJson(last),
    traces: { ...traces, resources: Object.fromEntries(traces.resources) },
    notices: load.notices.map(({ text }) => text),
  };
}

function drawSummary(counted: Summary, { store, load, rows }: Slice, out: Printer): Line[] {
  const { events, severity, traces } = counted;
  const version = serverVersion(store);
  const severities = SEVERITIES.filter((name) => severity[name] > 0).reverse();
  const ofAll = events === store.count ? '' : ` of ${formatCount(store.count)}`;
  const slowest = traces.slowestMs === undefined ? '' : `, the slowest ${formatDuration(traces.slowestMs)}`;
  const half = Math.floor((out.cutWidth - COLUMN_GAP) / 2);
  return [
    ...drawFact('Log', load.title + (version ? `, version ${version}` : ''), out),
    ...drawFact('Inputs', describeInputs(counted.inputs, out), out),
    ...(counted.first === undefined ? [] : drawFact('Time', describeSpan(counted, store.zoneOffset), out)),
    [
      factLabel('Events'),
      span(formatCount(events) + ofAll),
      ...severities.flatMap((name, index) => [
        span(index === 0 ? ': ' : ', '),
        span(`${formatCount(severity[name])} ${name}`, SEVERITY_STYLES[name]),
      ]),
    ],
    ...drawFact('Traces', formatCount(traces.count) + slowest, out),
    ...drawFact('', verbosityHint(store), out),
    ...paragraph(drawTimeline(store, rows, out)),
    ...paragraph(
      sideBySide(
        drawCounts('SOURCE FILE', counted.sources, out, half),
        drawCounts('RESOURCE', counted.resources, out, half),
      ),
    ),
  ];
}

function paragraph(lines: readonly Line[]): Line[] {
  return lines.length > 0 ? [[], ...lines] : [];
}

function describeInputs(inputs: Counts, out: Printer): string {
  if (inputs.size < 2) return '';
  const most = out.cutWidth === Infinity ? Infinity : TOP_INPUTS;
  return listFirst([...inputs], most, ([name, count]) => `${name} (${formatCount(count)})`);
}

function describeSpan({ first = 0, last = 0 }: Summary, zone: number): string {
  const end = isSameDay(first, last, zone) ? formatClock(last, zone, 0) : formatDateTime(last, zone, 0);
  return `${formatDateTime(first, zone, 0)} to ${end} (${formatDuration((last - first) / MILLISECOND)})`;
}

function drawCounts(title: string, counts: Counts, out: Printer, width: number): Line[] {
  if (counts.size === 0) return [];
  const shown = [...counts].slice(0, out.cutWidth === Infinity ? undefined : TOP_COUNTS);
  const table = drawTable(
    shown,
    [
      { title: 'EVENTS', text: ([, count]) => formatCount(count), alignRight: true },
      { title, text: ([name]) => name, shrinksTo: 8 },
    ],
    out,
    width,
  );
  const hidden = counts.size - shown.length;
  return hidden > 0 ? [...table, [span(`${' '.repeat(8)}${formatCount(hidden)} more (--wide)`, QUIET)]] : table;
}

function sideBySide(left: readonly Line[], right: readonly Line[]): Line[] {
  const width = left.reduce((most, line) => Math.max(most, lineWidth(line) + COLUMN_GAP), 0);
  return Array.from({ length: Math.max(left.length, right.length) }, (_, index) => [
    ...fitLine(left[index] ?? [], width, ''),
    ...(right[index] ?? []),
  ]);
}
