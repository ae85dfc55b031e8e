import type { Incident } from '../../analysis/diagnosis/incidents';
import { buildTimeline, timeSpanOf } from '../../analysis/timeline';
import { attribute } from '../../analysis/traces/attribution';
import { describeRequest, slowestTraces } from '../../analysis/traces/traces';
import { includesRow, NO_ROWS, type Row, type Rows } from '../../model/rows';
import type { Task } from '../../model/task';
import { SECOND, type Micros, type TimeSpan } from '../../model/time';
import { diagnoseSlice, verdictOf } from '../../reports/findings';
import { paragraphsOf, shortQuery, when } from '../../reports/incidents';
import { clockOf, type LogClock, type Slice } from '../../reports/report';
import { requestOf } from '../../reports/traces';
import { formatDateTime } from '../../text/clock';
import { formatDuration } from '../../text/duration';
import { formatCount, listFirst, plural } from '../../text/numbers';
import type { Fact, Note, NoteIncident, NoteLimits } from '../formats/document';
import type { EventReader } from '../redact/redactor';
import { incidentMoments, markMoments, type Marks } from './moments';
import { Quoter } from './quotes';

const INPUTS_LISTED = 8;
const CHART_BUCKETS = 120;

/** What the user wrote to lead a note with. */
export interface OwnWords {
  readonly title?: string;
  readonly conclusion?: string;
}

export interface NoteRequest extends Slice, Marks {
  /** Makes it a note on this incident alone, whose evidence `rows` are. */
  readonly incident?: Incident;
  readonly own?: OwnWords;
}

/** How a note gets at the log's text: as it is, or redacted. */
export interface NoteSource {
  readonly events: EventReader;
  /** For kloupe's own text, which may quote a message with its middle left out. */
  readonly clean: (text: string) => string;
  /** For the user's text, in which three dots are only punctuation. */
  readonly cleanOwn: (text: string) => string;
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
  const { store, rows, incident, own = {} } = request;
  const whole = { ...request, rows: store.rows, query: '' };
  const diagnosis = yield* diagnoseSlice(whole);
  const { incidents: all, coverage, problems, unexplained } = diagnosis;
  const related = incident ? [incident] : all.filter(({ evidence }) => evidence.some((row) => includesRow(rows, row)));
  const shown = related.slice(0, limits.incidents);
  const others = all.filter(({ id, severity }) => !shown.some((each) => each.id === id) && severity !== 'info');
  const marks = (request.marks ?? []).filter(
    ({ row }) => !incident || includesRow(rows, row) || isDuring(store.time(row), incident),
  );
  const singleRows = Uint32Array.from([...marks.map(({ row }) => row), ...unexplained.map(({ firstRow }) => firstRow)]);
  const source = yield* open([rows, singleRows, ...[...shown, ...others].map(({ evidence }) => evidence)]);
  const { clean, cleanOwn } = source;
  const clock = clockOf(store);

  const quoter = new Quoter(request, source.events, limits);
  const moments = [
    ...incidentMoments(store, shown, clean),
    ...markMoments(store, { marks, lostMarks: incident ? [] : request.lostMarks }, quoter, cleanOwn),
  ].sort((a, b) => (a.time ?? Infinity) - (b.time ?? Infinity) || 0);
  const incidents: NoteIncident[] = [];
  for (const [index, each] of shown.entries()) {
    // One that was found within a filter may be only part of the log's.
    const isWhole = all.some(({ id, evidence }) => id === each.id && evidence.length === each.evidence.length);
    const { quotes, caption } = yield* quoter.evidence(each, limits.evidenceLength / Math.max(2, shown.length));
    incidents.push({
      ...each,
      title: clean(each.title),
      query: clean(isWhole ? shortQuery(each) : each.query),
      about: [each.component, when(each, clock), each.state !== 'unknown' ? each.state : ''].filter(Boolean).map(clean),
      paragraphs: paragraphsOf(each, clock).map(([label, text]) => [label, clean(text)]),
      evidence: { quotes, caption: shown.length > 1 ? `Incident ${index + 1}: ${caption}` : caption },
    });
  }
  const unexplainedQuotes = quoter.unexplained(unexplained);
  const events = yield* quoter.others(incident ? NO_ROWS : rows);
  const unquoted = rows.length - [...quoter.quoted].filter((row) => includesRow(rows, row)).length;
  const slowest = yield* slowestTraces(store, rows);
  const selected = yield* timeSpanOf(store, rows);
  const covered = spanOver([selected?.start, selected?.end, ...moments.map(({ time }) => time)]);
  const span = covered && store.timeSpan && withMargin(covered, store.timeSpan);
  const timeline = span && (yield* buildTimeline(store, whole.rows, CHART_BUCKETS, span));
  const worst = incidents.find(({ severity }) => incident || severity !== 'info');
  const verdict = others.length > 0 ? 'None of these events is evidence of an incident.' : verdictOf(whole, diagnosis);
  // An incident's query is printed with its evidence.
  const query = shown.some((each) => each.query === request.query) ? '' : request.query;

