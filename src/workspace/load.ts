import { findInputs } from '../input/find-inputs';
import type { Notice } from '../model/notice';
import type { Zone } from '../model/time';
import type { EventStore } from '../store/event-store';
import { Loader } from './loader';
import type { WindowText } from './time-window';

export interface LoadOptions {
  /** Files, folders, pipes, or `-` for standard input, which is also what none means. */
  readonly inputs: readonly string[];
  readonly stdin?: NodeJS.ReadableStream;
  readonly year?: number;
  readonly zone?: Zone;
  readonly follow?: boolean;
  readonly keepText?: boolean;
  /** The memory limit. By default it depends on what the machine has free. */
  readonly maxBytes?: number;
  /** All that is kept of a log over the limit. */
  readonly window?: WindowText;
  /** A pipe over the limit then drops its oldest events, as a follow does, instead of failing. */
  readonly keepNewest?: boolean;
  /** Awaited after each slice is stored, so it is back-pressure. It may call `store.dropBefore`. */
  readonly onSlice?: (store: EventStore) => void | Promise<void>;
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
  /** Stops at once, and leaves nothing that keeps the process alive. */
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
