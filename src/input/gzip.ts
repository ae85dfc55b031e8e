import { crc32, createInflateRaw, type InflateRaw } from 'node:zlib';
import { CORRUPT, CUT_OFF, DamagedArchive, FAILS_CHECKSUM, type Decompressor } from './compression';

const SIGNATURE = Buffer.of(0x1f, 0x8b, 0x08);
const FIXED_HEADER_BYTES = 10;
const MAX_HEADER_BYTES = 128 * 1024;
const TRAILER_BYTES = 8;
const [HAS_CHECKSUM, HAS_EXTRA, HAS_NAME, HAS_COMMENT] = [2, 4, 8, 16];
const NEEDS_MORE = -1;
const MIN_PIECE_BYTES = 256;
/** A piece can inflate a thousandfold. */
const MAX_PIECE_BYTES = 16 * 1024;

/**
 * Reads any number of gzip members (RFC 1952). zlib's own gunzip discards the output of a call that fails, which for a
 * small file with a bad checksum or a stray byte at its end is all of it, and it stops without a word at a zero.
 */
export class GzipDecompressor implements Decompressor {
  private held: Buffer = Buffer.alloc(0);
  private member: Member | undefined;

  constructor(private readonly chunkBytes: number) {}

  async *write(bytes: Buffer): AsyncGenerator<Buffer> {
    this.held = Buffer.concat([this.held, bytes]);
    while (this.held.length > 0) {
      let used: number;
      if (!this.member) used = this.startMember();
      else if (!this.member.isOver) used = yield* this.member.inflate(this.held);
      else used = this.endMember(this.member);
      if (used === NEEDS_MORE) return;
      this.held = this.held.subarray(used);
    }
  }

  end(): void {
    if (this.member || this.held.length > 0) throw new DamagedArchive(CUT_OFF);
  }

  close(): void {
    this.member?.close();
  }

  private startMember(): number {
    const { held } = this;
    // Zeros pad an archive to a block size.
    const padding = held.findIndex((byte) => byte !== 0);
    if (padding !== 0) return padding < 0 ? held.length : padding;
    if (SIGNATURE.subarray(0, held.length).compare(held.subarray(0, SIGNATURE.length)))
      throw new DamagedArchive(CORRUPT);
    const length = headerLength(held);
    if (length > held.length && held.length > MAX_HEADER_BYTES) throw new DamagedArchive(CORRUPT);
    if (length > held.length) return NEEDS_MORE;
    this.member = new Member(this.chunkBytes);
    return length;
  }

  private endMember(member: Member): number {
    if (this.held.length < TRAILER_BYTES) return NEEDS_MORE;
    if (this.held.readUInt32LE() !== member.checksum) throw new DamagedArchive(FAILS_CHECKSUM);
    member.close();
    this.member = undefined;
    return TRAILER_BYTES;
  }
}

/** More than the length of `bytes` if they do not hold the whole header. */
function headerLength(bytes: Buffer): number {
  const flags = bytes[3] ?? 0;
  let length = FIXED_HEADER_BYTES;
  if (flags & HAS_EXTRA) length += bytes.length < length + 2 ? 2 : 2 + bytes.readUInt16LE(length);
  for (const text of [HAS_NAME, HAS_COMMENT]) {
    if (flags & text) length = bytes.indexOf(0, length) + 1 || bytes.length + 1;
  }
  return flags & HAS_CHECKSUM ? length + 2 : length;
}

class Member {
  checksum = 0;
  isOver = false;
  private readonly stream: InflateRaw;
  private readonly output: Buffer[] = [];
  private onError: ((error: Error) => void) | undefined;

  constructor(chunkBytes: number) {
    this.stream = createInflateRaw({ chunkSize: chunkBytes });
    this.stream.on('data', (bytes: Buffer) => this.output.push(bytes));
    this.stream.on('error', (error) => this.onError?.(error));
  }

  /** Takes a piece that is small beside what has been read, since damage costs its whole output. Returns its length. */
  async *inflate(bytes: Buffer): AsyncGenerator<Buffer, number> {
    const before = this.stream.bytesWritten;
    const piece = bytes.subarray(0, Math.min(MAX_PIECE_BYTES, Math.max(MIN_PIECE_BYTES, Math.floor(before / 8))));
    const error = await new Promise((resolve) => this.stream.write(piece, (this.onError = resolve)));
    for (const output of this.output.splice(0)) {
      this.checksum = crc32(output, this.checksum);
      yield output;
    }
    if (error) throw new DamagedArchive(CORRUPT);
    const used = this.stream.bytesWritten - before;
    this.isOver = used < piece.length;
    return used;
  }

  close(): void {
    this.stream.destroy();
  }
}
