import type { ByteString } from '../../model/byte-string';

/** The most recent bytes of an input, addressed by their offset in it. */
export class InputWindow {
  /** The offsets of the first byte held, and of the next to come. */
  start = 0;
  end = 0;
  private bytes = Buffer.alloc(0);

  /** Bytes before `keepFrom` are given up. */
  append(chunk: Buffer, keepFrom: number): void {
    const start = Math.min(Math.max(keepFrom, this.start), this.end);
    const kept = this.bytes.subarray(start - this.start, this.end - this.start);
    const length = kept.length + chunk.length;
    if (length > this.bytes.length) this.bytes = Buffer.allocUnsafeSlow(2 * length);
    this.bytes.set(kept);
    this.bytes.set(chunk, kept.length);
    this.start = start;
    this.end = start + length;
  }

  holdsAt(offset: number, text: ByteString): boolean {
    const at = offset - this.start;
    return at >= 0 && offset + text.length <= this.end && this.bytes.toString('latin1', at, at + text.length) === text;
  }
}
