import { watch, type FSWatcher } from 'node:fs';
import type { ByteString } from '../../model/byte-string';
import { MILLISECOND, type Micros } from '../../model/time';
import { isPause, skipBytes, type Chunk, type Chunks, type Pause, type ReadOptions } from '../chunks';
import { type Input } from '../input';
import { decodeText } from '../decode';
import { deleted, rewritten, truncated, unreadable } from '../messages';
import { HEAD_BYTES, isSameFile, stampOf, statIfPresent, type LogFile, type OpenFiles } from '../sources/log-file';
import { findRotated, stampRotated } from '../sources/rotation';

const HEADS_REMEMBERED = 16;
const NEWLINE = 0x0a;

/**
 * Reads a log's rotated files and then its live one as one run of bytes, and follows it from there. Files are known by
 * their content, not their names, so it finds its place again after any number of rotations, copies and compressions.
 */
export class FileInput implements Input {
  readonly files: readonly string[];
  readonly isPipe = false;
  readonly modified: Micros;
  readonly size: number;
  private options!: ReadOptions;
  /** The file read last, how its content starts, and how much of that has been read. */
  private file!: LogFile;
  private head: ByteString = '';
  private length = 0;
  private isMidLine = false;
  private readonly earlierHeads: ByteString[] = [];

  constructor(
    readonly path: string,
    /** Oldest first. */
    private readonly logFiles: readonly LogFile[],
    private readonly openFiles: OpenFiles,
  ) {
    this.files = logFiles.map(({ path }) => path);
    this.modified = Math.round(logFiles.at(-1)!.stats.mtimeMs * MILLISECOND);
    this.size = logFiles.reduce((total, { stats }) => total + stats.size, 0);
  }

  /** How the contents of the latest files start, by which they are known under other names. */
  get heads(): readonly ByteString[] {
    return [...this.earlierHeads, this.head].filter((head) => head !== '');
  }

  read(options: ReadOptions): Chunks {
    this.options = options;
    return decodeText(this.readFiles(), this.path, options);
  }

  /** Ends only if the live file is compressed. Otherwise it pauses whenever it has caught up. */
  private async *readFiles(): Chunks {
    for (const file of this.logFiles) {
      if (this.file) this.reportLoss();
      yield* this.readWhole(file);
    }
    if (this.file.isCompressed && this.file.path === this.path) return this.reportLoss();
    for (;;) {
      const stamp = this.stamp();
      // Once the new file has bytes, the writer is done with the old one, so the order of these two steps matters.
      const live = statIfPresent(this.path);
      if (!this.file.isCompressed) yield* this.track(this.file.rest(this.options));
      const isReplaced = this.file.loss !== undefined || !isSameFile(live, this.file.stats);
      if (isReplaced && this.options.isFollowing()) {
        yield* this.catchUp();
        if (live?.size && (yield* this.readReplacement())) continue;
      }
      if (!this.options.isFollowing() || (!live && this.file.isDeleted)) this.reportLoss();
      const isBehind = isReplaced && !this.options.isFollowing();
      yield untilChanged(this.path, () => isBehind || this.stamp() !== stamp, this.options.pollMs);
    }
  }

  /** Reads what rotation has moved out of the live file since the last look, and what it moves meanwhile. */
  private async *catchUp(): AsyncGenerator<Chunk> {
    let caughtUpWith: string | undefined;
    for (let stamp; (stamp = stampRotated(this.path)) !== caughtUpWith; caughtUpWith = stamp) {
      const rotated = this.openRotated();
      // A rotation or a compression that is under way can take a file from under us.
      if (stampRotated(this.path) === stamp) yield* this.readMissed(rotated);
      else for (const file of rotated) file.close();
    }
  }

  private async *readMissed(rotated: readonly LogFile[]): AsyncGenerator<Chunk> {
    const own = await this.findOwn(rotated);
    const { mtimeMs } = this.file.stats;
    const newer = own
      ? rotated.slice(rotated.indexOf(own) + 1)
      : rotated.filter(({ stats }) => stats.mtimeMs > mtimeMs);
    for (const file of rotated) if (file !== own && !newer.includes(file)) file.close();
    if (own) yield* this.readRemainder(own);
    for (const file of newer) {
      // An empty file could not be known again.
      if ((await file.peek()) === '') file.close();
      else yield* this.readWhole(file);
    }
  }

