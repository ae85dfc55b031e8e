import { decodeUtf8 } from '../../model/byte-string';
import { INITIAL_TRAITS, type ParsedEvent } from '../../model/event';
import { correctTime, type TimeCorrection } from '../../model/time-correction';
import type { Notice, NoticeAbout } from '../../model/notice';
import type { Micros } from '../../model/time';
import { formatUnknown, messagesLeftOut, type ParseContext } from '../context';
import { LEFT_OUT } from '../envelopes/journal';
import { json } from '../formats/structured';
import { Clock, type ClockOptions } from '../time/clock';
import { isPlausible } from '../time/stamp';
import type { ExportedEvent } from './exported-event';
import type { LogRecord } from './record';

export interface EventSink {
  /** The event is a fresh object, which the sink may keep. */
  event(event: ParsedEvent): void;
  /** A late line has joined the latest event that has this `input` and `inputLine`. That event keeps its time. */
  replace(event: ParsedEvent): void;
  /** Each kind comes at most once. */
  notice(notice: Notice): void;
  /** It applies to every event so far. */
  correctTimes(correction: TimeCorrection): void;
}

/** Has every key, since V8 copies an object quickly only if none is added. */
const BLANK_EVENT: ParsedEvent = {
  ...INITIAL_TRAITS,
  time: NaN,
  durationMs: NaN,
  inputLine: 0,
  text: '',
  raw: undefined,
};

const HAS_MESSAGE = /"(?:msg|@?message)":/;

/** Turns records into events, in order, and tells the sink what was assumed on the way. */
export class Indexer implements ParseContext {
  readonly clock: Clock;
  private hasEvents = false;
  private lastTime: Micros = NaN;
  private isLastLocal = true;
  private unknownLines = 0;
  private readonly notified = new Set<NoticeAbout>();
  /** What a record lacks is no news while more of it may come. */
  private readonly silent: ParseContext;

  constructor(
    private readonly input: string,
    options: ClockOptions,
    private readonly sink: EventSink,
  ) {
    this.clock = new Clock(options, (correction) => this.correct(correction));
    this.silent = { clock: this.clock, notify() {} };
  }

  /** The record is whole. */
  add(record: LogRecord, exported?: ExportedEvent): void {
    const { format, first, text, lineCount } = record;
    const isUnknown = first.format === undefined || (format === json && !HAS_MESSAGE.test(text));
    // A named stream, such as the kernel's in a journal, may well be plain text.
    if (isUnknown && first.stream === '' && !exported) this.unknownLines += lineCount;
    if (text.endsWith(LEFT_OUT)) this.notify(messagesLeftOut);
    this.pass(record, this, exported);
  }

  /** More of the record may come. */
  preview(record: LogRecord): void {
    if (record.previewedLines !== record.lineCount) this.pass(record, this.silent);
    record.previewedLines = record.lineCount;
  }

  notify(notice: NoticeAbout): void {
    if (this.notified.has(notice)) return;
    this.notified.add(notice);
    this.sink.notice(notice(this.input));
  }

  /** For when no more of the input is in sight. `lineCount` includes the lines that bypassed this parser. */
  reportDoubts(lineCount: number): void {
    if (2 * this.unknownLines > lineCount) this.notify(formatUnknown);
  }

  private pass(record: LogRecord, context: ParseContext, exported?: ExportedEvent): void {
    const { first, format, text, previewedLines } = record;
    const raw = exported ? (exported.raw === text ? undefined : exported.raw) : record.raw;
    const event = { ...BLANK_EVENT, format: format.name, inputLine: exported?.inputLine ?? first.number, text, raw };
    event.input = exported?.input ?? (first.stream === '' ? this.input : decodeUtf8(first.stream));
    if (first.heading) Object.assign(event, first.heading);
    this.clock.startEvent(first.stream, exported?.stamp ?? first.stamp);
    format.index(event, context);
    // An event without a time takes its envelope's, or else its neighbour's.
    const hasOwnTime = isPlausible(event.time);
    event.isUndated = !hasOwnTime && !first.stamp;
    event.isLocalTime = hasOwnTime
      ? this.clock.isLocal
      : first.stamp
        ? first.stamp.lacks !== 'nothing'
        : this.isLastLocal;
    if (!hasOwnTime || exported?.stamp) event.time = this.clock.envelopeTime();
    const hasTime = isPlausible(event.time);
    if (hasTime && this.hasEvents && Number.isNaN(this.lastTime))
      this.correct({ kind: 'first-time', time: event.time });
    if (!hasTime) event.time = this.lastTime;
    if (previewedLines > 0) return previewedLines === record.lineCount ? undefined : this.sink.replace(event);
    this.lastTime = event.time;
    this.isLastLocal = event.isLocalTime;
    this.hasEvents = true;
    this.sink.event(event);
  }

  private correct(correction: TimeCorrection): void {
    this.lastTime = correctTime(this.lastTime, correction, this.isLastLocal);
    this.sink.correctTimes(correction);
  }
}
