import { closeSync, fstatSync, openSync, readSync, type Stats } from 'node:fs';
import type { ByteString } from '../model/byte-string';
import { MAX_OPEN_FILES } from '../model/limits';
import { CHUNK_BYTES } from './chunks';
import { compressionOf } from './compression';
import { isSameFile, stampOf, statIfPresent } from './file-stats';

/** This much is kept of the first and of the latest bytes read, to tell whether the file still holds them. */
const WITNESS_BYTES = 512;

const buffer = Buffer.allocUnsafeSlow(WITNESS_BYTES + CHUNK_BYTES);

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
    for (const file of this.descriptors.keys()) file.close();
  }
}

/** A place in a regular file. Reads are synchronous: from the page cache that is several times cheaper. */
export class LogFile {
  position = 0;
  /** Why the file cannot be read on from `position`. Only a file that is not held open can be `gone`. */
  loss: 'rewritten' | 'gone' | undefined;
  private first: ByteString = '';
  private latest: ByteString = '';

  constructor(
    readonly path: string,
    /** As of the last time that the file was opened or read to its end. */
    public stats: Stats,
    private readonly openFiles: OpenFiles,
  ) {}

  get isArchive(): boolean {
    return compressionOf(this.first) !== undefined;
  }

  get isDeleted(): boolean {
    return this.loss === 'gone' || this.stats.nlink === 0;
  }

  /** Empty at the end, and after a loss. */
  read(length: number): ByteString {
    return (!this.loss && this.withDescriptor((fd) => this.readOn(fd, length))) || '';
  }

  rewind(): void {
    this.position = 0;
    this.loss = undefined;
    this.first = this.latest = '';
  }

  /** Takes up where `other` stopped, if this file has the same bytes, as a copy of it does. */
  continueFrom(other: LogFile): boolean {
    const { position, first, latest } = other;
    const isCopy = this.withDescriptor((fd) => holds(fd, 0, first) && holds(fd, position - latest.length, latest));
    if (isCopy) Object.assign(this, { position, first, latest });
    return isCopy === true;
  }

  /** Changes whenever the file does, under whatever name. */
  stamp(): string {
    const fd = this.openFiles.descriptors.get(this);
    return stampOf(fd === undefined ? statIfPresent(this.path) : fstatSync(fd));
  }

  close(): void {
    const fd = this.openFiles.descriptors.get(this);
    if (this.openFiles.descriptors.delete(this)) closeSync(fd!);
  }

  private readOn(fd: number, length: number): ByteString {
    // One call reads the latest bytes again along with the new ones, so that no rewrite can come between the two.
    const start = this.latest.length;
    const end = readSync(fd, buffer, 0, start + length, this.position - start);
    const isIntact = end >= start && buffer.toString('latin1', 0, start) === this.latest;
    if (!isIntact || (end === start && !this.endsHere(fd))) this.loss = 'rewritten';
    if (this.loss || end === start) return '';
    this.position += end - start;
    this.latest = buffer.toString('latin1', Math.max(0, end - WITNESS_BYTES), end);
    if (this.first === '') this.first = buffer.toString('latin1', 0, Math.min(end, WITNESS_BYTES));
    return buffer.toString('latin1', start, end);
  }

  /** False if the file has shrunk or has a new start. */
  private endsHere(fd: number): boolean {
    const stats = fstatSync(fd);
    if (stats.size < this.stats.size || !holds(fd, 0, this.first)) return false;
    this.stats = stats;
    return true;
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

function holds(fd: number, position: number, bytes: ByteString): boolean {
  return buffer.toString('latin1', 0, readSync(fd, buffer, 0, bytes.length, position)) === bytes;
}
