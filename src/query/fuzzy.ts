import Fuse from 'fuse.js';
import type { Task } from '../model/task';
import type { Vocabulary } from './vocabulary';

/** A shorter word is one edit away from too many others. */
const MIN_LETTERS = 4;
const MAX_SPELLINGS = 8;
const WORDS_PER_PAUSE = 200;
/** Fuse takes some microseconds a value, which a key cannot wait for in a longer list. */
const MAX_FUZZY_VALUES = 5000;

/** The text's letters and digits, apart from what lies between them. */
function piecesOf(text: string): string[] {
  return text.toLowerCase().split(/([\p{L}\p{M}\d]+)/u);
}

function isWord(piece: string): boolean {
  return piece.length >= MIN_LETTERS && /^[\p{L}\p{M}]+$/u.test(piece);
}

export function isCorrectable(text: string): boolean {
  return piecesOf(text).some(isWord);
}

/** The text with each of its words replaced by the log's nearest: `kube-schedular` gives `kube-scheduler`. */
export function* respell(text: string, vocabulary: Vocabulary): Task<string[]> {
  let spellings = [''];
  for (const piece of piecesOf(text)) {
    const nearest = isWord(piece) ? yield* nearestWords(piece, vocabulary) : [];
    const choices = nearest.length > 0 ? nearest : [piece];
    spellings = spellings.flatMap((start) => choices.map((choice) => start + choice)).slice(0, MAX_SPELLINGS);
  }
  return spellings;
}

/**
 * Fuse alone finds a typed word inside longer ones and ranks junk with the answer. So it sees only words of about the
 * right length, and of its hits only those that need the fewest edits stay.
 */
function* nearestWords(typed: string, vocabulary: Vocabulary): Task<string[]> {
  if (vocabulary.wordsOfLength(typed.length).has(typed)) return [typed];
  const maxEdits = typed.length < 8 ? 1 : 2;
  // To Fuse, two swapped letters are two errors.
  const options = { threshold: (2 * maxEdits) / typed.length, ignoreLocation: true };
  const hits: { word: string; edits: number }[] = [];
  for (let length = typed.length - maxEdits; length <= typed.length + maxEdits; length++) {
    const words = [...vocabulary.wordsOfLength(length)];
    for (let start = 0; start < words.length; start += WORDS_PER_PAUSE) {
      for (const { item } of new Fuse(words.slice(start, start + WORDS_PER_PAUSE), options).search(typed)) {
        const edits = editDistance(typed, item);
        if (edits <= maxEdits) hits.push({ word: item, edits });
      }
      yield;
    }
  }
  const fewest = hits.reduce((least, { edits }) => Math.min(least, edits), maxEdits);
  const nearest = hits.filter(({ edits }) => edits === fewest).map(({ word }) => word);
  // People drop and swap letters more often than they type wrong ones: `leses` is `leases`, not `less`.
  const likeliest = nearest.filter((word) => hasLettersOf(word, typed));
  return (likeliest.length > 0 ? likeliest : nearest).sort();
}

function hasLettersOf(word: string, typed: string): boolean {
  return [...word].reduce((missing, letter) => missing.replace(letter, ''), typed) === '';
}

/** Insertions, deletions, substitutions and swaps of neighbours. */
function editDistance(a: string, b: string): number {
  let beforeLast: number[] = [];
  let last = Array.from({ length: b.length + 1 }, (_, column) => column);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const swap = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? beforeLast[j - 2]! + 1 : Infinity;
      row[j] = Math.min(last[j]! + 1, row[j - 1]! + 1, last[j - 1]! + Number(a[i - 1] !== b[j - 1]), swap);
    }
    [beforeLast, last] = [last, row];
  }
  return last[b.length]!;
}

/** Best first: the value itself, those that start with the text, those that hold it, or failing all that, near misses. */
export function findValues<Entry>(
  entries: readonly Entry[],
  typed: string,
  valueOf: (entry: Entry) => string = String,
): Entry[] {
  const wanted = typed.trim().toLowerCase();
  const [same, starting, holding]: [Entry[], Entry[], Entry[]] = [[], [], []];
  for (const entry of entries) {
    const value = valueOf(entry).toLowerCase();
    const position = value.indexOf(wanted);
    if (position >= 0) (position > 0 ? holding : value.length > wanted.length ? starting : same).push(entry);
  }
  const found = same.concat(starting, holding);
  if (found.length > 0) return found;
  const fuse = new Fuse(entries.slice(0, MAX_FUZZY_VALUES).map(valueOf), { threshold: 0.4, ignoreLocation: true });
  return fuse.search(wanted).map(({ refIndex }) => entries[refIndex]!);
}
