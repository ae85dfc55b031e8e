import type { ByteString } from '../model/byte-string';
import type { Chunk, ReadOptions } from './chunks';
import { overlapSkipped } from './messages';

/** klog, an ISO date, JSON or syslog. A file that starts otherwise may go on with the last line of the one before. */
const RECORD_START = /^([IWEF]\d{4} \d\d:|\d{4}-\d\d-\d\d[T ]|\{"|\w{3} [ \d]\d \d\d:)/;
/** A whole line with a fine time of its own, after any prefix of a runtime's or kubectl's, which copies differ in. */
const TIMED_LINE = /^(?:\d{4}-\S+ (?:std(?:out|err) F )?)?(?<text>.*?(?<time>\d\d:\d\d:\d\d\.\d{3,}).*)\r?\n/;
/** kubectl joins these to the line after them. */
const PARTIAL_LINE = /^\d{4}-\S+ std(out|err) P /;
const NEWLINE = 0x0a;

interface Part {
  readonly path: string;
  readonly head: ByteString;
}

/**
 * Runs the files of one log together. A line can straddle two, but a lost last newline must not glue two records. Files
 * that were collected at different moments can overlap, and then the later one's repeats are left out.
 */
export class FileJoiner {
  isMidLine = false;
  private readonly coming: Part[];
  private overlap: Overlap | undefined;
  private repeats: LineCounter | undefined;

  /** `parts` are the files that will come first, in order. */
  constructor(parts: readonly Part[] = []) {
    this.coming = parts.filter(({ head }) => head !== '');
  }

  *pass(chunk: Chunk, startsFile: boolean, { notice }: ReadOptions): Generator<Chunk> {
    if (startsFile) {
      const [part, next] = [this.coming.shift(), this.coming[0]];
      const isExpected = part?.head.startsWith(chunk.bytes.toString('latin1', 0, part.head.length));
      this.repeats = isExpected && this.overlap?.lineCount ? new LineCounter(this.overlap.lineCount) : undefined;
      if (this.repeats) notice(overlapSkipped(part!.path));
      this.overlap = next && Overlap.with(next.head);
      if (this.isMidLine && RECORD_START.test(chunk.bytes.toString('latin1', 0, 32))) {
        this.isMidLine = false;
        yield { bytes: Buffer.of(NEWLINE) };
      }
    }
    this.overlap?.add(chunk.bytes);
    const skipped = this.repeats?.add(chunk.bytes) ?? 0;
    if (skipped === chunk.bytes.length) return;
    this.isMidLine = chunk.bytes.at(-1) !== NEWLINE;
    const { bytes, file, offset } = chunk;
    yield skipped === 0 ? chunk : { bytes: bytes.subarray(skipped), file, offset: file && offset! + skipped };
  }
}

/** Looks in one file for the first line of the next. */
class Overlap {
  private tail = Buffer.alloc(0);
  private lines: LineCounter | undefined;

  private constructor(
    private readonly firstLine: Buffer,
    private readonly time: string,
  ) {}

  static with(nextHead: ByteString): Overlap | undefined {
    const { text, time } = TIMED_LINE.exec(nextHead)?.groups ?? {};
    return text ? new Overlap(Buffer.from(text, 'latin1'), time!) : undefined;
  }

  /** From that line on. Equal lines of one moment are real repeats, on either side of a rotation. */
  get lineCount(): number {
    return this.lines && !this.lines.last.includes(this.time) ? this.lines.count : 0;
  }

  add(bytes: Buffer): void {
    if (this.lines) return void this.lines.add(bytes);
    const searched = Buffer.concat([this.tail, bytes]);
    const found = searched.indexOf(this.firstLine);
    if (found >= 0) (this.lines = new LineCounter()).add(searched.subarray(found));
    this.tail = searched.subarray(-this.firstLine.length);
  }
}

class LineCounter {
  count = 0;
  last: ByteString = '';
  private open: ByteString = '';

  constructor(private readonly limit = Infinity) {}

  /** Returns how many of the bytes lie within the limit. */
  add(bytes: Buffer): number {
    let at = 0;
    while (this.count < this.limit && at < bytes.length) {
      const end = bytes.indexOf(NEWLINE, at) + 1;
      this.open += bytes.toString('latin1', at, (at = end || bytes.length));
      if (end === 0) break;
      if (!PARTIAL_LINE.test(this.open)) [this.count, this.last] = [this.count + 1, this.open];
      this.open = '';
    }
    return at;
  }
}
