import { setImmediate as nextTurn } from 'node:timers/promises';
import type { ByteString } from '../model/byte-string';
import { CHUNK_BYTES, headOf, type Chunks, type Reading } from './chunks';
import { decompress } from './decode';
import type { LogFile } from './log-file';

/** Enough of a file's content to judge it by, and to know it again after it has been copied or compressed. */
export const HEAD_BYTES = 4096;

/** A writer that goes on at its old offset after logrotate's `copytruncate` leaves zeros up to there. */
const HOLE = /^\0{64,}/;

/** All that a file holds from its start, decompressed and without a leading hole. */
export function contentOf(file: LogFile, reading: Reading): Chunks {
  return decompress(restOf(file, reading), file.path, reading);
}

/** The file's own bytes from where it was left, up to its present end. */
export async function* restOf(file: LogFile, reading: Reading): Chunks {
  let isInHole = false;
  for (let chunk; (chunk = file.read(isInHole ? CHUNK_BYTES : reading.chunkBytes)) !== '';) {
    reading.count(chunk.length);
    if (isInHole || (file.position === chunk.length && HOLE.test(chunk))) {
      chunk = chunk.replace(/^\0+/, '');
      isInHole = chunk === '';
    }
    if (isInHole) await nextTurn();
    else yield chunk;
  }
}

/** The start of an unread file's content. The file stays unread. */
export async function peekContent(file: LogFile): Promise<ByteString> {
  const head = await headOf(contentOf(file, PEEKING), HEAD_BYTES);
  file.rewind();
  return head;
}

const PEEKING: Reading = {
  chunkBytes: HEAD_BYTES,
  patienceMs: 0,
  pollMs: 0,
  isFollowing: () => false,
  count: () => undefined,
  notice: () => undefined,
};
