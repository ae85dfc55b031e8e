import { textWidth } from '../../text/width';

interface Piece {
  readonly x: number;
  readonly text: string;
}

type Transformer = (line: string, index: number) => string;

/**
 * Stands in for Ink's `Output` class in the built program. Ink's own makes an object of every cell of every frame,
 * which takes some 30 ms at 200x50; this joins each row's pieces from left to right. It can, because kloupe's boxes
 * never overlap or clip.
 */
export default class Compositor {
  private readonly rows: Piece[][];

  constructor({ height }: { height: number }) {
    this.rows = Array.from({ length: height }, () => []);
  }

  write(x: number, y: number, text: string, { transformers }: { transformers: readonly Transformer[] }): void {
    text.split('\n').forEach((line, index) => {
      this.rows[y + index]?.push({ x, text: transformers.reduce((text, transform) => transform(text, index), line) });
    });
  }

  get(): { output: string; height: number } {
    return { output: this.rows.map(joinPieces).join('\n'), height: this.rows.length };
  }
}

/** Also stands in for Ink's measure of text, which loads `Intl.Segmenter` and so delays the first screen. */
export function widestLine(text: string): number {
  return Math.max(...text.split('\n').map(styledWidth));
}

function joinPieces(pieces: Piece[]): string {
  pieces.sort((a, b) => a.x - b.x);
  let row = '';
  pieces.forEach(({ x, text }, index) => {
    const previous = pieces[index - 1];
    const gap = x - (previous ? previous.x + styledWidth(previous.text) : 0);
    row += ' '.repeat(Math.max(0, gap)) + text;
  });
  return row.trimEnd();
}

function styledWidth(text: string): number {
  return textWidth(text.replace(/\x1b\[[\d;]*m/g, ''));
}
