import { drawWaterfall } from '../../reports/waterfall';
import { escapeControls, toOneLine } from '../../text/escape';
import { ASCII_GLYPHS } from '../../text/glyphs';
import type { DocumentFormat, Excerpt, Fact, Moment, NoteIncident } from './document';

const BLOCK = { width: 80, cutWidth: 80, glyphs: ASCII_GLYPHS, show: toOneLine };

export const markdown: DocumentFormat = {
  // Jira takes 32,767 characters in a ticket's description, and GitHub 65,536.
  limits: { incidents: 6, traces: 3, eventLength: 1000, evidenceLength: 1000, eventsLength: 8000, tableRows: 100 },

  note: ({ title, facts, verdict, incidents, moments, traces, events, limits }) =>
    joinBlocks([
      heading(title, facts),
      ...section('Incidents', [...(verdict ? [prose(verdict)] : []), ...incidents.flatMap(incidentBlocks)]),
      ...section('Timeline', moments.flatMap(momentBlocks)),
      ...section(
        'Slowest traces',
        traces.flatMap((each) => [
          `### ${prose(each.heading)}`,
          prose(each.verdict),
          codeBlock(drawWaterfall(each.trace, BLOCK).join('\n')),
        ]),
      ),
      ...section('Events', events ? [`${events.caption}.`, excerptBlock(events)] : []),
      ...section('What was read, and what is left out', [list(limits.map(prose))]),
    ]),

  table: ({ title, facts, columns, rows, limits }) =>
    joinBlocks([
      heading(title, facts),
      [
        tableRow(columns.map((column) => prose(column.title))),
        tableRow(columns.map(({ alignRight }) => (alignRight ? '---:' : '---'))),
        ...rows.map((cells) => tableRow(cells.map(prose))),
      ].join('\n'),
      ...limits.map(prose),
    ]),
};

function joinBlocks(blocks: readonly string[]): string {
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

function heading(title: string, facts: readonly Fact[]): string {
  return `# ${prose(title)}\n\n${list(facts.map(({ label, text, isCode }) => `${label}: ${(isCode ? inlineCode : prose)(text)}`))}`;
}

function section(title: string, blocks: readonly string[]): string[] {
  return blocks.some(Boolean) ? [`## ${title}`, ...blocks] : [];
}

function incidentBlocks(
  { severity, component, when, title, paragraphs, query, evidence }: NoteIncident,
  index: number,
): string[] {
  return [
    `### ${index + 1}. ${prose(title)}`,
    [`**${severity}**`, prose(component), when].filter(Boolean).join(', '),
    list(paragraphs.map(([label, text]) => (label && `**${label.trim()}** `) + prose(text))),
    `Evidence, ${evidence.caption}: ${inlineCode(query)}`,
    excerptBlock(evidence),
  ];
}

function momentBlocks({ when, text, event }: Moment): string[] {
  return [`**${when || 'Mark'}** ${prose(text)}`.trim(), event === undefined ? '' : codeBlock(event)];
}

function excerptBlock({ events }: Excerpt): string {
  return codeBlock(events.map(({ text }) => text).join('\n'));
}

function list(items: readonly string[]): string {
  return items.map((item) => `- ${item}`).join('\n');
}

/** Words and figures in which no renderer finds HTML, a link, a mention, emphasis or an emoji. */
const PLAIN_WORD = /^[("]?(?:[\p{L}\d]+(?:['/-][\p{L}\d]+)*|(?!(?:\d+\.){3})\d[\d,.:-]*[a-z%]*)[)"]?[,.:;]?$/u;

/** Any other word is written as code, where it stays text. A backslash would not stop a link or a mention. */
function prose(text: string): string {
  const words = toOneLine(text).trim().split(/ +/);
  const parts: { text: string; isPlain: boolean }[] = [];
  for (const [index, word] of words.entries()) {
    // `1.` at the start would begin a list.
    const isPlain = PLAIN_WORD.test(word) && !(index === 0 && /^\d+[.)]$/.test(word));
    const last = parts.at(-1);
    if (last?.isPlain === isPlain && !/[,;]$/.test(last.text)) last.text += ` ${word}`;
    else parts.push({ text: word, isPlain });
  }
  return parts
    .map((part) =>
      part.isPlain
        ? part.text
        : part.text.replace(/^(.+?)([,.:;]?)$/s, (_, code: string, stop: string) => inlineCode(code) + stop),
    )
    .join(' ');
}

function longestBacktickRun(text: string): number {
  return (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
}

function inlineCode(text: string): string {
  const line = toOneLine(text);
  if (line.trim() === '') return '';
  const ticks = '`'.repeat(longestBacktickRun(line) + 1);
  const padding = /^[` ]|[` ]$/.test(line) ? ' ' : '';
  return ticks + padding + line + padding + ticks;
}

function codeBlock(text: string): string {
  const fence = '`'.repeat(Math.max(3, longestBacktickRun(text) + 1));
  return `${fence}text\n${escapeControls(text)}\n${fence}`;
}

/** Renderers disagree on how a bar is escaped within code within a cell, so none is written. */
function tableRow(cells: readonly string[]): string {
  return `| ${cells.map((cell) => cell.replaceAll('|', '\\x7c')).join(' | ')} |`;
}
