import type { Incident } from '../analysis/diagnosis/incidents';
import { summarize, type Summary } from '../analysis/summary';
import { buildTimeline } from '../analysis/timeline';
import { attribute } from '../analysis/traces/attribution';
import { describeRequest, slowestTraces } from '../analysis/traces/traces';
import { includesRow, rowRange, type Row, type Rows } from '../model/rows';
import { SEVERITY_RANK } from '../model/severity';
import type { Task } from '../model/task';
import { SECOND, type Micros, type TimeSpan } from '../model/time';
import { diagnoseSlice, verdictOf } from '../reports/findings';
import { paragraphsOf, shortQuery, when } from '../reports/incidents';
import { clockOf, type LogClock, type Slice } from '../reports/report';
import { requestOf } from '../reports/traces';
import { formatDateTime } from '../text/clock';
import { formatDuration } from '../text/duration';
import { formatCount, listFirst, plural } from '../text/numbers';
import type { Excerpt, Fact, Moment, Note, NoteIncident, NoteLimits } from './formats/document';
import type { EventReader } from './redact/redactor';

const TOP_COUNTS = 5;
const CHART_BUCKETS = 120;
const ROWS_PER_PAUSE = 20_000;

export interface NoteRequest extends Slice {
  /** Makes it a note on this incident alone, whose evidence `rows` are. */
  readonly incident?: Incident;
  readonly marks?: readonly { readonly row: Row; readonly note?: string }[];
  /** Marks whose events are no longer in the log. */
  readonly lostMarks?: readonly { readonly excerpt: string; readonly note?: string }[];
}

/** How a note gets at the log's text: as it is, or redacted. */
export interface NoteSource {
  readonly events: EventReader;
  /** For text that does not come straight from an event. */
  readonly clean: (text: string) => string;
  readonly isRedacted: boolean;
}

/**
 * Incidents are those of the whole log, as on the explorer's first screen. One request of a stall shows no stall by
 * itself, and a note on it must not say that nothing was found.
 */
export function* writeNote(
  request: NoteRequest,
  limits: NoteLimits,
  open: (rows: Rows[]) => Task<NoteSource>,
): Task<Note> {
  const { store, rows, incident } = request;
  const whole = { ...request, rows: rowRange(store.firstRow, store.endRow), query: '' };
  const { incidents: all, coverage } = yield* diagnoseSlice(whole);
  const related = incident ? [incident] : all.filter(({ evidence }) => evidence.some((row) => includesRow(rows, row)));
  const shown = related.slice(0, limits.incidents);
  const others = all.filter(({ id, severity }) => !shown.some((each) => each.id === id) && severity !== 'info');
  const marks = (request.marks ?? []).filter(
    ({ row }) => !incident || includesRow(rows, row) || isDuring(store.time(row), incident),
  );
  const source = yield* open([
    rows,
    Uint32Array.from(marks, ({ row }) => row),
    ...[...shown, ...others].map(({ evidence }) => evidence),
  ]);
  const { clean } = source;
  const clock = clockOf(store);

  const incidents: NoteIncident[] = [];
  for (const each of shown) incidents.push(yield* describeIncident(each, all, request, source, limits));
  const summary = yield* summarize(store, rows);
  const slowest = yield* slowestTraces(store, rows);
  const events = incident ? undefined : yield* chooseEvents(request, source, limits);
  const moments = momentsOf(request, marks, incidents, source, limits.eventLength);
  const span = chartSpan(
    [summary.first, summary.last, ...moments.map(({ time }) => time), ...shown.map((each) => each.span?.end)],
    store.timeSpan,
  );
  const timeline = span && (yield* buildTimeline(store, whole.rows, CHART_BUCKETS, span));
  const worst = incidents.find(({ severity }) => severity !== 'info');
  const verdict =
    others.length > 0 ? 'None of these events is evidence of an incident.' : verdictOf(whole, coverage.hasRecords);
  const proof = incidents.flatMap(({ evidence }) => evidence.events);
  const isRepeat = events?.events.every(({ text }) => proof.some((event) => event.text === text));
  const quoted = new Set(
    [...(events?.events ?? []), ...marks, ...proof].map(({ row }) => row).filter((row) => includesRow(rows, row)),
  ).size;

  return {
    title:
      (worst ?? (incident && incidents[0]))?.title ??
      `${plural(rows.length, 'event')} of ${clean(namesOf(summary, request))}`,
    // An incident's query is printed with its evidence.
    facts: factsOf(
      shown.some(({ query }) => query === request.query) ? { ...request, query: '' } : request,
      summary,
      source,
    ),
    verdict: worst || incident ? undefined : verdict,
    incidents,
    moments: moments.some(({ event }) => event !== undefined) ? moments : [],
    chart: timeline && { timeline, clock },
    traces: Array.from(slowest.subarray(0, limits.traces)).flatMap((row) => describeTrace(source, row, clock)),
    events: isRepeat ? undefined : events,
    limits: [
      ...coverage.sentences,
      ...(request.notices ?? []).map(({ text }) => text),
      others.length > 0 &&
        `Left out: ${plural(others.length, 'other incident')} of the log. ${listFirst(others, 3, ({ title }) => title, '; ')}.`,
      slowest.length > limits.traces &&
        `Left out: the waterfalls of ${plural(slowest.length - limits.traces, 'faster trace')}.`,
      quoted < rows.length &&
        `Left out: the text of ${plural(rows.length - quoted, 'event')}. A raw or JSONL export has them all.`,
    ].flatMap((sentence) => (sentence ? clean(sentence) : [])),
  };
}

