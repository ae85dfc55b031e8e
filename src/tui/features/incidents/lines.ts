import type { Incident } from '../../../analysis/diagnosis/incidents';
import type { Unexplained } from '../../../analysis/diagnosis/unexplained';
import { SEVERITY_LETTER } from '../../../model/severity';
import { MILLISECOND, SECOND, type TimeSpan } from '../../../model/time';
import { clockOf } from '../../../reports/report';
import type { EventStore } from '../../../store/event-store';
import { formatDuration } from '../../../text/duration';
import { toOneLine } from '../../../text/escape';
import { formatCount } from '../../../text/numbers';
import { lineWidth, span, type Line, type Span, type Style } from '../../../text/styled';
import { HEADING, QUIET, SEVERITY_STYLES, SUCCESS } from '../../../text/styles';
import { wrapAfter } from '../../../text/wrap';
import { INPUT, levelStyle } from '../../widgets/event-row';
import { wrapText } from '../../widgets/text';
import type { Diagnosed } from './state';

const INDENT = 3;
/** From this width on, a wrapped title goes on under its own start. */
const WIDTH_FOR_HANGING = 120;

/** One item of the diagnosis: columns that always show, and text that is wrapped or cut after them. */
export interface Item {
  readonly head: Line;
  readonly text: Line;
}

/** Nothing for what is over, or needs nobody. */
function drawState({ state, severity }: Incident): Span | undefined {
  if (state === 'recovered' || (state === 'unknown' && severity === 'info')) return undefined;
  return span(state === 'ongoing' ? 'ongoing' : 'ongoing?', SEVERITY_STYLES[severity]);
}

function describeLength({ episodes }: Incident, { start, end }: TimeSpan): string {
  if (episodes.length > 1) return `${formatCount(episodes.length)} times`;
  return end - start < SECOND
    ? 'briefly'
    : `for ${formatDuration((end - start) / MILLISECOND).replace(/(\.\d)\d/, '$1')}`;
}

/** When it began, and how long it lasted or that it goes on. A brief line has room for only one of the two. */
function drawWhen(incident: Incident, store: EventStore, isBrief: boolean): Line {
  const { span: time } = incident;
  if (time === undefined) return [];
  const start = clockOf(store).at(time.start);
  const cells = isBrief
    ? [drawState(incident) ?? span(start, QUIET)]
    : [span(start, QUIET), drawState(incident) ?? span(describeLength(incident, time), QUIET)];
  return cells.map(({ text, style }, at) =>
    span(`${text.padEnd(at === 0 ? '00:00:00'.length : 'for 00.0s'.length)} `, style),
  );
}

/** Where `room` is short, the hosts that saw it give way to the title, which says more. */
export function drawIncident(
  incident: Incident,
  { places }: Diagnosed,
  store: EventStore,
  isBrief: boolean,
  room = Infinity,
): Item {
  const { severity, label, title } = incident;
  const place = places.get(incident);
  // The label is left out where the title says the same.
  const isSaid = label.split(' ').some((word) => word.length > 2 && title.toLowerCase().includes(word.toLowerCase()));
  const head = [span(`${SEVERITY_LETTER[severity]} `, levelStyle(incident)), ...drawWhen(incident, store, isBrief)];
  const text = [span(isSaid ? '' : `${toOneLine(label)}  `, levelStyle(incident)), span(toOneLine(title))];
  const placed = place ? text.toSpliced(1, 0, span(`${toOneLine(place)}: `, INPUT)) : text;
  return { head, text: incident.hosts.length > 0 && lineWidth([...head, ...placed]) > room ? text : placed };
}

export function drawUnexplained({ severity, count, program, quote }: Unexplained, countWidth = 0): Item {
  return {
    head: [
      span(`${SEVERITY_LETTER[severity]} `, SEVERITY_STYLES[severity]),
      span(`${formatCount(count).padStart(countWidth)} `),
    ],
    text: [span(program && `${toOneLine(program)}: `, INPUT), span(toOneLine(quote))],
  };
}

/** Nothing is cut: the end of a title is often the cause. Lines are `columns - 1` cells, leaving room for the gutter. */
export function wrapItem({ head, text }: Item, columns: number): Line[] {
  const indent = columns >= WIDTH_FOR_HANGING || lineWidth(head) < 2 * INDENT ? lineWidth(head) : 2 * INDENT;
  return wrapAfter(head, text, columns - 1, indent);
}

/** Its further lines are indented, so that one paragraph can be told from the next. */
export function drawParagraph(label: string, text: string, columns: number, style?: Style): Line[] {
  const line = [span(label, QUIET), span(toOneLine(text), style)];
  return wrapAfter([span(' '.repeat(INDENT))], line, columns, INDENT + 2);
}

export const STILL_LOOKING = 'Still looking for incidents.';

export const isCalm = ({ items }: Diagnosed): boolean => items.every(({ severity }) => severity === 'info');

/** The diagnosis found nothing wrong, and had log records to judge by. */
export const isHealthy = (table: Diagnosed): boolean => isCalm(table) && table.diagnosis.coverage.hasRecords;

/** Says that no incident needs anyone. It looks like good news only if the whole log is read and accounted for. */
export function drawVerdict(table: Diagnosed, text = table.whyEmpty!): Span {
  if (!isHealthy(table)) return span(text, HEADING);
  if (table.isPartial) return span(`Part of the log could not be read (i). ${text}`, HEADING);
  return span(text, table.diagnosis.problems.unexplained > 0 ? HEADING : SUCCESS);
}

/** What was read, and what such logs cannot show. */
export function drawCoverage(notes: readonly string[] = [], columns: number): Line[] {
  return notes.length === 0 ? [] : wrapText(notes.join(' '), columns, {}, 1);
}
