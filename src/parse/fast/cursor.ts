import type { ByteString } from '../../model/byte-string';
import { Byte } from './byte';

/** Fixed text of four bytes or more, ready to be compared four bytes at a time. The last four may overlap the others. */
export class Literal {
  readonly length: number;
  readonly words: Int32Array;

  constructor(readonly text: ByteString) {
    const bytes = Buffer.from(text, 'latin1');
    this.length = bytes.length;
    this.words = Int32Array.from({ length: Math.ceil(bytes.length / 4) }, (_, index) =>
      bytes.readInt32LE(Math.min(4 * index, bytes.length - 4)),
    );
  }
}

/** Room past the text for a comparison that starts within it. */
const SLACK = 256;

/** Steps through a copy of some text. V8 reads a byte of an array four times as fast as a character of a sliced string. */
export class Cursor {
  /** The text, followed by a newline, at which every loop stops. */
  bytes = Buffer.allocUnsafeSlow(1024);
  at = 0;
  private view = new DataView(this.bytes.buffer);

  load(text: ByteString): void {
    if (text.length + SLACK > this.bytes.length) {
      this.bytes = Buffer.allocUnsafeSlow(2 * text.length + SLACK);
      this.view = new DataView(this.bytes.buffer);
    }
    this.bytes[this.bytes.write(text, 0, 'latin1')] = Byte.Newline;
  }

  /** Moves past the literal, if it comes next. */
  skip({ words, length }: Literal): boolean {
    const { view, at } = this;
    const last = words.length - 1;
    for (let index = 0; index < last; index++) if (view.getInt32(at + 4 * index, true) !== words[index]) return false;
    if (view.getInt32(at + length - 4, true) !== words[last]) return false;
    this.at = at + length;
    return true;
  }

  /** Whether the bytes from two places are the same for `length`, which is four or more. */
  repeats(here: number, there: number, length: number): boolean {
    const { view } = this;
    for (let at = 0; at < length - 4; at += 4) if (view.getInt32(here + at) !== view.getInt32(there + at)) return false;
    return view.getInt32(here + length - 4) === view.getInt32(there + length - 4);
  }

  /** Moves past one to nine digits. -1 if there are none. */
  integer(): number {
    const { bytes } = this;
    const start = this.at;
    let at = start;
    let value = 0;
    for (let digit; at < start + 9 && (digit = bytes[at]! - Byte.Zero) >= 0 && digit <= 9; at++)
      value = value * 10 + digit;
    this.at = at;
    return at === start ? -1 : value;
  }

  /** Moves past any fraction, and returns it in billionths. */
  fraction(): number {
    if (this.bytes[this.at] !== Byte.Dot) return 0;
    const start = ++this.at;
    let value = this.integer();
    for (let digits = this.at - start; digits < 9; digits++) value *= 10;
    return value < 0 ? 0 : value;
  }

  /** The value of the two digits at `at`, or a negative number so large that any sum it enters is negative too. */
  pair(at: number): number {
    const tens = this.bytes[at]! - Byte.Zero;
    const ones = this.bytes[at + 1]! - Byte.Zero;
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
