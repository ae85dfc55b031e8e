import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import type { Input, SourceOptions } from '../input/input';
import { toReadError } from '../input/messages';
import { Sources } from '../input/open-sources';
import { UserError } from '../model/errors';
import { isLoss, type Notice } from '../model/notice';
import type { Row } from '../model/rows';
import { MILLISECOND, type Zone } from '../model/time';
import { decodeEvent } from '../parse/formats';
import { EventStore } from '../store/event-store';
import { Merge } from './merge';
import { NoticeList } from './notices';
import { defaultMaxBytes, Retention, type LoadSoFar } from './retention';
import { TextLosses, TextPlacement } from './text-on-disk';
import { periodOf, type WindowText } from './time-window';

const SLICE_MS = 1;
/** After a wait, writes that come close together are taken as one slice, and merged in order. */
const GATHER_MS = 25;

export interface LoadOptions extends Omit<SourceOptions, 'period'> {
  /** Paths, hosts, indexes, or `-` for standard input, which is also what none means. */
  readonly inputs: readonly string[];
  readonly follow?: boolean;
  readonly year?: number;
  readonly zone?: Zone;
  /** The memory limit. By default it depends on how much the machine has. */
  readonly maxBytes?: number;
  /** `--since` and `--until`. Only this part is kept of a log over the memory limit, or fetched from an index. */
  readonly window?: WindowText;
  /**
   * For the explorer. A pipe is then read like a followed file: its events are shown as they come, and its oldest are
   * dropped at the limit. Text that is lost from disk gives a notice instead of an error.
   */
  readonly isInteractive?: boolean;
  /**
   * Loading waits for this after each slice. A caller that streams the log calls `store.discardBefore` here, at the latest
   * when the store `isFull`, and the memory limit then does not apply.
   */
  readonly onSlice?: (store: EventStore, isFull: boolean) => void | Promise<void>;
  /** Until the inputs are open. Undefined means that there is nothing under way. */
  readonly onProgress?: (text: string | undefined) => void;
}

/** `waiting` means caught up with a pipe or a followed file. */
type LoadState = 'opening' | 'loading' | 'waiting' | 'done' | 'failed';

/**
 * Rejects with a UserError for a missing, unreadable or binary input, or if no source can be reached.
 * Otherwise resolves at once and loads in short slices, returning to the event loop between them so that keys work.
 */
export async function openLog(options: LoadOptions): Promise<Load> {
  const load = new Load(options);
  try {
    await load.open();
    return load;
  } catch (error) {
    load.close();
    throw error;
  } finally {
    options.onProgress?.(undefined);
  }
}

export function hasEnded({ state }: Load): boolean {
  return state === 'done' || state === 'failed';
}

/** Says what was not read or not understood. If there is any such doubt, finding nothing wrong proves nothing. */
export function doubtsAbout({ blankInputs, notices }: Load): string[] {
  return [...blankInputs, ...notices.filter(isLoss).map(({ text }) => text)];
}

/** A workload that came along with the control plane's logs may log in any format, or not at all. */
function isFoundWorkload({ origin, isFromFolder }: Pick<Input, 'origin' | 'isFromFolder'>): boolean {
  return origin?.rank === Infinity && isFromFolder;
}

/** A log that is being loaded. It merges a slice at a time into the store, and sleeps while every input is caught up. */
export class Load implements LoadSoFar {
  readonly store: EventStore;
  readonly maxBytes: number;
  /** Every file read, so that an export never replaces one. */
  readonly paths: string[] = [];
  /** The control plane comes first. The array is replaced when an input is added. */
  inputNames: readonly string[] = [];
  hasPipe = false;
  /** What a source is doing, such as unpacking, while `bytesRead` does not yet show progress. */
  progress: string | undefined;
  state: LoadState = 'opening';
  error: Error | undefined;
  /** This and `totalBytes` count the inputs' own bytes, compressed or not. */
  bytesRead = 0;
  following: boolean;
  /** Rejects with the error, but is never an unhandled rejection. Following a finished load makes a new one. */
  finished!: Promise<void>;
  private size: number | undefined = 0;
  private readonly isInteractive: boolean;
  private readonly noticeList = new NoticeList();
  private readonly listeners = new Set<() => void>();
  private readonly sources: Sources;
  private readonly placement: TextPlacement;
  private readonly losses = new TextLosses();
  private readonly retention: Retention;
  private readonly merge: Merge;
  private isStopped = false;
  private wake: (() => void) | undefined;

  constructor(private readonly options: LoadOptions) {
    this.maxBytes = options.maxBytes ?? defaultMaxBytes();
    this.following = options.follow ?? false;
    this.isInteractive = options.isInteractive ?? false;
    const period = periodOf(options.window, Date.now() * MILLISECOND, options.zone);
    const sourceOptions = { ...options, maxBytes: this.maxBytes, period };
    this.sources = new Sources(options.inputs, sourceOptions, {
      add: (inputs) => this.add(inputs),
      notice: (notice) => this.addNotice(notice),
      withdraw: (notice) => this.update(() => this.noticeList.withdraw(notice)),
      progress: (text) =>
        this.state === 'opening' ? options.onProgress?.(text) : this.update(() => (this.progress = text)),
      isFollowing: () => this.following && !this.isStopped,
    });
    this.placement = new TextPlacement(this, this.sources.spool);
    this.store = new EventStore(decodeEvent, {
      spool: this.placement,
      onTextLost: (rows) => this.onTextLost(rows),
    });
    this.store.zone = options.zone ?? 0;
    this.merge = new Merge(this.store, this.noticeList, {
      run: (feed, from, to) => this.retention.add(feed, from, to),
      wake: () => this.wake?.(),
    });
    // A reader that streams keeps to the limit itself, and needs the events around the window too.
    const window = this.canStream ? undefined : options.window;
    this.retention = new Retention(this, window, this.merge.clocks, this.noticeList);
  }

