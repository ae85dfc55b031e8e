/** Every character that kloupe draws with. Each is one cell wide. */
export interface Glyphs {
  readonly ellipsis: string;
  readonly arrow: string;
  readonly pointer: string;
  readonly included: string;
  readonly excluded: string;
  readonly mark: string;
  readonly times: string;
  readonly separator: string;
  readonly horizontal: string;
  readonly vertical: string;
  /** Time that a step owns. */
  readonly barSolid: string;
  /** A whole request or a span, which has parts. */
  readonly barSpan: string;
  /** Time that is shown, but counted elsewhere or not at all. */
  readonly barFaint: string;
  /** On a timeline, where a log has events but no trouble. */
  readonly idle: string;
  /** From least to most, for sparklines. None fills its cell, so that the rows of a table stay apart. */
  readonly levels: string;
}

export const UNICODE_GLYPHS: Glyphs = {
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
  barSolid: '█',
  barSpan: '━',
  barFaint: '░',
  idle: '·',
  levels: '▁▂▃▄▅▆▇',
};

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
