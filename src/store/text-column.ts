const NEWLINE = 0x0a;
const FIRST_BUFFER_BYTES = 64 * 1024;

/** Texts laid end to end, each followed by a newline, so that one scan of `bytes` searches them all. */
export class TextColumn {
  /** Entry `i`, with its newline, is `starts[i]` up to `starts[i + 1]`. */
  readonly starts: Uint32Array;
  byteLength = 0;
  private buffer: Buffer;
  private count = 0;

  constructor(capacity: number, buffer: Buffer = Buffer.allocUnsafeSlow(FIRST_BUFFER_BYTES)) {
    this.starts = new Uint32Array(capacity + 1);
    this.buffer = buffer;
  }

  /** Valid until the store next grows: the buffer of an unsealed column is used again. */
  get bytes(): Buffer {
    return this.buffer.subarray(0, this.byteLength);
  }

  /** Indexes must rise. Any that are skipped have no entry. */
  set(index: number, text: Buffer): void {
    while (this.count < index) this.starts[++this.count] = this.byteLength;
    const end = this.byteLength + text.length + 1;
    if (end > this.buffer.length) this.moveTo(Buffer.allocUnsafeSlow(Math.max(end, this.buffer.length * 2)));
    if (text.length > 0) this.buffer.set(text, this.byteLength);
    this.buffer[end - 1] = NEWLINE;
    this.starts[++this.count] = this.byteLength = end;
  }

  has(index: number): boolean {
    return index < this.count && this.starts[index + 1]! > this.starts[index]!;
  }

  read(index: number, encoding: 'utf8' | 'latin1'): string {
    return this.buffer.toString(encoding, this.starts[index], this.starts[index + 1]! - 1);
  }

  /** Moves the texts to a buffer of their exact size, and hands over the roomy one for the next column to fill. */
  seal(): Buffer {
    const roomy = this.buffer;
    this.moveTo(Buffer.allocUnsafeSlow(this.byteLength));
    return roomy;
  }

  private moveTo(buffer: Buffer): void {
    this.buffer.copy(buffer, 0, 0, this.byteLength);
    this.buffer = buffer;
  }
}
