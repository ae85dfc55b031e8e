import type { Glyphs } from './glyphs';
import { span, type Line, type Span, type Style } from './styled';
import { HEADING } from './styles';
import { padEnd, padStart, textWidth, truncate, truncateMiddle, wrap } from './width';

/** What text is laid out for: a terminal, a pipe or a block in a note. */
export interface Page {
  /** What charts fill. */
  readonly width: number;
  /** The width at which names and messages are cut: Infinity with `--wide`. */
  readonly cutWidth: number;
  readonly glyphs: Glyphs;
  /** Where a long report scrolls away. */
  readonly isTerminal?: boolean;
  /** Log text as it will appear within a line, so that it can be measured. */
  show(text: string): string;
}

export interface Column<Item> {
  readonly title: string;
  text(item: Item, glyphs: Glyphs): string;
  style?(item: Item): Style | undefined;
  readonly alignRight?: boolean;
  /** The column may be cut down to this many cells when the table is too wide. */
  readonly shrinksTo?: number;
  /** A name is cut in its middle, since its end tells it from others as often as its start. */
  readonly isName?: boolean;
  /** The column is left out rather than have another cut; those with the lowest number first. */
  readonly leavesAt?: number;
}

export interface TableLayout<Item> {
  heading(styleOf?: (column: Column<Item>) => Style): Line;
  row(item: Item): Line;
}

/**
 * Fits columns to `page.cutWidth`, from the cells of the `measured` items. Any other item can be drawn too, so a list
 * of millions needs to measure only some. A column that is empty for all of them is left out.
 */
export function layOutTable<Item>(
  allColumns: readonly Column<Item>[],
  measured: readonly Item[],
  { show, glyphs, cutWidth }: Page,
  gap = '  ',
): TableLayout<Item> {
  const cellOf = (column: Column<Item>, item: Item): string => show(column.text(item, glyphs));
  const natural = new Map(allColumns.map((column) => [column, 0]));
  for (const item of measured) {
    for (const [column, width] of natural) natural.set(column, Math.max(width, textWidth(cellOf(column, item))));
  }
  const widthOf = (column: Column<Item>): number => Math.max(natural.get(column)!, textWidth(column.title));
  let columns = allColumns.filter((column) => natural.get(column)! > 0);
  const room = (): number => cutWidth - gap.length * (columns.length - 1);
  for (const optional of columns.filter(({ leavesAt }) => leavesAt).sort((a, b) => a.leavesAt! - b.leavesAt!)) {
    if (columns.reduce((sum, column) => sum + widthOf(column), 0) > room())
      columns = columns.filter((each) => each !== optional);
  }
  const widths = shrink(
    columns.map(widthOf),
    columns.map(({ shrinksTo }) => shrinksTo ?? Infinity),
    room(),
  );
  const draw = (cell: (column: Column<Item>) => Span): Line =>
    columns.flatMap((column, index) => {
      const { text, style } = cell(column);
      const width = widths[index]!;
      const cut = (column.isName ? truncateMiddle : truncate)(text, width, glyphs.ellipsis);
      const padded = column.alignRight ? padStart(cut, width) : column === columns.at(-1) ? cut : padEnd(cut, width);
      return [span(index === 0 ? '' : gap), span(padded, style)];
    });
  return {
    heading: (styleOf = () => HEADING) => draw((column) => span(column.title, styleOf(column))),
    row: (item) => draw((column) => span(cellOf(column, item), column.style?.(item))),
  };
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

/** A heading in capitals, and a line for each item. */
export function drawTable<Item>(items: readonly Item[], columns: readonly Column<Item>[], page: Page): Line[] {
  if (items.length === 0) return [];
  const titled = columns.map((column) => ({ ...column, title: page.show(column.title).toUpperCase() }));
  const layout = layOutTable(titled, items, page);
  return [layout.heading(), ...items.map(layout.row)];
}

export const LABEL_WIDTH = 9;

export function factLabel(label: string): Span {
  return span(label.padEnd(LABEL_WIDTH), HEADING);
}

/** A label, and beside it text that is wrapped rather than cut. */
export function drawFact(label: string, text: string, { show, cutWidth }: Page): Line[] {
  if (text === '') return [];
  return wrap(show(text), cutWidth - LABEL_WIDTH).map((part, index) => [
    factLabel(index === 0 ? label : ''),
    span(part),
  ]);
}

/** With an empty line between each two. */
export function joinParagraphs(paragraphs: readonly (readonly Line[])[]): Line[] {
  return paragraphs.flatMap((lines) => (lines.length > 0 ? [[], ...lines] : [])).slice(1);
}
