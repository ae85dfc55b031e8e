import {
  appendFile,
  closeSync,
  constants,
  fstatSync,
  fsync,
  openSync,
  rmSync,
  statSync,
  type BigIntStats,
} from 'node:fs';
import { link, open, realpath, rename } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { pipeline, Readable } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { isatty } from 'node:tty';
import { promisify } from 'node:util';
import { UserError, ENDING_SIGNALS } from '../model/errors';
import { escapeControls, escapeNonAscii } from '../text/escape';

export class FileExistsError extends UserError {}

type Chunks = Iterable<Buffer> | AsyncIterable<Buffer>;

interface WriteOptions {
  readonly force: boolean;
  /** Files that must survive. Redirected standard input always does. */
  readonly inputs: readonly string[];
  readonly signal?: AbortSignal;
}

/** Logs hold names, addresses and sometimes secrets. */
const OWNER_ONLY = 0o600;

const OTHER_PACKING = /\.(?:zst|xz|bz2|lz4|zip|7z|tar|tgz|tar\.gz)$/i;

/** The file appears complete or not at all, compressed if its name says so. A pipe or a device is never replaced. */
export async function writeExport(path: string, chunks: Chunks, options: WriteOptions): Promise<void> {
  if (OTHER_PACKING.test(path)) throw cannotWrite(path, 'kloupe compresses only with gzip. End the name in .gz.');
  if (/\.gz$/i.test(path)) chunks = gzip(chunks);
  try {
    const existing = statSync(path, { bigint: true, throwIfNoEntry: false });
    if (existing?.isDirectory() || path.endsWith('/')) throw cannotWrite(path, 'it is a folder. Add a file name.');
    if (existing?.isBlockDevice()) throw cannotWrite(path, 'it is a disk. Name a file.');
    if (existing && isInput(existing, options.inputs)) throw cannotWrite(path, 'it is an input. Choose another name.');
    if (existing && isStream(path, existing)) return await writeInto(path, chunks, options.signal);
    if (existing && !options.force) throw alreadyExists(path);
    await writeAndPublish(existing ? await realpath(path) : path, chunks, options);
  } catch (error) {
    throw explain(error, path);
  }
}

async function* gzip(chunks: Chunks): AsyncIterable<Buffer> {
  const { createGzip } = await import('node:zlib');
  // An error destroys the last stream, and so reaches whoever reads it.
  yield* pipeline(Readable.from(withPauses(chunks)), createGzip(), () => undefined);
}

/** An empty chunk is a pause in long work, in which keys and signals get their turn. */
async function* withPauses(chunks: Chunks): AsyncIterable<Buffer> {
  for await (const chunk of chunks) {
    if (chunk.length === 0) await setImmediate();
    yield chunk;
  }
}

/** Compares files rather than names, which sees through symbolic links, hard links and redirection. */
export function isInput(file: BigIntStats, inputs: readonly string[]): boolean {
  return file.isFile() && [0, ...inputs].some((input) => isSameFile(file, input));
}

function isSameFile(file: BigIntStats, other: string | number): boolean {
  try {
    const { dev, ino } =
      typeof other === 'number' ? fstatSync(other, { bigint: true }) : statSync(other, { bigint: true });
    return dev === file.dev && ino === file.ino;
  } catch {
    return false;
  }
}

/** `/dev/stdout` can lead to a regular file, which the shell holds open. */
function isStream(path: string, file: BigIntStats): boolean {
  return !file.isFile() || /^\/(?:dev|proc\/\w+)\/fd\//.test(path) || isSameFile(file, 1) || isSameFile(file, 2);
}

async function writeInto(path: string, chunks: Chunks, signal?: AbortSignal): Promise<void> {
  const file = await open(path, constants.O_WRONLY | constants.O_APPEND | constants.O_NOCTTY);
  try {
    await writeAll(file.fd, chunks, signal);
  } finally {
    await file.close();
  }
}

async function writeAndPublish(path: string, chunks: Chunks, { force, signal }: WriteOptions): Promise<void> {
  const temporary = join(dirname(path), `.kloupe-${process.pid}-${Math.random().toString(36).slice(2)}.tmp`);
  const discard = (): void => rmSync(temporary, { force: true });
  const stopWatching = beforeDying(discard);
  let fd: number | undefined;
  try {
    // Synchronously, so that no signal is handled between asking for the file and its being there to discard.
    fd = openSync(temporary, 'wx', OWNER_ONLY);
    await writeAll(fd, chunks, signal);
    await promisify(fsync)(fd);
    signal?.throwIfAborted();
    await (force ? rename(temporary, path) : publishAsNew(temporary, path));
  } finally {
    if (fd !== undefined) {
      discard();
      closeSync(fd);
    }
    stopWatching();
  }
}

/** Runs `cleanUp` if the process exits or is told to end, and then lets it end as it would have. */
function beforeDying(cleanUp: () => void): () => void {
  const stopWatching = (): void => {
    process.off('exit', cleanUp);
    for (const signal of ENDING_SIGNALS) process.off(signal, onSignal);
  };
  const onSignal = (signal: NodeJS.Signals): void => {
    cleanUp();
    stopWatching();
    process.kill(process.pid, signal);
  };
  process.on('exit', cleanUp);
  for (const signal of ENDING_SIGNALS) process.prependListener(signal, onSignal);
  return stopWatching;
}

/** Unlike a rename, a link fails if someone has taken the name meanwhile. */
async function publishAsNew(temporary: string, path: string): Promise<void> {
  try {
    await link(temporary, path);
  } catch {
    // FAT and some network file systems have no links. Creating the file claims the name, or fails in the same way.
    await (await open(path, 'wx', OWNER_ONLY)).close();
    await rename(temporary, path);
  }
}

async function writeAll(fd: number, chunks: Chunks, signal?: AbortSignal): Promise<void> {
  const isTerminal = isatty(fd);
  for await (const chunk of withPauses(chunks)) {
    signal?.throwIfAborted();
    if (chunk.length === 0) continue;
    await promisify(appendFile)(fd, isTerminal ? escapeNonAscii(escapeControls(chunk.toString())) : chunk);
  }
}

const CAUSES: Readonly<Record<string, string>> = {
  ENOENT: 'its folder does not exist. Create it, or choose another.',
  ENOTDIR: 'part of the path is not a folder. Choose another.',
  EACCES: 'permission denied. Choose a folder that you can write to.',
  EPERM: 'permission denied. Choose a folder that you can write to.',
  EROFS: 'the file system is read-only. Choose another folder.',
  ENOSPC: 'the disk is full. Free some space, or choose another disk.',
  EDQUOT: 'your disk quota is used up. Free some space, or choose another disk.',
  EFBIG: 'the file would be too large. Narrow the query.',
  ENAMETOOLONG: 'the name is too long. Choose a shorter one.',
  ELOOP: 'its symbolic links form a loop. Choose another name.',
};

/** Turns the system's refusal to write into a `UserError`, and leaves other errors as they are. */
export function explain(error: unknown, path: string): unknown {
  const { code, syscall } = error as NodeJS.ErrnoException;
  if (code === 'EEXIST') return alreadyExists(path);
  if (code === undefined || syscall === undefined) return error;
  return cannotWrite(path, CAUSES[code] ?? `the system reports ${code}. Choose another place.`);
}

function alreadyExists(path: string): FileExistsError {
  return new FileExistsError(`${path} already exists. Use --force to replace it, or choose another name.`);
}

function cannotWrite(path: string, cause: string): UserError {
  return new UserError(`Cannot write ${path}: ${cause}`);
}
