import type { ByteString } from '../model/byte-string';
import { EVIDENCE_BYTES, isSqueezed, looksFlattened, LOST_BREAK, LOST_BREAK_BYTES } from './flattened';
import type { Reading } from './formats/format';
import { MAX_EVENT_BYTES } from './limits';
import { eventSplit, lineBreaksRestored } from './notices';

/** Ordinary lines are shorter, and are not searched for lost line breaks without another reason. */
const SUSPICIOUS_LENGTH = 4096;

/** Cuts chunks into lines, putting back the line breaks of a flattened log. Each byte is looked at a bounded number of times. */
export class LineSplitter {
  /** The unfinished line, or what is left of it once it is known to be flattened. */
  private pending: ByteString = '';
  /** The end of `pending`, in which a lost break may yet turn up. */
  private unsearched: ByteString = '';
  private kind: 'unknown' | 'ordinary' | 'flattened' = 'unknown';
  private hasFlattenedLines = false;
  private number = 1;

  constructor(
    private readonly onLine: (raw: ByteString, number: number) => void,
    private readonly reading: Reading,
  ) {}

  /** The start of a line whose end has not come. */
  get halfLine(): ByteString {
    return this.pending + this.unsearched;
  }

  write(chunk: ByteString): void {
    let start = 0;
    for (let end = chunk.indexOf('\n'); end >= 0; end = chunk.indexOf('\n', (start = end + 1))) {
      const text = chunk.slice(start, end);
      if (this.pending === '' && this.kind === 'unknown' && !this.isSuspicious(text)) this.onLine(text, this.number);
      else this.extend(text, true);
      this.number++;
    }
    if (start < chunk.length) this.extend(chunk.slice(start), false);
  }

  end(): void {
    if (this.halfLine !== '') this.extend('', true);
  }

  private isSuspicious(line: ByteString): boolean {
    return line.length > SUSPICIOUS_LENGTH || this.number === 1 || this.hasFlattenedLines || isSqueezed(line);
  }

  private extend(text: ByteString, isEnd: boolean): void {
    if (this.kind === 'unknown') {
      this.pending += text;
      if (!isEnd && this.pending.length < EVIDENCE_BYTES) return;
      [text, this.pending] = [this.pending, ''];
      this.kind = this.isSuspicious(text) && looksFlattened(text) ? 'flattened' : 'ordinary';
    }
    if (this.kind === 'flattened') this.restoreBreaks(this.unsearched + text, isEnd);
    else this.append(text);
    if (isEnd) {
      this.release();
      this.kind = 'unknown';
    }
  }

  private restoreBreaks(text: ByteString, isEnd: boolean): void {
    this.hasFlattenedLines = true;
    this.reading.notify(lineBreaksRestored);
    const settled = isEnd ? text.length : Math.max(0, text.length - LOST_BREAK_BYTES);
    let start = 0;
    for (const { index } of text.matchAll(LOST_BREAK)) {
      if (index >= settled) break;
      this.append(text.slice(start, index));
      this.release();
      start = index + 1;
    }
    this.append(text.slice(start, settled));
    this.unsearched = text.slice(settled);
  }

  private append(text: ByteString): void {
    this.pending += text;
    while (this.pending.length > MAX_EVENT_BYTES) {
      this.reading.notify(eventSplit);
      this.onLine(this.pending.slice(0, MAX_EVENT_BYTES), this.number);
      this.pending = this.pending.slice(MAX_EVENT_BYTES);
    }
  }

  private release(): void {
    const line = this.pending;
    this.pending = '';
    this.onLine(line, this.number);
  }
}
