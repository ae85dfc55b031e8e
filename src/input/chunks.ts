import type { ByteString } from '../model/byte-string';
import type { Notice } from '../model/notice';

/** Strings of this size die in the young generation, and take a fraction of a millisecond to parse. */
export const CHUNK_BYTES = 64 * 1024;

/** The input has nothing more for now. Asking for the next chunk looks again, and gives another pause if need be. */
export interface Pause {
  /** Calls back, never at once, when looking again is worthwhile. Returns the way to stop waiting. */
  onMore(listener: () => void): () => void;
}

export type Chunk = ByteString | Pause;

/** An input's bytes, cut anywhere. No chunk is empty. */
export type Chunks = AsyncGenerator<Chunk, void, void>;

/** What every stage of reading needs from whoever asked for it. */
export interface Reading {
  /** At most `CHUNK_BYTES`. */
  readonly chunkBytes: number;
  /** How long a pipe that has only a trickle is waited for before it counts as caught up. */
  readonly patienceMs: number;
  /** How often a followed file is looked at, in case the system reports no changes, as on NFS. */
  readonly pollMs: number;
  isFollowing(): boolean;
  /** Bytes as they are in the file or pipe, compressed or not. */
  count(bytes: number): void;
  notice(notice: Notice): void;
}

export function isPause(chunk: Chunk): chunk is Pause {
  return typeof chunk !== 'string';
}

export function* cutUp(bytes: Buffer, chunkBytes: number): Generator<ByteString> {
  for (let start = 0; start < bytes.length; start += chunkBytes) {
    yield bytes.toString('latin1', start, start + chunkBytes);
  }
}

/** Up to `length` bytes, or all that there are for now. The rest is left unread. */
export async function headOf(chunks: Chunks, length: number): Promise<ByteString> {
  let head = '';
  for await (const chunk of chunks) {
    if (isPause(chunk)) break;
    head += chunk;
    if (head.length >= length) break;
  }
  return head.slice(0, length);
}
