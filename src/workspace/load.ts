import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { CHUNK_BYTES } from '../input/chunks';
import { findInputs, type FoundInputs } from '../input/find-inputs';
import type { Input } from '../input/input';
import { displayNames } from '../input/names';
import { toReadError } from '../input/messages';
import { clamp } from '../model/clamp';
import { UserError } from '../model/errors';
import { PIPE_PATIENCE_MS } from '../model/limits';
import type { Notice } from '../model/notice';
import type { Row } from '../model/rows';
import type { Zone } from '../model/time';
import { decodeEvent } from '../parse/formats';
import { LogParser } from '../parse/log-parser';
import { EventStore } from '../store/event-store';
import { plural } from '../text/numbers';
import { QUIET_MS, withFullFirstChunk } from './feed';
import { Merge } from './merge';
import { NoticeList } from './notices';
import { defaultMaxBytes, Retention, type Progress, type WindowText } from './retention';
import { TextLosses, TextPlacement } from './text-on-disk';

const SLICE_MS = 1;
/** After a wait, writes that come close together are taken as one slice, and merged in order. */
const GATHER_MS = 25;
const FOLDER_POLL_MS = 1000;
const MIN_POLL_MS = 250;
const POLL_MS_PER_INPUT = 5;
/** The merge holds a parsed chunk of every input, so many inputs get small chunks. */
const MERGE_BYTES = 8 * 1024 * 1024;
const MIN_CHUNK_BYTES = 2048;

export interface LoadOptions {
  /** Files, folders, pipes, or `-` for standard input, which is also what none means. */
  readonly inputs: readonly string[];
  readonly stdin?: NodeJS.ReadableStream;
  readonly year?: number;
  readonly zone?: Zone;
  readonly follow?: boolean;
  readonly keepText?: boolean;
  /** The memory limit. By default it depends on how much the machine has. */
  readonly maxBytes?: number;
  /** All that is kept of a log over the limit. */
  readonly window?: WindowText;
  /**
   * For the explorer. A pipe is then read as a follow is: its events are shown as they come, and its oldest are dropped at
   * the limit. Text that is lost from disk gives a notice instead of an error.
   */
  readonly isInteractive?: boolean;
  readonly keepNewest?: boolean;
  /**
   * Awaited after each slice is stored, so it is back-pressure. A reader that calls `store.discardBefore` is held to no
   * memory limit, and should do so at once when the store `isFull`.
   */
  readonly onSlice?: (store: EventStore, isFull: boolean) => void | Promise<void>;
}

/** `waiting` is caught up with a pipe or a followed file. */
export type LoadState = 'loading' | 'waiting' | 'done' | 'failed';

export interface Load {
  readonly store: EventStore;
  /** A notice that stops being true is withdrawn: a live log can state its year late. */
  readonly notices: readonly Notice[];
  /** "apiserver.log", "stdin", "5 files". */
  readonly title: string;
  /** Every file read, so that an export never replaces one. */
  readonly paths: readonly string[];
  readonly state: LoadState;
  readonly error: Error | undefined;
  /** Both count the inputs' own bytes, compressed or not. */
  readonly bytesRead: number;
  readonly totalBytes: number | undefined;
  readonly following: boolean;
  /** Rejects with the error, but is never an unhandled rejection. Following a finished load makes a new one. */
  readonly finished: Promise<void>;
  /** The listener runs after each slice, notice or change of state. Returns the way to unsubscribe. */
  subscribe(listener: () => void): () => void;
  /** Also works once the load is done: it goes on from where it stopped. A pipe is read to its end either way. */
  setFollowing(on: boolean): void;
  /** Stops at once, and leaves nothing that keeps the process alive. Text on disk can no longer be read. */
  close(): void;
}

/**
 * Rejects with a UserError for a missing, unreadable or binary input, or one that is plainly over the memory limit.
 * Otherwise resolves at once and loads in short slices, returning to the event loop between them so that keys work.
 */
