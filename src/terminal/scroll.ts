import type { ScreenRow } from './cells';

/** Moves the rows from `top` to `bottom`, both included, up by `by`; down if it is negative. */
export interface Scroll {
  readonly top: number;
  readonly bottom: number;
  readonly by: number;
}

const MOVE_BYTES = 5;
const SCROLL_BYTES = 25;
/** Below this, a search costs more time than it could save on any link. */
const WORTH_SEARCHING_BYTES = 150;

/**
 * The scroll that saves the most output, if any does. A terminal can only scroll whole rows, so a pane beside a
 * scrolling list moves too and must be painted back. Comparing estimated costs settles whether that still pays.
 */
export function findScroll(
  shown: readonly ScreenRow[],
  wanted: readonly ScreenRow[],
  blank: ScreenRow,
): Scroll | undefined {
  const inPlace = wanted.map((row, y) => estimateBytes(shown[y]!, row));
  const total = inPlace.reduce((sum, bytes) => sum + bytes, 0);
  if (total < WORTH_SEARCHING_BYTES) return undefined;

  const first = inPlace.findIndex((bytes) => bytes > 0);
  const last = inPlace.findLastIndex((bytes) => bytes > 0);
  const savedIfBlank = wanted.map((row, y) => inPlace[y]! - estimateBytes(blank, row));
  let best: Scroll | undefined;
  let bestSaving = SCROLL_BYTES;

  // Kadane's algorithm, walking towards the edge at which the blank rows come in.
  const search = (by: number): void => {
    const step = Math.sign(by);
    let start = by > 0 ? first : last;
    let saving = 0;
    for (let y = start; y + by >= first && y + by <= last; y += step) {
      if (saving < 0) [start, saving] = [y, 0];
      saving += inPlace[y]! - estimateBytes(shown[y + by]!, wanted[y]!);
      let withBlankRows = saving - 2 * Math.abs(by);
      for (let offset = by; offset !== 0; offset -= step) withBlankRows += savedIfBlank[y + offset]!;
      if (withBlankRows > bestSaving) {
        bestSaving = withBlankRows;
        best = { top: Math.min(start, y + by), bottom: Math.max(start, y + by), by };
      }
    }
  };

  for (let distance = 1; distance <= (last - first + 1) / 2 && bestSaving < total / 2; distance++) {
    search(distance);
    search(-distance);
  }
  return best;
}

export function applyScroll(rows: readonly ScreenRow[], { top, bottom, by }: Scroll, blank: ScreenRow): ScreenRow[] {
  const isInside = (y: number): boolean => y >= top && y <= bottom;
  return rows.map((row, y) => {
    if (!isInside(y)) return row;
    return isInside(y + by) ? rows[y + by]! : blank;
  });
}

function estimateBytes(from: ScreenRow, to: ScreenRow): number {
  if (from.source === to.source) return 0;
  const [before, after] = [from.cells, to.cells];
  if (from.ambiguous || to.ambiguous) return after.length;
  let bytes = 0;
  let unchanged = MOVE_BYTES;
  for (let x = 0; x < after.length; x++) {
    if (before[x] === after[x]) {
      unchanged++;
    } else {
      bytes += 1 + (unchanged < MOVE_BYTES ? unchanged : MOVE_BYTES);
      unchanged = 0;
    }
  }
  return bytes;
}
