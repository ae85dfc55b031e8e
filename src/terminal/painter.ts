import type { Capabilities } from './capabilities';
import { Pen } from './pen';
import { BLANK, codeOf, readRow, styleOf, WIDE_TAIL, type ScreenRow } from './screen-row';
import { applyScroll, findScroll } from './scroll';

/** Up to this many unchanged cells are cheaper to write again than to jump over. */
const SHORT_GAP = 3;

/** Remembers what a screen of one size shows, and gives the output that turns it into the next frame. */
export class Painter {
  private readonly blank: ScreenRow;
  private shown: readonly ScreenRow[] | undefined;

  constructor(
    private readonly columns: number,
    private readonly rows: number,
    private readonly capabilities: Capabilities,
  ) {
    this.blank = readRow('', columns, capabilities);
  }

  /** A frame is lines of text with SGR styles. What does not fit the screen is cut off. */
  paint(frame: string): string {
    const pen = new Pen(this.columns);
    const lines = frame.split('\n');
    let shown = this.shown ?? new Array<ScreenRow>(this.rows).fill(this.blank);
    const wanted = shown.map((row, y) => {
      const line = lines[y] ?? '';
      return line === row.source ? row : readRow(line, this.columns, this.capabilities);
    });

    if (this.shown) {
      const scroll = findScroll(shown, wanted, this.blank);
      if (scroll) {
        pen.scroll(scroll);
        shown = applyScroll(shown, scroll, this.blank);
      }
    } else {
      pen.clearScreen();
    }
    wanted.forEach((row, y) => this.paintRow(pen, y, shown[y]!, row));
    this.shown = wanted;
    return pen.finish();
  }

  private paintRow(pen: Pen, y: number, from: ScreenRow, to: ScreenRow): void {
    if (from.source === to.source) return;
    if (from.disputed || to.disputed) {
      // The terminal may have given a character more or fewer cells than we did, so no cell here can be trusted.
      pen.moveTo(y, 0);
      pen.eraseToEnd();
      from = this.blank;
    }

    const { cells, disputed } = to;
    const end = cells.findLastIndex((cell, x) => cell !== BLANK || disputed?.has(x)) + 1;
    for (let x = 0; x < cells.length; x++) {
      const cell = cells[x]!;
      const text = disputed?.get(x);
      if (text === undefined && (cell === from.cells[x] || codeOf(cell) === WIDE_TAIL)) continue;
      advanceTo(pen, y, x, to);
      if (x >= end) return pen.eraseToEnd();
      if (text === undefined) pen.write(cell);
      else pen.writeDisputed(text, styleOf(cell));
    }
  }
}

function advanceTo(pen: Pen, y: number, x: number, { cells }: ScreenRow): void {
  const distance = pen.distanceTo(y, x);
  if (distance === 0) return;
  const gap = distance <= SHORT_GAP ? cells.slice(x - distance, x) : undefined;
  if (gap?.every((cell) => pen.matches(cell) && codeOf(cell) < 0x7f)) gap.forEach((cell) => pen.write(cell));
  else pen.moveTo(y, x);
}
