import type { Rows } from '../model/rows';
import type { Task } from '../model/task';
import type { EventStore } from '../store/event-store';
import { anyOf, rowSetMatcher } from './match/matcher';
import { matchingRows } from './match/scan';
import { literalMatcher } from './match/text';

/** Those of the rows that may hold one of these ASCII texts once they are decoded, found without decoding any. */
export function rowsHolding(store: EventStore, rows: Rows, ...texts: string[]): Task<Rows> {
  const holdsOne = anyOf(texts.map((text) => literalMatcher(text, 'inner')));
  return matchingRows(store, [rowSetMatcher(rows), holdsOne], rows[0] ?? 0, (rows.at(-1) ?? -1) + 1);
}
