import { closeSync, createReadStream, openSync, readSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import type { Readable } from 'node:stream';
import type { ByteString } from '../model/byte-string';
import { MILLISECOND, type Micros } from '../model/time';
import { refuseBinary } from './binary';
import { CHUNK_BYTES, cutUp, IDLE, type Chunks } from './chunks';
import { toReadError } from './read-error';

export interface Input {
  readonly name: string;
  readonly modified: Micros;
  /** Unknown for a pipe. */
  readonly size: number | undefined;
  readonly chunks: Chunks;
}

const IDLE_MS = 100;
const buffer = Buffer.allocUnsafeSlow(CHUNK_BYTES);

/** Throws a UserError for a missing, unreadable or binary file. */
export function openInput(path: string, stdin: NodeJS.ReadableStream | undefined, signal: AbortSignal): Input {
  if (path === '-') return openPipe((stdin ?? process.stdin) as Readable, 'stdin', signal);
  try {
    const stats = statSync(path);
    if (!stats.isFile() && !stats.isDirectory()) return openPipe(createReadStream(path), basename(path), signal);
    const fd = openSync(path, 'r');
    signal.addEventListener('abort', () => closeSync(fd));
    refuseBinary(readAt(fd, 0), path);
    const modified = Math.round(stats.mtimeMs * MILLISECOND);
    return { name: basename(path), modified, size: stats.size, chunks: readFile(fd) };
  } catch (error) {
    throw toReadError(error, path);
  }
}

function readAt(fd: number, position: number): ByteString {
  return buffer.toString('latin1', 0, readSync(fd, buffer, 0, CHUNK_BYTES, position));
}

async function* readFile(fd: number): Chunks {
  for (let position = 0, chunk; (chunk = readAt(fd, position)) !== ''; position += chunk.length) yield chunk;
}

function openPipe(stream: Readable, name: string, signal: AbortSignal): Input {
  signal.addEventListener('abort', () => stream.destroy());
  return { name, modified: Date.now() * MILLISECOND, size: undefined, chunks: readPipe(stream, name) };
}

async function* readPipe(stream: Readable, name: string): Chunks {
  const reader = stream[Symbol.asyncIterator]();
  for (let isFirst = true; ; isFirst = false) {
    const next = reader.next();
    let timer: NodeJS.Timeout | undefined;
    const silence = new Promise((resolve) => (timer = setTimeout(resolve, IDLE_MS, IDLE)));
    if ((await Promise.race([next, silence]).finally(() => clearTimeout(timer))) === IDLE) yield IDLE;
    const { done, value } = await next;
    if (done) return;
    const bytes = typeof value === 'string' ? Buffer.from(value) : (value as Buffer);
    if (isFirst) refuseBinary(bytes.toString('latin1', 0, CHUNK_BYTES), name);
    yield* cutUp(bytes);
  }
}
