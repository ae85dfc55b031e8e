import type { ParsedEvent } from '../model/event';
import { SECOND, type Micros } from '../model/time';
import type { ParserSink } from '../parse/log-parser';
import { AssumedYears, type NoticeBoard } from './assumed-years';
import { BorrowedTimes } from './borrowed-times';
import { Feed, type FeedHost, type FeedSource, type Revision } from './feed';
import { arrivedLate } from './notices';

/** About half a millisecond of work. */
const EVENTS_PER_STEP = 1024;
/** Live inputs are always a little out of step, which is not worth a notice. */
const LATE: Micros = 2 * SECOND;

export interface MergeHost extends ParserSink, NoticeBoard {
  isFollowing(): boolean;
  /** There is work again. */
  wake(): void;
}

/**
 * Passes on the events of any number of inputs in order of time, each input keeping its own order. An event goes only
 * when every input has shown its next one or has said that it has none for now, so only one chunk of each is held.
 */
export class Merge implements FeedHost {
  private readonly feeds: Feed[] = [];
  /** Those that must be read before any event can go. */
  private readonly starved = new Set<Feed>();
  /** Those with an event to give, the earliest last. */
  private readonly ready: Feed[] = [];
  private readonly years: AssumedYears;
  private readonly borrowed: BorrowedTimes;

  constructor(private readonly host: MergeHost) {
    this.years = new AssumedYears(this.feeds, host);
    this.borrowed = new BorrowedTimes(host);
  }

  get hasWork(): boolean {
    return this.starved.size > 0 || this.ready.length > 0;
  }

  /** Whether more may come without anyone asking for it. */
  get isWaiting(): boolean {
    return this.feeds.some(({ state }) => state === 'waiting');
  }

  add(source: FeedSource): void {
    const feed = new Feed(source, this.feeds.length, this);
    this.feeds.push(feed);
    this.starved.add(feed);
  }

  /** Reads at most one chunk, and passes on some events if it can. */
  async step(): Promise<void> {
    const [feed] = this.starved;
    if (feed) await this.read(feed);
    if (this.starved.size > 0) return;
    if (this.years.needAligning) this.alignYears();
    for (let left = EVENTS_PER_STEP; left > 0 && this.ready.length > 0 && this.starved.size === 0;) {
      left -= this.passRun(left);
    }
    if (!this.hasWork) this.years.report();
  }

  /** Makes every file look again, and then wait or stop. */
  resumeFiles(): void {
    for (const feed of this.feeds) if (!feed.source.isPipe) feed.resume();
  }

  close(): void {
    for (const feed of this.feeds) feed.close();
    this.starved.clear();
    this.ready.length = 0;
  }

  readonly notice: FeedHost['notice'] = (notice) => this.host.notice(notice);
  readonly zone: FeedHost['zone'] = (offset) => this.host.zone(offset);
  readonly isFollowing = (): boolean => this.host.isFollowing();

  wake(feed: Feed): void {
    if (!this.ready.includes(feed)) this.starved.add(feed);
    this.host.wake();
  }

  reviseTimes(revise: Revision): void {
    this.borrowed.reviseTimes(revise);
  }

  assumesYear(feed: Feed): void {
    this.years.admit(feed);
  }

  private async read(feed: Feed): Promise<void> {
    const [first, year] = [feed.first, feed.parser.assumedYear];
    await feed.read();
    if (feed.first !== first || feed.parser.assumedYear !== year) this.years.needAligning = true;
    if (!this.starved.delete(feed)) return;
    this.place(feed);
    if (feed.source.isPipe && feed.hasWaited && feed.isReady) this.checkLateness(feed);
  }

  private place(feed: Feed): void {
    if (feed.isReady) this.ready.splice(this.readyIndex(feed), 0, feed);
    else if (feed.state === 'reading') this.starved.add(feed);
  }

  private readyIndex(feed: Feed): number {
    let [low, high] = [0, this.ready.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (goesBefore(feed, this.ready[middle]!)) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** Passes on the earliest feed's events for as long as it stays the earliest. Returns how many. */
  private passRun(limit: number): number {
    const feed = this.ready.pop()!;
    const rival = this.ready.at(-1);
    let count = 0;
    do this.pass(feed.take());
    while (++count < limit && feed.isReady && (!rival || goesBefore(feed, rival)));
    this.place(feed);
    return count;
  }

  private pass(event: ParsedEvent): void {
    this.borrowed.fill(event);
    this.host.event(event);
  }

  private checkLateness(feed: Feed): void {
    const { lender } = this.borrowed;
    const { name } = feed;
    const isLate = lender && lender.input !== name && feed.first && feed.time < lender.time - LATE;
    if (this.feeds.length > 1 && isLate) this.notice(arrivedLate(name));
  }

  private alignYears(): void {
    this.years.align();
    this.ready.sort((a, b) => (goesBefore(a, b) ? 1 : -1));
  }
}

function goesBefore(feed: Feed, other: Feed): boolean {
  return feed.time < other.time || (feed.time === other.time && feed.order < other.order);
}
