import { escapeRegex, termsOf, type Query, type Term } from '../syntax/query';
import { keySpellings } from './compile';
import { longestSafeText, runWithin } from './regex';

export type Range = readonly [start: number, end: number];

const LIMIT_MS = 50;
const MAX_REMEMBERED_LINES = 1000;

/** Finds what a query asked for in the lines on screen. */
export class Highlighter {
  private readonly texts: RegExp[];
  private regexes: RegExp[];
  private readonly safeLength: number;
  /** A time limit is too expensive for every line of every frame. */
  private readonly remembered = new Map<string, readonly Range[]>();

  constructor(query: Query) {
    const terms = termsOf(query).flatMap(({ term, isNegated }) => (isNegated ? [] : [term]));
    this.texts = terms.flatMap(textsOf).map((text) => new RegExp(escapeRegex(text), 'gi'));
    this.regexes = terms.flatMap((term) =>
      term.kind === 'regex' ? new RegExp(term.regex, `g${term.regex.flags}`) : [],
    );
    this.safeLength = Math.min(...this.regexes.map(longestSafeText));
  }

  readonly rangesIn = (line: string): readonly Range[] => merge([...find(this.texts, line), ...this.regexRanges(line)]);

  private regexRanges(line: string): readonly Range[] {
    if (line.length <= this.safeLength || this.regexes.length === 0) return find(this.regexes, line);
    let ranges = this.remembered.get(line);
    if (ranges) return ranges;
    if (!runWithin(LIMIT_MS, () => (ranges = find(this.regexes, line)))) this.regexes = [];
    if (this.remembered.size === MAX_REMEMBERED_LINES) this.remembered.clear();
    this.remembered.set(line, (ranges ??= []));
    return ranges;
  }
}

function textsOf(term: Term): readonly string[] {
  switch (term.kind) {
    case 'regex':
      return [];
    case 'comparison':
      return [term.key];
    case 'key':
      return keySpellings(term.key, term.value.text);
    case 'field':
      if (term.field === 'object') return term.values.map(({ text }) => text.split('/').at(-1)!);
      return term.values
        .filter((_, at) => term.conditions[at]!.on === 'details')
        .flatMap(({ text, isQuoted }) => (isQuoted ? [text] : text.split('*')))
        .filter((text) => text.length > 1);
    default:
      return [term.text];
  }
}

function find(regexes: readonly RegExp[], line: string): Range[] {
  return regexes.flatMap((regex) =>
    Array.from(line.matchAll(regex), (match): Range => [match.index, match.index + match[0].length]),
  );
}

function merge(ranges: Range[]): Range[] {
  const merged: [number, number][] = [];
  for (const [start, end] of ranges.sort(([a], [b]) => a - b)) {
    const last = merged.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else if (end > start) merged.push([start, end]);
  }
  return merged;
}
