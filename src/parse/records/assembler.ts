import type { ByteString } from '../../model/byte-string';
import { MAX_EVENT_LINES, MAX_WAITING_EVENTS } from '../../model/limits';
import { eventSplit } from '../context';
import { commandError, plain } from '../formats/text';
import { idOfTraceLine, traceTail } from '../formats/trace';
import type { Indexer } from './indexer';
import { LogRecord } from './record';
import { isBlank, newLine, type Line } from './unwrapper';

/** Joins lines into records, keeping streams apart, and releases the records in the order in which they began. */
export class Assembler {
  private readonly waiting: LogRecord[] = [];
  private readonly latestByWriter = new Map<string, LogRecord>();
  private readonly openTraces = new Map<string, LogRecord>();
  /** Blank lines with no record above them, which go with the next one. */
  private leadingBlanks: ByteString = '';
  private lastBlankNumber = 0;

  constructor(private readonly indexer: Indexer) {}

  add(line: Line): void {
    const { format } = line;
    const isQuoted = format === commandError && this.latestByWriter.get(line.writer)?.quotesMore;
    if (format !== undefined && format !== traceTail && !isQuoted) return this.begin(line);
    if (isBlank(line)) return this.addBlank(line);
    const record = this.recordContinuedBy(line);
    if (record === undefined) return this.begin(line);
    const traceId = record.openTraceId;
    record.add(line);
    if (traceId !== record.openTraceId) this.openTraces.delete(traceKey(record.first, traceId));
  }

  /** Ends the writer's latest record, since another follows. True if nothing is left waiting. */
  drain(writer: string): boolean {
    const [only, other] = this.waiting;
    if (only?.first.writer === writer && !other && (only.openTraceId === undefined || only.mayLackEnd)) {
      this.release(this.waiting.pop()!);
    }
    return this.waiting.length === 0 && this.leadingBlanks === '';
  }

  /** Shows every record as far as it has come. Each goes on waiting, so that a late line still joins it. */
  flush(): void {
    for (const record of this.waiting) this.indexer.preview(record);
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
    return record?.takes(line) && this.hasRoom(record, line) ? record : undefined;
  }

  private hasRoom(record: LogRecord, line: Line): boolean {
    if (record.hasRoomFor(line)) return true;
    this.indexer.notify(eventSplit);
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
    if (previous?.mayLackEnd) this.closeTrace(previous);
    this.latestByWriter.set(line.writer, record);
    if (record.openTraceId !== undefined) this.openTraces.set(traceKey(line, record.openTraceId), record);

    const { waiting } = this;
    waiting.push(record);
    while (waiting.length > MAX_WAITING_EVENTS || this.isWhole(waiting[0]!, line)) this.release(waiting.shift()!);
  }

  private isLatest(record: LogRecord): boolean {
    return this.latestByWriter.get(record.first.writer) === record;
  }

  private isWhole(record: LogRecord, newest: Line): boolean {
    return record.openTraceId === undefined && (!this.isLatest(record) || record.isLeftBehindBy(newest));
  }

  private closeTrace(record: LogRecord): void {
    if (record.openTraceId === undefined) return;
    const key = traceKey(record.first, record.openTraceId);
    if (this.openTraces.get(key) === record) this.openTraces.delete(key);
    record.openTraceId = undefined;
  }

  private release(record: LogRecord): void {
    if (this.isLatest(record)) this.latestByWriter.delete(record.first.writer);
    this.closeTrace(record);
    this.indexer.add(record);
  }
}

function traceKey(line: Line, id: string | undefined): string {
  return `${id} ${line.writer}`;
}
