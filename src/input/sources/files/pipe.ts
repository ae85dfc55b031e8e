import { constants, createReadStream, fstatSync, openSync, type Stats } from 'node:fs';
import type { Readable } from 'node:stream';
import { UserError } from '../../../model/errors';
import { MILLISECOND } from '../../../model/time';
import { CHUNK_BYTES, lookAhead, type Chunks, type ReadOptions } from '../../chunks';
import { ARCHIVE_SIGNATURE_BYTES, archiveKindOf, decodeText, skipHole } from '../../decode';
import { decompress } from '../../decompress';
import type { SourceContext, SourceInput } from '../../input';
import { readPipe } from '../stream';

/** If the pipe turns out to carry an archive, it has no text itself, and the archive's logs are added as inputs. */
export function pipeInput(path: string, stream: Readable, context: SourceContext): SourceInput {
  // Reading finds the error in `stream.errored`.
  stream.on('error', () => undefined);
  const modified = Date.now() * MILLISECOND;

  async function* read(options: ReadOptions): Chunks {
    let { count } = options;
    const raw = readPipe(stream, { ...options, count: (bytes) => count(bytes) });
    const [head, content] = yield* lookAhead(skipHole(decompress(raw, path, options)), ARCHIVE_SIGNATURE_BYTES);
    if (!archiveKindOf(head)) return yield* decodeText(content, path, options);
    const { openArchive } = await import('../archive/unpack');
    // From here the unpacking shows the progress, and the logs inside count for themselves.
    const countedBy = (unpacking: ReadOptions): Chunks => {
      count = unpacking.count;
      return content;
    };
    const inputs = await openArchive({ path, modified, content: countedBy }, context);
    if (inputs.length === 0) throw new UserError(`Found no logs in the archive on ${path}.`);
    context.add(inputs);
  }
  return { path, files: [], isFromFolder: false, isPipe: true, modified, size: undefined, read };
}

/** With `< file` it is read as a pipe, but has the file's date and size, and no export may replace the file. */
export function standardInput(stream: Readable, context: SourceContext): SourceInput {
  const input = pipeInput('stdin', stream, context);
  const stats = 'fd' in stream && stream.fd === 0 ? fstatSync(0) : undefined;
  if (stats?.isDirectory()) throw new UserError('Standard input is a folder. Name it without the "<".');
  if (!stats?.isFile()) return input;
  return { ...input, files: ['/dev/stdin'], modified: Math.round(stats.mtimeMs * MILLISECOND), size: stats.size };
}

/** Opens a named pipe, a process substitution or a device without blocking, so quitting never waits for a writer. */
export async function openSpecialFile(path: string, stats: Stats): Promise<Readable> {
  const { Socket } = await import('node:net');
  const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  return stats.isFIFO()
    ? new Socket({ fd, readable: true, writable: false })
    : createReadStream(path, { fd, highWaterMark: CHUNK_BYTES });
}
