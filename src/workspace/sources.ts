import { CHUNK_BYTES, type Reading } from '../input/chunks';
import type { Input } from '../input/input';
import { displayNames } from '../input/names';
import { PIPE_PATIENCE_MS } from '../model/limits';
import type { ParserOptions } from '../parse/log-parser';
import { plural } from '../text/numbers';
import { QUIET_MS, type FeedSource } from './feed';

/** The merge holds a parsed chunk of every input, so many inputs get small chunks. */
const MERGE_BYTES = 8 * 1024 * 1024;
const MIN_CHUNK_BYTES = 2048;
const MIN_POLL_MS = 250;
const POLL_MS_PER_INPUT = 5;

export interface SourceOptions
  extends Pick<Reading, 'isFollowing' | 'count' | 'notice'>, Pick<ParserOptions, 'year' | 'zone'> {
  readonly maxBytes: number;
}

/** Names the inputs from `from` on and starts to read them, at a pace that suits how many there are in all. */
export function toSources(inputs: readonly Input[], from: number, options: SourceOptions): FeedSource[] {
  const { year, zone, maxBytes } = options;
  const names = displayNames(inputs.map(({ path }) => path));
  const reading: Reading = {
    ...options,
    chunkBytes: Math.max(MIN_CHUNK_BYTES, Math.min(CHUNK_BYTES, Math.floor(MERGE_BYTES / inputs.length))),
    patienceMs: inputs.length > 1 ? PIPE_PATIENCE_MS : QUIET_MS,
    pollMs: Math.max(MIN_POLL_MS, inputs.length * POLL_MS_PER_INPUT),
  };
  // What a parser holds back is there three times over at the end: as text, as events, and in the store.
  const maxBufferedBytes = Math.floor(maxBytes / 3);
  return inputs.slice(from).map((input, index) => ({
    chunks: input.read(reading),
    isPipe: input.isPipe,
    parserOptions: { input: names[from + index]!, modified: input.modified, year, zone, maxBufferedBytes },
  }));
}

export function titleOf(inputs: readonly Input[]): string {
  if (inputs.length === 1) return displayNames([inputs[0]!.path])[0]!;
  if (inputs.some(({ isPipe }) => isPipe)) return plural(inputs.length, 'input');
  return plural(inputs.flatMap(({ files }) => files).length, 'file');
}
