import type { ByteString } from '../model/byte-string';

/** Strings of this size die in the young generation, and take a fraction of a millisecond to parse. */
export const CHUNK_BYTES = 64 * 1024;

/** The input has nothing more for now. The next chunk can be a long time coming, or never come. */
export const IDLE = Symbol('idle');

export type Chunk = ByteString | typeof IDLE;

/** An input's bytes, cut anywhere. No chunk is empty. */
export type Chunks = AsyncGenerator<Chunk, void, void>;

export function* cutUp(bytes: Buffer): Generator<ByteString> {
  for (let start = 0; start < bytes.length; start += CHUNK_BYTES) {
    yield bytes.toString('latin1', start, start + CHUNK_BYTES);
  }
}
