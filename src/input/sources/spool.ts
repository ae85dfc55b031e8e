import { closeSync, openSync, readSync, statfsSync, unlinkSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import type { ByteString } from '../../model/byte-string';
import { UserError } from '../../model/errors';
import type { Micros } from '../../model/time';
import { formatBytes } from '../../text/numbers';
import {
  FileJoiner,
  HEAD_BYTES,
  toChunks,
  type Chunk,
  type Chunks,
  type ReadOptions,
  type StoredFile,
} from '../chunks';
import { decodeText } from '../decode';
import type { SourceInput } from '../input';
import { readPipe } from './stream';

const TMPFS = 0x01021994;
/** A control-plane host's disk also holds etcd, which must not find it full. */
const MAX_SHARE_OF_FREE_SPACE = 0.5;

/** One temporary file, for text that lies in no file here. Only its owner can read it, and it has no name. */
export class Spool implements StoredFile {
  readonly path = 'a temporary file';
  private fd: number | undefined;
  private size = 0;
  /** Undefined until the first write opens the file. */
  private capacity: number | undefined;
  private heldBytes = 0;

  constructor(private readonly maxHeldBytes = Infinity) {}

  /** Returns the position, or undefined if there is nowhere to write or no room. */
  append(bytes: Uint8Array): number | undefined {
    this.capacity ??= this.open();
    if (this.size + bytes.length > this.capacity) return undefined;
    try {
      if (writeSync(this.fd!, bytes, 0, bytes.length, this.size) < bytes.length) return undefined;
    } catch {
      this.capacity = 0;
      return undefined;
    }
    this.size += bytes.length;
    return this.size - bytes.length;
  }

  /** A copy in memory, of bytes for which `append` had no room. */
  hold(bytes: Buffer): Buffer {
    this.heldBytes += bytes.length;
    if (this.heldBytes <= this.maxHeldBytes) return Buffer.from(bytes);
    throw new UserError(
      `The logs fit neither in a temporary file nor in ${formatBytes(this.maxHeldBytes)} of memory. Set TMPDIR to a folder with more room, or raise --max-memory.`,
    );
  }

  retain(): boolean {
    return true;
  }

  readAt(target: Uint8Array, position: number): number {
    return this.fd === undefined ? 0 : readSync(this.fd, target, 0, target.length, position);
  }

  close(): void {
    if (this.fd !== undefined) closeSync(this.fd);
    this.fd = undefined;
    this.capacity = 0;
  }

  /** Returns the capacity. */
  private open(): number {
    const { TMPDIR } = process.env;
    for (const folder of TMPDIR ? [TMPDIR] : ['/tmp', '/var/tmp']) {
      try {
        const { type, bavail, bsize } = statfsSync(folder);
        // That is memory, which the memory limit would not count.
        if (type === TMPFS && !TMPDIR) continue;
        const path = join(folder, `kloupe-${crypto.randomUUID()}`);
        this.fd = openSync(path, 'wx+', 0o600);
        unlinkSync(path);
        return bavail * bsize * MAX_SHARE_OF_FREE_SPACE;
      } catch {
        continue;
      }
    }
    return 0;
  }
}

/** An archive's member, or a download. Several can be written at once, so each lies in pieces. */
export class SpooledFile {
  size = 0;
  head: ByteString = '';
  private readonly pieces: (Buffer | { readonly offset: number; length: number })[] = [];

  constructor(
    readonly path: string,
    public modified: Micros,
    private readonly spool: Spool,
  ) {}

  append(bytes: Buffer): void {
    if (bytes.length === 0) return;
    if (this.size < HEAD_BYTES) this.head += bytes.toString('latin1', 0, HEAD_BYTES - this.size);
    this.size += bytes.length;
    const offset = this.spool.append(bytes);
    const last = this.pieces.at(-1);
    if (offset === undefined) this.pieces.push(this.spool.hold(bytes));
    else if (last && !Buffer.isBuffer(last) && last.offset + last.length === offset) last.length += bytes.length;
    else this.pieces.push({ offset, length: bytes.length });
  }

  async *chunks(chunkBytes: number): AsyncGenerator<Chunk, void, void> {
    const buffer = Buffer.allocUnsafe(Math.min(chunkBytes, this.size));
    for (const piece of this.pieces) {
      if (Buffer.isBuffer(piece)) yield* toChunks(piece, chunkBytes);
      else {
        for (let done = 0; done < piece.length; done += buffer.length) {
          const bytes = buffer.subarray(0, piece.length - done);
          if (this.spool.readAt(bytes, piece.offset + done) < bytes.length) return;
          yield { bytes, file: this.spool, offset: piece.offset + done };
        }
      }
    }
  }

  readAt(target: Uint8Array, position: number): number {
    let skip = position;
    let done = 0;
    for (const piece of this.pieces) {
      if (skip < piece.length) {
        const part = target.subarray(done, done + piece.length - skip);
        done += Buffer.isBuffer(piece) ? piece.copy(part, 0, skip) : this.spool.readAt(part, piece.offset + skip);
      }
      if (done === target.length) break;
      skip = Math.max(0, skip - piece.length);
    }
    return done;
  }
}

/** Reads the files as one log, and then what `live` brings while it is followed. */
export function spooledInput(
  parts: readonly SpooledFile[],
  about: Pick<SourceInput, 'path' | 'files' | 'origin' | 'isFromFolder'>,
  live?: Readable,
): SourceInput {
  async function* read(options: ReadOptions): Chunks {
    const joiner = new FileJoiner();
    for (const part of parts) {
      let isFirst = true;
      for await (const chunk of part.chunks(options.chunkBytes)) {
        options.count(chunk.bytes.length);
        yield* joiner.pass(chunk, isFirst);
        isFirst = false;
      }
    }
    if (live) yield* readPipe(live, { ...options, patienceMs: 0 });
  }
  return {
    ...about,
    isPipe: false,
    modified: Math.max(...parts.map(({ modified }) => modified)),
    size: parts.reduce((total, { size }) => total + size, 0),
    read: (options) => decodeText(read(options), about.path, options),
  };
}
