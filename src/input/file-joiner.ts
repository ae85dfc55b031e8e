import type { Notice } from '../model/notice';
import { sliceChunk, type Chunk, type ReadOptions } from './chunks';
import type { FoundFile } from './layouts';
import { noticeOf } from './messages';
import { Overlap, Repeats } from './repeated-lines';

/** klog, an ISO date, JSON or syslog. A file that starts otherwise may go on with the last line of the one before. */
const RECORD_START = /^([IWEF]\d{4} \d\d:|\d{4}-\d\d-\d\d[T ]|\{"|\w{3} [ \d]\d \d\d:)/;
const NEWLINE = 0x0a;

/**
 * Joins the files of one log. A line can straddle two, but a lost last newline must not glue two records. Files
 * that were collected at different moments can overlap, and then the later one's repeats are left out.
 */
export class FileJoiner {
  isMidLine = false;
  private readonly coming: FoundFile[];
  private overlap: Overlap | undefined;
  private repeats: Repeats | undefined;

  /** `parts` are the files that will come first, in order. */
  constructor(parts: readonly FoundFile[]) {
    this.coming = parts.filter(({ head }) => head !== '');
  }

  *pass(chunk: Chunk, startsFile: boolean, { notice }: ReadOptions): Generator<Chunk> {
    if (startsFile) {
      const [part, next] = [this.coming.shift(), this.coming[0]];
      const isExpected = part?.head.startsWith(chunk.bytes.toString('latin1', 0, part.head.length));
      const checksums = isExpected ? this.overlap?.checksums : undefined;
      this.repeats = checksums && new Repeats(checksums, () => notice(overlapSkipped(part!.path)));
      this.overlap = next && Overlap.with(next.head);
      if (this.isMidLine && RECORD_START.test(chunk.bytes.toString('latin1', 0, 32))) {
        yield* this.give({ bytes: Buffer.of(NEWLINE) });
      }
    }
    this.overlap?.add(chunk.bytes);
    if (!this.repeats) return yield* this.give(chunk);
    const start = this.repeats.findEnd(chunk.bytes);
    if (start === undefined) return;
    yield* this.flush();
    yield* this.give(sliceChunk(chunk, start));
  }

  /** For the end of each file. Gives the lines that were held back and have not proved to be repeats. */
  *flush(): Generator<Chunk> {
    const held = this.repeats?.held;
    this.repeats = undefined;
    if (held) yield* this.give({ bytes: Buffer.from(held, 'latin1') });
  }

  private *give(chunk: Chunk): Generator<Chunk> {
    if (chunk.bytes.length === 0) return;
    this.isMidLine = chunk.bytes.at(-1) !== NEWLINE;
    yield chunk;
  }
}

function overlapSkipped(path: string): Notice {
  const text = `${path} starts with lines that the file before it ends with. They are counted once.`;
  return noticeOf('overlap-skipped', text, 'overlap counted once');
}