function* describeIncident(
  incident: Incident,
  ofWholeLog: readonly Incident[],
  request: NoteRequest,
  source: NoteSource,
  limits: NoteLimits,
): Task<NoteIncident> {
  const { firstRow, evidence } = incident;
  const { clean } = source;
  const clock = clockOf(request.store);
  // A note on one incident has no other events, so its evidence gets their room.
  const length = request.incident ? limits.eventsLength : limits.evidenceLength;
  // One that was found within a filter may be only part of the log's.
  const isWhole = ofWholeLog.some((other) => other.id === incident.id && other.evidence.length === evidence.length);
  const wanted = [firstRow, ...(yield* firstOfEachPattern(request, evidence)), ...evidence.subarray(0, length)];
  return {
    ...incident,
    title: clean(incident.title),
    query: clean(isWhole ? shortQuery(incident) : incident.query),
    when: when(incident, clock),
    paragraphs: paragraphsOf(incident, clock).map(([label, text]) => [label, clean(text)]),
    evidence: excerpt(source, wanted, evidence.length, length, limits.eventLength),
  };
}

function isDuring(time: Micros, { span }: Incident): boolean {
  return span !== undefined && time >= span.start && time <= span.end;
}

function namesOf({ inputs }: Summary, { title }: Slice): string {
  return inputs.size > 1 ? listFirst([...inputs.keys()], TOP_COUNTS) : ([...inputs.keys()][0] ?? title);
}

export function factsOf(slice: Slice, summary: Summary, { clean, isRedacted }: NoteSource): Fact[] {
  const { store, query } = slice;
  const { events, first, last, severity } = summary;
  const top = (counts: Iterable<readonly [string, number]>): string =>
    listFirst(
      [...counts].filter(([, count]) => count > 0),
      TOP_COUNTS,
      ([name, count]) => `${name} (${formatCount(count)})`,
    );
  const time = (at: Micros): string => formatDateTime(at, store.zone, 0);
  const facts = {
    Log: namesOf(summary, slice),
    Query: query,
    Time: first !== undefined && `${time(first)} to ${time(last!)}${store.zone === 0 ? ' UTC' : ''}`,
    Events: formatCount(events) + (events < store.count ? ` of ${formatCount(store.count)}` : ''),
    Severity: top(Object.entries(severity).reverse()),
    'Source files': top(summary.sources),
    Resources: top(summary.resources),
    Redacted: isRedacted && 'IP addresses, user names, e-mail addresses and tokens have numbered stand-ins',
  };
  return Object.entries(facts).flatMap(([label, text]) =>
    text ? { label, text: clean(text), isCode: label === 'Query' } : [],
  );
}

/** All the events if they fit, and else one for each distinct message that deserves a look. */
function* chooseEvents(request: NoteRequest, source: NoteSource, limits: NoteLimits): Task<Excerpt> {
  const { store, rows, patterns } = request;
  const { eventsLength, eventLength } = limits;
  let length = 0;
  if (rows.every((row) => (length += store.textBytes(row).length) <= eventsLength)) {
    return excerpt(source, rows, rows.length, Infinity, Infinity);
  }
  const distinct = yield* firstOfEachPattern(request, rows);
  const serious = distinct.filter((row) => store.traits(row).severity !== 'info' && !patterns.isNoise(row));
  const chosen = excerpt(source, serious.length > 0 ? serious : distinct, rows.length, eventsLength, eventLength);
  const which = serious.length > 0 ? 'warning and error that is not routine' : 'message';
  return { ...chosen, caption: `${chosen.caption}: the first of each distinct ${which}, as far as there is room` };
}

