import { eastAsianWidth } from 'get-east-asian-width';

// Everything here measures in terminal cells, and expects text that has been through `toOneLine`.

/** Latin text and the glyphs that kloupe draws with, in which every code unit is one cell. */
const ALL_NARROW = /^[ -\u02ff\u2026\u203a\u2192\u2500-\u25fc]*$/;
const ZERO_WIDTH = /[\p{Mn}\p{Me}\p{Cf}\u1160-\u11ff]/u;

/** Counts code points, as terminals' `wcwidth` does, rather than grapheme clusters, on which terminals disagree. */
export function characterWidth(character: string): number {
  const code = character.codePointAt(0)!;
  if (code < 0x300 || (code >= 0x2500 && code < 0x25fd)) return 1;
  return ZERO_WIDTH.test(character) ? 0 : eastAsianWidth(code);
}

export function textWidth(text: string): number {
  if (ALL_NARROW.test(text)) return text.length;
  let width = 0;
  for (const character of text) width += characterWidth(character);
  return width;
}

/** The cells from `from` up to `to`. A wide character that is cut in two leaves a space, so columns stay aligned. */
export function sliceCells(text: string, from: number, to = Infinity): string {
  if (to <= from) return '';
  if (ALL_NARROW.test(text)) return text.slice(from, to);
  let slice = '';
  let column = 0;
  let keptLast = false;
  for (const character of text) {
    const end = column + characterWidth(character);
    if (end === column) {
      if (keptLast) slice += character;
      continue;
    }
    if (column >= to) break;
    keptLast = column >= from && end <= to;
    if (keptLast) slice += character;
    else if (end > from) slice += ' ';
    column = end;
  }
  return slice;
}

/** `ellipsis` is one cell wide. */
export function truncate(text: string, width: number, ellipsis: string): string {
  if (textWidth(text) <= width) return text;
  return width < 1 ? '' : sliceCells(text, 0, width - 1) + ellipsis;
}

/** `system:serviceaccount:shop:web` and a path say most at their end, and other names at their start. */
export function truncateMiddle(name: string, width: number, ellipsis: string): string {
  const whole = textWidth(name);
  if (whole <= width || width < 8) return truncate(name, width, ellipsis);
  const head = Math.round(width * (/^\/|:/.test(name) ? 0.15 : 0.7));
  return sliceCells(name, 0, head) + ellipsis + sliceCells(name, whole - (width - head - 1));
}

export function padEnd(text: string, width: number): string {
  return text + ' '.repeat(Math.max(0, width - textWidth(text)));
}

export function padStart(text: string, width: number): string {
  return ' '.repeat(Math.max(0, width - textWidth(text))) + text;
}

/** Exactly `width` cells. */
export function fit(text: string, width: number, ellipsis: string): string {
  return padEnd(truncate(text, width, ellipsis), width);
}

/** Breaks after a space where it can. Joined again, the lines are the text. */
export function wrap(text: string, width: number): string[] {
  const lines: string[] = [];
  let start = 0;
  let position = 0;
  let used = 0;
  let breakAt = 0;
  let usedAtBreak = 0;
  for (const character of text) {
    const cells = characterWidth(character);
    while (used + cells > width && used > 0) {
      const atSpace = usedAtBreak > width / 2;
      const end = atSpace ? breakAt : position;
      lines.push(text.slice(start, end));
      start = end;
      used = atSpace ? used - usedAtBreak : 0;
      usedAtBreak = 0;
    }
    position += character.length;
    used += cells;
    if (character === ' ') [breakAt, usedAtBreak] = [position, used];
  }
  lines.push(text.slice(start));
  return lines;
}
