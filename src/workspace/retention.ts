import { UserError } from '../model/errors';
import type { ParsedEvent } from '../model/event';
import type { Notice } from '../model/notice';
import type { Micros } from '../model/time';
import type { EventStore } from '../store/event-store';
import { SEGMENT_ROWS } from '../store/segment';
import { formatBytes } from '../text/numbers';
import { withoutText, type Revision } from './feed';
import type { TimeWindow } from './time-window';

/** An entry of the traits table, with its strings and its place in two maps. */
const BYTES_PER_TRAITS = 300;
/** By then a reader that streams has dropped some, and the rest of the log can be estimated. */
const SEGMENTS_TO_ESTIMATE = 4;
const STRAGGLER_SHARE = 0.02;
const RAISE = 'raise the limit with --max-memory';

export interface Progress {
  readonly title: string;
  readonly paths: readonly string[];
  readonly bytesRead: number;
  readonly totalBytes: number | undefined;
  /** Whether the oldest events may go to make room. */
  readonly isEndless: boolean;
  notice(notice: Notice): void;
}

/** Keeps a store within the memory limit: by loading only a window, by dropping the oldest events, or by giving up. */
export class Retention {
  private isWindowed = false;
  private hasDropped = false;
  private ceiling: number;
  private first: ParsedEvent | undefined;
  private last: Micros = NaN;

  constructor(
    private readonly store: EventStore,
    private readonly maxBytes: number,
    private readonly window: TimeWindow | undefined,
    private readonly progress: Progress,
  ) {
    this.ceiling = maxBytes;
  }

  /** For a log whose whole text is to be kept: acts on its size before any of it is read. */
  expect(bytes: number): void {
    if (bytes > this.maxBytes) this.makeRoom();
  }

  add(event: ParsedEvent): void {
    if (this.window && !Number.isNaN(event.time)) {
      this.last = event.time;
      if (!this.first) {
        this.first = withoutText(event);
        this.placeWindow();
      }
    }
    if (!this.isWindowed || this.window!.includes(event)) this.store.append(event);
  }

  reviseTimes(revise: Revision): void {
    this.store.reviseTimes(revise);
    if (!this.first) return;
    const time = revise(this.first.time, this.first);
    this.last += time - this.first.time;
    this.first.time = time;
    this.placeWindow();
  }

  /** To be called after each slice. Throws a UserError if the log cannot be kept within the limit. */
  enforce(): void {
    this.placeWindow();
    if (this.isWindowed) this.dropWhile(() => this.isOldestOutsideWindow());
    if (this.size + this.estimateRest() > this.ceiling) this.makeRoom();
  }

  private get size(): number {
    return this.store.byteSize + this.store.allTraits.length * BYTES_PER_TRAITS;
  }

  /** Errs on the low side. How much one file grows when it is unpacked says nothing about the next. */
  private estimateRest(): number {
    const { paths, bytesRead, totalBytes = bytesRead } = this.progress;
    if (this.isWindowed || this.store.firstRow > 0 || this.store.segments.length < SEGMENTS_TO_ESTIMATE) return 0;
    const growth = this.store.byteSize / bytesRead;
    return (totalBytes - bytesRead) * Math.max(Math.min(1, growth), paths.length === 1 ? growth / 2 : 0);
  }

  private makeRoom(): void {
    const { title, isEndless } = this.progress;
    const limit = `the memory limit of ${formatBytes(this.maxBytes)}`;
    if (this.window && !this.isWindowed) {
      this.isWindowed = true;
      // A store gives up only its oldest events, so a full one whose window is behind it needs room for stragglers.
      this.ceiling = Math.max(this.maxBytes, this.size * (1 + STRAGGLER_SHARE));
      const text = `The log (${title}) is over ${limit}, so loading keeps only its events ${this.window.text}. To see more, open another window or ${RAISE}.`;
      this.progress.notice({ label: 'window only', text });
    } else if (isEndless || this.hasDropped) {
      if (!this.dropWhile(() => this.size > this.maxBytes)) return;
      this.hasDropped = true;
      const text = `The log (${title}) has reached ${limit}, so its oldest events are dropped as new ones come. To keep more, ${RAISE}.`;
      this.progress.notice({ label: 'oldest dropped', text });
    } else if (this.window) {
      throw new UserError(
        `The events ${this.window.text} in ${title} are over ${limit}. Narrow --since and --until, or ${RAISE}.`,
      );
    } else {
      const waysOut = `Open a part with --since and --until, slice it with "kloupe export", or ${RAISE}`;
      throw new UserError(`The log (${title}) is over ${limit}. ${waysOut}.`);
    }
  }

  /** Drops whole segments, oldest first. Returns whether any went. */
  private dropWhile(isWanted: () => boolean): boolean {
    const { store } = this;
    const { firstRow } = store;
    while (store.segments.length > 1 && isWanted()) store.dropBefore(store.firstRow + SEGMENT_ROWS);
    return store.firstRow > firstRow;
  }

  private isOldestOutsideWindow(): boolean {
    const { times, durations } = this.store.segments[0]!;
    return !times.some((time, index) => this.window!.includes({ time, durationMs: durations[index]! }));
  }

  private placeWindow(): void {
    if (this.first) this.window?.place({ first: this.first.time, last: this.last, zone: this.store.zoneOffset });
  }
}
