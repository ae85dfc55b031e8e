import { constants, createReadStream, openSync, type Stats } from 'node:fs';
import type { Readable } from 'node:stream';
import { cutUp, type Chunks, type Pause, type Reading } from './chunks';

/** A pipe that delivers this much has a backlog, and earns patience again. */
const BACKLOG_BYTES = 32 * 1024;

/** Opens a named pipe, a process substitution or a device without blocking, so quitting never waits for a writer. */
export async function openSpecialFile(path: string, stats: Stats): Promise<Readable> {
  const { Socket } = await import('node:net');
  const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  return stats.isFIFO() ? new Socket({ fd, readable: true, writable: false }) : createReadStream(path, { fd });
}

/**
 * Other inputs wait for a pipe so that they can be merged in order. The waits add up, so neither silence nor a steady
 * trickle holds them for longer than the pipe's patience: after that it pauses whenever it is empty.
 */
export async function* readPipe(stream: Readable, reading: Reading): Chunks {
  const pause: Pause = { onMore: (listener) => whenReadable(stream, listener) };
  let patienceMs = reading.patienceMs;
  let delivered = 0;
  // Without a listener the stream stays unread between waits, and its end is not noticed.
  stream.on('readable', () => undefined);
  for (;;) {
    const data = stream.read() as Buffer | string | null;
    if (data !== null) {
      const bytes = typeof data === 'string' ? Buffer.from(data) : data;
      reading.count(bytes.length);
      delivered += bytes.length;
      if (delivered >= BACKLOG_BYTES) [patienceMs, delivered] = [reading.patienceMs, 0];
      yield* cutUp(bytes, reading.chunkBytes);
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
