import { basename, posix } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { decodeUtf8 } from '../../../model/byte-string';
import { UserError } from '../../../model/errors';
import type { Micros } from '../../../model/time';
import { formatBytes, formatCount } from '../../../text/numbers';
import { CHUNK_BYTES, HEAD_BYTES, headOf, isPause, PEEK_OPTIONS, type Chunks, type ReadOptions } from '../../chunks';
import { archiveKindOf, skipHole } from '../../decode';
import { checkExpansion, decompress } from '../../decompress';
import type { SourceContext, SourceInput } from '../../input';
import { Bundle, joinRuns, toLogs } from '../../layouts';
import { MAX_ARCHIVE_DEPTH, MAX_ARCHIVE_MEMBERS } from '../../limits';
import { damagedArchive, percentDone } from '../../messages';
import { BundleState } from '../bundle-state';
import { isDocumentName, isToolFolder, judgeHead } from '../judge';
import { SkippedFiles } from '../skipped';
import { SpooledFile, spooledInput } from '../spooled-file';
import { unxz, type Bytes, type Member, type RandomAccess } from './formats';
import { findOutsideLinks } from './links';
import { tarMembers } from './tar';

/** Linux's. A tar member's name can be a megabyte long. */
const MAX_PATH_LENGTH = 4096;

interface Archive {
  readonly path: string;
  readonly modified: Micros;
  /** The file on this machine that holds it, if there is one. */
  readonly files?: readonly string[];
  readonly size?: number;
  /** Its own bytes. Without them, a zip is first copied to the spool. */
  readonly stored?: RandomAccess;
  /** Decompressed if it is gzip or zstd. */
  content(options: ReadOptions): Chunks;
}

/**
 * The logs in a tar, a zip or an xz file. They are copied to the spool, and a member's name is only ever a label, so
 * nothing is written where the archive chooses. Throws a UserError past a limit.
 */
export async function openArchive(archive: Archive, context: SourceContext): Promise<SourceInput[]> {
  const unpacker = new Unpacker(archive, context);
  await unpacker.unpackAll().finally(() => context.progress(undefined));
  const { logs, paths, links, state, skipped } = unpacker;
  const bundle = new Bundle([...paths.keys()], state);
  for (const path of findOutsideLinks(links, paths.keys())) skipped.add(path, 'link');
  for (const { path } of logs) if (bundle.isIrrelevant(path)) skipped.add(path);
  const relevant = logs.filter(({ path }) => !bundle.isIrrelevant(path));
  const joined = joinRuns(toLogs(relevant, bundle), ({ path }) => skipped.add(path, 'copy'));
  skipped.report(context);
  const files = archive.files ?? [];
  return joined
    .filter((log) => log.files.some(({ size }) => size > 0) || judgeHead(log.livePath, '', false).kind === 'log')
    .map(({ livePath, files: parts, place }) =>
      spooledInput(parts, { path: livePath, files, origin: place?.origin, isFromFolder: livePath !== archive.path }),
    )
    .concat(state.toInputs(bundle, archive.modified, files));
}

