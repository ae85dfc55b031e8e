import type { ByteString } from '../model/byte-string';
import { UserError } from '../model/errors';
import { attempt } from './attempt';
import { isPause, lookAhead, toChunks, type Chunks, type ReadOptions } from './chunks';
import { Gunzip } from './gunzip';
import { EXPANSION_FLOOR_BYTES, MAX_EXPANSION } from './limits';
import { damagedArchive } from './messages';

/** `write` and `end` throw the library's error if the archive is damaged. */
interface Decompressor {
  write(bytes: Buffer): Promise<void> | void;
  end(): Promise<void> | void;
  close(): void;
}

interface Compression {
  readonly signature: RegExp;
  /** So much is written at a time, which bounds what one write can expand to at about 16 MB. */
  readonly writeBytes: number;
  /** If a write that fails gives no output, the checksum at the end is written by itself. */
  readonly trailerBytes: number;
  open(onOutput: (bytes: Buffer) => void, name: string): Promise<Decompressor> | Decompressor;
}

const COMPRESSIONS: readonly Compression[] = [
  { signature: /^\x1f\x8b\x08/, writeBytes: 16 * 1024, trailerBytes: 0, open: (onOutput) => new Gunzip(onOutput) },
  // The second form is a skippable frame, with which pzstd starts.
  { signature: /^(\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18)/, writeBytes: 512, trailerBytes: 4, open: openZstd },
];
const SIGNATURE_BYTES = 4;
const SAMPLE_BYTES = 1024 * 1024;

export function isCompressed(head: ByteString): boolean {
  return COMPRESSIONS.some(({ signature }) => signature.test(head));
}

/** Stops a file that would fill the disk or the memory. If its size is known, a sample tells where it is heading. */
export function checkExpansion(name: string, packedBytes: number, unpackedBytes: number, size = packedBytes): void {
  const ratio = unpackedBytes / packedBytes;
  if (ratio <= MAX_EXPANSION || unpackedBytes < SAMPLE_BYTES || ratio * size <= EXPANSION_FLOOR_BYTES) return;
  throw new UserError(
    `${name} expands to over ${MAX_EXPANSION} times its size, which no log does. If it is one, unpack it yourself.`,
  );
}

/** Knows gzip and zstd by their first bytes, and passes anything else on as it is. Damage ends it with a notice. */
export async function* decompress(raw: Chunks, name: string, options: ReadOptions, size?: number): Chunks {
  const [head, chunks] = yield* lookAhead(raw, SIGNATURE_BYTES);
  const compression = COMPRESSIONS.find(({ signature }) => signature.test(head));
  if (!compression) return yield* chunks;

  const output: Buffer[] = [];
  let [packedBytes, unpackedBytes] = [0, 0];
  const decompressor = await compression.open((bytes) => output.push(bytes), name);
  async function* outputOf(step: () => Promise<void> | void): AsyncGenerator<{ bytes: Buffer }, boolean> {
    let damage: Error | undefined;
    try {
      await step();
    } catch (error) {
      damage = error as Error;
    }
    for (const bytes of output) unpackedBytes += bytes.length;
    checkExpansion(name, packedBytes, unpackedBytes, size);
    for (const bytes of output.splice(0)) yield* toChunks(bytes, options.chunkBytes);
    if (damage instanceof UserError) throw damage;
    if (damage) options.notice(damagedArchive(name, damage));
    return !damage;
  }

  try {
    for await (const chunk of chunks) {
      if (isPause(chunk)) {
        yield chunk;
        continue;
      }
      const body = chunk.bytes.subarray(0, Math.max(0, chunk.bytes.length - compression.trailerBytes));
      for (const { bytes } of [
        ...toChunks(body, compression.writeBytes),
        { bytes: chunk.bytes.subarray(body.length) },
      ]) {
        packedBytes += bytes.length;
        if (!(yield* outputOf(() => decompressor.write(bytes)))) return;
      }
    }
    yield* outputOf(() => decompressor.end());
  } finally {
    decompressor.close();
  }
}

/** A zstd frame that holds one newline. */
const TEST_FRAME = Buffer.of(0x28, 0xb5, 0x2f, 0xfd, 0x20, 1, 9, 0, 0, 0x0a);

async function openZstd(onOutput: (bytes: Buffer) => void, name: string): Promise<Decompressor> {
  const [{ ZstdDecoder }, wasm] = await Promise.all([import('@tootallnate/zstd-wasm'), import('#wasm/zstd')]);
  const decoder = await ZstdDecoder.create(wasm.default);
  return {
    write(bytes) {
      try {
        decoder.push(bytes, (output) => onOutput(Buffer.from(output)));
      } catch (error) {
        throw explainZstd(error as Error, name);
      }
    },
    // The library does not say whether its last frame was whole. If not, it takes the test frame for the rest of it.
    end() {
      if (attempt(() => decoder.decode(TEST_FRAME).join()) !== '10') throw new Error('unexpected end of file');
    },
    close: () => decoder.dispose(),
  };
}

/** The zstd library gives only the numbers of zstd_errors.h. */
function explainZstd(error: Error, name: string): Error {
  const refuse = (feature: string, flag: string): Error =>
    new UserError(`${name} was compressed with ${feature}. Pipe it in with "zstd -dc ${flag}".`);
  if (error.message.includes('code -16')) return refuse('a very long window', '--long=31');
  if (error.message.includes('code -32')) return refuse('a dictionary', '-D DICTIONARY');
  return error.message.includes('code -22') ? new Error('wrong checksum') : error;
}
