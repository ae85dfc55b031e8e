import type { ByteString } from '../../model/byte-string';

const DOT = 0x2e;
const ZERO = 0x30;

export const bytesOf = (text: string): Uint8Array => Uint8Array.from(text, (character) => character.charCodeAt(0));

/** Steps through a copy of some text. V8 reads a byte of an array four times as fast as a character of a sliced string. */
export class Cursor {
  /** The text, followed by a newline, at which every loop stops. */
  bytes = Buffer.allocUnsafeSlow(1024);
  at = 0;

  load(text: ByteString): void {
    if (text.length >= this.bytes.length) this.bytes = Buffer.allocUnsafeSlow(2 * text.length);
    this.bytes[this.bytes.write(text, 0, 'latin1')] = 0x0a;
  }

  /** Moves past these bytes, if they come next. */
  skip(literal: Uint8Array): boolean {
    const { bytes, at } = this;
    for (let index = 0; index < literal.length; index++) if (bytes[at + index] !== literal[index]) return false;
    this.at = at + literal.length;
    return true;
  }

  /** Moves past one to nine digits. -1 if there are none. */
  integer(): number {
    const { bytes } = this;
    const start = this.at;
    let at = start;
    let value = 0;
    for (let digit; at < start + 9 && (digit = bytes[at]! - ZERO) >= 0 && digit <= 9; at++) value = value * 10 + digit;
    this.at = at;
    return at === start ? -1 : value;
  }

  /** Moves past any fraction, and returns it in billionths. */
  fraction(): number {
    if (this.bytes[this.at] !== DOT) return 0;
    const start = ++this.at;
    let value = this.integer();
    for (let digits = this.at - start; digits < 9; digits++) value *= 10;
    return value < 0 ? 0 : value;
  }

  /** The value of the two digits at `at`, or a negative number so large that any sum it enters is negative too. */
  pair(at: number): number {
    const tens = this.bytes[at]! - ZERO;
    const ones = this.bytes[at + 1]! - ZERO;
    return tens >= 0 && tens <= 9 && ones >= 0 && ones <= 9 ? tens * 10 + ones : -1e6;
  }
}

const SLOTS = 1024;

/** Remembers what a function made of recent words, so that a known word costs no string. */
export class WordCache<Value> {
  private readonly words = new Array<Uint8Array>(SLOTS).fill(new Uint8Array(0));
  private readonly values: Value[];

  constructor(private readonly compute: (word: ByteString) => Value) {
    this.values = new Array<Value>(SLOTS).fill(compute(''));
  }

  get(bytes: Buffer, start: number, end: number): Value {
    const length = end - start;
    if (length === 0) return this.compute('');
    const slot =
      (length * 101 + bytes[start]! * 31 + bytes[start + (length >> 1)]! * 7 + bytes[start + (length >> 2)]!) % SLOTS;
    const word = this.words[slot]!;
    let same = 0;
    if (word.length === length) while (same < length && word[same] === bytes[start + same]) same++;
    if (same < length) {
      this.words[slot] = new Uint8Array(bytes.subarray(start, end));
      this.values[slot] = this.compute(bytes.toString('latin1', start, end));
    }
    return this.values[slot]!;
  }
}
