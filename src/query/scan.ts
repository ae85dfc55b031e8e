import type { Traits } from '../model/event';
import { indexAtOrAfter, type Row, type Rows } from '../model/rows';
import type { Task } from '../model/task';
import type { EventStore } from '../store/event-store';
import { SEGMENT_ROWS, type Segment } from '../store/segment';
import { isEmpty, nextClear, nextSet, rangeMask, type Mask } from './match/mask';
import type { Matcher } from './match/matcher';
import type { Tally } from './tally';

const WHOLE_SEGMENT = rangeMask(0, SEGMENT_ROWS);

/** The first hits come within a frame, and later ones seldom enough to leave the time to the search. */
const FIRST_PARTIAL_MS = 12;
const LATER_PARTIAL_MS = 100;

/** Each segment that has some of these rows, skipping any that the store drops on the way. */
function* segmentsOf(store: EventStore, from: Row, to: Row): Generator<[Segment, Mask]> {
  for (let row = Math.max(from, store.firstRow); row < to; row = Math.max(row, store.firstRow)) {
    const segment = store.segmentOf(row);
    const [start, end] = [row - segment.firstRow, Math.min(SEGMENT_ROWS, to - segment.firstRow)];
    yield [segment, end - start === SEGMENT_ROWS ? WHOLE_SEGMENT : rangeMask(start, end)];
    row = segment.firstRow + end;
  }
}

export function* matchesAny(store: EventStore, matcher: Matcher, from: Row, to: Row): Task<boolean> {
  for (const [segment, rows] of segmentsOf(store, from, to)) {
    if (!isEmpty(yield* matcher.filter(segment, rows))) return true;
    yield;
  }
  return false;
}

/**
 * One pass that gives both the result and every pane's counts. `matcher` is the query without the panes' own terms.
 * What it matches is tallied by traits, and those terms, which ask only about traits, then choose the rows to keep.
 */
export class Scan {
  private isKept = new Uint8Array(0);
  /** How many of the traits that the tally has seen are in `isKept`. */
  private decided = 0;
  /** How many rows those traits had when they were decided: all that will be kept, if the tally was complete. */
  private promised = 0;
  private kept = new Uint32Array(0);
  private keptCount = 0;
  private nextRow: Row;

  /** The tally may be ahead already, because a change in a pane leaves it as it was. */
  constructor(
    private readonly store: EventStore,
    private readonly matcher: Matcher,
    readonly panes: { readonly key: string; accepts(traits: Traits): boolean },
    readonly tally: Tally,
    private readonly from: Row,
  ) {
    this.nextRow = from;
  }

  /** Later work only appends, so these stay as they are. */
  get rows(): Rows {
    const rows = this.kept.subarray(0, this.keptCount);
    return rows.subarray(indexAtOrAfter(rows, this.store.firstRow));
  }

  /** Goes on from where it last stopped. */
  *advanceTo(end: Row, onPartial?: (rows: Rows) => void): Task<void> {
    const { store, tally } = this;
    tally.makeRoom(store.allTraits.length);
    let due = performance.now() + FIRST_PARTIAL_MS;
    let reported = this.keptCount;
    for (const [to, isTallied] of [
      [tally.nextRow, true],
      [end, false],
    ] as const) {
      for (const [segment, rows] of segmentsOf(store, this.nextRow, to)) {
        const matched = yield* this.matcher.filter(segment, rows);
        if (!isTallied) tally.add(segment, matched);
        yield* this.decide();
        this.makeRoom(segment.firstRow, end);
        this.keep(segment, matched);
        if (onPartial && this.keptCount > reported && performance.now() > due) {
          onPartial(this.rows);
          [due, reported] = [performance.now() + LATER_PARTIAL_MS, this.keptCount];
        }
        yield;
      }
      this.nextRow = tally.nextRow = Math.max(tally.nextRow, to);
    }
  }

  private *decide(): Task<void> {
    const { seen, counts } = this.tally;
    if (this.isKept.length < counts.length) {
      const known = this.isKept;
      (this.isKept = new Uint8Array(counts.length)).set(known);
    }
    while (this.decided < seen.length) {
      const id = seen[this.decided++]!;
      this.isKept[id] = Number(this.panes.accepts(this.store.allTraits[id]!));
      this.promised += this.isKept[id]! * counts[id]!;
      if (this.decided % SEGMENT_ROWS === 0) yield;
    }
  }

  /** Large arrays cost page faults and set off the garbage collector, so the size goes by the share kept so far. */
  private makeRoom(row: Row, end: Row): void {
    if (this.keptCount + SEGMENT_ROWS <= this.kept.length) return;
    const share = this.keptCount / Math.max(this.keptCount, row - this.from, 1);
    const expected = this.promised > this.keptCount ? this.promised : 1.05 * share * (end - this.from);
    const kept = new Uint32Array(Math.ceil(Math.max(expected, this.keptCount * 1.5)) + SEGMENT_ROWS);
    kept.set(this.kept.subarray(0, this.keptCount));
    this.kept = kept;
  }

  private keep({ traitsIds, firstRow }: Segment, matched: Mask): void {
    const { isKept, kept } = this;
    let keptCount = this.keptCount;
    for (let from = nextSet(matched, 0), to; from < SEGMENT_ROWS; from = nextSet(matched, to)) {
      to = nextClear(matched, from);
      for (let index = from; index < to; index++) {
        // Writing every row and stepping past only the kept ones avoids a branch that cannot be predicted.
        kept[keptCount] = (firstRow + index) | 0;
        keptCount = (keptCount + isKept[traitsIds[index]!]!) | 0;
      }
    }
    this.keptCount = keptCount;
  }
}
