import { changeStyle, PLAIN, styleOfSpace, type CellStyle } from './cell-style';
import { BLANK, codeOf, styleOf, type Cell } from './screen-row';
import type { Scroll } from './scroll';

/** Collects the output for one frame, using only what a VT100 knows. It starts and ends in the plain style. */
export class Pen {
  private output = '';
  private style: CellStyle = PLAIN;
  private row = -1;
  private column = 0;

  constructor(private readonly columns: number) {}

  /** How far ahead on the cursor's row a cell is. Infinity if it is anywhere else. */
  distanceTo(row: number, column: number): number {
    return row === this.row && column >= this.column ? column - this.column : Infinity;
  }

  /** Whether writing this cell needs no change of style. */
  matches(cell: Cell): boolean {
    return cell === BLANK ? styleOfSpace(this.style) === PLAIN : styleOf(cell) === this.style;
  }

  moveTo(row: number, column: number): void {
    const distance = this.distanceTo(row, column);
    if (distance === 0) return;
    if (distance < Infinity) this.output += `\x1b[${distance}C`;
    else if (column === 0 && this.row >= 0 && row === this.row + 1) this.output += '\x1bE';
    else this.output += column === 0 ? `\x1b[${row + 1}H` : `\x1b[${row + 1};${column + 1}H`;
    this.row = row;
    this.column = column;
  }

  write(cell: Cell): void {
    if (!this.matches(cell)) this.setStyle(styleOf(cell));
    this.output += String.fromCharCode(codeOf(cell));
    // Terminals differ on where the cursor is after the last column.
    if (++this.column === this.columns) this.row = -1;
  }

  /** Writes text that may move the cursor by any amount, so the next move does not rely on where it is. */
  writeDisputed(text: string, style: CellStyle): void {
    this.setStyle(style);
    this.output += text;
    this.row = -1;
  }

  eraseToEnd(): void {
    if (!this.matches(BLANK)) this.setStyle(PLAIN);
    this.output += '\x1b[K';
  }

  clearScreen(): void {
    this.output += '\x1b[m\x1b[H\x1b[J';
    this.style = PLAIN;
    this.row = this.column = 0;
  }

  scroll({ top, bottom, by }: Scroll): void {
    const steps = by > 0 ? `\x1b[${bottom + 1}H${'\x1bD'.repeat(by)}` : `\x1b[${top + 1}H${'\x1bM'.repeat(-by)}`;
    this.output += `\x1b[${top + 1};${bottom + 1}r${steps}\x1b[r`;
    this.row = -1;
  }

  finish(): string {
    this.setStyle(PLAIN);
    return this.output;
  }

  private setStyle(style: CellStyle): void {
    this.output += changeStyle(this.style, style);
    this.style = style;
  }
}
