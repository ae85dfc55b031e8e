import type { Incident } from '../../../analysis/diagnosis/incidents';
import { SEVERITY_LETTER } from '../../../model/severity';
import { MILLISECOND } from '../../../model/time';
import { clockOf, type Table } from '../../../reports/report';
import type { EventStore } from '../../../store/event-store';
import { formatDuration } from '../../../text/duration';
import { toOneLine } from '../../../text/escape';
import { formatCount } from '../../../text/numbers';
import { lineWidth, span, type Line, type Style } from '../../../text/styled';
import { HEADING, NOTICE, PROBLEM, QUIET, SEVERITY_STYLES, SUCCESS } from '../../../text/styles';
import { padEnd, textWidth, wrap } from '../../../text/width';
import { memoizeLast } from '../../computation';
import type { Scene } from '../../scene';
import { inputLabel, inputLabels } from '../../widgets/names';
import { wrapText } from '../../widgets/text';
import { incidentsJob } from './state';

/** The columns are as wide as this many incidents need. */
const INCIDENTS_MEASURED = 100;
const WIDTH_FOR_TIME = 60;
const INDENT = 3;
const ROOMY_SUMMARY = 8;

/** What incidents are drawn for. Lines are `columns - 1` cells, leaving room for the gutter. */
export interface Sheet {
  readonly store: EventStore;
  readonly columns: number;
  /** The widths of the columns before the title. */
  readonly widths: readonly number[];
}

/** What, from when, and for how long or how often. */
function cellsOf({ label, span: time, episodes, ongoing }: Incident, store: EventStore): string[] {
  if (time === undefined) return [label, '', ''];
  const ms = (time.end - time.start) / MILLISECOND;
  const length = ms < 1000 ? '' : `for ${formatDuration(ms).replace(/(\.\d)\d/, '$1')}`;
  return [
    label,
    clockOf(store).at(time.start),
    ongoing ? 'ongoing' : episodes.length > 1 ? `${formatCount(episodes.length)} times` : length,
  ];
}

export function sheetFor(shown: readonly Incident[], store: EventStore, columns: number): Sheet {
  const cells = shown.slice(0, INCIDENTS_MEASURED).map((incident) => cellsOf(incident, store));
  const widths = [0, 1, 2].map((at) => Math.max(0, ...cells.map((row) => textWidth(toOneLine(row[at]!)))));
  return { store, columns, widths: columns < WIDTH_FOR_TIME ? widths.slice(0, 1) : widths };
}

/** The title is wrapped, never cut: its end is often the cause. Among several logs, it says which ones show it. */
export function drawTitle(incident: Incident, { store, columns, widths }: Sheet): Line[] {
  const { severity, title, inputs } = incident;
  const style = { ...SEVERITY_STYLES[severity], ...HEADING };
  const cells = cellsOf(incident, store);
  const head = [
    span(`${SEVERITY_LETTER[severity]} `, style),
    ...widths.flatMap((width, at) =>
      width > 0 ? [span(`${padEnd(toOneLine(cells[at]!), width)} `, at === 0 ? style : QUIET)] : [],
    ),
  ];
  const isInFew = inputs.length > 0 && inputs.length < Math.min(3, inputLabels(store).size);
  const isNamed = inputs.every((input) => title.includes(input));
  const where = isInFew && !isNamed ? ` (in ${inputs.map((input) => inputLabel(store, input)).join(', ')})` : '';
  const text = toOneLine(title + where);
  const indent = lineWidth(head);
  const [first = ''] = wrapAtSpaces(text, columns - 1 - indent);
  const restAt = (by: number): Line[] =>
    wrapAtSpaces(text.slice(first.length), columns - 1 - by).map((part) => [span(' '.repeat(by) + part.trimEnd())]);
  // The rest stands under the title's start, unless that would take more rows.
  const [aligned, wide] = [restAt(indent), restAt(INDENT + 1)];
  return [[...head, span(first.trimEnd())], ...(wide.length < aligned.length ? wide : aligned)];
}

/** The names to act on are long, and must stay whole to be read and copied. */
function wrapAtSpaces(text: string, width: number): string[] {
  const lines: string[] = [];
  for (const word of text.match(/\S+ *| +/g) ?? []) {
    if (lines.length > 0 && textWidth(lines.at(-1) + word.trimEnd()) <= width) lines.push(lines.pop() + word);
    else lines.push(...wrap(word, Math.max(2, width)));
  }
  return lines;
}

