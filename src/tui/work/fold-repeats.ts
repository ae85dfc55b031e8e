import type { PatternIndex } from '../../analysis/patterns/patterns';
import type { Rows } from '../../model/rows';
import type { Task } from '../../model/task';
import type { EventStore } from '../../store/event-store';

const ROWS_BETWEEN_PAUSES = 8192;

export interface Folded {
  /** The first row of each run of one pattern. */
  readonly rows: Rows;
  /** How many events each of them stands for. */
  readonly counts: Uint32Array;
}

/**
 * Two messages that take turns, like the warning and the error for each failed webhook call, fold into two rows.
 * Traces are never folded: each has a duration and a cause of its own.
 */
export function* foldRepeats(store: EventStore, patterns: PatternIndex, rows: Rows): Task<Folded> {
  yield* patterns.update();
  const firsts = new Uint32Array(rows.length);
  const counts = new Uint32Array(rows.length);
  let runs = 0;
  let [last, beforeLast] = ['', ''];
  for (let index = 0; index < rows.length; index++) {
    if (index % ROWS_BETWEEN_PAUSES === 0) yield;
    const row = rows[index]!;
    if (!store.has(row)) continue;
    const pattern = store.traits(row).isTrace ? undefined : patterns.patternIdAt(row);
    if (pattern === last) counts[runs - 1]!++;
    else if (pattern === beforeLast) counts[runs - 2]!++;
    else {
      [firsts[runs], counts[runs]] = [row, 1];
      runs++;
      [last, beforeLast] = pattern === undefined ? ['', ''] : [pattern, last];
    }
  }
  return { rows: firsts.slice(0, runs), counts: counts.slice(0, runs) };
}
