import { Decompress } from 'fzstd';
import xxhash, { type XXHash, type XXHashAPI } from 'xxhash-wasm';
import { UserError } from '../model/errors';
import { MAX_ZSTD_WINDOW_BYTES } from '../model/limits';
import { CORRUPT, CUT_OFF, DamagedArchive, FAILS_CHECKSUM, type Decompressor } from './compression';

const FRAME_MAGIC = 0xfd2fb528;
const SKIPPABLE_MAGIC = 0x184d2a5;
const MAX_BLOCK_BYTES = 128 * 1024;
const RUN_LENGTH_BLOCK = 1;

/** Asks for a number of bytes and is resumed with exactly those, or gives output and is resumed with nothing. */
type Steps<Result = void> = Generator<number | Buffer, Result, Buffer>;

let hashing: Promise<XXHashAPI> | undefined;

export async function openZstd(name: string): Promise<Decompressor> {
  return new ZstdDecompressor(name, await (hashing ??= xxhash()));
}

/**
 * Walks the frames of RFC 8878 and hands fzstd one block at a time. That bounds each step's output, and shows where
 * the checksums are, which fzstd ignores: by itself it turns a flipped bit into wrong text without a word.
 */
class ZstdDecompressor implements Decompressor {
  private readonly steps = this.readFrames();
  private wanted = this.steps.next().value as number;
  private held: Buffer = Buffer.alloc(0);
  private isInFrame = false;

  constructor(
    private readonly name: string,
    private readonly hashes: XXHashAPI,
  ) {}

  *write(bytes: Buffer): Generator<Buffer> {
    this.held = Buffer.concat([this.held, bytes]);
    while (this.held.length >= this.wanted) {
      let step = this.steps.next(this.held.subarray(0, this.wanted)).value!;
      this.held = this.held.subarray(this.wanted);
      for (; typeof step !== 'number'; step = this.steps.next().value!) yield step;
      this.wanted = step;
    }
  }

  end(): void {
    if (this.isInFrame || this.held.length > 0) throw new DamagedArchive(CUT_OFF);
  }

  private *readFrames(): Steps {
    for (;;) {
      const magic = yield 4;
      this.isInFrame = true;
      if (magic.readUInt32LE() === FRAME_MAGIC) yield* this.readFrame(magic);
      else if (magic.readUInt32LE() >>> 4 === SKIPPABLE_MAGIC) yield* skip((yield 4).readUInt32LE());
      else throw new DamagedArchive(CORRUPT);
      this.isInFrame = false;
    }
  }

  private *readFrame(magic: Buffer): Steps {
    const descriptor = yield 1;
    const flags = descriptor[0]!;
    const isSingleSegment = (flags & 0x20) !== 0;
    const window = yield isSingleSegment ? 0 : 1;
    const dictionary = yield [0, 1, 2, 4][flags & 3]!;
    const size = yield [isSingleSegment ? 1 : 0, 2, 4, 8][flags >> 6]!;
    const windowBytes = isSingleSegment
      ? size.reduceRight((total, byte) => total * 256 + byte, 0)
      : 2 ** (10 + (window[0]! >> 3)) * (1 + (window[0]! & 7) / 8);
    if (windowBytes > MAX_ZSTD_WINDOW_BYTES) this.refuse('a very long window', '--long=31');
    if (dictionary.some((byte) => byte !== 0)) this.refuse('a dictionary', '-D DICTIONARY');

    const hash = this.hashes.create64();
    // The checksum flag is cleared, so that fzstd takes the last block for the frame's end.
    yield* readBlocks(Buffer.concat([magic, Buffer.of(flags & ~4), window, dictionary, size]), hash);
    const hasChecksum = (flags & 4) !== 0;
    if (hasChecksum && (yield 4).readUInt32LE() !== Number(hash.digest() & 0xffffffffn)) {
      throw new DamagedArchive(FAILS_CHECKSUM);
    }
  }

  private refuse(feature: string, flag: string): never {
    throw new UserError(`${this.name} was compressed with ${feature}. Pipe it in with "zstd -dc ${flag}".`);
  }
}

function* readBlocks(frameHeader: Buffer, hash: XXHash<bigint>): Steps {
  const output: Buffer[] = [];
  const decompress = new Decompress((bytes) => output.push(Buffer.from(bytes)));
  decompress.push(frameHeader);
  for (let isLast = false; !isLast;) {
    const header = yield 3;
    const bits = header.readUIntLE(0, 3);
    isLast = (bits & 1) !== 0;
    if (bits >> 3 > MAX_BLOCK_BYTES) throw new DamagedArchive(CORRUPT);
    const block = Buffer.concat([header, yield ((bits >> 1) & 3) === RUN_LENGTH_BLOCK ? 1 : bits >> 3]);
    try {
      decompress.push(block, isLast);
    } catch {
      throw new DamagedArchive(CORRUPT);
    }
    for (const bytes of output.splice(0)) {
      hash.update(bytes);
      yield bytes;
    }
  }
}

function* skip(length: number): Steps {
  for (let left = length; left > 0; left -= MAX_BLOCK_BYTES) yield Math.min(left, MAX_BLOCK_BYTES);
}
