import { closeSync, openSync, readSync, statfsSync, unlinkSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../../model/errors';
import { formatBytes } from '../../text/numbers';
import type { StoredFile } from '../chunks';

const TMPFS = 0x01021994;
/** A control-plane host's disk also holds etcd, which must not find it full. */
const MAX_SHARE_OF_FREE_SPACE = 0.5;

/** One temporary file, for text that lies in no file here. Only its owner can read it, and it has no name. */
export class Spool implements StoredFile {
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
        // A tmpfs is memory, which the memory limit would not count.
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
