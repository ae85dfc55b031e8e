import { sliceCells, textWidth } from '../../text/width';

/** Styled text that covers the cells from `start` up to `end` of one row. */
interface Piece {
  readonly start: number;
  readonly end: number;
  readonly text: string;
}

type Clip = Partial<Record<'x1' | 'x2' | 'y1' | 'y2', number>>;
type Transformer = (line: string, index: number) => string;

const STYLE = /\x1b\[[\d;]*m/g;
const STYLE_OR_TEXT = /(\x1b\[[\d;]*m)|[^\x1b]+/g;

/**
 * Stands in for Ink's `Output` class in the built program. Ink's own makes an object of every cell of every frame,
 * which takes some 30 ms at 200x50. This keeps each row as whole pieces of text, and cuts one only where it is clipped
 * or drawn over.
 */
export default class Compositor {
  private readonly rows: Piece[][];
  private readonly clips: Clip[] = [];

  constructor({ height }: { height: number }) {
    this.rows = Array.from({ length: height }, () => []);
  }

  clip(clip: Clip): void {
    this.clips.push(clip);
  }

  unclip(): void {
    this.clips.pop();
  }

  write(x: number, y: number, text: string, { transformers }: { transformers: readonly Transformer[] }): void {
    const { x1 = 0, x2 = Infinity, y1 = 0, y2 = Infinity } = this.clips.at(-1) ?? {};
    text.split('\n').forEach((line, index) => {
      const row = this.rows[y + index];
      if (row === undefined || y + index < y1 || y + index >= y2) return;
      const styled = transformers.reduce((text, transform) => transform(text, index), line);
      const [piece] = cut({ start: x, end: x + textWidth(styled.replace(STYLE, '')), text: styled }, x1, x2);
      if (piece === undefined) return;
      if (piece.start >= (row.at(-1)?.end ?? 0)) return void row.push(piece);
      const outside = (from: number, to: number): Piece[] => row.flatMap((other) => cut(other, from, to));
      this.rows[y + index] = [...outside(0, piece.start), piece, ...outside(piece.end, Infinity)];
    });
  }

  get(): { output: string; height: number } {
    const join = (row: Piece[]): string =>
      row.map(({ start, text }, index) => ' '.repeat(start - (row[index - 1]?.end ?? 0)) + text).join('');
    return { output: this.rows.map((row) => join(row).trimEnd()).join('\n'), height: this.rows.length };
  }
}

/** The part of a piece between two columns, if any. All its styles stay, so that each one is still ended. */
function cut(piece: Piece, from: number, to: number): Piece[] {
  const [start, end] = [Math.max(piece.start, from), Math.min(piece.end, to)];
  if (start >= end) return [];
  if (start === piece.start && end === piece.end) return [piece];
  let column = piece.start;
  const text = piece.text.replace(STYLE_OR_TEXT, (part, style?: string) => {
    if (style) return style;
    const kept = sliceCells(part, Math.max(0, start - column), end - column);
    column += textWidth(part);
    return kept;
  });
  return [{ start, end, text }];
}
