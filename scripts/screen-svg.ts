import type { IBufferCell, Terminal } from '@xterm/headless';

const CELL_WIDTH = 9;
const CELL_HEIGHT = 19;
const BASELINE = 14;
const MARGIN = 14;
const TITLE_HEIGHT = 30;
const FONT = `font-family="ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace" font-size="15"`;

const BACKGROUND = '#14171c';
const FOREGROUND = '#d7dce3';
const PALETTE = ['#484f58', '#ff7b72', '#56d364', '#e3b341', '#79b8ff', '#d2a8ff', '#56d4dd', FOREGROUND];
const DIM_OPACITY = 0.6;

/** In fractions of a cell. */
type Rectangle = readonly [left: number, top: number, width: number, height: number, opacity?: number];

const ACROSS: Rectangle = [0, 9 / 19, 1, 1 / 19];

/** Drawn as shapes, because a font's own would not meet at the edges of cells. */
const SHAPES: Record<string, readonly Rectangle[]> = {
  '─': [ACROSS],
  '│': [[4 / 9, 0, 1 / 9, 1]],
  '┬': [ACROSS, [4 / 9, 10 / 19, 1 / 9, 9 / 19]],
  '┴': [ACROSS, [4 / 9, 0, 1 / 9, 9 / 19]],
  '━': [[0, 8 / 19, 1, 3 / 19]],
  '░': [[0, 0, 1, 1, 0.25]],
  ...Object.fromEntries([...'▁▂▃▄▅▆▇█'].map((block, index) => [block, [[0, (7 - index) / 8, 1, (index + 1) / 8]]])),
};

/** Neighbouring cells that can be drawn as one element. */
interface Run {
  readonly x: number;
  readonly y: number;
  readonly cell: IBufferCell;
  text: string;
  cells: number;
}

/** A picture of what a terminal shows, in a window with a title. */
export function drawSvg(terminal: Terminal, title: string): string {
  const width = terminal.cols * CELL_WIDTH + 2 * MARGIN;
  const height = terminal.rows * CELL_HEIGHT + TITLE_HEIGHT + 2 * MARGIN;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" ${FONT}>`,
    `<rect width="${width}" height="${height}" rx="8" fill="${BACKGROUND}"/>`,
    `<text x="${MARGIN}" y="${MARGIN + BASELINE}" fill="${FOREGROUND}" opacity="${DIM_OPACITY}">$ ${escapeXml(title)}</text>`,
    `<g transform="translate(${MARGIN} ${MARGIN + TITLE_HEIGHT})" shape-rendering="crispEdges">`,
    ...runsOf(terminal).map(drawRun).filter(Boolean),
    '</g></svg>\n',
  ].join('\n');
}

function runsOf({ buffer, rows, cols }: Terminal): Run[] {
  const runs: Run[] = [];
  const kindOf = (cell: IBufferCell): string => {
    const text = cell.getChars() || ' ';
    const shape = text === ' ' || text in SHAPES ? text : 'word';
    return [shape, colorOf(cell), cell.isBold(), cell.isDim(), cell.isInverse(), cell.isUnderline()].join();
  };
  for (let y = 0; y < rows; y++) {
    for (let x = 0; x < cols; x++) {
      const cell = buffer.active.getLine(y)!.getCell(x)!;
      const last = runs.at(-1);
      const canJoin = x > 0 && !/[│┬┴]/.test(cell.getChars()) && kindOf(last!.cell) === kindOf(cell);
      if (canJoin) Object.assign(last!, { text: last!.text + cell.getChars(), cells: last!.cells + 1 });
      else runs.push({ x, y, cell, text: cell.getChars(), cells: 1 });
    }
  }
  return runs;
}

function drawRun({ x, y, cell, text, cells }: Run): string {
  const rectangle = (color: string, [left, top, width, height, opacity = 1]: Rectangle): string =>
    `<rect x="${round((x + left) * CELL_WIDTH)}" y="${round((y + top) * CELL_HEIGHT)}" ` +
    `width="${round(width * cells * CELL_WIDTH)}" height="${round(height * CELL_HEIGHT)}" ${paint(color, opacity)}/>`;
  const ink = cell.isInverse() ? BACKGROUND : colorOf(cell);
  const strength = cell.isDim() ? DIM_OPACITY : 1;
  const parts = cell.isInverse() ? [rectangle(colorOf(cell), [0, 0, 1, 1])] : [];
  const shapes = [
    ...(SHAPES[cell.getChars()] ?? []),
    ...(cell.isUnderline() ? [[0, 17 / 19, 1, 1 / 19] as const] : []),
  ];
  for (const [left, top, width, height, opacity = 1] of shapes) {
    parts.push(rectangle(ink, [left, top, width, height, opacity * strength]));
  }
  if (text.trim() !== '' && !(cell.getChars() in SHAPES)) {
    const place = `x="${x * CELL_WIDTH}" y="${y * CELL_HEIGHT + BASELINE}" textLength="${cells * CELL_WIDTH}"`;
    parts.push(
      `<text ${place} ${paint(ink, strength)}${cell.isBold() ? ' font-weight="bold"' : ''}>${escapeXml(text)}</text>`,
    );
  }
  return parts.join('');
}

function colorOf(cell: IBufferCell): string {
  return cell.isFgDefault() ? FOREGROUND : PALETTE[cell.getFgColor()]!;
}

function paint(color: string, opacity: number): string {
  return opacity < 1 ? `fill="${color}" opacity="${round(opacity)}"` : `fill="${color}"`;
}

function round(value: number): number {
  return Math.round(value * 100) / 100;
}

function escapeXml(text: string): string {
  return text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
}
