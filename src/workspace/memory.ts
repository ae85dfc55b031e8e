import { freemem } from 'node:os';
import { MEMORY_RESERVE_BYTES, MEMORY_SHARE, MIN_MEMORY_BYTES } from '../model/limits';

/** How much a log may take when the user has not said. */
export function defaultMaxBytes(): number {
  // `constrainedMemory` is the cgroup's limit. With none it is zero, undefined or huge, depending on Node's version.
  return maxBytesFor(Math.min(freemem(), process.constrainedMemory() || Infinity));
}

export function maxBytesFor(availableBytes: number): number {
  return Math.max(MIN_MEMORY_BYTES, Math.floor((availableBytes - MEMORY_RESERVE_BYTES) * MEMORY_SHARE));
}
