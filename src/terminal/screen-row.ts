import { escapeControls } from '../text/escape';
import { characterWidth } from '../text/width';
import type { Capabilities } from './capabilities';
import { applyStyleCode, PLAIN, styleOfSpace, withoutColor, type CellStyle } from './cell-style';

/** A code point in the low 21 bits and a style above them, so that one comparison tells whether a cell changed. */
export type Cell = number;

export interface ScreenRow {
  /** The line of the frame that it was read from. */
  readonly source: string;
  readonly cells: readonly Cell[];
  /** By column, the text of each character whose width terminals disagree on, with its combining marks. */
  readonly disputed: ReadonlyMap<number, string> | undefined;
}

const STYLE_SHIFT = 21;
const SPACE = 0x20;
const QUESTION_MARK = 0x3f;
const STYLE_SEQUENCE = /\x1b\[[\d;]*m/y;
/** Terminals keep only a few marks on a cell; a long pile of them just costs bytes. */
const MAX_CLUSTER_LENGTH = 8;

export const BLANK: Cell = SPACE;
/** The code of the right half of a wide character. */
export const WIDE_TAIL = 0;

export function codeOf(cell: Cell): number {
  return cell & ((1 << STYLE_SHIFT) - 1);
}

export function styleOf(cell: Cell): CellStyle {
  return cell >> STYLE_SHIFT;
}

/**
 * Reads one line of a frame into exactly `columns` cells. All that is painted comes from cells, and a cell holds only
 * a printable character, so whatever a line contains, none of it can act on the terminal.
 */
export function readRow(source: string, columns: number, { color, unicode }: Capabilities): ScreenRow {
  const cells = new Array<Cell>(columns).fill(BLANK);
  let disputed: Map<number, string> | undefined;
  let style = PLAIN;
  let column = 0;
  for (let index = 0; index < source.length; index++) {
    let code = source.charCodeAt(index);
    if (code >= SPACE && code < 0x7f) {
      if (column === columns) break;
      cells[column++] = code | ((code === SPACE ? styleOfSpace(style) : style) << STYLE_SHIFT);
      continue;
    }

    STYLE_SEQUENCE.lastIndex = index;
    if (code === 0x1b && STYLE_SEQUENCE.test(source)) {
      const end = STYLE_SEQUENCE.lastIndex - 1;
      style = applyStyleCodes(style, source, index + 2, end);
      if (!color) style = withoutColor(style);
      index = end;
      continue;
    }

    code = source.codePointAt(index)!;
    if (code > 0xffff) index++;
    const isAgreed = hasAgreedWidth(code);
    const character = isAgreed ? '' : String.fromCodePoint(code);
    const width = isAgreed ? 1 : characterWidth(character);
    const isShown = unicode && (isAgreed || isPrintable(character));
    if (width === 0) {
      if (isShown && column > 0) addMark((disputed ??= new Map()), cells, column - 1, character);
      continue;
    }
    if (column + width > columns) break;
    if (isShown && !isAgreed) (disputed ??= new Map()).set(column, character);
    cells[column++] = (isShown ? code : QUESTION_MARK) | (style << STYLE_SHIFT);
    if (width === 2) cells[column++] = (isShown ? WIDE_TAIL : QUESTION_MARK) | (style << STYLE_SHIFT);
  }
  return { source, cells, disputed };
}

function applyStyleCodes(style: CellStyle, source: string, start: number, end: number): CellStyle {
  let code = 0;
  for (let index = start; index < end; index++) {
    if (source[index] === ';') [style, code] = [applyStyleCode(style, code), 0];
    else code = code * 10 + source.charCodeAt(index) - 0x30;
  }
  return applyStyleCode(style, code);
}

/** Latin letters, punctuation, arrows, and box and block characters take one cell everywhere. */
function hasAgreedWidth(code: number): boolean {
  if (code < 0x300) return code >= 0xa0 && code !== 0xad;
  return (
    (code >= 0x2500 && code < 0x25fd) ||
    (code >= 0x2010 && code <= 0x2027) ||
    (code >= 0x2030 && code <= 0x203a) ||
    (code >= 0x2190 && code <= 0x2195)
  );
}

function isPrintable(character: string): boolean {
  return character >= ' ' && escapeControls(character) === character && !/^[\ud800-\udfff]$/.test(character);
}

function addMark(disputed: Map<number, string>, cells: readonly Cell[], lastColumn: number, mark: string): void {
  const column = codeOf(cells[lastColumn]!) === WIDE_TAIL ? lastColumn - 1 : lastColumn;
  const cluster = disputed.get(column) ?? String.fromCodePoint(codeOf(cells[column]!));
  if (cluster.length < MAX_CLUSTER_LENGTH) disputed.set(column, cluster + mark);
}
