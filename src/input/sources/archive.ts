import { on } from 'node:events';
import { basename, posix } from 'node:path';
import { Readable } from 'node:stream';
import { UserError } from '../../model/errors';
import { MILLISECOND, type Micros } from '../../model/time';
import { formatBytes, formatCount } from '../../text/numbers';
import { CHUNK_BYTES, HEAD_BYTES, isPause, PEEK_OPTIONS, type Chunks, type ReadOptions } from '../chunks';
import { archiveKindOf } from '../decode';
import { checkExpansion, decompress } from '../decompress';
import type { SourceContext, SourceInput } from '../input';
import { Bundle, joinRuns, toLogs } from '../layouts';
import { MAX_ARCHIVE_DEPTH, MAX_ARCHIVE_MEMBERS } from '../limits';
import { copiesSkipped, damagedArchive, notLogs, unreadable } from '../messages';
import { isDocumentName, judgeHead } from './judge';
import { SpooledFile, spooledInput } from './spool';

const FILE_TYPE = 0o170000;
const SYMBOLIC_LINK = 0o120000;

/** Each buffer is the receiver's to keep. */
type Bytes = AsyncIterable<Buffer>;

export interface Archive {
  readonly path: string;
  readonly modified: Micros;
  /** The file on this machine that holds it, if there is one. */
  readonly files?: readonly string[];
  readonly size?: number;
  /** Without it, a zip is first copied to the spool. */
  readonly readAt?: (target: Uint8Array, position: number) => number;
  /** Decompressed if it is gzip or zstd. */
  content(options: ReadOptions): Chunks;
}

/**
 * The logs in a tar, a zip or an xz file. They are copied to the spool, and a member's name is only ever a label, so
 * nothing is written where the archive chooses. Throws a UserError past a limit.
 */
export async function openArchive(archive: Archive, context: SourceContext): Promise<SourceInput[]> {
  const unpacker = new Unpacker(archive, context);
  try {
    await unpacker.unpackAll();
  } finally {
    context.progress(undefined);
  }
  const { logs, copies } = joinRuns(toLogs(unpacker.logs, new Bundle([...unpacker.paths])));
  if (copies.length > 0) context.notice(copiesSkipped(copies.map(({ path }) => path)));
  if (unpacker.notLogs.length > 0) context.notice(notLogs(unpacker.notLogs, 'Unpack one and name it to read it.'));
  if (unpacker.unreadable.length > 0) {
    context.notice(unreadable(unpacker.unreadable, 'They are encrypted, or not compressed with deflate: use "unzip".'));
  }
  return logs
    .filter(({ files }) => files.some(({ size }) => size > 0))
    .map(({ livePath, files, place }) =>
      spooledInput(files, {
        path: livePath,
        files: archive.files ?? [],
        origin: place?.origin,
        isFromFolder: livePath !== archive.path,
      }),
    );
}

class Unpacker {
  readonly logs: SpooledFile[] = [];
  readonly paths = new Set<string>();
  readonly notLogs: string[] = [];
  readonly unreadable: string[] = [];
  /** Each waits until the one round it is done, since the xz library reads one stream at a time. */
  private readonly nested: { file: SpooledFile; depth: number }[] = [];
  private readonly repeats = new Map<string, number>();
  private readonly options: ReadOptions;
  private members = 0;
  private packedBytes = 0;
  private unpackedBytes = 0;
  /** Of the archive that is being unpacked. */
  private depth = 1;

  constructor(
    private readonly archive: Archive,
    private readonly context: SourceContext,
  ) {
    this.options = { ...PEEK_OPTIONS, chunkBytes: CHUNK_BYTES, notice: (notice) => context.notice(notice) };
  }

  async unpackAll(): Promise<void> {
    const { archive, options } = this;
    await this.unpack(archive, bytesOf(archive.content({ ...options, count: (bytes) => this.count(bytes) })));
    for (const { file, depth } of this.nested) {
      this.depth = depth;
      await this.unpack(file, bytesOf(file.chunks(CHUNK_BYTES)));
    }
  }

  private async unpack(archive: Omit<Archive, 'content'>, content: Bytes): Promise<void> {
    const { path, modified } = archive;
    try {
      const [head, bytes] = await peek(content);
      const kind = archiveKindOf(head);
      if (kind === 'tar') await this.readTar(path, bytes);
      else if (kind === 'zip') await this.readZip(archive, bytes);
      else {
        const [inner, unpacked] = await peek(this.unxz(path, bytes));
        if (archiveKindOf(inner) === 'tar') await this.readTar(path, unpacked);
        else await this.addFile(path, modified, unpacked, this.depth === 1);
      }
    } catch (error) {
      // The libraries' errors have no type of their own.
      if (error instanceof UserError || (error as NodeJS.ErrnoException).syscall) throw error;
      this.context.notice(damagedArchive(path, error as Error));
    }
  }

