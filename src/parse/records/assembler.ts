import type { ByteString } from '../../model/byte-string';
import { MAX_EVENT_BYTES, MAX_EVENT_LINES, MAX_WAITING_EVENTS } from '../../model/limits';
import { type ParseContext, eventSplit } from '../context';
import type { Format } from '../formats/format';
import { plain } from '../formats/text';
import { traceTail, endsTrace, idOfTraceLine } from '../formats/trace';
import { isBlank, newLine, type Line } from './unwrapper';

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

/** Joins lines into records, keeping streams apart, and releases the records in the order in which they began. */
export class Assembler {
  private readonly waiting: LogRecord[] = [];
  private readonly latestByWriter = new Map<string, LogRecord>();
  private readonly openTraces = new Map<string, LogRecord>();
  /** Blank lines with no record above them, which go with the next one. */
  private leadingBlanks: ByteString = '';
  private lastBlankNumber = 0;

  constructor(
    private readonly onRecord: (record: LogRecord) => void,
    private readonly context: ParseContext,
  ) {}

  add(line: Line): void {
    const { format } = line;
    if (format !== undefined && format !== traceTail) return this.begin(line);
    if (isBlank(line)) return this.addBlank(line);
    const record = this.recordContinuedBy(line);
    if (record === undefined) return this.begin(line);
    const traceId = record.openTraceId;
    record.add(line);
    if (traceId !== record.openTraceId) this.openTraces.delete(traceKey(record.first, traceId));
  }

  /** Ends the latest record of the nameless stream, since another follows. True if nothing is left waiting. */
  drain(): boolean {
    const { waiting } = this;
    if (waiting.length === 1 && waiting[0]!.first.writer === '' && waiting[0]!.openTraceId === undefined) {
      this.release(waiting.pop()!);
    }
    return waiting.length === 0 && this.leadingBlanks === '';
  }

  /** Releases every record but those that are plainly unfinished, or that a half-written line may belong to. */
  flush(hasHalfLine: boolean): void {
    const last = this.waiting.at(-1);
    for (const record of this.waiting.splice(0)) {
      if (record.isLatest && (record.isUnfinished || (hasHalfLine && record === last))) this.waiting.push(record);
      else this.release(record);
    }
  }

  end(): void {
    if (/[^ \t\r\n]/.test(this.leadingBlanks)) {
      const line = newLine(this.leadingBlanks.slice(0, -1), this.lastBlankNumber);
      this.leadingBlanks = line.text = '';
      this.begin(line);
    }
    for (const record of this.waiting.splice(0)) this.release(record);
  }

  private recordContinuedBy(line: Line): LogRecord | undefined {
    const record =
      line.format === traceTail
        ? this.openTraces.get(traceKey(line, idOfTraceLine(line.text)))
        : this.latestByWriter.get(line.writer);
    return record?.takes(line.text) && this.hasRoom(record, line) ? record : undefined;
  }

  private hasRoom(record: LogRecord, line: Line): boolean {
    if (record.hasRoomFor(line)) return true;
    this.context.notify(eventSplit);
    return false;
  }

  private addBlank(line: Line): void {
    this.lastBlankNumber = line.number;
    const record = this.latestByWriter.get(line.writer) ?? this.waiting.at(-1);
    if (record ? !this.hasRoom(record, line) : this.leadingBlanks.length > MAX_EVENT_LINES) this.begin(line);
    else if (record) record.addBlank(line);
    else this.leadingBlanks += `${line.raw}\n`;
  }

  private begin(line: Line): void {
    if (this.leadingBlanks !== '') {
      line.raw = this.leadingBlanks + line.raw;
      this.leadingBlanks = '';
    }
    const record = new LogRecord(line, line.format ?? plain);
    const previous = this.latestByWriter.get(line.writer);
    if (previous) previous.isLatest = false;
    this.latestByWriter.set(line.writer, record);
    if (record.openTraceId !== undefined) this.openTraces.set(traceKey(line, record.openTraceId), record);

    const { waiting } = this;
    waiting.push(record);
    while (waiting.length > MAX_WAITING_EVENTS || (!waiting[0]!.isLatest && waiting[0]!.openTraceId === undefined)) {
      this.release(waiting.shift()!);
    }
  }

  private release(record: LogRecord): void {
    if (record.isLatest) this.latestByWriter.delete(record.first.writer);
    if (record.openTraceId !== undefined) {
      const key = traceKey(record.first, record.openTraceId);
      if (this.openTraces.get(key) === record) this.openTraces.delete(key);
    }
    this.onRecord(record);
  }
}

function traceKey(line: Line, id: string | undefined): string {
  return `${id} ${line.writer}`;
}
