import { isPause, type Chunks, type Pause } from '../input/chunks';
import type { ParsedEvent } from '../model/event';
import type { Notice } from '../model/notice';
import type { Micros } from '../model/time';
import { LogParser, type ParserOptions, type ParserSink } from '../parse/log-parser';
import { yearAssumed } from '../parse/context';

/** An input that has been silent for this long is not in the middle of an event. */
export const QUIET_MS = 100;
/** Events before an input's first time are held until it is found, unless there are more than this. */
const MAX_UNTIMED_EVENTS = 1000;

export type Revision = Parameters<ParserSink['reviseTimes']>[0];

/** `stopped` is a file that has been read to its end and is not followed. Unlike `ended`, it can resume. */
type FeedState = 'reading' | 'waiting' | 'stopped' | 'ended';

export interface FeedSource {
  readonly chunks: Chunks;
  readonly isPipe: boolean;
  readonly parserOptions: ParserOptions;
}

export interface FeedHost extends Omit<ParserSink, 'event'> {
  isFollowing(): boolean;
  /** In place of the parser's notice, whose year another input can still change. */
  assumesYear(feed: Feed): void;
  /** The feed is reading again. */
  wake(feed: Feed): void;
}

/** One input's events on their way to the merge, parsed a chunk at a time as they are needed. */
export class Feed {
  state: FeedState = 'reading';
  /** A copy of the first event that has a time. */
  first: ParsedEvent | undefined;
  /** Whether others have ever gone ahead without it. */
  hasWaited = false;
  readonly parser: LogParser;
  private queue: ParsedEvent[] = [];
  private next = 0;
  private hasGivenEvents = false;
  private unflushedSince: number | undefined;
  private stopWaiting: (() => void) | undefined;

  constructor(
    readonly source: FeedSource,
    /** Settles ties. */
    readonly order: number,
    private readonly host: FeedHost,
  ) {
    this.parser = new LogParser(source.parserOptions, {
      event: (event) => this.add(event),
      notice: (notice) => (this.isYearNotice(notice) ? host.assumesYear(this) : host.notice(notice)),
      zone: (offset) => host.zone(offset),
      reviseTimes: (revise) => this.reviseTimes(revise),
    });
  }

  get name(): string {
    return this.source.parserOptions.input;
  }

  /** Whether it has an event to give, and knows where that belongs. */
  get isReady(): boolean {
    if (this.next === this.queue.length) return false;
    return (
      this.first !== undefined ||
      this.hasGivenEvents ||
      this.state !== 'reading' ||
      this.queue.length > MAX_UNTIMED_EVENTS
    );
  }

  /** Of the next event. One with no time goes before all others. */
  get time(): Micros {
    const { time } = this.queue[this.next]!;
    return Number.isNaN(time) ? -Infinity : time;
  }

  take(): ParsedEvent {
    const event = this.queue[this.next++]!;
    if (this.next === this.queue.length) {
      this.queue = [];
      this.next = 0;
    }
    this.hasGivenEvents = true;
    return event;
  }

  /** Parses one more chunk, or finds that there is none and changes state. */
  async read(): Promise<void> {
    const { done, value } = await this.source.chunks.next();
    if (this.state === 'ended') return;
    if (done) {
      this.state = 'ended';
      this.parser.end();
    } else if (!isPause(value)) {
      this.parser.write(value);
      this.unflushedSince = performance.now();
    } else if (this.source.isPipe || this.host.isFollowing()) this.wait(value);
    else this.stop();
  }

  resume(): void {
    if (this.state === 'reading' || this.state === 'ended') return;
    this.stopWaiting?.();
    this.state = 'reading';
    this.host.wake(this);
  }

  close(): void {
    this.stopWaiting?.();
    this.state = 'ended';
  }

  private wait(pause: Pause): void {
    // A file's backlog is released whole, so that its last event is merged in its place.
    const isBacklog = !this.source.isPipe && !this.hasWaited;
    const untilQuiet = isBacklog ? 0 : (this.unflushedSince ?? Infinity) + QUIET_MS - performance.now();
    if (untilQuiet <= 0) {
      this.parser.flush();
      this.unflushedSince = undefined;
    }
    this.state = 'waiting';
    this.hasWaited = true;
    const resume = (): void => this.resume();
    const stopListening = pause.onMore(resume);
    const timer = this.unflushedSince === undefined ? undefined : setTimeout(resume, Math.ceil(untilQuiet));
    this.stopWaiting = () => {
      stopListening();
      clearTimeout(timer);
    };
  }

  private stop(): void {
    this.state = 'stopped';
    // A followed file may well be in the middle of a line, which must stay whole if it is followed again.
    if (this.hasWaited) this.parser.flush();
    else this.parser.end();
  }

  private isYearNotice({ label }: Notice): boolean {
    const year = this.parser.assumedYear;
    return year !== undefined && label === yearAssumed(this.name, year).label;
  }

  private add(event: ParsedEvent): void {
    if (this.first === undefined && !Number.isNaN(event.time)) this.first = withoutText(event);
    this.queue.push(event);
  }

  private reviseTimes(revise: Revision): void {
    for (const event of this.queue.slice(this.next)) event.time = revise(event.time, event);
    if (this.first) this.first.time = revise(this.first.time, this.first);
    if (this.hasGivenEvents) this.host.reviseTimes(revise);
  }
}

export function withoutText(event: ParsedEvent): ParsedEvent {
  return { ...event, text: '', raw: undefined };
}
