import { closeSync, fstatSync, openSync, readSync, statSync, type Stats } from 'node:fs';
import type { ByteString } from '../../../model/byte-string';
import { MAX_OPEN_FILES } from '../../../model/limits';
import { attempt } from '../../attempt';
import { HEAD_BYTES, headOf, PEEK_OPTIONS, type Chunks, type ReadOptions, type StoredFile } from '../../chunks';
import { skipHole } from '../../decode';
import { decompress, isCompressed } from '../../decompress';

/** This many of the first and of the latest bytes are kept, to check later that the file has not been rewritten. */
const SAMPLE_BYTES = 512;

/** The files that are held open, which lets them be read to their end after they are renamed or deleted. */
export class OpenFiles {
  readonly descriptors = new Map<LogFile, number>();
  private isClosed = false;

  /** Throws if the file cannot be read. */
  open(path: string): LogFile {
    const fd = openSync(path, 'r');
    const file = new LogFile(path, fstatSync(fd), this);
    if (this.isClosed || this.descriptors.size >= MAX_OPEN_FILES) closeSync(fd);
    else this.descriptors.set(file, fd);
    return file;
  }

  close(): void {
    this.isClosed = true;
    for (const fd of this.descriptors.values()) closeSync(fd);
    this.descriptors.clear();
  }
}

/** A position in a regular file. Reads are synchronous: from the page cache that is several times cheaper. */
export class LogFile implements StoredFile {
  position = 0;
  /** Why the file cannot be read on from `position`. Only a file that is not held open can be `gone`. */
  loss: 'rewritten' | 'gone' | undefined;
  private first: ByteString = '';
  private latest: ByteString = '';
  private isRetained = false;

  constructor(
    readonly path: string,
    /** As of the last time that the file was opened or read to its end. */
    public stats: Stats,
    private readonly openFiles: OpenFiles,
  ) {}

  get isCompressed(): boolean {
    return isCompressed(this.first);
  }

  get isDeleted(): boolean {
    return this.loss === 'gone' || this.stats.nlink === 0;
  }

  /** All that an unread file holds, decompressed. */
  content(options: ReadOptions): Chunks {
    return skipHole(decompress(this.rest(options), this.path, options, this.stats.size));
  }

  /** The start of `content`. The file stays unread. */
  async peek(onDamage = PEEK_OPTIONS.notice): Promise<ByteString> {
    const head = await headOf(this.content({ ...PEEK_OPTIONS, notice: onDamage }), HEAD_BYTES);
    Object.assign(this, { position: 0, loss: undefined, first: '', latest: '' });
    return head;
  }

  /** The file's own bytes from `position` to its present end, without a hole at its start. */
  rest(options: ReadOptions): Chunks {
    return this.position === 0 ? skipHole(this.readOn(options)) : this.readOn(options);
  }

  /** Takes up where `other` stopped, if this file has the same bytes, as a copy of it does. */
  continueFrom(other: LogFile): boolean {
    const { position, first, latest } = other;
    const isCopy = this.holds(0, first) && this.holds(position - latest.length, latest);
    if (isCopy) Object.assign(this, { position, first, latest });
    return isCopy;
  }

  /** Changes whenever the file does, under whatever name. */
  stamp(): string {
    const fd = this.openFiles.descriptors.get(this);
    return stampOf(fd === undefined ? statIfPresent(this.path) : fstatSync(fd));
  }

  endsWithNewline(): boolean {
    const size = this.withDescriptor((fd) => fstatSync(fd).size) ?? 0;
    return size > 0 && this.holds(size - 1, '\n');
  }

  retain(): boolean {
    return (this.isRetained = this.openFiles.descriptors.has(this));
  }

  readAt(target: Uint8Array, position: number): number {
    return this.withDescriptor((fd) => readSync(fd, target, 0, target.length, position)) ?? 0;
  }

  textAt(position: number, length: number): ByteString {
    const buffer = Buffer.allocUnsafe(length);
    return buffer.toString('latin1', 0, this.readAt(buffer, position));
  }

  close(): void {
    const fd = this.openFiles.descriptors.get(this);
    if (!this.isRetained && this.openFiles.descriptors.delete(this)) closeSync(fd!);
  }

  private async *readOn(options: ReadOptions): Chunks {
    const buffer = Buffer.allocUnsafe(SAMPLE_BYTES + options.chunkBytes);
    for (let bytes; !this.loss && (bytes = this.withDescriptor((fd) => this.readNext(fd, buffer)));) {
      options.count(bytes.length);
      yield { bytes, file: this, offset: this.position - bytes.length };
    }
  }

  private readNext(fd: number, buffer: Buffer): Buffer | undefined {
    // One call reads the latest bytes again along with the new ones, so that no rewrite can come between the two.
    const start = this.latest.length;
    const end = readSync(fd, buffer, 0, start + buffer.length - SAMPLE_BYTES, this.position - start);
    const isIntact = end >= start && buffer.toString('latin1', 0, start) === this.latest;
    if (!isIntact || (end === start && !this.endsHere(fd))) this.loss = 'rewritten';
    if (this.loss || end === start) return undefined;
    this.position += end - start;
    this.latest = buffer.toString('latin1', Math.max(0, end - SAMPLE_BYTES), end);
    if (this.first === '') this.first = buffer.toString('latin1', 0, Math.min(end, SAMPLE_BYTES));
    return buffer.subarray(start, end);
  }

  /** False if the file has shrunk or has a new start. */
  private endsHere(fd: number): boolean {
    const stats = fstatSync(fd);
    if (stats.size < this.stats.size || !this.holds(0, this.first)) return false;
    this.stats = stats;
    return true;
  }

  private holds(position: number, text: ByteString): boolean {
    return this.textAt(position, text.length) === text;
  }

  private withDescriptor<Result>(action: (fd: number) => Result): Result | undefined {
    const held = this.openFiles.descriptors.get(this);
    if (held !== undefined) return action(held);
    if (!isSameFile(statIfPresent(this.path), this.stats)) {
      this.loss = 'gone';
      return undefined;
    }
    const fd = openSync(this.path, 'r');
    try {
      return action(fd);
    } finally {
      closeSync(fd);
    }
  }
}

/** A path that has become unreachable is as good as gone. */
export function statIfPresent(path: string): Stats | undefined {
  return attempt(() => statSync(path, { throwIfNoEntry: false }));
}

/** The same for every path to one file. */
export function identityOf({ dev, ino }: Stats): string {
  return `${dev}:${ino}`;
}

export function isSameFile(a: Stats | undefined, b: Stats): boolean {
  return a !== undefined && identityOf(a) === identityOf(b);
}

/** Differs after any change to the file, or to the names in the folder. */
export function stampOf(stats: Stats | undefined): string {
  return stats ? `${stats.ino} ${stats.size} ${stats.ctimeMs}` : '';
}
