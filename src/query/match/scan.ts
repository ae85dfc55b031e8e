import type { Traits } from '../../model/event';
import { indexAtOrAfter, rowRange, type Row, type Rows } from '../../model/rows';
import type { Task } from '../../model/task';
import { BLOCK_ROWS, type Block } from '../../store/block';
import type { EventStore } from '../../store/event-store';
import { grown } from '../grouping';
import { isEmpty, rangeMask, rowsOf } from './mask';
import { allOf, type Matcher } from './matcher';

/** The first hits come within a frame, and later ones seldom enough to leave the time to the search. */
const FIRST_PARTIAL_MS = 12;
const LATER_PARTIAL_MS = 100;

export function* matchesAny(store: EventStore, matcher: Matcher, from: Row, to: Row): Task<boolean> {
  for (const { block, start, end } of store.blocks(from, to)) {
    if (!isEmpty(yield* matcher.filter(block, rangeMask(start, end)))) return true;
    yield;
  }
  return false;
}

/** The rows that all the matchers accept. With none, no event is looked at. */
export function* matchingRows(store: EventStore, matchers: readonly Matcher[], from: Row, to: Row): Task<Rows> {
  if (matchers.length === 0) return rowRange(from, to);
  const matcher = allOf(matchers);
  // Pages that are never written take no memory.
  const rows = new Uint32Array(Math.max(0, to - from));
  let count = 0;
  for (const { block, start, end } of store.blocks(from, to)) {
    count += rowsOf(yield* matcher.filter(block, rangeMask(start, end)), block.firstRow, rows.subarray(count)).length;
    yield;
  }
  return rows.subarray(0, count);
}

/**
 * One pass that gives both the result and every pane's counts, and that goes on as the log grows. `matcher` is the query
 * without the panes' own terms. What it matches is counted by traits, and `accepts` then chooses the rows to keep.
 */
export class Scan {
  /** By the id of the traits. */
  counts = new Uint32Array(0);
  /** By the id of the traits, 1 for those that have been counted and that `accepts`. */
  private isKept = new Uint8Array(0);
  private kept = new Uint32Array(0);
  private keptCount = 0;
  private readonly matched = new Uint32Array(BLOCK_ROWS);

  constructor(
    private readonly store: EventStore,
    private readonly matcher: Matcher,
    private readonly accepts: (traits: Traits) => boolean,
    /** Every earlier row has been scanned. */
    public nextRow: Row,
  ) {}

  /** Later work only appends, so these stay as they are. */
  get rows(): Rows {
    const rows = this.kept.subarray(0, this.keptCount);
    return rows.subarray(indexAtOrAfter(rows, this.store.firstRow));
  }

  /** Goes on from where it last stopped. */
  *advanceTo(to: Row, onPartial?: (rows: Rows) => void): Task<void> {
    let due = performance.now() + FIRST_PARTIAL_MS;
    let reported = this.keptCount;
    // Pages that are never written take no memory.
    this.kept = grown(this.kept, this.keptCount + to - this.nextRow);
    for (const { block, start, end } of this.store.blocks(this.nextRow, to)) {
      this.add(block, rowsOf(yield* this.matcher.filter(block, rangeMask(start, end)), block.firstRow, this.matched));
      if (onPartial && this.keptCount > reported && performance.now() > due) {
        onPartial(this.rows);
        [due, reported] = [performance.now() + LATER_PARTIAL_MS, this.keptCount];
      }
      yield;
    }
    this.nextRow = Math.max(this.nextRow, to);
  }

  private add({ traitsIds, firstRow }: Block, matched: Rows): void {
    const { allTraits } = this.store;
    const counts = (this.counts = grown(this.counts, allTraits.length));
    const isKept = (this.isKept = grown(this.isKept, allTraits.length));
    for (let at = 0; at < matched.length; at++) {
      const id = traitsIds[matched[at]! - firstRow]!;
      if (counts[id]!++ === 0) isKept[id] = Number(this.accepts(allTraits[id]!));
      if (isKept[id] === 1) this.kept[this.keptCount++] = matched[at]!;
    }
  }
}