  private async readTar(path: string, bytes: Bytes): Promise<void> {
    const { Parser } = await import('tar/parse');
    const parser = new Parser();
    let damage: Error | undefined = new Error('unexpected end of file');
    let warning: Error | undefined;
    parser.on('eof', () => (damage = undefined));
    parser.on('warn', (_code, message) => (warning ??= new Error(message)));
    // An entry that is not drained holds up the parser, and so the input, until its turn.
    const entries = on(parser, 'entry');
    parser.on('end', () => parser.emit('entry', undefined));
    const source = Readable.from(bytes, { objectMode: false });
    let failure: unknown;
    source.on('error', (error) => ((failure = error), parser.end()));
    source.pipe(parser as unknown as NodeJS.WritableStream);
    try {
      for await (const [entry] of entries) {
        if (!entry) break;
        this.countMembers(1);
        // A link's target is a member too, or lies outside the archive.
        if (/^(Old|Contiguous)?File$/.test(entry.type)) {
          const modified = (entry.mtime?.getTime() ?? Date.now()) * MILLISECOND;
          await this.addMember(path, entry.path, modified, leftOpen(entry));
        }
        entry.resume();
      }
    } finally {
      source.destroy();
    }
    if (failure ?? warning ?? damage) throw failure ?? warning ?? damage;
  }

  private async readZip(archive: Omit<Archive, 'content'>, bytes: Bytes): Promise<void> {
    const [yauzl, crc] = await Promise.all([import('yauzl'), import('crc-32')]);
    const isInPlace = archive.readAt && archiveKindOf(readRange(archive, 0, 4).toString('latin1')) === 'zip';
    const file = isInPlace ? archive : await this.copyToSpool(archive.path, archive.modified, bytes);
    const count = (bytes: number): void => void (file === this.archive && this.count(bytes));
    class Reader extends yauzl.default.RandomAccessReader {
      override _readStreamForRange(start: number, end: number): Readable {
        function* read(): Generator<Buffer> {
          for (let at = start; at < end; at += CHUNK_BYTES) {
            count(Math.min(CHUNK_BYTES, end - at));
            yield readRange(file, at, Math.min(CHUNK_BYTES, end - at));
          }
        }
        return Readable.from(read(), { objectMode: false });
      }
    }
    // Left to decode the names, the library refuses a whole archive for one that starts with a slash.
    const zip = await yauzl.default
      .fromRandomAccessReaderPromise(new Reader(), file.size!, { decodeStrings: false, autoClose: false })
      .catch(() => {
        throw new UserError(
          `${archive.path} is a zip archive with no index, as when it is cut off. Copy it again, or mend it with "zip -FF".`,
        );
      });
    this.countMembers(zip.entryCount);
    for await (const entry of zip.eachEntry()) {
      const name = entry.fileNameRaw.toString().replaceAll('\\', '/');
      const path = `${archive.path}/${name}`;
      if (name.endsWith('/') || ((entry.externalFileAttributes >>> 16) & FILE_TYPE) === SYMBOLIC_LINK) continue;
      if (!entry.canDecodeFileData()) {
        this.unreadable.push(path);
        continue;
      }
      const notice = this.options.notice;
      async function* checked(): Bytes {
        let checksum = 0;
        try {
          for await (const bytes of await zip.openReadStreamPromise(entry)) {
            checksum = crc.default.buf(bytes, checksum);
            yield bytes;
          }
          if (checksum >>> 0 !== entry.crc32) throw new Error('wrong checksum');
        } catch (error) {
          notice(damagedArchive(path, error as Error));
        }
      }
      await this.addMember(archive.path, name, entry.getLastModDate().getTime() * MILLISECOND, checked());
    }
  }

  private async *unxz(path: string, bytes: Bytes): Bytes {
    const { XzReadableStream } = (await import('xz-decompress')).default;
    let [packed, unpacked, isAtEnd] = [0, 0, false];
    async function* counted(): Bytes {
      for await (const piece of bytes) {
        packed += piece.length;
        yield piece;
      }
      isAtEnd = true;
    }
    try {
      for await (const piece of new XzReadableStream(
        Readable.toWeb(Readable.from(counted(), { highWaterMark: 1 })) as ReadableStream,
      )) {
        checkExpansion(path, packed, (unpacked += piece.length));
        if (piece.length > 0) yield Buffer.from(piece.buffer, piece.byteOffset, piece.length);
      }
    } catch (error) {
      if (error instanceof UserError) throw error;
      // The codes are those of xz-embedded's xz_ret.
      const code = /code (\d+)/.exec((error as Error).message)?.[1];
      if (code === '2' || code === '6')
        throw new UserError(`${path} uses an xz option that kloupe lacks. Pipe it in with "xzcat".`);
      this.context.notice(
        damagedArchive(path, code === '8' && isAtEnd ? new Error('unexpected end') : (error as Error)),
      );
    }
  }