  async open(): Promise<void> {
    // What is missing matters more than what was skipped.
    this.noticeList.addFirst(await this.sources.open());
    this.sources.setFollowing(this.following);
    if (this.following && !this.canStream) this.retention.expect(this.size ?? 0);
    this.start();
  }

  get title(): string {
    return this.sources.title;
  }

  /** A notice that stops being true is withdrawn: a live log can state its year late. */
  get notices(): readonly Notice[] {
    return this.noticeList.all;
  }

  get inputs(): Input[] {
    return this.merge.feeds.map(({ source }) => source);
  }

  /** A sentence for each input that is empty or holds no log record, except workloads found beside real logs. */
  get blankInputs(): string[] {
    const { feeds } = this.merge;
    const hasRecords = feeds.some(({ content }) => content === 'records');
    return feeds
      .filter(({ source, content }) => content !== 'records' && !(hasRecords && isFoundWorkload(source)))
      .map(({ source, content }) =>
        content === 'nothing'
          ? `${source.name} is empty.`
          : `${source.name} holds no log record that kloupe recognises.`,
      );
  }

  get totalBytes(): number | undefined {
    return this.size === undefined ? undefined : Math.max(this.size, this.bytesRead);
  }

  get isEndless(): boolean {
    return this.following || (this.isInteractive && this.size === undefined);
  }

  get canStream(): boolean {
    return this.options.onSlice !== undefined;
  }

  /** The listener runs after each slice, notice or change of state. Returns the way to unsubscribe. */
  subscribe(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  addNotice(notice: Notice): void {
    this.update(() => this.noticeList.add(notice));
  }

  /** Also works once the load is done: it goes on from where it stopped. A pipe is read to its end either way. */
  setFollowing(on: boolean): void {
    if (on === this.following || this.isStopped) return;
    this.following = on;
    this.sources.setFollowing(on);
    if (this.state !== 'done') this.wake?.();
    else if (on) this.start();
    if (this.state !== 'done') this.merge.resumeFiles();
    this.announce(this.state);
  }

  /** Stops at once, and leaves nothing that keeps the process alive. Text on disk can no longer be read. */
  close(): void {
    this.stop();
    this.sources.close();
  }

  private stop(): void {
    this.isStopped = true;
    this.sources.setFollowing(false);
    this.merge.close();
    this.wake?.();
  }

  private add(inputs: readonly Input[]): void {
    if (this.isStopped) return;
    this.inputNames = [...this.inputNames, ...inputs.map(({ name }) => name)];
    for (const input of inputs) {
      for (const path of input.files) if (this.paths.at(-1) !== path) this.paths.push(path);
      this.hasPipe ||= input.isPipe;
      this.size = this.size === undefined || input.size === undefined ? undefined : this.size + input.size;
      this.merge.add(input, {
        inputCount: this.inputNames.length,
        isInteractive: this.isInteractive,
        maxBytes: this.maxBytes,
        year: this.options.year,
        zone: this.options.zone,
        isFollowing: () => this.following,
        count: (bytes) => (this.bytesRead += bytes),
        notice: (notice) => {
          if (!isFoundWorkload(input) || notice.kind !== 'format-unknown') this.noticeList.add(notice);
        },
        canStayInFile: (chunk) => this.placement.canStayInFile(chunk),
      });
    }
    this.wake?.();
  }

  private start(): void {
    this.state = 'loading';
    this.finished = this.run();
    this.finished.catch(() => undefined);
  }

  private async run(): Promise<void> {
    try {
      // Wait a turn, so that the caller can subscribe before the first slice is reported.
      await nextTurn();
      while (this.isUnfinished) {
        await this.loadSlice();
        if (this.isUnfinished) await this.waitForWork();
      }
    } catch (error) {
      if (!this.isStopped) this.error = toReadError(error, this.title) as Error;
      // The explorer goes on showing what was loaded, whose text may be in the files.
      if (this.isInteractive) this.stop();
      else this.close();
    }
    this.announce(this.error ? 'failed' : 'done');
    if (this.error) throw this.error;
  }

  private get isUnfinished(): boolean {
    return !this.isStopped && (this.merge.hasWork || this.merge.isWaiting || (this.following && this.sources.canGrow));
  }

  private async loadSlice(): Promise<void> {
    const deadline = performance.now() + SLICE_MS;
    do await this.merge.step();
    while (this.merge.hasWork && performance.now() < deadline);
    if (this.isStopped) return;
    await this.options.onSlice?.(this.store, this.store.byteSize > this.maxBytes / 2);
    this.retention.enforce();
  }

  private async waitForWork(): Promise<void> {
    if (this.merge.hasWork) {
      this.announce('loading');
      return nextTurn();
    }
    const woken = new Promise<void>((resolve) => (this.wake = resolve));
    this.announce('waiting');
    await woken;
    if (!this.isStopped) await sleep(GATHER_MS);
  }

  private onTextLost(rows: readonly Row[]): void {
    const notices = this.losses.add(this.store, rows);
    if (!this.isInteractive) throw new UserError(notices[0]!.text);
    this.noticeList.replace(this.losses, notices);
    // This can run while a frame is being drawn, so the next frame is asked for afterwards.
    setImmediate(() => this.announce(this.state));
  }

  /** For a change that can come while the loader is asleep or waiting for an input. */
  private update(change: () => void): void {
    change();
    this.announce(this.state);
  }

  private announce(state: LoadState): void {
    this.state = state;
    for (const listener of this.listeners) listener();
  }
}
