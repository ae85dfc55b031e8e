/** Every character that kloupe draws with. Each is one cell wide. */
export const UNICODE_GLYPHS = {
  ellipsis: '…',
  arrow: '→',
  pointer: '›',
  included: '●',
  excluded: '×',
  mark: '◆',
  times: '×',
  separator: '·',
  horizontal: '─',
  vertical: '│',
  /** Time that a step owns. */
  barSolid: '█',
  /** A whole request or a span, which has parts. */
  barSpan: '━',
  /** Time that is shown, but counted elsewhere or not at all. */
  barFaint: '░',
  /** On a timeline, where a log has events but no trouble. */
  idle: '·',
  /** From least to most, for sparklines. None fills its cell, so that the rows of a table stay apart. */
  levels: '▁▂▃▄▅▆▇',
};

export type Glyphs = Readonly<typeof UNICODE_GLYPHS>;

export const ASCII_GLYPHS: Glyphs = {
  ellipsis: '~',
  arrow: '>',
  pointer: '>',
  included: '+',
  excluded: '!',
  mark: '*',
  times: 'x',
  separator: '-',
  horizontal: '-',
  vertical: '|',
  barSolid: '#',
  barSpan: '=',
  barFaint: '.',
  idle: ',',
  levels: '_.:-=+*#',
};
