import { setTimeout as sleep } from 'node:timers/promises';
import type { ByteString } from '../model/byte-string';
import type { Notice } from '../model/notice';

/** Large enough that the cost of a read is spread thin, and small enough to stay in the processor's cache. */
export const CHUNK_BYTES = 256 * 1024;

/** Enough of a file's content to judge it by, and to know it again after it has been copied or compressed. */
export const HEAD_BYTES = 4096;

const RECHECK_MS = 250;

/** A file from which bytes can be read again, so that they need not be kept in memory. */
export interface StoredFile {
  /** Keeps it open, and so readable after it is renamed or deleted, until all inputs are closed. False if it cannot. */
  retain(): boolean;
  /** Returns how many bytes were read: fewer than `target` holds if the file has shrunk or gone. */
  readAt(target: Uint8Array, position: number): number;
}

export interface Chunk {
  /** Never empty, and cut anywhere. Its memory is reused once the input is asked for more. */
  readonly bytes: Buffer;
  /** Where these very bytes lie, unless they were piped, decompressed or converted. */
  readonly file?: StoredFile;
  readonly offset?: number;
}

/** The input has nothing more for now. Asking for the next chunk looks again, and gives another pause if need be. */
export interface Pause {
  /** Calls back, never at once, when looking again is worthwhile. Returns the way to stop waiting. */
  onMore(listener: () => void): () => void;
}

export type Chunks = AsyncGenerator<Chunk | Pause, void, void>;

export interface ReadOptions {
  /** The largest chunk to give. */
  readonly chunkBytes: number;
  /** How long a slow pipe is waited for before it gives a pause. */
  readonly patienceMs: number;
  /** How often a followed file is looked at, in case the system reports no changes, as on NFS. */
  readonly pollMs: number;
  isFollowing(): boolean;
  /** Progress, in bytes as they are in the file or pipe, compressed or not. */
  count(bytes: number): void;
  notice(notice: Notice): void;
}

/** For reading a file's start without reporting progress or notices. */
export const PEEK_OPTIONS: ReadOptions = {
  chunkBytes: HEAD_BYTES,
  patienceMs: 0,
  pollMs: 0,
  isFollowing: () => false,
  count: () => undefined,
  notice: () => undefined,
};

export function isPause(chunk: Chunk | Pause): chunk is Pause {
  return 'onMore' in chunk;
}

export function* toChunks(bytes: Buffer, chunkBytes: number): Generator<Chunk> {
  for (let start = 0; start < bytes.length; start += chunkBytes) {
    yield { bytes: bytes.subarray(start, start + chunkBytes) };
  }
}

export function sliceChunk({ bytes, file, offset }: Chunk, start: number): Chunk {
  return { bytes: bytes.subarray(start), file, offset: file && offset! + start };
}

export async function* skipBytes(chunks: Chunks, length: number): Chunks {
  let left = length;
  for await (const chunk of chunks) {
    if (isPause(chunk) || left <= 0) {
      yield chunk;
      continue;
    }
    if (chunk.bytes.length > left) yield sliceChunk(chunk, left);
    left -= chunk.bytes.length;
  }
}

/**
 * Waits for the first `length` bytes, and returns them with chunks that start from the beginning again. No signature
 * holds a newline, so by default a short first line on a pipe is not kept waiting.
 */
export async function* lookAhead(
  chunks: Chunks,
  length: number,
  { stopsAtNewline = true } = {},
): AsyncGenerator<Pause, [ByteString, Chunks]> {
  let head: ByteString = '';
  const taken: Chunk[] = [];
  for (let isEnough = false; !isEnough;) {
    const { done, value } = await chunks.next();
    if (done) break;
    if (isPause(value)) yield value;
    else {
      head += value.bytes.toString('latin1', 0, length - head.length);
      isEnough = head.length === length || (stopsAtNewline && head.includes('\n'));
      taken.push(isEnough ? value : { ...value, bytes: Buffer.from(value.bytes) });
    }
  }
  async function* replay(): Chunks {
    try {
      yield* taken.splice(0);
      yield* chunks;
    } finally {
      await chunks.return();
    }
  }
  return [head, replay()];
}

/** Up to `length` bytes, or all that there are for now. The rest is left unread. */
export async function headOf(chunks: Chunks, length: number): Promise<ByteString> {
  let head = '';
  for await (const chunk of chunks) {
    if (isPause(chunk)) break;
    head += chunk.bytes.toString('latin1', 0, length - head.length);
    if (head.length >= length) break;
  }
  return head;
}

/** Waits for a promise. Whenever `mayPause`, it gives pauses meanwhile, so that other inputs go on. */
export async function* waitFor<Value>(promise: Promise<Value>, mayPause: () => boolean): AsyncGenerator<Pause, Value> {
  let isSettled = false;
  const settled = Promise.allSettled([promise]).then(() => (isSettled = true));
  const pause: Pause = {
    onMore(listener) {
      let isWanted = true;
      void settled.then(() => isWanted && listener());
      return () => (isWanted = false);
    },
  };
  while (!isSettled) {
    if (mayPause()) yield pause;
    else await Promise.race([settled, sleep(RECHECK_MS, undefined, { ref: false })]);
  }
  return promise;
}
