import { clusterOf, describeCluster } from '../analysis/cluster/cluster';
import type { Problems } from '../analysis/diagnosis/unexplained';
import { verbosityHint } from '../analysis/traces/verbosity';
import { serverVersion, summarize, type Counts, type Summary } from '../analysis/summary';
import { buildTimeline } from '../analysis/timeline';
import type { Rows } from '../model/rows';
import { SEVERITIES } from '../model/severity';
import { runToEnd } from '../model/task';
import { MILLISECOND, type TimeSpan, type Zone } from '../model/time';
import type { EventStore } from '../store/event-store';
import { drawSparkline } from '../text/bars';
import { formatClock, formatDateTime, isSameDay } from '../text/clock';
import { formatDuration } from '../text/duration';
import { listFirst, formatCount } from '../text/numbers';
import { timeJson } from '../text/json';
import { fitLine, lineWidth, span, type Line, type Style } from '../text/styled';
import { QUIET, SEVERITY_STYLES } from '../text/styles';
import { drawFact, drawTable, factLabel, joinParagraphs, LABEL_WIDTH, type Page } from '../text/table';
import { drawTimeAxis } from '../text/time-axis';
import { diagnoseSlice } from './findings';
import type { Report, Slice } from './report';

/** The whole summary fits 24 rows. */
const TOP_COUNTS = 8;
const TOP_INPUTS = 4;
const COLUMN_GAP = 4;

interface Count {
  readonly field: string;
  readonly value: string;
  readonly count: number;
}

export const summary: Report<Count> = {
  name: 'summary',
  description: 'count events by severity, source file, resource and time',
  examples: [
    ['What is in this log?', 'kloupe summary apiserver.log'],
    ['Where do the errors come from?', 'kloupe summary apiserver.log --severity error'],
    ['For a script', 'kloupe summary apiserver.log --json | jq .severity.error'],
  ],
  isOverview: true,
  *build(slice) {
    const counted = yield* summarize(slice.store, slice.rows);
    const { problems } = yield* diagnoseSlice(slice);
    const { severity, sources, resources, inputs } = counted;
    const severities = SEVERITIES.toReversed().map((name) => [name, severity[name]] as const);
    const counts = { severity: severities, source: sources, resource: resources, input: inputs };
    return {
      items: Object.entries(counts).flatMap(([field, values]) =>
        [...values].flatMap(([value, count]) => (count > 0 ? { field, value, count } : [])),
      ),
      columns: [
        { title: 'by', text: ({ field }) => field },
        { title: 'value', text: ({ value }) => value, shrinksTo: 8 },
        { title: 'events', text: ({ count }) => formatCount(count), alignRight: true },
      ],
      toJson: (count) => count,
      wholeJson: () => summaryJson(counted, problems, slice),
      draw: (_, page) => drawSummary(counted, problems, slice, page),
    };
  },
};

function summaryJson(
  { events, severity, sources, resources, inputs, span: time, traces }: Summary,
  problems: Problems,
  { store, notices = [] }: Slice,
): object {
  const cluster = clusterOf(store);
  return {
    events,
    severity,
    problems,
    cluster: cluster && {
      versions: cluster.versions,
      nodes: cluster.nodes,
      readyNodes: cluster.readyNodes,
      collected: timeJson(cluster.collected),
    },
    sources: Object.fromEntries(sources),
    resources: Object.fromEntries(resources),
    inputs: inputs.size > 1 ? Object.fromEntries(inputs) : undefined,
    first: timeJson(time?.start),
    last: timeJson(time?.end),
    traces: { ...traces, resources: Object.fromEntries(traces.resources) },
    notices: notices.map(({ text }) => text),
  };
}

function drawSummary(counted: Summary, problems: Problems, { store, title, rows }: Slice, page: Page): Line[] {
  const { events, severity, traces } = counted;
  const version = serverVersion(store);
  const cluster = clusterOf(store);
  const severities = SEVERITIES.filter((name) => severity[name] > 0).reverse();
  const ofAll = events === store.count ? '' : ` of ${formatCount(store.count)}`;
  const slowest = traces.slowestMs === undefined ? '' : `, the slowest ${formatDuration(traces.slowestMs)}`;
  const half = { ...page, cutWidth: Math.floor((page.cutWidth - COLUMN_GAP) / 2) };
  const facts = [
    ...drawFact('Log', title + (version ? `, version ${version}` : ''), page),
    ...drawFact('Cluster', cluster ? describeCluster(cluster, store.zone) : '', page),
    ...drawFact('Inputs', describeInputs(counted.inputs, page), page),
    ...drawFact('Time', counted.span ? describeSpan(counted.span, store.zone) : '', page),
    [
      factLabel('Events'),
      span(formatCount(events) + ofAll),
      ...severities.flatMap((name, index) => [
        span(index === 0 ? ': ' : ', '),
        span(`${formatCount(severity[name])} ${name}`, SEVERITY_STYLES[name]),
      ]),
    ],
    ...drawFact('', describeProblems(problems), page),
    ...drawFact('Traces', formatCount(traces.count) + slowest, page),
    ...drawFact('', verbosityHint(store), page),
  ];
  return joinParagraphs([
    facts,
    drawTimeline(store, rows, page),
    sideBySide(drawCounts('source file', counted.sources, half), drawCounts('resource', counted.resources, half)),
  ]);
}

/** A sparkline for each kind of event that occurs, each on its own scale, above a time axis. */
function drawTimeline(store: EventStore, rows: Rows, { width, glyphs }: Page): Line[] {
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
    [factLabel(''), span(drawTimeAxis(timeline.span, timeline.events.length, store.zone), QUIET)],
  ];
}

function describeProblems(problems: Problems): string {
  const parts = Object.entries(problems).flatMap(([name, count]) => (count > 0 ? `${formatCount(count)} ${name}` : []));
  return parts.length > 0 ? `Warnings and errors: ${parts.join(', ')}` : '';
}

function describeInputs(inputs: Counts, page: Page): string {
  if (inputs.size < 2) return '';
  const most = page.cutWidth === Infinity ? Infinity : TOP_INPUTS;
  return listFirst([...inputs], most, ([name, count]) => `${name} (${formatCount(count)})`);
}

function describeSpan({ start: first, end: last }: TimeSpan, zone: Zone): string {
  const end = isSameDay(first, last, zone) ? formatClock(last, zone, 0) : formatDateTime(last, zone, 0);
  return `${formatDateTime(first, zone, 0)} to ${end} (${formatDuration((last - first) / MILLISECOND)})`;
}

function drawCounts(title: string, counts: Counts, page: Page): Line[] {
  if (counts.size === 0) return [];
  const shown = [...counts].slice(0, page.cutWidth === Infinity ? undefined : TOP_COUNTS);
  const table = drawTable(
    shown,
    [
      { title: 'events', text: ([, count]) => formatCount(count), alignRight: true },
      { title, text: ([name]) => name, shrinksTo: 8 },
    ],
    page,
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
