import type { Row, Rows } from '../model/rows';
import type { Micros } from '../model/time';

export const BLOCK_BITS = 12;
export const BLOCK_ROWS = 1 << BLOCK_BITS;

/** An index into `EventStore.allTraits`. */
export type TraitsId = number;

/** A typed array that only the store writes. */
type Column<Values extends Float64Array | Uint32Array> = Readonly<Values>;

/**
 * Up to `BLOCK_ROWS` consecutive events, about a megabyte of log: the unit of scanning, of caching and of dropping old
 * events. Columns are indexed by `row - firstRow`. Only the newest block is not full, and it grows in place.
 */
export interface Block {
  /** A multiple of `BLOCK_ROWS`. */
  readonly firstRow: Row;
  readonly count: number;
  /** NaN in a log that has no times. */
  readonly times: Column<Float64Array>;
  /** Milliseconds; NaN where there is none. */
  readonly durations: Column<Float64Array>;
  readonly traitsIds: Column<Uint32Array>;
  /** A log is not reliably in time order, so these are not simply the first and last of `times`. */
  readonly earliest: Micros;
  readonly latest: Micros;
  /**
   * The text of the event at `index` and of those after it, up to two megabytes, perhaps from disk. It is valid until the
   * next `readText` of any block, so a task asks again after a pause, which is free if nothing else was read meanwhile.
   * Reading single events leaves it valid.
   */
  readText(index: number): BlockText;
}

/** The texts of a block's events `first` up to `end`, each followed by a newline, so that one search covers them all. */
export interface BlockText {
  readonly first: number;
  readonly end: number;
  readonly bytes: Buffer;
  /** Event `i`, with its newline, is `starts[i]` up to `starts[i + 1]`. */
  readonly starts: Column<Uint32Array>;
}

/** The indexes `start` up to `end` of a block. */
export interface BlockRange {
  readonly block: Block;
  readonly start: number;
  readonly end: number;
}

/** Those of some rows that lie in one block; never none. */
export interface BlockRows {
  readonly block: Block;
  readonly rows: Rows;
}
