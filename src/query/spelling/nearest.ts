// How near a word or a name is to what was typed. Costs are on one scale:
//
//   0      only the separators differ        kubescheduler
//   1      a letter dropped, doubled or swapped with the next        webhok
//   1.6    a wrong or an extra letter        schedular
//   1 up   an abbreviation, by what it leaves out        wbhk 1.3, cfgmap 1.65, kcm 1.9
//   1.8 up two slips, from eight letters on        conectin

import editDistance from 'damerau-levenshtein';
import Fuse from 'fuse.js';
import type { Task } from '../../model/task';
import { escapeRegex } from '../syntax/query';
import { withoutSeparators, type Entry } from './vocabulary';

/** A shorter word is one edit away from too many others, and is found inside too many. */
const MIN_TYPO_LETTERS = 4;
const MIN_ABBREVIATION_LETTERS = 3;
const MAX_TYPED_LETTERS = 64;
const ENTRIES_PER_PAUSE = 1000;

export const SLIP = 1;
const [WRONG_LETTER, TWO_SLIPS, TWO_WRONG_LETTERS] = [1.6, 1.8, 2.4];
/** Only separators differ, but the typing stops within a part. */
const UNFINISHED = 0.8;
/** What an abbreviation pays for leaving something out. */
const [VOWEL, CONSONANT, END_OF_PART, WHOLE_PART] = [0.1, 0.45, 0.3, 0.5];

export interface Match {
  /** As the log spells it, in lower case. */
  readonly text: string;
  readonly cost: number;
  readonly weight: number;
}

type Candidate = Pick<Entry, 'text' | 'key' | 'weight'>;

/** Nearest first, and of equally near ones the commonest. */
export function* nearest(typed: string, entries: readonly Candidate[]): Task<Match[]> {
  const key = withoutSeparators(typed);
  if (key.length < MIN_ABBREVIATION_LETTERS || key.length > MAX_TYPED_LETTERS) return [];
  const best = new Map<string, Match>();
  for (let start = 0; start < entries.length; start += ENTRIES_PER_PAUSE) {
    const some = entries.slice(start, start + ENTRIES_PER_PAUSE);
    // An id must never turn into another, so with digits only the separators may differ.
    const inexact = /\d/.test(key) ? [] : [...typos(key, some), ...abbreviations(key, some)];
    for (const match of [...sameLetters(key, some), ...inexact]) {
      if (match.cost < (best.get(match.text)?.cost ?? Infinity)) best.set(match.text, match);
    }
    yield;
  }
  return [...best.values()].sort((a, b) => a.cost - b.cost || b.weight - a.weight || (a.text < b.text ? -1 : 1));
}

function sameLetters(key: string, entries: readonly Candidate[]): Match[] {
  const spaced = new RegExp(`(?<![^-._])${[...key].map(escapeRegex).join('[-._]*')}(?=(.?))`, 'u');
  return entries.flatMap(({ text, key: letters, weight }) => {
    const found = letters.includes(key) && spaced.exec(text);
    if (!found) return [];
    const unfinished = /[-._].$/.test(found[0]) ? WRONG_LETTER : UNFINISHED;
    return { text: found[0], cost: /^[-._]?$/.test(found[1]!) ? 0 : unfinished, weight };
  });
}

/**
 * Fuse alone finds a typed word inside longer ones and ranks junk with the answer. So it sees only entries of about the
 * right length, and of its hits only those that need few edits stay.
 */
function typos(key: string, entries: readonly Candidate[]): Match[] {
  if (key.length < MIN_TYPO_LETTERS) return [];
  const maxEdits = key.length < 8 ? 1 : 2;
  const similar = entries.filter(
    ({ key: it }) => Math.abs(it.length - key.length) <= maxEdits && it.length >= MIN_TYPO_LETTERS && !/\d/.test(it),
  );
  // To Fuse, two swapped letters are two errors.
  const fuse = new Fuse(similar, { keys: ['key'], threshold: (2 * maxEdits) / key.length, ignoreLocation: true });
  return fuse.search(key).flatMap(({ item }) => {
    const { steps } = editDistance(key, item.key);
    if (steps === 0 || steps > maxEdits) return [];
    // People drop and swap letters more often than they type wrong ones: `leses` is `leases`, not `less`.
    const isSlip = hasLettersOf(item.key, key) || hasLettersOf(item.key, key.replace(/(.)\1/g, '$1'), key.length - 1);
    const cost = steps === 1 ? (isSlip ? SLIP : WRONG_LETTER) : isSlip ? TWO_SLIPS : TWO_WRONG_LETTERS;
    return { text: item.text, cost, weight: item.weight };
  });
}