  private async addMember(archivePath: string, name: string, modified: Micros, bytes: Bytes): Promise<void> {
    const path = archivePath + posix.normalize(`/${name}`);
    // Talos gives two containers of one name the same path.
    const count = (this.repeats.get(path) ?? 0) + 1;
    this.repeats.set(path, count);
    this.paths.add(path);
    if (isDocumentName(path)) this.notLogs.push(path);
    else await this.addFile(count > 1 ? `${path}~${count}` : path, modified, bytes, false);
  }

  private async addFile(path: string, modified: Micros, raw: Bytes, isTrusted: boolean): Promise<void> {
    const [head, bytes] = await peek(bytesOf(decompress(chunksOf(raw), path, this.options)));
    const verdict = judgeHead(path, head, isTrusted);
    if (verdict.kind === 'log' || (verdict.kind === 'empty' && head === ''))
      this.logs.push(await this.copyToSpool(path, modified, bytes));
    else if (verdict.kind === 'archive') {
      if (this.depth === MAX_ARCHIVE_DEPTH) this.refuse(`holds archives more than ${MAX_ARCHIVE_DEPTH} deep`);
      this.nested.push({ file: await this.copyToSpool(path, modified, bytes), depth: this.depth + 1 });
    } else {
      await bytes.return();
      if (verdict.kind === 'binary' && isTrusted) throw verdict.error;
      if (verdict.kind !== 'empty') this.notLogs.push(path);
    }
  }

  private async copyToSpool(path: string, modified: Micros, bytes: Bytes): Promise<SpooledFile> {
    const file = new SpooledFile(path, modified, this.context.spool);
    for await (const piece of bytes) {
      checkExpansion(this.archive.path, this.packedBytes, (this.unpackedBytes += piece.length));
      file.append(piece);
    }
    return file;
  }

  private count(bytes: number): void {
    const { path, size } = this.archive;
    this.packedBytes += bytes;
    const done = size
      ? `${Math.min(100, Math.floor((100 * this.packedBytes) / size))}%`
      : formatBytes(this.packedBytes);
    this.context.progress(`Unpacking ${basename(path)}: ${done}`);
  }

  private countMembers(count: number): void {
    this.members += count;
    if (this.members > MAX_ARCHIVE_MEMBERS) this.refuse(`has more than ${formatCount(MAX_ARCHIVE_MEMBERS)} members`);
  }

  private refuse(reason: string): never {
    throw new UserError(`${this.archive.path} ${reason}. Unpack the part that you need, and open that.`);
  }
}

/** Waits through pauses: an archive is of no use until it is whole. */
async function* bytesOf(chunks: Chunks): AsyncGenerator<Buffer, void, void> {
  for await (const chunk of chunks) {
    if (!isPause(chunk)) yield chunk.file ? Buffer.from(chunk.bytes) : chunk.bytes;
    else {
      let stopWaiting!: () => void;
      await new Promise<void>((resolve) => (stopWaiting = chunk.onMore(resolve)));
      stopWaiting();
    }
  }
}

async function* chunksOf(pieces: Bytes): Chunks {
  for await (const bytes of pieces) yield { bytes };
}

/** Leaving a loop over a stream destroys it, and a tar entry must be drained instead. */
async function* leftOpen(stream: Bytes): Bytes {
  const iterator = stream[Symbol.asyncIterator]();
  for (let next; !(next = await iterator.next()).done;) yield next.value;
}

/** The first bytes, and all the bytes from the beginning again. */
async function peek(bytes: Bytes): Promise<[string, AsyncGenerator<Buffer, void, void>]> {
  const iterator = bytes[Symbol.asyncIterator]();
  let head: Buffer = Buffer.alloc(0);
  async function* replay(): AsyncGenerator<Buffer, void, void> {
    try {
      for (let next; head.length < HEAD_BYTES && !(next = await iterator.next()).done;) {
        head = Buffer.concat([head, next.value]);
      }
      yield head;
      if (head.length > 0) yield head;
      yield* { [Symbol.asyncIterator]: () => iterator };
    } finally {
      await iterator.return?.();
    }
  }
  const all = replay();
  await all.next();
  return [head.toString('latin1', 0, HEAD_BYTES), all];
}

function readRange(file: Pick<Archive, 'readAt'>, position: number, length: number): Buffer {
  const buffer = Buffer.allocUnsafe(length);
  return buffer.subarray(0, file.readAt!(buffer, position));
}