export async function openLog(options: LoadOptions): Promise<Load> {
  const found = await findInputs(options.inputs.length > 0 ? options.inputs : ['-'], options.stdin);
  try {
    return new Loader(found, options);
  } catch (error) {
    found.close();
    throw error;
  }
}

export function hasEnded({ state }: Load): boolean {
  return state === 'done' || state === 'failed';
}

/** Drives the merge into the store a slice at a time, and sleeps while every input is caught up. */
class Loader implements Load, Progress {
  readonly store: EventStore;
  readonly paths: string[] = [];
  title = '';
  state: LoadState = 'loading';
  error: Error | undefined;
  bytesRead = 0;
  following: boolean;
  finished: Promise<void>;
  private readonly inputs: Input[] = [];
  private size: number | undefined = 0;
  private readonly maxBytes: number;
  private readonly noticeList = new NoticeList();
  private readonly listeners = new Set<() => void>();
  private readonly retention: Retention;
  private readonly placement: TextPlacement;
  private readonly merge: Merge;
  private readonly losses = new TextLosses();
  private isClosed = false;
  private haveFoldersChanged = false;
  private folderTimer: NodeJS.Timeout | undefined;
  private wake: (() => void) | undefined;

  constructor(
    private readonly found: FoundInputs,
    private readonly options: LoadOptions,
  ) {
    this.following = options.follow ?? false;
    this.maxBytes = options.maxBytes ?? defaultMaxBytes();
    this.placement = new TextPlacement(this, this.maxBytes);
    this.store = new EventStore(decodeEvent, {
      keepText: options.keepText,
      spool: this.placement,
      onTextLost: (rows) => this.onTextLost(rows),
    });
    this.store.zone = options.zone ?? 0;
    this.merge = new Merge(this.store, this.noticeList, {
      run: (feed, from, to) => this.retention.add(feed, from, to),
      wake: () => this.wake?.(),
    });
    this.retention = new Retention(this.store, this.maxBytes, options.window, this.merge.clocks, this.noticeList, this);
    for (const notice of found.notices) this.noticeList.add(notice);
    this.add(found.inputs);
    if (this.following && !this.canStream) this.retention.expect(this.size ?? 0);
    this.finished = this.start();
  }

