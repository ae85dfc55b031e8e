import type { Row } from '../model/rows';
import { SEGMENT_ROWS, type Segment } from '../store/segment';
import type { TraitsId } from '../store/block';
import { nextClear, nextSet, type Mask } from './match/mask';

/** How many matching events have each combination of traits. Every pane's counts are sums of these. */
export class Tally {
  /** The traits with a count above zero. */
  readonly seen: TraitsId[] = [];
  counts = new Uint32Array(0);

  constructor(
    /** The same for tallies of the same events. */
    readonly key: string,
    /** Every earlier row has been counted. */
    public nextRow: Row,
  ) {}

  makeRoom(traitsCount: number): void {
    if (traitsCount <= this.counts.length) return;
    const counts = new Uint32Array(Math.max(traitsCount, this.counts.length * 2));
    counts.set(this.counts);
    this.counts = counts;
  }

  add({ traitsIds }: Segment, matched: Mask): void {
    const { counts, seen } = this;
    for (let from = nextSet(matched, 0), to; from < SEGMENT_ROWS; from = nextSet(matched, to)) {
      to = nextClear(matched, from);
      for (let index = from; index < to; index++) {
        const id = traitsIds[index]!;
        if (counts[id]!++ === 0) seen.push(id);
      }
    }
  }
}
