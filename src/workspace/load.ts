import { setImmediate as nextTurn } from 'node:timers/promises';
import { IDLE } from '../input/chunks';
import { openInput, type Input } from '../input/open-input';
import { toReadError } from '../input/read-error';
import { UserError } from '../model/errors';
import type { Notice } from '../model/notice';
import type { Micros } from '../model/time';
import { decodeEvent } from '../parse/decode';
import { LogParser } from '../parse/log-parser';
import { EventStore } from '../store/event-store';

export interface LoadOptions {
  /** Paths, or `-` for standard input. */
  readonly inputs: readonly string[];
  readonly stdin?: NodeJS.ReadableStream;
  readonly year?: number;
  readonly zone?: Micros;
  readonly keepText?: boolean;
  /** Awaited after each slice is stored, so it is back-pressure. It may call `store.dropBefore`. */
  readonly onSlice?: (store: EventStore) => void | Promise<void>;
}

/** `waiting` is caught up with a pipe. */
export type LoadState = 'loading' | 'waiting' | 'done' | 'failed';

export interface Load {
  readonly store: EventStore;
  readonly notices: readonly Notice[];
  /** "apiserver.log", "stdin". */
  readonly title: string;
  /** Every file read, so that an export never replaces one. */
  readonly paths: readonly string[];
  readonly state: LoadState;
  readonly error: Error | undefined;
  readonly bytesRead: number;
  readonly totalBytes: number | undefined;
  readonly following: boolean;
  /** Rejects with the error, but is never an unhandled rejection. */
  readonly finished: Promise<void>;
  /** The listener runs after each slice, notice or change of state. Returns the way to unsubscribe. */
  subscribe(listener: () => void): () => void;
  /** Stops at once, and leaves nothing that keeps the process alive. */
  close(): void;
}

const SLICE_MS = 2;

/**
 * Rejects with a UserError for a missing, unreadable or binary input. Otherwise resolves at once and loads in short
 * slices, returning to the event loop between them so that keys work.
 */
export async function openLog(options: LoadOptions): Promise<Load> {
  if (options.inputs.length > 1) throw new UserError('kloupe reads one input at a time. Name one file.');
  const path = options.inputs[0] ?? '-';
  const stop = new AbortController();
  try {
    return new Loader(openInput(path, options.stdin, stop.signal), path === '-' ? [] : [path], options, stop);
  } catch (error) {
    stop.abort();
    throw error;
  }
}

class Loader implements Load {
  readonly store: EventStore;
  readonly notices: Notice[] = [];
  readonly title: string;
  readonly totalBytes: number | undefined;
  readonly following = false;
  readonly finished: Promise<void>;
  state: LoadState = 'loading';
  error: Error | undefined;
  bytesRead = 0;
  private readonly listeners = new Set<() => void>();

  constructor(
    private readonly input: Input,
    readonly paths: readonly string[],
    private readonly options: LoadOptions,
    private readonly stop: AbortController,
  ) {
    this.store = new EventStore(decodeEvent, { keepText: options.keepText });
    this.title = input.name;
    this.totalBytes = input.size;
    this.finished = this.run();
    this.finished.catch(() => undefined);
  }

  subscribe(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  close(): void {
    this.stop.abort();
  }

  private async run(): Promise<void> {
    try {
      // The caller has the load in hand before its first slice is reported.
      await nextTurn();
      await this.readAll();
    } catch (error) {
      if (!this.stop.signal.aborted) this.error = toReadError(error, this.title) as Error;
    }
    this.stop.abort();
    this.announce(this.error ? 'failed' : 'done');
    if (this.error) throw this.error;
  }

  private async readAll(): Promise<void> {
    const { store, input, options } = this;
    const parser = new LogParser(
      { input: input.name, modified: input.modified, year: options.year, zone: options.zone },
      {
        event: (event) => store.append(event),
        notice: (notice) => this.notices.push(notice),
        zone: (offset) => (store.zoneOffset = offset),
        reviseTimes: (revise) => store.reviseTimes(revise),
      },
    );
    if (options.zone !== undefined) store.zoneOffset = options.zone;
    let deadline = 0;
    this.stop.signal.throwIfAborted();
    for await (const chunk of input.chunks) {
      if (chunk === IDLE) parser.flush();
      else {
        parser.write(chunk);
        this.bytesRead += chunk.length;
        if (performance.now() < deadline) continue;
      }
      await options.onSlice?.(store);
      this.announce(chunk === IDLE ? 'waiting' : 'loading');
      await nextTurn();
      this.stop.signal.throwIfAborted();
      deadline = performance.now() + SLICE_MS;
    }
    parser.end();
    await options.onSlice?.(store);
  }

  private announce(state: LoadState): void {
    this.state = state;
    for (const listener of this.listeners) listener();
  }
}
