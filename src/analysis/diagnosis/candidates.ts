// Narrows the knowledge to the few entries that a line could fit, by the text that their expressions require.

import { AhoCorasick } from '@monyone/aho-corasick/fast';
import { requiredText, type RequiredText } from '../../query/match/regex';
import { groupBy } from '../collections';
import { ERRORS, LANDMARKS, RULES, TARGETS } from '../knowledge';
import type { Matcher } from '../knowledge/schema';
import { allows, type Candidates } from './reading';

const WORD_WITH_DIGIT = /[a-z]*\d[a-z\d]*/;

/** In lower case, and with words with digits left out. */
function loosened(text: RequiredText): RequiredText {
  if (typeof text !== 'string')
    return 'all' in text ? { all: text.all.map(loosened) } : { any: text.any.map(loosened) };
  const lower = text.toLowerCase();
  return /\d/.test(lower) ? { all: lower.split(WORD_WITH_DIGIT) } : lower;
}

function holds(line: string, text: RequiredText): boolean {
  if (typeof text === 'string') return line.includes(text);
  return 'all' in text ? text.all.every((part) => holds(line, part)) : text.any.some((part) => holds(line, part));
}

const shortestOf = (texts: readonly string[]): number => Math.min(...texts.map(({ length }) => length));

/** Texts of which a line must hold one. The longer the rarer. */
function anchorsOf(text: RequiredText): string[] {
  if (typeof text === 'string') return [text];
  if ('any' in text) return text.any.flatMap(anchorsOf);
  return text.all.map(anchorsOf).reduce((best, next) => (shortestOf(next) > shortestOf(best) ? next : best), ['']);
}

const LINE_RULES = RULES.filter(({ exit }) => !exit);

/** Finds the entries in one pass over a line in lower case, where a search for each would take hundreds. */
function indexOf(entries: readonly Matcher[]): (line: string) => Set<Matcher> {
  const anchors = entries.flatMap((entry) =>
    entry.match
      .map((expression) => loosened(requiredText(expression)))
      .flatMap((required) => anchorsOf(required).map((text) => ({ text, entry, required }))),
  );
  const byText = groupBy(anchors, ({ text }) => text);
  const finder = new AhoCorasick([...byText.keys()].filter(Boolean));
  return (line) => {
    const found = new Set(['', ...finder.matchInText(line).map(({ keyword }) => keyword)]);
    const possible = [...found].flatMap((text) => byText.get(text) ?? []);
    return new Set(possible.flatMap(({ entry, required }) => (holds(line, required) ? entry : [])));
  };
}

let entriesFor: ReturnType<typeof indexOf> | undefined;

/**
 * The part of the knowledge that could fit this line, or any that differs from it only in words with digits. Undefined
 * if there is none, as for most lines.
 */
export function candidatesFor(line: string): Candidates | undefined {
  entriesFor ??= indexOf([...ERRORS, ...LANDMARKS, ...TARGETS, ...LINE_RULES]);
  const found = entriesFor(line.toLowerCase());
  if (found.size === 0) return undefined;
  const fits = (entry: Matcher): boolean => entry.match.length === 0 || found.has(entry);
  const [errors, landmarks, targets] = [ERRORS.filter(fits), LANDMARKS.filter(fits), TARGETS.filter(fits)];
  const rules = LINE_RULES.filter(fits).filter(
    (rule) =>
      (rule.target === undefined || targets.some(({ name }) => name === rule.target)) &&
      (allows(rule, undefined) || errors.some((error) => allows(rule, error))),
  );
  return rules.length + landmarks.length > 0 ? { rules, targets, errors, landmarks } : undefined;
}
