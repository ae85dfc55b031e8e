import { constants, createReadStream, fstatSync, openSync, type Stats } from 'node:fs';
import type { Readable } from 'node:stream';
import { UserError } from '../../model/errors';
import { MILLISECOND } from '../../model/time';
import { toChunks, type Chunks, type Pause, type ReadOptions } from '../chunks';
import { type Input } from '../input';
import { decodeText } from '../decode';
import { decompress } from '../decompress';

/** After this many bytes, other inputs wait for this pipe again: it has a backlog. */
const BACKLOG_BYTES = 32 * 1024;

export function pipeInput(path: string, stream: Readable): Input {
  // Reading finds the error in `stream.errored`.
  stream.on('error', () => undefined);
  return {
    path,
    files: [],
    isPipe: true,
    modified: Date.now() * MILLISECOND,
    size: undefined,
    read: (options) => decodeText(decompress(readPipe(stream, options), path, options), path, options),
  };
}

/** With `< file` it is read as a pipe, but has the file's date and size, and no export may replace the file. */
export function standardInput(stream: Readable): Input {
  const input = pipeInput('stdin', stream);
  const stats = 'fd' in stream && stream.fd === 0 ? fstatSync(0) : undefined;
  if (stats?.isDirectory()) throw new UserError('Standard input is a folder. Name it without the "<".');
  if (!stats?.isFile()) return input;
  return { ...input, files: ['/dev/stdin'], modified: Math.round(stats.mtimeMs * MILLISECOND), size: stats.size };
}

/** Opens a named pipe, a process substitution or a device without blocking, so quitting never waits for a writer. */
export async function openSpecialFile(path: string, stats: Stats): Promise<Readable> {
  const { Socket } = await import('node:net');
  const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  return stats.isFIFO() ? new Socket({ fd, readable: true, writable: false }) : createReadStream(path, { fd });
}

/**
 * Other inputs wait for a pipe so that they can be merged in order, but for no more than `patienceMs` in all, so that
 * neither silence nor a trickle holds them up. After that the pipe pauses whenever it is empty.
 */
async function* readPipe(stream: Readable, options: ReadOptions): Chunks {
  const pause: Pause = { onMore: (listener) => whenReadable(stream, listener) };
  let patienceMs = options.patienceMs;
  let delivered = 0;
  // Without a listener the stream stays unread between waits, and its end is not noticed.
  stream.on('readable', () => undefined);
  for (;;) {
    const data = stream.read() as Buffer | string | null;
    if (data !== null) {
      const bytes = typeof data === 'string' ? Buffer.from(data) : data;
      options.count(bytes.length);
      delivered += bytes.length;
      if (delivered >= BACKLOG_BYTES) [patienceMs, delivered] = [options.patienceMs, 0];
      yield* toChunks(bytes, options.chunkBytes);
    } else if (stream.errored) throw stream.errored;
    else if (isOver(stream)) return;
    else {
      const start = performance.now();
      const hasMore = await waitForMore(stream, patienceMs);
      patienceMs = Math.max(0, patienceMs - (performance.now() - start));
      if (!hasMore) yield pause;
    }
  }
}

function isOver(stream: Readable): boolean {
  return stream.readableEnded || stream.destroyed;
}

function whenReadable(stream: Readable, listener: () => void): () => void {
  if (stream.readableLength > 0 || isOver(stream)) {
    const immediate = setImmediate(listener);
    return () => clearImmediate(immediate);
  }
  const events = ['readable', 'end', 'close'];
  for (const event of events) stream.on(event, listener);
  return () => events.forEach((event) => stream.off(event, listener));
}

function waitForMore(stream: Readable, timeoutMs: number): Promise<boolean> {
  return new Promise((resolve) => {
    const finish = (hasMore: boolean): void => {
      stopListening();
      clearTimeout(timer);
      resolve(hasMore);
    };
    const stopListening = whenReadable(stream, () => finish(true));
    // After a long stall timers run before input is read, so the pipe gets one more turn.
    const timer = setTimeout(() => setImmediate(finish, false), timeoutMs);
  });
}
