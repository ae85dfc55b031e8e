import type { Row } from '../../model/rows';
import type { Task } from '../../model/task';
import type { EventStore } from '../../store/event-store';

const MIN_LETTERS = 3;
const MAX_LETTERS = 48;
const MAX_TOKEN_BYTES = 256;
const BYTES_PER_PAUSE = 192 * 1024;

/** Real logs have a few thousand words. The limit is for those full of random text. */
const MAX_TOKENS = 1 << 19;
const SLOTS = MAX_TOKENS * 2;

const [OTHER, LETTER, DIGIT] = [0, 1, 2];
const DASH = 0x2d;

const BYTE_KINDS = Uint8Array.from({ length: 256 }, (_, byte) => {
  if (byte >= 0x30 && byte <= 0x39) return DIGIT;
  return byte >= 0x80 || ((byte | 0x20) >= 0x61 && (byte | 0x20) <= 0x7a) ? LETTER : OTHER;
});

/** The distinct words of a log, in lower case. A token with a digit in it is an id, not a word. */
export class Vocabulary {
  private readonly byLength = new Map<number, Set<string>>();
  /** A hash table of the tokens met, so that only a new one becomes a string. */
  private readonly hashes = new Int32Array(SLOTS);
  private tokenCount = 0;
  private nextRow: Row = 0;

  wordsOfLength(length: number): ReadonlySet<string> {
    return this.byLength.get(length) ?? new Set();
  }

  hasRead(store: EventStore): boolean {
    return this.nextRow >= store.endRow;
  }

  /** Reads the events that it has not read yet. */
  *update(store: EventStore): Task<void> {
    const end = store.endRow;
    while ((this.nextRow = Math.max(this.nextRow, store.firstRow)) < end) {
      const block = store.blockOf(this.nextRow);
      const { firstRow } = block;
      const text = block.readText(this.nextRow - firstRow);
      const start = text.starts[this.nextRow - firstRow]!;
      let to = this.nextRow - firstRow + 1;
      while (to < text.end && text.starts[to]! - start < BYTES_PER_PAUSE) to++;
      this.read(text.bytes, start, text.starts[to]!);
      this.nextRow = firstRow + to;
      yield;
    }
  }

  /** The bytes end with a newline, which ends the last token. */
  private read(bytes: Buffer, from: number, to: number): void {
    for (let position = from; position < to; position++) {
      let byte = bytes[position]!;
      let kind = BYTE_KINDS[byte]!;
      if (kind === OTHER) continue;
      const start = position;
      let kinds = 0;
      let hash = 0x811c9dc5 | 0;
      do {
        kinds |= kind;
        hash = Math.imul(hash ^ byte, 0x01000193);
        kind = BYTE_KINDS[(byte = bytes[++position]!)]!;
      } while (kind !== OTHER);
      const length = position - start;
      if (kinds !== LETTER || length < MIN_LETTERS || length > MAX_TOKEN_BYTES || !this.isNew(hash || 1)) continue;
      this.addToken(bytes.toString('utf8', start, position), bytes[start - 1] === DASH, hash || 1);
    }
  }

  private slotOf(hash: number): number {
    let slot = (hash ^ (hash >>> 15)) & (SLOTS - 1);
    while (this.hashes[slot] !== 0 && this.hashes[slot] !== hash) slot = (slot + 1) & (SLOTS - 1);
    return slot;
  }

  private isNew(hash: number): boolean {
    return this.hashes[this.slotOf(hash)] === 0 && this.tokenCount < MAX_TOKENS;
  }

  private addToken(token: string, followsDash: boolean, hash: number): void {
    // Kubernetes leaves the vowels out of the random endings of names.
    if (followsDash && /^[bcdfghj-np-tv-xz]{5,}$/.test(token)) return;
    this.hashes[this.slotOf(hash)] = hash;
    this.tokenCount++;
    for (const word of token.match(/[\p{L}\p{M}]+/gu) ?? []) {
      this.addWord(word);
      for (const hump of word.split(/(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})/u)) this.addWord(hump);
    }
  }

  private addWord(text: string): void {
    const word = text.toLowerCase();
    if (word.length < MIN_LETTERS || word.length > MAX_LETTERS) return;
    if (!this.byLength.has(word.length)) this.byLength.set(word.length, new Set());
    this.byLength.get(word.length)!.add(word);
  }
}
