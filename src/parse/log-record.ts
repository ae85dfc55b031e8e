import type { ByteString } from '../model/byte-string';
import { MAX_EVENT_BYTES, MAX_EVENT_LINES } from '../model/limits';
import type { Format } from './formats/format';
import type { Line } from './line';
import { endsTrace } from './trace/trace-lines';

const GOROUTINE = /^goroutine \d+ /;

/** The lines of one event, while more may come. */
export class LogRecord {
  text: ByteString;
  /** Undefined while it is the same as `text`. */
  raw: ByteString | undefined;
  /** Set until the trace's END line comes. */
  openTraceId: string | undefined;
  /** Whether it is the newest record of its stream. */
  isLatest = true;
  private readonly isTrace: boolean;
  private lastLine: ByteString;
  private hasManyLines = false;
  private lineCount = 1;
  /** Blank lines count as text only if more text follows them. */
  private blanks = '';

  constructor(
    readonly first: Line,
    readonly format: Format,
  ) {
    this.text = this.lastLine = first.text;
    this.raw = first.raw === first.text ? undefined : first.raw;
    const traceId = format.traceId?.(first.text);
    this.isTrace = traceId !== undefined;
    this.openTraceId = this.isTrace && !endsTrace(first.text) ? traceId : undefined;
  }

  hasRoomFor(line: Line): boolean {
    return (this.raw ?? this.text).length + line.raw.length < MAX_EVENT_BYTES && this.lineCount < MAX_EVENT_LINES;
  }

  add(line: Line): void {
    if (this.raw !== undefined || line.raw !== line.text) this.addRaw(line.raw);
    this.text += `${this.blanks}\n${line.text}`;
    this.blanks = '';
    this.lastLine = line.text;
    this.hasManyLines = true;
    this.lineCount++;
    if (this.openTraceId !== undefined && endsTrace(line.text)) this.openTraceId = undefined;
  }

  addBlank(line: Line): void {
    this.addRaw(line.raw);
    this.lineCount++;
    this.blanks += `\n${line.text}`;
  }

  /** Whether a line that starts no record belongs to this one. A stack dump belongs to whatever is above it. */
  takes(line: ByteString): boolean {
    if (this.isTrace) return this.openTraceId !== undefined;
    return this.format.isMultiline === true || this.hasManyLines || GOROUTINE.test(line);
  }

  /** Whether its text shows that more lines must follow. */
  get isUnfinished(): boolean {
    if (this.openTraceId !== undefined || this.lastLine.endsWith('=<')) return true;
    return this.lastLine.startsWith('\t') && this.text.lastIndexOf('=<\n') > this.text.lastIndexOf('\n >');
  }

  private addRaw(raw: ByteString): void {
    this.raw = `${this.raw ?? this.text}\n${raw}`;
  }
}