  return {
    title:
      cleanOwn(own.title?.trim() ?? '') ||
      worst?.title ||
      `${plural(rows.length, 'event')} of ${clean(namesOf(request))}`,
    conclusion: cleanOwn(own.conclusion ?? '')
      .split(/\n\s*\n/)
      .filter((paragraph) => paragraph.trim() !== ''),
    facts: factsOf({ ...request, query }, covered, source),
    verdict: worst ? undefined : verdict,
    incidents,
    moments,
    unexplained: {
      quotes: unexplainedQuotes,
      caption: `The whole log has ${plural(problems.unexplained, 'warning or error', 'warnings and errors')} that no incident explains`,
    },
    chart: timeline && { timeline, clock },
    traces: Array.from(slowest.subarray(0, limits.traces)).flatMap((row) => describeTrace(source, row, clock)),
    events: {
      ...events,
      heading: incidents.length + moments.length + unexplainedQuotes.length > 0 ? 'Other events' : 'Events',
    },
    limits: [
      ...coverage.sentences,
      ...(request.notices ?? []).map(({ text }) => text),
      others.length > 0 &&
        `Left out: ${plural(others.length, 'other incident')} of the log. ${listFirst(others, 3, ({ title }) => title, '; ')}.`,
      slowest.length > limits.traces &&
        `Left out: the waterfalls of ${plural(slowest.length - limits.traces, 'faster trace')}.`,
      unquoted > 0 && `Left out: the text of ${plural(unquoted, 'event')}. A raw or JSONL export has them all.`,
    ].flatMap((sentence) => (sentence ? clean(sentence) : [])),
  };
}

function isDuring(time: Micros, { span }: Incident): boolean {
  return span !== undefined && time >= span.start && time <= span.end;
}

function namesOf({ store, title }: Slice): string {
  return listFirst([...new Set(store.allTraits.map(({ input }) => input))], INPUTS_LISTED) || title;
}

function spanOver(times: readonly (Micros | undefined)[]): TimeSpan | undefined {
  const known = times.filter((time) => time !== undefined);
  return known.length > 0 ? { start: Math.min(...known), end: Math.max(...known) } : undefined;
}

export function factsOf(slice: Slice, span: TimeSpan | undefined, { clean, isRedacted }: NoteSource): Fact[] {
  const { store, query, rows } = slice;
  const time = (at: Micros): string => formatDateTime(at, store.zone, 0);
  const facts = {
    Time: span && `${time(span.start)} to ${time(span.end)}${store.zone === 0 ? ' UTC' : ''}`,
    Log: namesOf(slice),
    Query: query,
    Selected: (rows.length < store.count ? `${formatCount(rows.length)} of ` : '') + plural(store.count, 'event'),
    Redacted: isRedacted && 'IP addresses, user names, e-mail addresses and tokens have numbered stand-ins',
  };
  return Object.entries(facts).flatMap(([label, text]) =>
    text ? { label, text: clean(text), isCode: label === 'Query' } : [],
  );
}

/** With a margin, so that the trouble is seen against what came before and after. */
function withMargin({ start, end }: TimeSpan, log: TimeSpan): TimeSpan | undefined {
  if (log.start === log.end) return undefined;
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
