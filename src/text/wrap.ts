import { lineWidth, plainText, sliceLine, span, type Line } from './styled';
import { QUIET } from './styles';
import { textWidth, wrappedRanges } from './width';

/** The text starts after `head`, and its further lines after `indent` cells. */
export function wrapAfter(head: Line, text: Line, width: number, indent: number): Line[] {
  const ranges = wrappedRanges(plainText(text), Math.max(2, width - indent), width - lineWidth(head));
  return ranges.map(([from, to], at) => [
    ...(at === 0 ? head : [span(' '.repeat(indent))]),
    ...sliceLine(text, from, to),
  ]);
}

/** Where the clauses of an error start: Go joins them with colons, and puts the innermost last. */
const CLAUSE_START = /(?<=: )|(?<= )(?=err(?:or)?=)/;

/** `width` cells of a longer line: its last clauses, or else its last words, after as much of its start as still fits. */
export function keepEnd(line: Line, width: number, ellipsis: string): Line {
  const text = plainText(line);
  const fitting = (parts: readonly string[], room: number): number => {
    let cells = 0;
    for (const part of parts) {
      if (cells + textWidth(part) > room) break;
      cells += textWidth(part);
    }
    return cells;
  };
  const words = text.split(/(?<= )/);
  const end =
    fitting(text.split(CLAUSE_START).reverse(), width - 2) || fitting(words.toReversed(), width - 2) || width - 2;
  const start = sliceLine(line, 0, fitting(words, width - 2 - end));
  return [...start, span(`${ellipsis} `, QUIET), ...sliceLine(line, textWidth(text) - end)];
}

/** What a title ends in is usually its cause: `…: connection refused`, or `… (5 calls, timed out)`. */
const LAST_CLAUSE = /: (?!.*: ).*$/;
const LAST_BRACKETS = / \([^()]*\)$/;

/** What a title can spare, the least telling first: counts, addresses, long forms, and a second cause. */
const SHORTENINGS: readonly (readonly [RegExp, string])[] = [
  [/(?<= \()\d[^,()]*, (?=[^()]*\)$)| \([\d,]+ (?:times|lines)\)$/, ''],
  [/ at [\w.-]+:\d+\b| \([\w-]+(?:\.[a-z][\w-]*){2,}\)(?= )/, '...'],
  [/system:serviceaccount:[\w-]+:/g, ''],
  [/forbidden to (\w+) resource "([^"]+)"/, '$1 $2'],
  [/while being installed/, 'at install'],
  [/(?<= \([a-z ]+) and [a-z ]+\)$/, '...)'],
];

/** So much of a name tells it from most others. */
const TELLING_LETTERS = 12;

/**
 * At most `width` cells of a title. What it can spare goes first. Then its cause stays if that takes up to half of the
 * cells, but not at the cost of a statement that would fit.
 */
export function cutKeepingCause(title: Line, width: number, ellipsis: string): Line {
  let line = title;
  for (const [long, short] of SHORTENINGS) {
    if (lineWidth(line) > width)
      line = line.map(({ text, style }) => span(text.replace(long, short.replace('...', ellipsis)), style));
  }
  const [text, whole] = [plainText(line), lineWidth(line)];
  if (whole <= width) return line;
  // Brackets are about the name before them, and are no use without it.
  const name = text.replace(LAST_BRACKETS, '').split(' ').at(-1)!;
  const keepsName = textWidth(name) - (whole - width) > TELLING_LETTERS;
  const clause = textWidth(((keepsName && LAST_BRACKETS.exec(text)) || LAST_CLAUSE.exec(text))?.[0] ?? '');
  const statement = whole - textWidth(/: .*/.exec(line.at(-1)!.text)?.[0] ?? '');
  const kept = clause <= width / 2 && (statement >= width || statement + clause < width) ? clause : 0;
  // A few letters of a word say nothing, and neither does a preposition without its noun.
  const words = plainText(sliceLine(line, 0, width - kept))
    .replace(/[,:]?( \(\d*)? (\S{0,7}|[a-z]+)$|\S$/u, '')
    .replace(/(?: (?:at|by|for|in|of|on|to|\.{3}))+$/, '');
  const start = sliceLine(line, 0, textWidth(words));
  return [...start, span(ellipsis, start.at(-1)?.style), ...sliceLine(line, whole - kept)];
}
