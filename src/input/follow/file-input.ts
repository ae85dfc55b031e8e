import { watch } from 'node:fs';
import type { ByteString } from '../../model/byte-string';
import { MILLISECOND, type Micros } from '../../model/time';
import { attempt } from '../attempt';
import { HEAD_BYTES, isPause, skipBytes, type Chunk, type Chunks, type Pause, type ReadOptions } from '../chunks';
import { decodeText } from '../decode';
import { FileJoiner } from '../file-joiner';
import type { Origin, SourceInput } from '../input';
import type { Log } from '../layouts';
import { deleted, rewritten, truncated } from '../messages';
import type { JudgedFile } from '../sources/files/folder';
import { isSameFile, stampOf, statIfPresent, type LogFile, type OpenFiles } from '../sources/files/log-file';
import { findRotated, stampRotated } from '../sources/rotation';
import { skippedNotice } from '../sources/skipped';

const HEADS_REMEMBERED = 16;
/** So many files are watched after rotation has moved them away, since a writer may not have let go of them. */
const EARLIER_FILES_WATCHED = 3;

/**
 * Reads a log's rotated files and then its live one as one run of bytes, and follows it from there. Files are known by
 * their content, not their names, so it finds its place again after any number of rotations, copies and compressions.
 */
export class FileInput implements SourceInput {
  readonly path: string;
  readonly origin: Origin | undefined;
  readonly files: readonly string[];
  readonly isPipe = false;
  readonly modified: Micros;
  readonly size: number;
  private readonly logFiles: readonly LogFile[];
  private readonly joiner: FileJoiner;
  private options!: ReadOptions;
  /** The file read last, how its content starts, and how much of that has been read. */
  private file!: LogFile;
  private head: ByteString = '';
  private length = 0;
  private readonly earlierHeads: ByteString[] = [];
  private earlierFiles: LogFile[] = [];
  /** An empty file has no content to be known by, so its copies are those that were not there at first. */
  private firstRotatedHeads: ByteString[] | undefined;

  constructor(
    { livePath, files, place }: Log<JudgedFile>,
    readonly isFromFolder: boolean,
    private readonly openFiles: OpenFiles,
  ) {
    this.path = livePath;
    this.joiner = new FileJoiner(files);
    this.origin = place?.origin;
    this.logFiles = files.map(({ file }) => file);
    this.files = files.map(({ path }) => path);
    this.modified = Math.round(this.logFiles.at(-1)!.stats.mtimeMs * MILLISECOND);
    this.size = files.reduce((total, { size }) => total + size, 0);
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
      if (this.length === 0) yield* this.catchUpWhileEmpty();
      // The new file is looked at before the old one is read to its end. The other order could miss the old one's last lines.
      const live = statIfPresent(this.path);
      if (!this.file.isCompressed) yield* this.track(this.file.rest(this.options));
      if (this.options.isFollowing()) yield* this.readLateLines();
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

  /** Lines can be written, copied away and truncated between two looks at an empty file. */
  private async *catchUpWhileEmpty(): AsyncGenerator<Chunk> {
    if (!this.firstRotatedHeads) {
      this.firstRotatedHeads = [];
      for (const file of this.openRotated()) this.firstRotatedHeads.push(await file.peek().finally(() => file.close()));
    } else if (this.options.isFollowing()) {
      yield* this.catchUp();
      const live = statIfPresent(this.path);
      const { stats } = this.file;
      if (this.length === 0 && isSameFile(live, stats) && live!.size === 0 && live!.mtimeMs !== stats.mtimeMs) {
        this.options.notice(truncated(this.path));
      }
    }
  }

  /** A writer may go on writing to a rotated file. Those lines are passed on only between whole lines of the live file. */
  private async *readLateLines(): AsyncGenerator<Chunk> {
    if (this.joiner.isMidLine) return;
    for (const file of this.earlierFiles) {
      if (!file.endsWithNewline()) continue;
      for await (const chunk of file.rest(this.options)) {
        if (!isPause(chunk)) yield* this.joiner.pass(chunk, false, this.options);
      }
      if (file.loss || file.isDeleted) this.forget(file);
    }
  }

  private forget(file: LogFile): void {
    file.close();
    this.earlierFiles = this.earlierFiles.filter((other) => other !== file);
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
      : rotated.filter(({ stats }) => this.length === 0 || stats.mtimeMs > mtimeMs);
    const oldHeads = own ? [] : [...this.earlierHeads, ...(this.firstRotatedHeads ?? [])].filter(Boolean);
    for (const file of rotated) if (file !== own && !newer.includes(file)) file.close();
    if (own) yield* this.readRemainder(own);
    for (const file of newer) {
      // An empty file could not be known again.
      const head = await file.peek();
      if (head === '' || oldHeads.some((old) => head.startsWith(old))) file.close();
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
    if (this.length > 0 && !this.file.loss && !this.file.isCompressed) this.earlierFiles.push(this.file);
    else this.file?.close();
    if (this.earlierFiles.length > EARLIER_FILES_WATCHED) this.forget(this.earlierFiles[0]!);
    this.file = file;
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
      this.length += bytes.length;
      yield* this.joiner.pass(chunk, this.length === bytes.length, this.options);
    }
    yield* this.joiner.flush();
  }

  private moveTo(file: LogFile): void {
    this.file.close();
    this.file = file;
  }

  private tryToOpen(path: string): LogFile | undefined {
    try {
      return statIfPresent(path)?.isFile() ? this.openFiles.open(path) : undefined;
    } catch {
      if (statIfPresent(path)) this.options.notice(skippedNotice('unreadable', [path]));
      return undefined;
    }
  }

  private stamp(): string {
    return [stampOf(statIfPresent(this.path)), ...[this.file, ...this.earlierFiles].map((file) => file.stamp())].join();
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
      const watcher = attempt(() => watch(path, check).on('error', () => undefined));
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
