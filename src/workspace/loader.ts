import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import type { FoundInputs } from '../input/find-inputs';
import type { Input } from '../input/input';
import { toReadError } from '../input/read-error';
import type { Notice } from '../model/notice';
import { decodeEvent } from '../parse/formats';
import { EventStore } from '../store/event-store';
import type { Load, LoadOptions, LoadState } from './load';
import { defaultMaxBytes } from './memory';
import { Merge } from './merge';
import { NoticeList } from './notices';
import { Retention, type Progress } from './retention';
import { titleOf, toSources } from './sources';
import { TimeWindow } from './time-window';

const SLICE_MS = 1;
/** After a wait, writes that come close together are taken as one slice, and merged in order. */
const GATHER_MS = 25;
const FOLDER_POLL_MS = 1000;

/** Drives the merge into the store a slice at a time, and sleeps while every input is caught up. */
export class Loader implements Load, Progress {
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
  private readonly merge: Merge;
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
    this.store = new EventStore(decodeEvent, { keepText: options.keepText });
    if (typeof options.zone === 'number') this.store.zoneOffset = options.zone;
    this.retention = new Retention(this.store, this.maxBytes, TimeWindow.from(options.window), this);
    this.merge = new Merge({
      event: (event) => this.retention.add(event),
      reviseTimes: (revise) => this.retention.reviseTimes(revise),
      notice: (notice) => this.notice(notice),
      withdraw: (notice) => this.noticeList.withdraw(notice),
      zone: (offset) => (this.store.zoneOffset = offset),
      isFollowing: () => this.following,
      wake: () => this.wake?.(),
    });
    found.notices.forEach((notice) => this.notice(notice));
    this.add(found.inputs);
    if (options.keepText !== false && !options.onSlice) this.retention.expect(this.size ?? 0);
    this.finished = this.start();
  }

  get notices(): readonly Notice[] {
    return this.noticeList.all;
  }

  get totalBytes(): number | undefined {
    return this.size === undefined ? undefined : Math.max(this.size, this.bytesRead);
  }

  get isEndless(): boolean {
    return this.following || (this.options.keepNewest === true && this.size === undefined);
  }

  notice(notice: Notice): void {
    this.noticeList.add(notice);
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
    this.isClosed = true;
    clearInterval(this.folderTimer);
    this.merge.close();
    this.found.close();
    this.wake?.();
  }

  private add(inputs: readonly Input[]): void {
    const from = this.inputs.length;
    for (const input of inputs) {
      this.inputs.push(input);
      this.paths.push(...input.files);
      this.size = this.size === undefined || input.size === undefined ? undefined : this.size + input.size;
    }
    this.title = titleOf(this.inputs);
    const sources = toSources(this.inputs, from, {
      ...this.options,
      maxBytes: this.maxBytes,
      isFollowing: () => this.following,
      count: (bytes) => (this.bytesRead += bytes),
      notice: (notice) => this.notice(notice),
    });
    for (const source of sources) this.merge.add(source);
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
      this.close();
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
    await this.options.onSlice?.(this.store);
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
