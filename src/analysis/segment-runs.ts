import { indexAtOrAfter, type Rows } from '../model/rows';
import type { EventStore } from '../store/event-store';
import { SEGMENT_ROWS, type Segment } from '../store/segment';

export interface SegmentRun {
  readonly segment: Segment;
  /** Those of the given rows that lie in the segment; never none. */
  readonly rows: Rows;
}

/** Cuts rows at segment boundaries. A task may pause between runs: rows that are dropped meanwhile are passed over. */
export function* segmentRuns(store: EventStore, rows: Rows): Generator<SegmentRun, void, void> {
  for (let from = 0; ;) {
    from = Math.max(from, indexAtOrAfter(rows, store.firstRow));
    if (from >= rows.length) return;
    const segment = store.segmentOf(rows[from]!);
    const to = indexAtOrAfter(rows, segment.firstRow + SEGMENT_ROWS);
    yield { segment, rows: rows.subarray(from, to) };
    from = to;
  }
}
