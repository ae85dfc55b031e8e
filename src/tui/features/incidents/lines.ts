import type { Incident } from '../../../analysis/diagnosis/incidents';
import { SEVERITY_LETTER } from '../../../model/severity';
import { MILLISECOND } from '../../../model/time';
import { clockOf, type Table } from '../../../reports/report';
import type { EventStore } from '../../../store/event-store';
import { formatDuration } from '../../../text/duration';
import { toOneLine } from '../../../text/escape';
import { formatCount, listFirst } from '../../../text/numbers';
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
  const isInSome = inputs.length > 0 && inputs.length < inputLabels(store).size;
  const where = isInSome ? ` (in ${listFirst(inputs, 2, (input) => inputLabel(store, input))})` : '';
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
export function drawCoverage({ notes = [] }: Table<Incident>, columns: number, style?: Style): Line[] {
  return notes.length === 0 ? [] : wrapText(notes.join(' '), columns - 1, style);
}

interface Summary {
  readonly lines: readonly Line[];
  /** Those that there was no room for. */
  readonly others: readonly Incident[];
}

/** Fills `height` rows with whole paragraphs, the most telling first: three causes matter more than all of one's effects. */
const fitIncidents = memoizeLast(
  (table: Table<Incident>, store: EventStore, columns: number, height: number): Summary => {
    const verdict = drawVerdict(table, columns);
    // Beside an incident, a small screen says only what was read, and leaves what such logs cannot show to `f`.
    const isBrief = verdict.length === 0 && height < ROOMY_SUMMARY;
    const coverage = drawCoverage(
      isBrief ? { ...table, notes: table.notes?.slice(0, 1) } : table,
      columns,
      verdict.length > 0 ? undefined : QUIET,
    );
    const candidates = table.items.slice(0, height);
    const sheet = sheetFor(candidates, store, columns);
    const [titles, effects] = [
      candidates.map((each) => drawTitle(each, sheet)),
      candidates.map((each) => drawEffects(each, sheet)),
    ];
    const advice = candidates
      .slice(0, 1)
      .filter((each) => each.advice)
      .map((each) => drawParagraph('Next: ', each.advice, sheet));

    const taken = new Set<Line[]>();
    let room = height;
    const take = (...paragraphs: Line[][]): boolean =>
      paragraphs.every(
        (lines) =>
          taken.has(lines) || (lines.length <= room && Boolean(taken.add(lines)) && (room -= lines.length) >= 0),
      );
    // "Nothing wrong" is never said without what was read.
    for (const lines of verdict.length > 0 ? [verdict, coverage] : titles.slice(0, 1)) {
      taken.add(lines);
      room -= lines.length;
    }
    const serious = titles.filter((_, index) => candidates[index]!.severity !== 'info');
    const [firstEffects = []] = effects;
    if (verdict.length === 0) {
      take(...firstEffects.slice(0, 1));
      take(...serious.slice(0, 3));
      take(...firstEffects);
      take(...serious);
      take(coverage);
      effects.forEach((each, index) => taken.has(titles[index]!) && take(...each));
      take(...titles);
      if (!isBrief) take(...advice);
    }
    take(...titles);

    const paragraphs = [
      verdict,
      ...titles.flatMap((title, index) => [title, ...effects[index]!, ...(index === 0 ? advice : [])]),
      coverage,
    ];
    return {
      lines: paragraphs.flatMap((lines) => (taken.has(lines) ? lines.map((line) => [span(' '), ...line]) : [])),
      others: table.items.filter((_, index) => !taken.has(titles[index]!)),
    };
  },
);

/** The answer to "what went wrong?", in about a quarter of the screen. */
export function topIncidentLines({ results, store, columns, rows, glyphs }: Scene): Summary {
  const { current, error } = results.of(incidentsJob);
  if (current) return fitIncidents(current, store, columns, Math.max(1, Math.floor(rows / 4)));
  return {
    lines: [[error ? span(` ${toOneLine(error.message)}`, PROBLEM) : span(` Looking${glyphs.ellipsis}`, QUIET)]],
    others: [],
  };
}
