import type { ByteString } from '../model/byte-string';
import { MAX_EVENT_LINES, MAX_WAITING_EVENTS } from '../model/limits';
import type { Reading } from './formats/format';
import { plain } from './formats/plain';
import { traceTail } from './formats/trace-tail';
import { isBlank, newLine, type Line } from './line';
import { LogRecord } from './log-record';
import { eventSplit } from './notices';
import { idOfTraceLine } from './trace/trace-lines';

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
    private readonly reading: Reading,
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
  clearWay(): boolean {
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
    this.reading.notify(eventSplit);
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
