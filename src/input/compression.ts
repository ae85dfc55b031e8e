import type { ByteString } from '../model/byte-string';

/** The rest of an archive cannot be read. The message completes "apiserver.log.gz …". */
export class DamagedArchive extends Error {}

export const CUT_OFF = 'is cut off. Everything before the cut is shown. Copy it again to see the rest.';
export const CORRUPT =
  'is corrupt. What comes before the damage is shown, and its last lines may be garbled. Copy it again to see the rest.';
export const FAILS_CHECKSUM = 'fails its checksum, so some of its text may be garbled or missing. Copy it again.';

export interface Decompressor {
  /** Yields all that can be read before it throws a `DamagedArchive`. */
  write(bytes: Buffer): AsyncIterable<Buffer> | Iterable<Buffer>;
  /** Throws a `DamagedArchive` if the archive was not whole. */
  end(): void;
  close?(): void;
}

export interface Compression {
  readonly signature: RegExp;
  /** Loaded when needed, to spare plain logs the start-up time. */
  open(name: string, chunkBytes: number): Promise<Decompressor>;
}

export const SIGNATURE_BYTES = 4;

const COMPRESSIONS: readonly Compression[] = [
  {
    signature: /^\x1f\x8b\x08/,
    open: async (_, chunkBytes) => new (await import('./gzip')).GzipDecompressor(chunkBytes),
  },
  {
    // The second form is a skippable frame, with which pzstd starts.
    signature: /^(\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18)/,
    open: async (name) => (await import('./zstd')).openZstd(name),
  },
];

export function compressionOf(head: ByteString): Compression | undefined {
  return COMPRESSIONS.find(({ signature }) => signature.test(head));
}
