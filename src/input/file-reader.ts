import { detach, type ByteString } from '../model/byte-string';
import { isPause, type Chunks, type Reading } from './chunks';
import { untilChanged } from './file-changes';
import { contentOf, HEAD_BYTES, peekContent, restOf } from './file-content';
import { isSameFile, stampOf, statIfPresent } from './file-stats';
import type { LogFile, OpenFiles } from './log-file';
import { fateOf, truncated, unreadable } from './notices';
import { findRotated, stampRotated } from './rotation';

/** klog, an ISO date, JSON or syslog. A file that starts otherwise may go on with the last line of the one before. */
const RECORD_START = /^([IWEF]\d{4} \d\d:|\d{4}-\d\d-\d\d[T ]|\{"|\w{3} [ \d]\d \d\d:)/;
const HEADS_REMEMBERED = 16;

/**
 * Reads a log's rotated files and then its live one as one run of bytes, and follows it from there. Files are known by
 * their content, not their names, so it finds its place again after any number of rotations, copies and compressions.
 */
export class FileReader {
  /** The file read last, how its content starts, and how much of that has been read. */
  private file!: LogFile;
  private head: ByteString = '';
  private length = 0;
  private isMidLine = false;
  private readonly earlierHeads: ByteString[] = [];

  constructor(
    private readonly livePath: string,
    /** Oldest first. */
    private readonly files: readonly LogFile[],
    private readonly openFiles: OpenFiles,
    private readonly reading: Reading,
  ) {}

  /** How the contents of the latest files start. */
  get heads(): readonly ByteString[] {
    return [...this.earlierHeads, this.head].filter((head) => head !== '');
  }

  /** Ends only if the live file is an archive. Otherwise it pauses whenever it has caught up. */
  async *read(): Chunks {
    for (const file of this.files) {
      if (this.file) this.reportFate();
      yield* this.readWhole(file);
    }
    if (this.file.isArchive && this.file.path === this.livePath) return this.reportFate();
    for (;;) {
      const stamp = this.stamp();
      // Once the new file has bytes, the writer is done with the old one, so the order of these two steps matters.
      const live = statIfPresent(this.livePath);
      if (!this.file.isArchive) yield* this.track(restOf(this.file, this.reading));
      const isReplaced = this.file.loss !== undefined || !isSameFile(live, this.file.stats);
      if (isReplaced && this.reading.isFollowing()) {
        yield* this.catchUp();
        if (live?.size && (yield* this.readReplacement())) continue;
      }
      if (!this.reading.isFollowing() || (!live && this.file.isDeleted)) this.reportFate();
      const isBehind = isReplaced && !this.reading.isFollowing();
      yield untilChanged(this.livePath, () => isBehind || this.stamp() !== stamp, this.reading.pollMs);
    }
  }

  /** Reads what rotation has moved out of the live file since the last look, and what it moves meanwhile. */
  private async *catchUp(): AsyncGenerator<ByteString> {
    let caughtUpWith: string | undefined;
    for (let stamp; (stamp = stampRotated(this.livePath)) !== caughtUpWith; caughtUpWith = stamp) {
      const rotated = this.openRotated();
      // A rotation or a compression that is under way can take a file from under us.
      if (stampRotated(this.livePath) === stamp) yield* this.readMissed(rotated);
      else for (const file of rotated) file.close();
    }
  }

  private async *readMissed(rotated: readonly LogFile[]): AsyncGenerator<ByteString> {
    const own = await this.findOwn(rotated);
    const { mtimeMs } = this.file.stats;
    const newer = own
      ? rotated.slice(rotated.indexOf(own) + 1)
      : rotated.filter(({ stats }) => stats.mtimeMs > mtimeMs);
    for (const file of rotated) if (file !== own && !newer.includes(file)) file.close();
    if (own) yield* this.readRemainder(own);
    for (const file of newer) {
      // An empty file could not be known again.
      if ((await peekContent(file)) === '') file.close();
      else yield* this.readWhole(file);
    }
  }

  /** All are opened at once, before their names can shift. */
  private openRotated(): LogFile[] {
    return findRotated(this.livePath).flatMap((path) => this.tryToOpen(path) ?? []);
  }

  /** The file read last, or a copy of it. */
  private async findOwn(rotated: readonly LogFile[]): Promise<LogFile | undefined> {
    for (const file of rotated.toReversed()) {
      if (!this.file.loss && isSameFile(file.stats, this.file.stats)) return file;
      if (this.head !== '' && (await peekContent(file)).startsWith(this.head)) return file;
    }
    return undefined;
  }

  private async *readRemainder(copy: LogFile): AsyncGenerator<ByteString> {
    const isInPlace = !this.file.isArchive && copy.continueFrom(this.file);
    this.moveTo(copy);
    if (isInPlace) yield* this.track(restOf(copy, this.reading));
    else yield* this.track(skip(contentOf(copy, this.reading), this.length));
  }

  /** Returns false if the live file is empty again, or cannot be opened, as before logrotate has set its owner. */
  private async *readReplacement(): AsyncGenerator<ByteString, boolean> {
    const file = this.tryToOpen(this.livePath);
    if (!file?.stats.size) {
      file?.close();
      return false;
    }
    if (this.file.loss === 'rewritten') this.reading.notice(truncated(this.livePath));
    // rsync and editors replace a file with a longer copy of itself.
    else if (this.length > 0 && file.continueFrom(this.file)) {
      this.moveTo(file);
      return true;
    }
    yield* this.readWhole(file);
    return true;
  }

  private async *readWhole(file: LogFile): AsyncGenerator<ByteString> {
    this.moveTo(file);
    if (this.earlierHeads.push(this.head) > HEADS_REMEMBERED) this.earlierHeads.shift();
    this.head = '';
    this.length = 0;
    yield* this.track(contentOf(file, this.reading));
  }

  private async *track(content: Chunks): AsyncGenerator<ByteString> {
    for await (const chunk of content) {
      if (isPause(chunk)) continue;
      if (this.length === 0 && this.isMidLine && RECORD_START.test(chunk)) yield '\n';
      if (this.length < HEAD_BYTES) this.head = detach((this.head + chunk).slice(0, HEAD_BYTES));
      this.length += chunk.length;
      this.isMidLine = !chunk.endsWith('\n');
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
      if (statIfPresent(path)) this.reading.notice(unreadable([path]));
      return undefined;
    }
  }

  private stamp(): string {
    return `${stampOf(statIfPresent(this.livePath))}, ${this.file.stamp()}`;
  }

  private reportFate(): void {
    const notice = fateOf(this.file);
    if (notice) this.reading.notice(notice);
  }
}

async function* skip(content: Chunks, length: number): Chunks {
  let left = length;
  for await (const chunk of content) {
    if (isPause(chunk)) continue;
    if (chunk.length > left) yield chunk.slice(left);
    left = Math.max(0, left - chunk.length);
  }
}
