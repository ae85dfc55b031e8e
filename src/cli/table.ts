import { span, type Line, type Span, type Style } from '../text/styled';
import { HEADING } from '../text/styles';
import { padEnd, padStart, textWidth, truncate, wrap } from '../text/width';
import type { Printer } from './printer';

export interface Column<Item> {
  readonly title: string;
  readonly text: (item: Item) => string;
  readonly style?: (item: Item) => Style | undefined;
  readonly alignRight?: boolean;
  /** The column may be cut down to this many cells when the table is too wide. */
  readonly shrinksTo?: number;
}

/** From this width on, tables have room for their optional columns. */
export const ROOMY_WIDTH = 110;

const GAP = '  ';

/** A heading and a line for each item. A column with nothing in it is left out. */
export function drawTable<Item>(
  items: readonly Item[],
  allColumns: readonly Column<Item>[],
  { show, glyphs, cutWidth }: Printer,
  width = cutWidth,
): Line[] {
  if (items.length === 0) return [];
  const columns = allColumns
    .map((column) => ({ ...column, cells: items.map((item) => show(column.text(item))) }))
    .filter(({ cells }) => cells.some((cell) => cell !== ''));
  const widths = shrink(
    columns.map(({ title, cells }) => cells.reduce((most, cell) => Math.max(most, textWidth(cell)), textWidth(title))),
    columns.map(({ shrinksTo }) => shrinksTo ?? Infinity),
    width - GAP.length * (columns.length - 1),
  );
  const draw = (texts: readonly string[], styles: readonly (Style | undefined)[]): Line =>
    columns.flatMap(({ alignRight }, index) => {
      const text = truncate(texts[index]!, widths[index]!, glyphs.ellipsis);
      const isLast = index === columns.length - 1;
      const cell = alignRight ? padStart(text, widths[index]!) : isLast ? text : padEnd(text, widths[index]!);
      return [span(index === 0 ? '' : GAP), span(cell, styles[index])];
    });
  return [
    draw(
      columns.map(({ title }) => title),
      columns.map(() => HEADING),
    ),
    ...items.map((item, row) =>
      draw(
        columns.map(({ cells }) => cells[row]!),
        columns.map(({ style }) => style?.(item)),
      ),
    ),
  ];
}

/** Takes cells from whichever column is widest compared with its minimum. */
function shrink(natural: readonly number[], minimums: readonly number[], available: number): number[] {
  const widths = natural.map((width, index) => Math.min(width, Math.max(available, minimums[index]!)));
  for (let excess = widths.reduce((sum, width) => sum + width, 0) - available; excess > 0; excess--) {
    const slack = widths.map((width, index) => width / minimums[index]!);
    const most = Math.max(...slack);
    if (most <= 1) break;
    widths[slack.indexOf(most)]!--;
  }
  return widths;
}

export const LABEL_WIDTH = 9;

export function factLabel(label: string): Span {
  return span(label.padEnd(LABEL_WIDTH), HEADING);
}

/** A label, and beside it text that is wrapped rather than cut. */
export function drawFact(label: string, text: string, { show, cutWidth }: Printer): Line[] {
  if (text === '') return [];
  return wrap(show(text), cutWidth - LABEL_WIDTH).map((part, index) => [
    factLabel(index === 0 ? label : ''),
    span(part),
  ]);
}
