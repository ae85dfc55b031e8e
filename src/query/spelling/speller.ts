import editDistance from 'damerau-levenshtein';
import Fuse from 'fuse.js';
import type { Task } from '../../model/task';
import type { EventStore } from '../../store/event-store';
import type { Compiler } from '../match/compile';
import { allOf } from '../match/matcher';
import { matchesAny } from '../match/scan';
import { termsOf, type Query, type TextTerm } from '../syntax/query';
import { Vocabulary } from './vocabulary';

/** A shorter word is one edit away from too many others. */
const MIN_LETTERS = 4;
const MAX_SPELLINGS = 8;
const WORDS_PER_PAUSE = 200;
/** Fuse takes some microseconds a value, which a key cannot wait for in a longer list. */
const MAX_FUZZY_VALUES = 5000;

/** Decides which words of a query are misspelt, and which words of the log stand in for them. */
export class Speller {
  private words: Vocabulary | undefined;

  constructor(
    private readonly store: EventStore,
    private readonly compiler: Compiler,
  ) {}

  learn(): Task<void> {
    return this.vocabulary.update(this.store);
  }

  *correct(query: Query, autoFuzzy = false): Task<Map<TextTerm, readonly string[]>> {
    const corrections = new Map<TextTerm, readonly string[]>();
    for (const { term } of termsOf(query)) {
      if (term.kind !== 'fuzzy' && !(term.kind === 'word' && autoFuzzy)) continue;
      // A word that is spelt right must not wait for the vocabulary.
      const mustLookFirst = term.kind === 'word' && !this.words?.hasRead(this.store);
      if (!isCorrectable(term.text) || (mustLookFirst && (yield* this.occurs(term.text)))) continue;
      const others = yield* this.suggest(term.text);
      if (others.length === 0) continue;
      const occurs = yield* this.occurs(term.text, others);
      if (term.kind === 'word' && occurs) continue;
      corrections.set(term, occurs || (term.kind === 'fuzzy' && this.hasDropped) ? [term.text, ...others] : others);
    }
    return corrections;
  }

  *suggest(word: string): Task<string[]> {
    if (!isCorrectable(word)) return [];
    yield* this.learn();
    const found: string[] = [];
    for (const spelling of yield* respell(word, this.vocabulary)) {
      if (spelling === word.toLowerCase()) continue;
      if (this.hasDropped || (yield* this.occurs(spelling, [word]))) found.push(spelling);
    }
    return found;
  }

  /** Its table takes megabytes, and most commands never need it. */
  private get vocabulary(): Vocabulary {
    return (this.words ??= new Vocabulary());
  }

  /** What is no longer in the store may still be in the log. */
  private get hasDropped(): boolean {
    return this.store.firstRow > 0;
  }

  /** Looking first for what the text shares with its other spellings lets one scan of the log serve them all. */
  private occurs(text: string, others: readonly string[] = []): Task<boolean> {
    const shared = sharedEnd([text, ...others].map((each) => each.toLowerCase()));
    const texts = others.length > 0 && /^[ -~]{3,}$/.test(shared) ? [shared, text] : [text];
    return matchesAny(this.store, allOf(texts.map((each) => this.compiler.text(each))), 0, this.store.endRow);
  }
}

/** The longest text that they all start with or all end with. */
function sharedEnd(texts: readonly string[]): string {
  const first = texts[0]!;
  for (let length = first.length; length > 0; length--) {
    const [start, end] = [first.slice(0, length), first.slice(-length)];
    if (texts.every((text) => text.startsWith(start))) return start;
    if (texts.every((text) => text.endsWith(end))) return end;
  }
  return '';
}

/** The text's letters and digits, apart from what lies between them. */
function piecesOf(text: string): string[] {
  return text.toLowerCase().split(/([\p{L}\p{M}\d]+)/u);
}

function isWord(piece: string): boolean {
  return piece.length >= MIN_LETTERS && /^[\p{L}\p{M}]+$/u.test(piece);
}

function isCorrectable(text: string): boolean {
  return piecesOf(text).some(isWord);
}

/** The text with each of its words replaced by the log's nearest: `kube-schedular` gives `kube-scheduler`. */
function* respell(text: string, vocabulary: Vocabulary): Task<string[]> {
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
        const edits = editDistance(typed, item).steps;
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