  /** All are opened at once, before their names can shift. */
  private openRotated(): LogFile[] {
    return findRotated(this.path).flatMap((path) => this.tryToOpen(path) ?? []);
  }

  /** The file read last, or a copy of it. */
  private async findOwn(rotated: readonly LogFile[]): Promise<LogFile | undefined> {
    for (const file of rotated.toReversed()) {
      if (!this.file.loss && isSameFile(file.stats, this.file.stats)) return file;
      if (this.head !== '' && (await file.peek()).startsWith(this.head)) return file;
    }
    return undefined;
  }

  private async *readRemainder(copy: LogFile): AsyncGenerator<Chunk> {
    const isInPlace = !this.file.isCompressed && copy.continueFrom(this.file);
    this.moveTo(copy);
    if (isInPlace) yield* this.track(copy.rest(this.options));
    else yield* this.track(skipBytes(copy.content(this.options), this.length));
  }

  /** Returns false if the live file is empty again, or cannot be opened, as before logrotate has set its owner. */
  private async *readReplacement(): AsyncGenerator<Chunk, boolean> {
    const file = this.tryToOpen(this.path);
    if (!file?.stats.size) {
      file?.close();
      return false;
    }
    if (this.file.loss === 'rewritten') this.options.notice(truncated(this.path));
    // rsync and editors replace a file with a longer copy of itself.
    else if (this.length > 0 && file.continueFrom(this.file)) {
      this.moveTo(file);
      return true;
    }
    yield* this.readWhole(file);
    return true;
  }

  private async *readWhole(file: LogFile): AsyncGenerator<Chunk> {
    this.moveTo(file);
    if (this.earlierHeads.push(this.head) > HEADS_REMEMBERED) this.earlierHeads.shift();
    this.head = '';
    this.length = 0;
    yield* this.track(file.content(this.options));
  }

  private async *track(content: Chunks): AsyncGenerator<Chunk> {
    for await (const chunk of content) {
      if (isPause(chunk)) continue;
      const { bytes } = chunk;
      if (this.length < HEAD_BYTES) this.head += bytes.toString('latin1', 0, HEAD_BYTES - this.length);
      if (this.length === 0 && this.isMidLine && RECORD_START.test(this.head)) yield { bytes: Buffer.from('\n') };
      this.length += bytes.length;
      this.isMidLine = bytes.at(-1) !== NEWLINE;
      yield chunk;
    }
  }

  private moveTo(file: LogFile): void {
    this.file?.close();
    this.file = file;
  }

  private tryToOpen(path: string): LogFile | undefined {
    try {
      return statIfPresent(path)?.isFile() ? this.openFiles.open(path) : undefined;
    } catch {
      if (statIfPresent(path)) this.options.notice(unreadable([path]));
      return undefined;
    }
  }

  private stamp(): string {
    return `${stampOf(statIfPresent(this.path))}, ${this.file.stamp()}`;
  }

  private reportLoss(): void {
    const { path, position, stats, loss, isDeleted } = this.file;
    if (loss === 'rewritten') this.options.notice(rewritten(path, position));
    else if (isDeleted) this.options.notice(deleted(path, position, stats.size));
  }
}

/**
 * Waits until `hasChanged`. The system's reports on `path` make that prompt. Polling covers what they miss: a path that
 * does not exist yet, a network file system, and a machine that has run out of watches.
 */
function untilChanged(path: string, hasChanged: () => boolean, pollMs: number): Pause {
  return {
    onMore(listener) {
      const check = (): void => {
        if (hasChanged()) listener();
      };
      const watcher = tryToWatch(path, check);
      const interval = setInterval(check, pollMs);
      const immediate = setImmediate(check);
      return () => {
        watcher?.close();
        clearInterval(interval);
        clearImmediate(immediate);
      };
    },
  };
}

function tryToWatch(path: string, listener: () => void): FSWatcher | undefined {
  try {
    return watch(path, listener).on('error', () => undefined);
  } catch {
    return undefined;
  }
}
