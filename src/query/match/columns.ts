// Matchers that never read an event's text themselves.

import type { Traits } from '../../model/event';
import type { Row } from '../../model/rows';
import { MILLISECOND, type Micros } from '../../model/time';
import type { EventStore } from '../../store/event-store';
import { SEGMENT_ROWS, type Segment } from '../../store/segment';
import type { Bound } from '../time-bounds';
import { emptyMask, keepWhere, nextSet, setBit, type Mask } from './mask';
import { COST, type Matcher } from './matcher';

const [UNKNOWN, NO, YES] = [0, 1, 2];

/** For work that is over too soon to need a pause. */
export function quickMatcher(key: string, cost: number, filter: (segment: Segment, candidates: Mask) => Mask): Matcher {
  return {
    key,
    cost,
    // eslint-disable-next-line require-yield
    *filter(segment, candidates) {
      return filter(segment, candidates);
    },
  };
}

/** Tests each distinct combination of traits once. */
export function traitsMatcher(key: string, store: EventStore, test: (traits: Traits) => boolean): Matcher {
  let verdicts = new Uint8Array(0);
  return quickMatcher(key, COST.column, ({ traitsIds }, candidates) => {
    const all = store.allTraits;
    if (verdicts.length < all.length) {
      const known = verdicts;
      (verdicts = new Uint8Array(all.length * 2)).set(known);
    }
    return keepWhere(candidates, (index) => {
      const id = traitsIds[index]!;
      if (verdicts[id] === UNKNOWN) verdicts[id] = test(all[id]!) ? YES : NO;
      return verdicts[id] === YES;
    });
  });
}

export function durationMatcher(key: string, test: (ms: number) => boolean): Matcher {
  return quickMatcher(key, COST.column, ({ durations }, candidates) =>
    keepWhere(candidates, (index) => test(durations[index]!)),
  );
}

/** An event that takes time matches if any of it lies on the right side of the bound. */
export function timeMatcher(store: EventStore, bound: Bound, limit: Micros): Matcher {
  return quickMatcher(`${bound}:${limit}@${store.timeRevision}`, COST.column, ({ times, durations }, candidates) =>
    bound === 'since'
      ? keepWhere(candidates, (index) => times[index]! >= limit)
      : keepWhere(candidates, (index) => times[index]! - Math.round((durations[index]! || 0) * MILLISECOND) <= limit),
  );
}

/** Asks about one row at a time. */
export function rowMatcher(key: string, cost: number, store: EventStore, test: (row: Row) => boolean): Matcher {
  const rowsPerPause = cost === COST.decoding ? 64 : SEGMENT_ROWS;
  return {
    key,
    cost,
    *filter({ firstRow }, candidates) {
      const found = emptyMask();
      let tested = 0;
      for (let index = nextSet(candidates, 0); index < SEGMENT_ROWS; index = nextSet(candidates, index + 1)) {
        if (store.has(firstRow + index) && test(firstRow + index)) setBit(found, index);
        if (++tested % rowsPerPause === 0) yield;
      }
      return found;
    },
  };
}
