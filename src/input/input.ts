import { fstatSync } from 'node:fs';
import type { Readable } from 'node:stream';
import type { ByteString } from '../model/byte-string';
import { UserError } from '../model/errors';
import { MILLISECOND, type Micros } from '../model/time';
import type { Chunks, Reading } from './chunks';
import { decodeText, decompress } from './decode';
import { FileReader } from './file-reader';
import type { LogFile, OpenFiles } from './log-file';
import { readPipe } from './pipe';

/** One log: a pipe, a file, or a live file with its rotated ones. */
export interface Input {
  /** As the user would write it; `stdin` for standard input. */
  readonly path: string;
  readonly files: readonly string[];
  /** A pipe's pause is never its end. A file's is, unless it is followed. */
  readonly isPipe: boolean;
  readonly modified: Micros;
  /** On disk. Unknown for a pipe. */
  readonly size: number | undefined;
  /** Its text. To be called once. */
  read(reading: Reading): Chunks;
  /** How the files that it read last start, by which they are known under other names. */
  heads(): readonly ByteString[];
}

export function fileInput(livePath: string, files: readonly LogFile[], openFiles: OpenFiles): Input {
  let reader: FileReader | undefined;
  return {
    path: livePath,
    files: files.map(({ path }) => path),
    isPipe: false,
    modified: Math.round(files.at(-1)!.stats.mtimeMs * MILLISECOND),
    size: files.reduce((total, { stats }) => total + stats.size, 0),
    read(reading) {
      reader = new FileReader(livePath, files, openFiles, reading);
      return decodeText(reader.read(), livePath);
    },
    heads: () => reader?.heads ?? [],
  };
}

export function pipeInput(path: string, stream: Readable): Input {
  // Reading finds the error in `stream.errored`.
  stream.on('error', () => undefined);
  return {
    path,
    files: [],
    isPipe: true,
    modified: Date.now() * MILLISECOND,
    size: undefined,
    read: (reading) => decodeText(decompress(readPipe(stream, reading), path, reading), path),
    heads: () => [],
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