function hasLettersOf(word: string, typed: string, length = word.length): boolean {
  return word.length === length && [...word].reduce((missing, letter) => missing.replace(letter, ''), typed) === '';
}

function abbreviations(key: string, entries: readonly Candidate[]): Match[] {
  // Few letters are found scattered in nearly any long name.
  const limit = 1.2 + 0.3 * key.length;
  return entries.flatMap(({ text, key: letters, weight }) => {
    const cost = letters.length > key.length && isScatteredIn(letters, key) ? SLIP + omissions(key, text) : Infinity;
    return cost <= limit ? { text, cost, weight } : [];
  });
}

function isScatteredIn(text: string, letters: string): boolean {
  let from = 0;
  for (const letter of letters) if ((from = text.indexOf(letter, from) + 1) === 0) return false;
  return true;
}

/** The least that it costs to get `key` by leaving letters out of `text`. A part that is used keeps its first letter. */
function omissions(key: string, text: string): number {
  // costs[n] is the cheapest way to get the first n letters of the key from the parts so far.
  let costs = [0];
  for (const part of text.split(/[-._]+/)) {
    const next = costs.map((cost) => cost + WHOLE_PART);
    // The same within the part, with the letters since the last one used paid for.
    let within: number[] = [];
    for (let at = 0; at < part.length; at++) {
      const skipped = within.map((cost) => cost + letterCost(part, at));
      (at === 0 ? costs : within).forEach((cost, used) => {
        if (key[used] !== part[at]) return;
        skipped[used + 1] = Math.min(skipped[used + 1] ?? Infinity, cost);
        const ending = at === part.length - 1 ? 0 : END_OF_PART;
        next[used + 1] = Math.min(next[used + 1] ?? Infinity, cost + ending);
      });
      within = skipped;
    }
    within.forEach((cost, used) => (next[used] = Math.min(next[used]!, cost)));
    costs = next;
  }
  return costs[key.length] ?? Infinity;
}

function letterCost(part: string, at: number): number {
  return 'aeiou'.includes(part[at]!) || part[at] === part[at - 1] ? VOWEL : CONSONANT;
}

/** Fuse takes some microseconds a value, which a key cannot wait for in a longer list. */
const MAX_FUZZY_VALUES = 5000;

/** The names that the text could be a misspelling, an abbreviation or a part of, nearest first. */
export function nearestNames(names: readonly string[], typed: string): string[] {
  const key = withoutSeparators(typed);
  const costs = names.slice(0, MAX_FUZZY_VALUES).flatMap((name) => {
    const text = name.toLowerCase().replace(/[^\p{L}\p{M}\d]+/gu, '-');
    const parts = [text, ...text.split('-')].map((it) => ({ text: it, key: withoutSeparators(it), weight: 0 }));
    const inexact = /\d/.test(key) ? [] : [...typos(key, parts), ...abbreviations(key, parts)];
    // The name itself comes before a name of which it is a part.
    const cost = Math.min(
      ...[...sameLetters(key, parts), ...inexact].map((it) => it.cost + (it.text === text ? 0 : VOWEL)),
    );
    return key !== '' && cost < Infinity ? { name, cost } : [];
  });
  return costs.sort((a, b) => a.cost - b.cost).map(({ name }) => name);
}

/** Best first: the value itself, those that start with the text, those that hold it, or failing all that, near misses. */
export function findValues<Item>(
  items: readonly Item[],
  typed: string,
  valueOf: (item: Item) => string = String,
): Item[] {
  const wanted = typed.trim().toLowerCase();
  const [same, starting, holding]: [Item[], Item[], Item[]] = [[], [], []];
  for (const item of items) {
    const value = valueOf(item).toLowerCase();
    const position = value.indexOf(wanted);
    if (position >= 0) (position > 0 ? holding : value.length > wanted.length ? starting : same).push(item);
  }
  const found = same.concat(starting, holding);
  if (found.length > 0) return found;
  const values = items.slice(0, MAX_FUZZY_VALUES).map(valueOf);
  const near = nearestNames(values, wanted).map((value) => values.indexOf(value));
  const loose = (): number[] =>
    new Fuse(values, { threshold: 0.4, ignoreLocation: true }).search(wanted).map(({ refIndex }) => refIndex);
  return (near.length > 0 ? near : loose()).map((index) => items[index]!);
}
