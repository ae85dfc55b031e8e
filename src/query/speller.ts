import type { Task } from '../model/task';
import type { EventStore } from '../store/event-store';
import type { Compiler } from './compile';
import { isCorrectable, respell } from './fuzzy';
import { allOf } from './match/matcher';
import { matchesAny } from './scan';
import { termsOf, type Query, type TextTerm } from './syntax';
import { Vocabulary } from './vocabulary';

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
