import { drawWaterfall } from '../../reports/waterfall';
import { escapeControls, toOneLine } from '../../text/escape';
import { ASCII_GLYPHS } from '../../text/glyphs';
import {
  headingOf,
  type DocumentFormat,
  type Excerpt,
  type Fact,
  type Moment,
  type NoteIncident,
  type Quote,
} from './document';

const BLOCK = { width: 80, cutWidth: 80, glyphs: ASCII_GLYPHS, show: toOneLine };

export const markdown: DocumentFormat = {
  // Jira takes 32,767 characters in a ticket's description, and GitHub 65,536.
  limits: { incidents: 6, traces: 3, eventLength: 700, evidenceLength: 10_000, eventsLength: 5000, tableRows: 100 },

  note: (note) =>
    joinBlocks([
      `# ${ownProse(note.title)}`,
      ...note.conclusion.map(ownProse),
      factList(note.facts),
      ...section('Cause and effects', [
        prose(note.verdict ?? ''),
        ...note.incidents.flatMap((incident, index) => incidentBlocks(incident, headingOf(note, index))),
      ]),
      ...section('Timeline', [list(note.moments.map(momentItem))]),
      ...section(
        'Evidence',
        note.incidents.flatMap(({ evidence, query }) => [
          `${evidence.caption}. Query: ${inlineCode(query)}`,
          quoteBlock(evidence.quotes),
        ]),
      ),
      ...section('Unexplained', excerptBlocks(note.unexplained)),
      ...section(
        'Slowest traces',
        note.traces.flatMap((each) => [
          `### ${prose(each.heading)}`,
          prose(each.verdict),
          codeBlock(drawWaterfall(each.trace, BLOCK).join('\n')),
        ]),
      ),
      ...section(note.events.heading, excerptBlocks(note.events)),
      ...section('What was read, and what is left out', [list(note.limits.map(prose))]),
    ]),

  table: ({ title, facts, columns, rows, limits }) =>
    joinBlocks([
      `# ${prose(title)}`,
      factList(facts),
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

function factList(facts: readonly Fact[]): string {
  return list(facts.map(({ label, text, isCode }) => `${label}: ${(isCode ? inlineCode : prose)(text)}`));
}

function section(title: string, blocks: readonly string[]): string[] {
  return blocks.some(Boolean) ? [`## ${title}`, ...blocks] : [];
}

function incidentBlocks({ severity, about, paragraphs }: NoteIncident, [number, heading]: [string, string]): string[] {
  return [
    heading && `### ${number}${prose(heading)}`,
    [`**${severity}**`, ...about.map(prose)].join(', '),
    list(paragraphs.map(([label, text]) => (label && `**${label.trim()}** `) + prose(text))),
  ];
}

function momentItem({ when, text, quote }: Moment): string {
  const line = `**${when}** ${(quote ? ownProse : prose)(text)}`.trim();
  return quote ? `${line}\n${quoteBlock([quote])}`.replaceAll('\n', '\n  ') : line;
}

function excerptBlocks({ caption, quotes }: Excerpt): string[] {
  return quotes.length > 0 ? [`${caption}.`, quoteBlock(quotes)] : [];
}

function quoteBlock(quotes: readonly Quote[]): string {
  return codeBlock(quotes.map(({ place, text }) => `[${place}] ${text}`).join('\n'));
}

function list(items: readonly string[]): string {
  return items.map((item) => `- ${item}`).join('\n');
}

/** Words and figures in which no renderer finds HTML, a link, a mention, emphasis or an emoji. */
const PLAIN_WORD = /^(?:[\p{L}\d]+(?:['’/-][\p{L}\d]+)*|(?!(?:\d+\.){3})\d[\d,.:-]*[a-zµ%]*|[–—]?)$/u;
/** A word, with the punctuation around it that means nothing to a renderer. */
const WORD = /^([("'“…]*)(.*?)([)"'”…,.:;?!]*)$/su;

/** Any other word is written as code, where it stays text. A backslash would not stop a link or a mention. */
function prose(text: string): string {
  const parts: { before: string; word: string; after: string; isCode: boolean }[] = [];
  for (const each of toOneLine(text).trim().split(/ +/)) {
    const [, before = '', inner = '', stop = ''] = WORD.exec(each)!;
    // A bracket that the word opened itself is a part of it.
    const word = inner.includes('(') && stop.startsWith(')') ? `${inner})` : inner;
    const after = stop.slice(word.length - inner.length);
    // `1.` at the start would begin a list.
    const isCode = !PLAIN_WORD.test(word) || (parts.length === 0 && /^\d+[.)]$/.test(each));
    const last = parts.at(-1);
    if (isCode && last?.isCode && last.after + before === '')
      Object.assign(last, { word: `${last.word} ${word}`, after });
    else parts.push({ before, word, after, isCode });
  }
  return parts.map(({ before, word, after, isCode }) => before + (isCode ? inlineCode(word) : word) + after).join(' ');
}

/** What the user put in backticks is code, as they meant it to be. */
function ownProse(text: string): string {
  const pieces = toOneLine(text)
    .trim()
    .split(/(?<![^ (])`([^`]+)`(?![^ ).,:;?!])/);
  return pieces.map((piece, at) => (at % 2 ? inlineCode(piece) : piece.replace(/\S(?:.*\S)?/s, prose))).join('');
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
