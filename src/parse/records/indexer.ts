import { decodeUtf8, type ByteString } from '../../model/byte-string';
import { INITIAL_TRAITS, type ParsedEvent } from '../../model/event';
import { correctTime, type TimeCorrection } from '../../model/input-clock';
import type { Notice } from '../../model/notice';
import type { Micros } from '../../model/time';
import type { ParseContext } from '../context';
import type { Format } from '../formats/format';
import { Clock, type ClockOptions } from '../time/clock';
import { isPlausible } from '../time/stamp';
import type { LogRecord } from './assembler';
import type { ExportedEvent } from './exported-event';

export interface EventSink {
  /** The event is a fresh object, which the sink may keep. */
  event(event: ParsedEvent): void;
  /** Each kind comes at most once. */
  notice(notice: Notice): void;
  /** For the events that have not left the parser yet. The clock keeps it for those that have. */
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

/** Turns whole records into events, in order, and tells the sink what was assumed on the way. */
export class Indexer implements ParseContext {
  readonly clock: Clock;
  private hasEvents = false;
  private lastTime: Micros = NaN;
  private readonly notified = new Set<unknown>();

  constructor(
    private readonly input: string,
    options: ClockOptions,
    private readonly sink: EventSink,
  ) {
    this.clock = new Clock(options, (correction) => this.correct(correction));
  }

  add({ first, format, text, raw }: LogRecord, exported?: ExportedEvent): void {
    const event = this.newEvent(format, text, exported?.inputLine ?? first.number);
    event.raw = raw;
    event.input = exported?.input ?? (first.stream === '' ? this.input : decodeUtf8(first.stream));
    this.clock.envelope = exported?.stamp ?? first.stamp;
    format.index(event, this);
    if (exported?.stamp) event.time = NaN;
    this.emit(event);
  }

  newEvent(format: Format, text: ByteString, inputLine: number): ParsedEvent {
    return { ...BLANK_EVENT, input: this.input, format: format.name, inputLine, text };
  }

  /** An event without a time takes its envelope's, or else its neighbour's. */
  emit(event: ParsedEvent): void {
    if (!isPlausible(event.time)) event.time = this.clock.resolve(this.clock.envelope);
    if (!isPlausible(event.time)) event.time = this.lastTime;
    else if (Number.isNaN(this.lastTime) && this.hasEvents)
      this.clock.correct({ kind: 'first-time', time: event.time });
    this.lastTime = event.time;
    this.hasEvents = true;
    this.sink.event(event);
  }

  notify(notice: (input: string) => Notice): void {
    if (this.notified.has(notice)) return;
    this.notified.add(notice);
    this.sink.notice(notice(this.input));
  }

  private correct(correction: TimeCorrection): void {
    this.lastTime = correctTime(this.lastTime, correction);
    this.sink.correctTimes(correction);
  }
}
