import { SEGMENT_ROWS } from '../../store/segment';
import { emptyMask, nextSet, setBit } from './mask';
import { COST, type Matcher } from './matcher';
import { runWithin } from './time-limit';

/** Far more than a sane expression needs for the few events between two looks at the clock. */
const LIMIT_MS = 400;
const BYTES_PER_LOOK = 4096;

export class RunawayRegexError extends Error {
  constructor(readonly regex: RegExp) {
    super();
  }
}

/** Tests each event's text by itself, so that no match reaches into the next event. */
export function regexMatcher(regex: RegExp): Matcher {
  let ranAway = false;
  return {
    key: JSON.stringify([regex.source, regex.flags]),
    cost: COST.regex,
    *filter({ text }, candidates) {
      const found = emptyMask();
      let index = nextSet(candidates, 0);
      const work = (): void => {
        const deadline = performance.now() + 1;
        for (let bytes = 0; index < SEGMENT_ROWS; index = nextSet(candidates, index + 1)) {
          if (bytes > BYTES_PER_LOOK) {
            if (performance.now() > deadline) return;
            bytes = 0;
          }
          const event = text.read(index, 'utf8');
          if (regex.test(event)) setBit(found, index);
          bytes += event.length + 1;
        }
      };
      while (index < SEGMENT_ROWS) {
        ranAway ||= !runWithin(LIMIT_MS, work);
        if (ranAway) throw new RunawayRegexError(regex);
        yield;
      }
      return found;
    },
  };
}
