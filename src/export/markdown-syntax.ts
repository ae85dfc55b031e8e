import { escapeControls, toOneLine } from '../text/escape';

// Log text goes into Markdown only as code, where no renderer looks for HTML, links, mentions or emphasis.

function longestBacktickRun(text: string): number {
  return (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
}

export function inlineCode(text: string): string {
  const line = toOneLine(text);
  if (line.trim() === '') return '';
  const ticks = '`'.repeat(longestBacktickRun(line) + 1);
  const padding = /^[` ]|[` ]$/.test(line) ? ' ' : '';
  return ticks + padding + line + padding + ticks;
}

export function codeBlock(text: string): string {
  const fence = '`'.repeat(Math.max(3, longestBacktickRun(text) + 1));
  return `${fence}text\n${escapeControls(text)}\n${fence}\n\n`;
}

/** Renderers disagree on how a bar is escaped within code within a cell, so none is written. */
function tableRow(cells: readonly string[]): string {
  return `| ${cells.map((cell) => cell.replaceAll('|', '\\x7c')).join(' | ')} |\n`;
}

export function table(titles: readonly string[], rows: readonly (readonly string[])[]): string {
  return `${[titles, titles.map(() => '---'), ...rows].map(tableRow).join('')}\n`;
}