class Unpacker {
  readonly logs: SpooledFile[] = [];
  /** How many members have had each path. */
  readonly paths = new Map<string, number>();
  readonly state: BundleState;
  readonly skipped = new SkippedFiles('packedNotLog');
  /** Each symbolic link's target. */
  readonly links = new Map<string, string>();
  /** Inner archives wait until the outer one is done, because `unxz` reads one stream at a time. */
  private readonly nested: { file: SpooledFile; depth: number }[] = [];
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
    this.state = new BundleState(context, this.skipped);
    this.options = { ...PEEK_OPTIONS, chunkBytes: CHUNK_BYTES, notice: (notice) => context.notice(notice) };
  }

  async unpackAll(): Promise<void> {
    const { archive, options } = this;
    const { stored } = archive;
    const readAt: RandomAccess['readAt'] = (target, position) => this.count(stored!.readAt(target, position));
    const content = archive.content({ ...options, count: (bytes) => this.count(bytes) });
    await this.unpack(archive, bytesOf(content), stored && { size: stored.size, readAt });
    for (const { file, depth } of this.nested) {
      this.depth = depth;
      await this.unpack(file, bytesOf(file.chunks(CHUNK_BYTES)), file);
    }
  }

  private async unpack(
    { path, modified }: Pick<Archive, 'path' | 'modified'>,
    content: Bytes,
    stored?: RandomAccess,
  ): Promise<void> {
    const onDamage = (error: Error, member?: string): void =>
      this.context.notice(damagedArchive(member ? `${path}/${member}` : path, error));
    let [head, bytes] = await peek(content);
    if (archiveKindOf(head) === 'zip') {
      const { zipMembers } = await import('./zip');
      const file = stored ?? (await this.copyToSpool(path, modified, bytes));
      for await (const member of zipMembers({ file, path, modified }, onDamage, (count) => this.countMembers(count))) {
        await this.addMember(path, member);
      }
      return;
    }
    if (archiveKindOf(head) === 'xz') [head, bytes] = await peek(unxz(bytes, path, onDamage));
    if (archiveKindOf(head) !== 'tar') return this.addFile(path, modified, bytes, this.depth === 1);
    for await (const member of tarMembers(bytes, onDamage)) {
      this.countMembers(1);
      await this.addMember(path, member);
    }
  }

  private async addMember(archivePath: string, { name, modified, kind, bytes }: Member): Promise<void> {
    if (kind === 'other' || name.split('/').some(isToolFolder)) return;
    const path = archivePath + posix.normalize(`/${name.slice(-MAX_PATH_LENGTH)}`);
    // Talos gives two containers of one name the same path.
    const count = (this.paths.get(path) ?? 0) + 1;
    this.paths.set(path, count);
    if (isDocumentName(path)) this.skipped.add(path);
    else if (kind === 'link') this.links.set(path, decodeUtf8(await headOf(chunksOf(bytes), HEAD_BYTES)));
    else if (kind === 'unreadable') this.skipped.add(path, 'encrypted');
    else await this.addFile(count > 1 ? `${path}~${count}` : path, modified, bytes, false);
  }

  private async addFile(path: string, modified: Micros, raw: Bytes, isTrusted: boolean): Promise<void> {
    const [head, bytes] = await peek(bytesOf(skipHole(decompress(chunksOf(raw), path, this.options))));
    const verdict = judgeHead(path, head, isTrusted);
    // An empty file is kept for now, since it may be the live one by which others are known as rotated.
    if (verdict.kind === 'log' || head === '') this.logs.push(await this.copyToSpool(path, modified, bytes));
    else if (verdict.kind === 'state') await this.state.add(path, head, chunksOf(bytes));
    else if (verdict.kind === 'archive') {
      if (this.depth === MAX_ARCHIVE_DEPTH) this.refuse(`holds archives more than ${MAX_ARCHIVE_DEPTH} deep`);
      this.nested.push({ file: await this.copyToSpool(path, modified, bytes), depth: this.depth + 1 });
    } else {
      await bytes.return();
      if (verdict.kind === 'binary' && isTrusted) throw verdict.error;
      this.skipped.addJudged(path, verdict);
    }
  }

  private async copyToSpool(path: string, modified: Micros, bytes: Bytes): Promise<SpooledFile> {
    const file = new SpooledFile(path, modified, this.context.spool);
    for await (const piece of bytes) {
      checkExpansion(this.archive.path, this.packedBytes, (this.unpackedBytes += piece.length));
      file.append(piece);
      // Nothing else here waits for the event loop, which keys and Ctrl-C need.
      if (piece.length > HEAD_BYTES) await nextTurn();
    }
    return file;
  }

  private count(bytes: number): number {
    const { path, size } = this.archive;
    this.packedBytes += bytes;
    const task = `Unpacking ${basename(path)}`;
    const { packedBytes } = this;
    this.context.progress(size ? percentDone(task, packedBytes, size) : `${task}: ${formatBytes(packedBytes)}`);
    return bytes;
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
