import { decodeUtf8, type ByteString } from '../../model/byte-string';
import type { Severity } from '../../model/severity';
import { SECOND } from '../../model/time';
import { SUSPICIOUS_LENGTH } from '../flattened';
import { indexMessage, klog } from '../formats/klog';
import type { Indexer } from '../indexer';
import { readStamp } from '../syntax/stamp';
import { bytesOf, Cursor, WordCache } from './cursor';
import { indexUsualAccess, TEXT_ACCESS } from './usual-access';

const NEWLINE = 0x0a;
const RETURN = 0x0d;
const SPACE = 0x20;
const DOT = 0x2e;
const SLASH = 0x2f;
const ZERO = 0x30;
const NINE = 0x39;
const COLON = 0x3a;
const UPPER_T = 0x54;
const BRACKET = 0x5d;
const SEVERITIES: readonly (Severity | undefined)[] = Object.assign([], {
  73: 'info',
  87: 'warning',
  69: 'error',
  70: 'fatal',
});
const END_OF_HEADER = bytesOf('] ');
const CRI_PREFIX = /\d\d\d\d-[01]\d-[0-3]\dT\d\d:\d\d:\d\d\.\d\d?\d?\d?\d?\d?\d?\d?\d?(?:Z|[+-]\d\d:\d\d) stderr F /y;

const sources = new WordCache(decodeUtf8);

/**
 * A short cut past every stage, for what most of a large log is: one-line klog records with the standard header, bare
 * or as CRI writes them. It gives the events that the stages would, and leaves them any line that it is not sure of.
 */
export class FastLane {
  /** How many lines the last call of `read` took. */
  lineCount = 0;
  private readonly cursor = new Cursor();
  private chunk: ByteString = '';
  private state: 'not loaded' | 'loaded' | 'coloured' = 'not loaded';

  /** The last header that was read. */
  private severity: Severity = 'info';
  private source = '';
  private line = 0;
  private month = 0;
  private day = 0;
  private seconds = 0;
  private micros = 0;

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
    const { chunk, cursor, indexer } = this;
    this.lineCount = 0;
    let textStart = this.startOfText(start);
    if (textStart < 0 || !this.load() || !this.readHeader(textStart) || !this.mayEnter()) return start;
    let stampedSecond = -1;
    for (;;) {
      const messageStart = cursor.at;
      const end = chunk.indexOf('\n', messageStart);
      if (end < 0 || end - start > SUSPICIOUS_LENGTH) return start;
      if (cursor.bytes[messageStart] === UPPER_T && chunk.startsWith('Trace', messageStart)) return start;
      if (cursor.bytes[end - 1] === RETURN) return start;

      const event = indexer.newEvent(klog, chunk.slice(textStart, end), number + this.lineCount);
      const { month, day, seconds, micros } = this;
      event.severity = this.severity;
      event.source = this.source;
      event.line = this.line;
      // Only the next header shows that the record has no further lines.
      const nextTextStart = this.startOfText(end + 1);
      if (nextTextStart < 0 || !this.readHeader(nextTextStart)) return start;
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
    if (first < ZERO || first > NINE) return first < SEVERITIES.length && SEVERITIES[first] ? start : -1;
    CRI_PREFIX.lastIndex = start;
    return CRI_PREFIX.test(this.chunk) ? CRI_PREFIX.lastIndex : -1;
  }

  private load(): boolean {
    if (this.state === 'not loaded') {
      this.state = this.chunk.includes('\x1b') ? 'coloured' : 'loaded';
      this.cursor.load(this.chunk);
    }
    return this.state === 'loaded';
  }

  /** Reads `I0509 16:49:05.636100       1 server.go:148] `, in which all but the last part has a fixed place. */
  private readHeader(start: number): boolean {
    const { cursor } = this;
    const { bytes } = cursor;
    if (start + 31 > this.chunk.length) return false;
    const severity = SEVERITIES[bytes[start]!];
    const month = cursor.pair(start + 1);
    const day = cursor.pair(start + 3);
    const seconds = cursor.pair(start + 6) * 3600 + cursor.pair(start + 9) * 60 + cursor.pair(start + 12);
    const isDate = month >= 1 && month <= 12 && day >= 1 && day <= 31 && seconds >= 0;
    const hasMarks = bytes[start + 5] === SPACE && bytes[start + 8] === COLON && bytes[start + 11] === COLON;
    if (!severity || !isDate || !hasMarks || bytes[start + 14] !== DOT || bytes[start + 21] !== SPACE) return false;
    cursor.at = start + 15;
    const micros = cursor.integer();
    if (cursor.at !== start + 21) return false;
    while (bytes[cursor.at] === SPACE) cursor.at++;
    if (cursor.integer() < 0 || cursor.at !== start + 29 || bytes[start + 29] !== SPACE) return false;

    let colon = start + 30;
    for (let byte; (byte = bytes[colon]) !== COLON; colon++) {
      if (byte === SPACE || byte === NEWLINE || byte === BRACKET || byte === SLASH) return false;
    }
    cursor.at = colon + 1;
    const line = cursor.integer();
    if (colon === start + 30 || line < 0 || !cursor.skip(END_OF_HEADER)) return false;
    this.severity = severity;
    this.source = sources.get(bytes, start + 30, colon);
    this.line = line;
    this.month = month;
    this.day = day;
    this.seconds = seconds;
    this.micros = micros;
    return true;
  }
}