/** Most serious first, with routine noise last. */
function* firstOfEachPattern({ store, patterns }: Slice, rows: Rows): Task<Row[]> {
  const firsts = new Map<string, Row>();
  for (const [index, row] of rows.entries()) {
    const id = patterns.patternIdAt(row);
    if (!firsts.has(id)) firsts.set(id, row);
    if (index % ROWS_PER_PAUSE === 0) yield;
  }
  const rank = (row: Row): number => (patterns.isNoise(row) ? -1 : SEVERITY_RANK[store.traits(row).severity]);
  return [...firsts.values()].sort((a, b) => rank(b) - rank(a));
}

/** Takes from `wanted` until `length` is used up, and puts what it took in the log's order. */
function excerpt(
  source: NoteSource,
  wanted: Iterable<Row>,
  total: number,
  length: number,
  eventLength: number,
): Excerpt {
  const taken: Excerpt['events'][number][] = [];
  for (const row of new Set(wanted)) {
    const { severity, text } = source.events.event(row);
    const clipped = clip(text, eventLength);
    if ((length -= clipped.length) < 0 && taken.length > 0) break;
    taken.push({ row, severity, text: clipped });
  }
  return {
    events: taken.sort((a, b) => a.row - b.row),
    caption: `${taken.length < total ? `${formatCount(taken.length)} of ` : ''}${plural(total, 'event')}`,
  };
}

function clip(text: string, length: number): string {
  return text.length > length
    ? `${text.slice(0, length)} [and ${formatCount(text.length - length)} more characters]`
    : text;
}

function momentsOf(
  { store, lostMarks = [], incident }: NoteRequest,
  marks: NonNullable<NoteRequest['marks']>,
  incidents: readonly NoteIncident[],
  { events, clean }: NoteSource,
  eventLength: number,
): Moment[] {
  const clock = clockOf(store);
  const at = (time: Micros | undefined): Pick<Moment, 'time' | 'when'> => ({
    time,
    when: time === undefined ? '' : clock.at(time, 3),
  });
  const moments = [
    ...incidents.flatMap(({ episodes: [first], title }, index) =>
      first ? { ...at(first.start), text: `Incident ${index + 1} begins: ${title}` } : [],
    ),
    ...marks
      .toSorted((a, b) => a.row - b.row)
      .map(({ row, note = '' }) => {
        const { time, text } = events.event(row);
        return { ...at(time), text: clean(note), event: clip(text, eventLength) };
      }),
  ];
  // A saved excerpt ends anywhere, and half a secret would not be recognised.
  const lost = (incident ? [] : lostMarks).map(({ note = '', excerpt: start }) => ({
    when: 'Not in the log',
    text: clean(note),
    event: clean(start.replace(/\S*$/, '...')),
  }));
  return [...moments.sort((a, b) => (a.time ?? 0) - (b.time ?? 0)), ...lost];
}

/** With a margin, so that the trouble is seen against what came before and after. */
function chartSpan(times: readonly (Micros | undefined)[], log: TimeSpan | undefined): TimeSpan | undefined {
  const known = times.filter((time) => time !== undefined);
  if (!log || log.start === log.end || known.length === 0) return undefined;
  const [start, end] = [Math.min(...known), Math.max(...known)];
  const margin = Math.max((end - start) / 4, 10 * SECOND);
  return { start: Math.max(log.start, start - margin), end: Math.min(log.end, end + margin) };
}

function describeTrace({ events }: NoteSource, row: Row, clock: LogClock): Note['traces'] {
  const event = events.event(row);
  const { trace, time } = event;
  if (!trace) return [];
  const { client } = describeRequest(event);
  const ended = time === undefined ? '' : `, ended ${clock.at(time, 3)}`;
  const heading = `${formatDuration(trace.totalMs || 0)} ${requestOf(event)}${client && ` by ${client}`}${ended}`;
  return [{ heading, verdict: attribute(trace).verdict, trace }];
}
