import type { ByteString } from '../../model/byte-string';
import { MAX_EVENT_BYTES, MAX_EVENT_LINES } from '../../model/limits';
import { SECOND } from '../../model/time';
import type { Format } from '../formats/format';
import { klog } from '../formats/klog';
import { commandError, crash } from '../formats/text';
import { endsTrace, mayLackEnd, traceTail } from '../formats/trace';
import { isIndented, isStackLine, startsStack } from '../syntax/stacks';
import type { Stamp } from '../time/stamp';
import type { Line } from './unwrapper';

/** A record is one write, so its lines get their envelopes together. The journal's times are whole seconds. */
const LONGEST_WRITE = 2 * SECOND;
/** The commands of a start-up script that runs with `set -x`. */
const SHELL_TRACE = /^\+{1,3} [\w/[]/;

/** The lines of one event, while more may come. */
export class LogRecord {
  text: ByteString;
  lineCount = 1;
  /** How many lines it had when it was last shown before its end, or 0. */
  previewedLines = 0;
  /** Set until the trace's END line comes. */
  openTraceId: string | undefined;
  hasDump = false;
  readonly isTrace: boolean;
  /** Undefined while no line has had anything taken off. */
  private wrapped: ByteString | undefined;
  private lastLine: ByteString;
  private lastStamp: Stamp | undefined;
  private hasManyLines = false;
  /** Blank lines count as text only if more text follows them. */
  private blanks = '';
  /** Wholly empty lines after those, which are only counted until they are needed. */
  private emptyLines = 0;

  constructor(
    readonly first: Line,
    readonly format: Format,
  ) {
    this.text = this.lastLine = first.text;
    this.lastStamp = first.stamp;
    this.wrapped = first.raw === first.text ? undefined : first.raw;
    const traceId = format.traceId?.(first.text);
    this.isTrace = traceId !== undefined;
    this.openTraceId = this.isTrace && !endsTrace(first.text) ? traceId : undefined;
    this.hasDump = startsStack(first.text);
  }

  /** Undefined if it is the same as `text`. */
  get raw(): ByteString | undefined {
    this.writeEmptyLines();
    return this.wrapped ?? (this.blanks === '' ? undefined : this.text + this.blanks);
  }

  get mayLackEnd(): boolean {
    return this.isTrace && mayLackEnd(this.first.text);
  }

  /** Whether it is a klog message that has announced another program's output (`stderr:`) or left a struct open. */
  get quotesMore(): boolean {
    const end = this.lastLine;
    return this.format === klog && (end.endsWith(':') || end.split('{').length > end.split('}').length);
  }

  hasRoomFor(line: Line): boolean {
    return (
      (this.wrapped?.length ?? this.text.length + this.blanks.length) + this.emptyLines + line.raw.length <
        MAX_EVENT_BYTES && this.lineCount < MAX_EVENT_LINES
    );
  }

  add(line: Line): void {
    this.addRaw(line);
    this.text += `${this.blanks}\n${line.text}`;
    this.blanks = '';
    this.lastLine = line.text;
    this.lastStamp = line.stamp;
    this.hasManyLines = true;
    this.hasDump ||= startsStack(line.text);
    this.lineCount++;
    if (this.openTraceId !== undefined && endsTrace(line.text)) this.openTraceId = undefined;
  }

  addBlank(line: Line): void {
    this.lineCount++;
    if (line.raw === '') this.emptyLines++;
    else {
      this.addRaw(line);
      this.blanks += `\n${line.text}`;
    }
  }

  /** Whether a line that starts no record belongs to this one. A stack dump belongs to whatever is above it. */
  takes(line: Line): boolean {
    const { format } = this;
    const { text } = line;
    if (this.isTrace) return this.openTraceId !== undefined && (line.format === traceTail || !this.isOverBefore(line));
    if (startsStack(text)) return true;
    if (isStackLine(text) && (format.isMultiline || this.hasDump)) return true;
    if (this.isOverBefore(line)) return false;
    const isFatal = format === crash || (format === klog && this.first.text.startsWith('F'));
    // What follows the last stack of a dying process was written by the next one. An access line goes on after its stack.
    if (this.hasDump && (isFatal || !format.isMultiline)) return false;
    if (isFatal) return !SHELL_TRACE.test(text);
    if (format === commandError && (isIndented(text) || text.startsWith('Usage'))) return true;
    return format.isMultiline === true || this.hasManyLines;
  }

  /** Whether its journal has moved on. A writer that has fallen silent would otherwise hold up all later records. */
  isLeftBehindBy(line: Line): boolean {
    return line.journal !== undefined && line.journal === this.first.journal && this.isOverBefore(line, this.lastStamp);
  }

  private isOverBefore({ stamp }: Line, start = this.first.stamp): boolean {
    return stamp !== undefined && start !== undefined && stamp.time - start.time > LONGEST_WRITE;
  }

  private writeEmptyLines(): void {
    const breaks = '\n'.repeat(this.emptyLines);
    this.emptyLines = 0;
    this.blanks += breaks;
    if (this.wrapped !== undefined) this.wrapped += breaks;
  }

  private addRaw({ raw, text }: Line): void {
    this.writeEmptyLines();
    if (this.wrapped !== undefined || raw !== text) this.wrapped = `${this.raw ?? this.text}\n${raw}`;
  }
}
