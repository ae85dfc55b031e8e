import type { Traits } from '../model/event';
import { indexAtOrAfter, type Row, type Rows } from '../model/rows';
import type { Task } from '../model/task';
import type { EventStore } from '../store/event-store';
import { SEGMENT_ROWS, type Segment } from '../store/segment';
import type { TraitsId } from '../store/traits-table';
import { isEmpty, lowestBit, MASK_WORDS, rangeMask, type Mask } from './match/mask';
import type { Matcher } from './match/matcher';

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
 * What it matches is counted by traits, and those terms, which ask only about traits, then choose the rows to keep.
 */
export class Scan {
  /** The same for scans that give the same result. */
  readonly key: string;
  /** The traits with a count above zero. */
  readonly seen: TraitsId[] = [];
  counts = new Uint32Array(0);
  private isKept = new Uint8Array(0);
  private kept = new Uint32Array(0);
  private keptCount = 0;
  nextRow: Row;

  constructor(
    private readonly store: EventStore,
    private readonly matcher: Matcher,
    private readonly panes: { readonly key: string; accepts(traits: Traits): boolean },
    from: Row,
  ) {
    this.key = `${from} ${matcher.key} ${panes.key}`;
    this.nextRow = from;
  }

  /** Later work only appends, so these stay as they are. */
  get rows(): Rows {
    const rows = this.kept.subarray(0, this.keptCount);
    return rows.subarray(indexAtOrAfter(rows, this.store.firstRow));
  }

  /** Goes on from where it last stopped. */
  *advanceTo(end: Row, onPartial?: (rows: Rows) => void): Task<void> {
    const traitsCount = this.store.allTraits.length;
    this.counts = withRoom(this.counts, traitsCount, Uint32Array);
    this.isKept = withRoom(this.isKept, traitsCount, Uint8Array);
    // The system provides a page only when it is first written, so room for every row costs a small result nothing.
    this.kept = withRoom(this.kept, this.keptCount + end - this.nextRow, Uint32Array, this.keptCount);
    let due = performance.now() + FIRST_PARTIAL_MS;
    let reported = this.keptCount;
    for (const [segment, rows] of segmentsOf(this.store, this.nextRow, end)) {
      this.tally(segment, yield* this.matcher.filter(segment, rows));
      if (onPartial && this.keptCount > reported && performance.now() > due) {
        onPartial(this.rows);
        [due, reported] = [performance.now() + LATER_PARTIAL_MS, this.keptCount];
      }
      yield;
    }
    this.nextRow = Math.max(this.nextRow, end);
  }

  private tally({ traitsIds, firstRow }: Segment, matched: Mask): void {
    const { counts, isKept, kept } = this;
    let keptCount = this.keptCount;
    for (let word = 0; word < MASK_WORDS; word++) {
      for (let bits = matched[word]!; bits !== 0; bits &= bits - 1) {
        const index = word * 32 + lowestBit(bits);
        const id = traitsIds[index]!;
        if (counts[id]!++ === 0) this.meet(id);
        // Writing every row and stepping past only the kept ones avoids a branch that cannot be predicted.
        kept[keptCount] = firstRow + index;
        keptCount += isKept[id]!;
      }
    }
    this.keptCount = keptCount;
  }

  private meet(id: TraitsId): void {
    this.seen.push(id);
    this.isKept[id] = Number(this.panes.accepts(this.store.allTraits[id]!));
  }
}

function withRoom<List extends Uint8Array | Uint32Array>(
  list: List,
  length: number,
  Kind: new (length: number) => List,
  used = list.length,
): List {
  if (length <= list.length) return list;
  const roomy = new Kind(Math.max(length, list.length * 2));
  roomy.set(list.subarray(0, used));
  return roomy;
}
