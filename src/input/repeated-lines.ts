import { crc32 } from 'node:zlib';
import type { ByteString } from '../model/byte-string';

/** A runtime's prefix or kubectl's, in which copies of one line differ. `P` marks a piece of a line. */
const PREFIX = /^\d{4}-\S+ (?:std(?:out|err) ([FP]) )?/;
const FINE_TIME = /\d\d:\d\d:\d\d\.\d{3,}/;
/** So many equal lines in a row are a repeat even if the files then differ. Fewer can be chance. */
const CERTAIN_REPEATS = 3;

/** Looks in one file for the first line of the next, and remembers the lines from there on. */
export class Overlap {
  private tail = Buffer.alloc(0);
  private lines: LineReader | undefined;
  private readonly found: number[] = [];
  private lastLine: ByteString = '';

  private constructor(
    private readonly firstLine: Buffer,
    private readonly time: string,
  ) {}

  static with(nextHead: ByteString): Overlap | undefined {
    const text = /^.*(?=\r?\n)/.exec(nextHead)?.[0].replace(PREFIX, '') ?? '';
    const time = FINE_TIME.exec(text)?.[0];
    return time ? new Overlap(Buffer.from(text, 'latin1'), time) : undefined;
  }

  /**
   * Undefined if there is no overlap. Equal lines of one moment, even a single one on each side, count as real repeats:
   * two threads can log the same line in the same microsecond, and a rotation can fall between them.
   */
  get checksums(): readonly number[] | undefined {
    return this.found.length > 0 && !this.lastLine.includes(this.time) ? this.found : undefined;
  }

  add(bytes: Buffer): void {
    if (!this.lines) {
      const searched = Buffer.concat([this.tail, bytes]);
      const start = searched.indexOf(this.firstLine);
      this.tail = searched.subarray(-this.firstLine.length);
      if (start < 0) return;
      this.lines = new LineReader();
      bytes = searched.subarray(start);
    }
    for (const { raw, checksum } of this.lines.read(bytes)) {
      this.found.push(checksum);
      this.lastLine = raw;
    }
  }
}

/** Compares the start of a file, line by line, with the end of the file before it. */
export class Repeats {
  private readonly lines = new LineReader();
  private count = 0;
  private undecided: ByteString = '';

  constructor(
    private readonly checksums: readonly number[],
    private readonly onSkip: () => void,
  ) {}

  get held(): ByteString {
    return this.undecided + this.lines.unfinished;
  }

  /** Returns where in the bytes the comparison ended, or undefined if it goes on. */
  findEnd(bytes: Buffer): number | undefined {
    const certainCount = Math.min(CERTAIN_REPEATS, this.checksums.length);
    for (const { raw, checksum, end } of this.lines.read(bytes)) {
      this.undecided += raw;
      if (checksum !== this.checksums[this.count]) return end;
      if (++this.count === certainCount) this.onSkip();
      if (this.count >= certainCount) this.undecided = '';
      if (this.count === this.checksums.length) return end;
    }
    return undefined;
  }
}

/** Gives whole lines, each with a checksum of its text that no prefix and no cut into pieces changes. */
class LineReader {
  private pieces: ByteString = '';
  private open: ByteString = '';
  private checksum = 0;

  get unfinished(): ByteString {
    return this.pieces + this.open;
  }

  *read(bytes: Buffer): Generator<{ raw: ByteString; checksum: number; end: number }> {
    let start = 0;
    for (let end; (end = bytes.indexOf('\n', start) + 1) > 0; start = end) {
      const piece = this.open + bytes.toString('latin1', start, end);
      const [prefix = '', mark] = PREFIX.exec(piece) ?? [];
      const raw = this.pieces + piece;
      const checksum = crc32(piece.slice(prefix.length, piece.endsWith('\r\n') ? -2 : -1), this.checksum);
      [this.pieces, this.open, this.checksum] = mark === 'P' ? [raw, '', checksum] : ['', '', 0];
      if (mark !== 'P') yield { raw, checksum, end };
    }
    this.open += bytes.toString('latin1', start);
  }
}
