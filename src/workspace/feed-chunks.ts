import { CHUNK_BYTES, lookAhead, skipBytes, type Chunks, type ReadOptions } from '../input/chunks';
import type { Input } from '../input/input';
import { clamp } from '../model/clamp';
import { PIPE_PATIENCE_MS } from '../model/limits';

/** An input that has been silent for this long is seldom in the middle of an event. */
export const QUIET_MS = 100;
const MIN_POLL_MS = 250;
const POLL_MS_PER_INPUT = 5;
/** The merge holds a parsed chunk of every input, so many inputs get small chunks. */
const MERGE_BYTES = 8 * 1024 * 1024;
const MIN_CHUNK_BYTES = 2048;
/** A command has no keys to answer, and larger chunks load faster. */
const COMMAND_CHUNK_BYTES = 1024 * 1024;

export interface ChunkSettings extends Pick<ReadOptions, 'isFollowing' | 'count' | 'notice'> {
  readonly inputCount: number;
  readonly isInteractive: boolean;
}

/** Whether to show what has come so far when the input pauses. */
export function isLive({ isPipe }: Input, { isFollowing, isInteractive }: ChunkSettings): boolean {
  return isFollowing() || (isPipe && isInteractive);
}

/** Starts to read the input. The more inputs there are, the smaller its chunks and the rarer its polls. */
export function readChunks(input: Input, settings: ChunkSettings): Chunks {
  const { inputCount, isInteractive, isFollowing, count, notice } = settings;
  const largest = isInteractive || input.isPipe ? CHUNK_BYTES : COMMAND_CHUNK_BYTES;
  const chunkBytes = clamp(Math.floor(MERGE_BYTES / inputCount), MIN_CHUNK_BYTES, largest);
  const patienceMs = inputCount > 1 ? PIPE_PATIENCE_MS : QUIET_MS;
  const pollMs = Math.max(MIN_POLL_MS, inputCount * POLL_MS_PER_INPUT);
  const chunks = input.read({ chunkBytes, patienceMs, pollMs, isFollowing, count, notice });
  // Years, zones and overlaps are judged from the inputs' first chunks, whose size must not depend on timing.
  return input.isPipe && inputCount > 1 && !isLive(input, settings) ? withFullFirstChunk(chunks, chunkBytes) : chunks;
}

/** Gathers a pipe's first `length` bytes into one chunk, however they arrive. */
async function* withFullFirstChunk(content: Chunks, length: number): Chunks {
  const [head, chunks] = yield* lookAhead(content, length, { stopsAtNewline: false });
  if (head !== '') yield { bytes: Buffer.from(head, 'latin1') };
  yield* skipBytes(chunks, head.length);
}