export function drawParagraph(label: string, text: string, { columns }: Sheet, style?: Style): Line[] {
  return wrapText(text, columns - 1 - INDENT - label.length + 1, style).map((line, index) => [
    span((index === 0 ? label : '').padStart(INDENT - 1 + label.length), QUIET),
    ...line,
  ]);
}

export function drawEffects({ effects }: Incident, sheet: Sheet): Line[][] {
  return effects.map((effect) => drawParagraph('So: ', effect, sheet));
}

/** Only when there is no incident that needs anyone. */
export function drawVerdict({ items, whyEmpty = '' }: Table<Incident>, columns: number): Line[] {
  if (items.some(({ severity }) => severity !== 'info')) return [];
  return wrapText(whyEmpty, columns - 1, whyEmpty.startsWith('Nothing') ? SUCCESS : NOTICE);
}

/** What was read, and what such logs cannot show. */
export function drawCoverage(notes: readonly string[] = [], columns: number, style?: Style): Line[] {
  return notes.length === 0 ? [] : wrapText(notes.join(' '), columns - 1, style);
}

interface Summary {
  readonly lines: readonly Line[];
  /** Those that there was no room for. */
  readonly others: readonly Incident[];
}

/** Takes paragraphs from each list in turn for as long as they fit whole. Those that are `required` need not fit. */
function fill(height: number, required: readonly Line[][], lists: readonly (readonly Line[][])[]): Set<Line[]> {
  const taken = new Set(required);
  let room = height - required.flat().length;
  for (const list of lists) {
    for (const lines of list.filter((each) => !taken.has(each))) {
      if (lines.length > room) break;
      taken.add(lines);
      room -= lines.length;
    }
  }
  return taken;
}

const summarize = memoizeLast((table: Table<Incident>, store: EventStore, columns: number, height: number): Summary => {
  const candidates = table.items.slice(0, height);
  const sheet = sheetFor(candidates, store, columns);
  const titles = candidates.map((each) => drawTitle(each, sheet));
  const effects = candidates.map((each) => drawEffects(each, sheet));
  const serious = titles.filter((_, index) => candidates[index]!.severity !== 'info');
  const isCalm = serious.length === 0;
  // Beside an incident, a small screen says only what was read, and leaves the advice and the caveats to `f`.
  const isBrief = !isCalm && height < ROOMY_SUMMARY;
  const verdict = drawVerdict(table, columns);
  const coverage = drawCoverage(isBrief ? table.notes?.slice(0, 1) : table.notes, columns, isCalm ? undefined : QUIET);
  const advice = isCalm || isBrief ? [] : drawParagraph('Next: ', candidates[0]!.advice, sheet);

  // "Nothing wrong" is never said without what was read. And three causes matter more than all the effects of one.
  const [firstEffects = []] = effects;
  const mostTelling = [firstEffects.slice(0, 1), serious.slice(0, 3), firstEffects.slice(0, 3), serious, [coverage]];
  const taken = isCalm ? fill(height, [verdict, coverage], [titles]) : fill(height, titles.slice(0, 1), mostTelling);
  const effectsOfShown = effects.filter((_, index) => taken.has(titles[index]!));
  const shown = isCalm ? taken : fill(height, [...taken], [...effectsOfShown, titles, [advice]]);

  const paragraphs = titles.flatMap((title, index) => [title, ...effects[index]!, index === 0 ? advice : []]);
  return {
    lines: [verdict, ...paragraphs, coverage].flatMap((lines) => (shown.has(lines) ? indented(lines) : [])),
    others: table.items.filter((_, index) => !shown.has(titles[index]!)),
  };
});

export function indented(lines: readonly Line[]): Line[] {
  return lines.map((line) => [span(' '), ...line]);
}

/** The answer to "what went wrong?", in about a quarter of the screen. */
export function topIncidentLines({ results, store, columns, rows, glyphs }: Scene): Summary {
  const { current, error } = results.of(incidentsJob);
  if (current) return summarize(current, store, columns, Math.max(1, Math.floor(rows / 4)));
  return {
    lines: [[error ? span(` ${toOneLine(error.message)}`, PROBLEM) : span(` Looking${glyphs.ellipsis}`, QUIET)]],
    others: [],
  };
}
