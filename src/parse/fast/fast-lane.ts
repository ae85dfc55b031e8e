import type { ByteString } from '../../model/byte-string';
import { SECOND } from '../../model/time';
import { SUSPICIOUS_LENGTH } from '../flattened';
import { indexMessage, klog } from '../formats/klog';
import type { Indexer } from '../records/indexer';
import { readStamp } from '../time/stamp';
import { Byte } from './byte';
import { Cursor } from './cursor';
import { HeaderReader, severityOfLetter } from './header-reader';
import { indexUsualAccess, TEXT_ACCESS } from './usual-access';

/** Spelt out, because V8 runs a counted loop several times slower. */
const CRI_PREFIX = /\d\d\d\d-[01]\d-[0-3]\dT\d\d:\d\d:\d\d\.\d\d?\d?\d?\d?\d?\d?\d?\d?(?:Z|[+-]\d\d:\d\d) stderr F /y;

/**
 * A short cut past every stage, for what most of a large log is: one-line klog records with the standard header, bare
 * or as CRI writes them. It gives the events that the stages would, and leaves them any line that it is not sure of.
 */
export class FastLane {
  /** How many lines the last call of `read` took. */
  lineCount = 0;
  private readonly cursor = new Cursor();
  private readonly header = new HeaderReader(this.cursor);
  private chunk: ByteString = '';
  private state: 'not loaded' | 'loaded' | 'coloured' = 'not loaded';

  /** `mayEnter` is told that a bare klog line comes next, and says whether the stages hold nothing that must go first. */
  constructor(
    private readonly indexer: Indexer,
    private readonly mayEnter: () => boolean,
  ) {}

  startChunk(chunk: ByteString): void {
    this.chunk = chunk;
    this.state = 'not loaded';
  }

  /** Reads what lines it can from `start`, the first of them being line `number`. Returns where it stopped. */
  read(start: number, number: number): number {
    const { chunk, cursor, header, indexer } = this;
    this.lineCount = 0;
    let textStart = this.startOfText(start);
    if (textStart < 0 || !this.load() || !header.read(textStart) || !this.mayEnter()) return start;
    let stampedSecond = -1;
    for (;;) {
      const messageStart = cursor.at;
      const end = chunk.indexOf('\n', messageStart);
      if (end < 0 || end - start > SUSPICIOUS_LENGTH) return start;
      if (cursor.bytes[messageStart] === Byte.UpperT && chunk.startsWith('Trace', messageStart)) return start;
      if (cursor.bytes[end - 1] === Byte.Return) return start;

      const event = indexer.newEvent(klog, chunk.slice(textStart, end), number + this.lineCount);
      const { month, day, seconds, micros } = header;
      event.severity = header.severity;
      event.source = header.source;
      event.line = header.line;
      // Only the next header shows that the record has no further lines.
      const nextTextStart = this.startOfText(end + 1);
      if (nextTextStart < 0 || !header.read(nextTextStart)) return start;
      const nextMessageStart = cursor.at;

      if (textStart === start) indexer.clock.envelope = undefined;
      else {
        event.raw = chunk.slice(start, end);
        // The envelope tells only the year and the zone, for which one look a second is enough.
        if (seconds !== stampedSecond || !indexer.clock.envelope) indexer.clock.envelope = readStamp(event.raw);
        stampedSecond = seconds;
      }
      cursor.at = messageStart;
      if (!indexUsualAccess(event, cursor, end, TEXT_ACCESS)) indexMessage(event, messageStart - textStart);
      event.time = indexer.clock.yearless(month, day, seconds * SECOND + micros);
      indexer.emit(event);

      this.lineCount++;
      start = end + 1;
      textStart = nextTextStart;
      cursor.at = nextMessageStart;
    }
  }

  /** Where a klog header may start in the line at `start`; -1 if nowhere. */
  private startOfText(start: number): number {
    const first = start < this.chunk.length ? this.chunk.charCodeAt(start) : 0;
    if (first < Byte.Zero || first > Byte.Nine) return severityOfLetter(first) ? start : -1;
    CRI_PREFIX.lastIndex = start;
    return CRI_PREFIX.test(this.chunk) ? CRI_PREFIX.lastIndex : -1;
  }

  private load(): boolean {
    if (this.state === 'not loaded') {
      this.state = this.chunk.includes('\x1b') ? 'coloured' : 'loaded';
      this.cursor.load(this.chunk);
      this.header.forget();
    }
    return this.state === 'loaded';
  }
}
