/** Attributes in the low four bits, and above them the colour: 0 for the default, then the eight of the palette. */
export type CellStyle = number;

export const PLAIN: CellStyle = 0;

const BOLD = 1;
const DIM = 2;
const UNDERLINE = 4;
const INVERSE = 8;
const ATTRIBUTES = 15;
const COLOR_SHIFT = 4;

const ATTRIBUTE_BY_CODE = new Map([
  [1, BOLD],
  [2, DIM],
  [4, UNDERLINE],
  [7, INVERSE],
]);
const ATTRIBUTES_ENDED_BY_CODE = new Map([
  [22, BOLD | DIM],
  [24, UNDERLINE],
  [27, INVERSE],
]);

/** Applies one parameter of an SGR sequence. Those that kloupe does not draw with, such as "conceal", do nothing. */
export function applyStyleCode(style: CellStyle, code: number): CellStyle {
  if (code === 0) return PLAIN;
  if (code >= 30 && code <= 37) return (style & ATTRIBUTES) | ((code - 29) << COLOR_SHIFT);
  if (code === 39) return style & ATTRIBUTES;
  return (style | (ATTRIBUTE_BY_CODE.get(code) ?? 0)) & ~(ATTRIBUTES_ENDED_BY_CODE.get(code) ?? 0);
}

export function withoutColor(style: CellStyle): CellStyle {
  return style & ATTRIBUTES;
}

/** How a space in this style looks: bold, dim and colour leave no trace on it. */
export function styleOfSpace(style: CellStyle): CellStyle {
  return style & (UNDERLINE | INVERSE) ? style : PLAIN;
}

/** A VT100 cannot end one attribute alone, so losing any starts again from plain. */
export function changeStyle(from: CellStyle, to: CellStyle): string {
  if (to === from) return '';
  if (to === PLAIN) return '\x1b[m';
  const color = to >> COLOR_SHIFT;
  const mustReset = (from & ~to & ATTRIBUTES) !== 0 || (color === 0 && from >> COLOR_SHIFT !== 0);
  const base = mustReset ? PLAIN : from;
  const codes = mustReset ? [0] : [];
  for (const [code, attribute] of ATTRIBUTE_BY_CODE) if (to & ~base & attribute) codes.push(code);
  if (color !== base >> COLOR_SHIFT) codes.push(color + 29);
  return `\x1b[${codes.join(';')}m`;
}