  get notices(): readonly Notice[] {
    return this.noticeList.all;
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

  subscribe(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  setFollowing(on: boolean): void {
    if (on === this.following || this.isClosed) return;
    this.following = on;
    if (this.state !== 'done') this.wake?.();
    else if (on) {
      this.state = 'loading';
      this.finished = this.start();
    }
    if (this.state !== 'done') this.merge.resumeFiles();
    this.announce(this.state);
  }

  close(): void {
    this.stop();
    this.found.close();
    this.placement.close();
  }

  private stop(): void {
    this.isClosed = true;
    clearInterval(this.folderTimer);
    this.merge.close();
    this.wake?.();
  }

  private get isInteractive(): boolean {
    return (this.options.isInteractive ?? this.options.keepNewest) === true;
  }

  private onTextLost(rows: readonly Row[]): void {
    const notices = this.losses.add(this.store, rows);
    if (!this.isInteractive) throw new UserError(notices[0]!.text);
    this.noticeList.replace(this.losses, notices);
    // Text is also read while the screen is drawn, which is no time to ask for another.
    setImmediate(() => this.announce(this.state));
  }

  private add(inputs: readonly Input[]): void {
    const from = this.inputs.length;
    for (const input of inputs) {
      this.inputs.push(input);
      this.paths.push(...input.files);
      this.size = this.size === undefined || input.size === undefined ? undefined : this.size + input.size;
    }
    this.title = titleOf(this.inputs);
    const names = displayNames(this.inputs.map(({ path }) => path));
    for (const [index, input] of inputs.entries()) this.startReading(input, names[from + index]!);
  }

  /** At a pace that suits how many inputs there are in all. */
  private startReading(input: Input, name: string): void {
    const { isPipe, modified } = input;
    const { year, zone } = this.options;
    const count = this.inputs.length;
    const isFollowing = (): boolean => this.following;
    const notice = (it: Notice): void => this.noticeList.add(it);
    const chunkBytes = clamp(Math.floor(MERGE_BYTES / count), MIN_CHUNK_BYTES, CHUNK_BYTES);
    const chunks = input.read({
      chunkBytes,
      patienceMs: count > 1 ? PIPE_PATIENCE_MS : QUIET_MS,
      pollMs: Math.max(MIN_POLL_MS, count * POLL_MS_PER_INPUT),
      count: (bytes) => (this.bytesRead += bytes),
      isFollowing,
      notice,
    });
    // What a parser holds back is there three times over at the end: as text, as events, and in the store.
    const maxBufferedBytes = Math.floor(this.maxBytes / 3);
    const parser = new BatchParser({ input: name, modified, year, zone, maxBufferedBytes }, notice);
    const isLive = (): boolean => this.following || (isPipe && this.isInteractive);
    this.merge.add({
      name,
      isPipe,
      modified,
      size: input.files.length > 1 ? undefined : input.size,
      host: undefined,
      isFromFolder: !this.options.inputs.includes(input.path),
      // Years, zones and overlaps are judged from the inputs' first chunks, whose size must not depend on timing.
      chunks: isPipe && count > 1 && !isLive() ? withFullFirstChunk(chunks, chunkBytes) : chunks,
      parser,
      isLive,
      canLeave: (chunk) => this.options.keepText !== false && this.placement.canLeave(chunk),
    });
  }

  private start(): Promise<void> {
    const finished = this.run();
    finished.catch(() => undefined);
    return finished;
  }

  private async run(): Promise<void> {
    if (!this.found.folders.isEmpty) this.folderTimer = setInterval(() => this.checkFolders(), FOLDER_POLL_MS);
    try {
      // The caller has the load in hand before its first slice is reported.
      await nextTurn();
      while (!this.isClosed && this.isUnfinished) {
        await this.loadSlice();
        if (!this.isClosed && this.isUnfinished) await this.rest();
      }
    } catch (error) {
      if (!this.isClosed) this.error = toReadError(error, this.title) as Error;
      // The explorer goes on showing what was loaded, whose text may be in the files.
      if (this.isInteractive) this.stop();
      else this.close();
    }
    clearInterval(this.folderTimer);
    this.announce(this.error ? 'failed' : 'done');
    if (this.error) throw this.error;
  }

  private get isUnfinished(): boolean {
    return this.merge.hasWork || this.merge.isWaiting || (this.following && !this.found.folders.isEmpty);
  }

  private async loadSlice(): Promise<void> {
    if (this.haveFoldersChanged) {
      this.add(await this.found.folders.findNew());
      this.haveFoldersChanged = false;
    }
    const deadline = performance.now() + SLICE_MS;
    do await this.merge.step();
    while (this.merge.hasWork && performance.now() < deadline && !this.isClosed);
    if (this.isClosed) return;
    await this.options.onSlice?.(this.store, this.store.byteSize > this.maxBytes / 2);
    this.retention.enforce();
  }

  private async rest(): Promise<void> {
    if (this.merge.hasWork) {
      this.announce('loading');
      return nextTurn();
    }
    const woken = new Promise<void>((resolve) => (this.wake = resolve));
    this.announce('waiting');
    await woken;
    if (!this.isClosed) await sleep(GATHER_MS);
  }

  private checkFolders(): void {
    this.haveFoldersChanged ||= this.following && this.found.folders.hasChanged();
    if (this.haveFoldersChanged) this.wake?.();
  }

  private announce(state: LoadState): void {
    this.state = state;
    for (const listener of this.listeners) listener();
  }
}

function titleOf(inputs: readonly Input[]): string {
  if (inputs.length === 1) return displayNames([inputs[0]!.path])[0]!;
  if (inputs.some(({ isPipe }) => isPipe)) return plural(inputs.length, 'input');
  return plural(inputs.flatMap(({ files }) => files).length, 'file');
}
