import { SEGMENT_ROWS } from '../../store/segment';
import { escapeRegex } from '../quoting';
import { quickMatcher } from './columns';
import { emptyMask, nextClear, nextSet, setBit } from './mask';
import { COST, type Matcher } from './matcher';

/** Finds ASCII text that has no line break, in any letter case, without decoding anything. */
export function literalMatcher(needle: string): Matcher {
  const regex = new RegExp(escapeRegex(needle), 'gi');
  return quickMatcher(JSON.stringify(needle.toLowerCase()), COST.bytes, ({ text: { bytes, starts } }, candidates) => {
    const found = emptyMask();
    for (let from = nextSet(candidates, 0), to; from < SEGMENT_ROWS; from = nextSet(candidates, to)) {
      to = nextClear(candidates, from);
      const base = starts[from]!;
      const text = bytes.toString('latin1', base, starts[to]);
      regex.lastIndex = 0;
      for (let index = from; regex.test(text); regex.lastIndex = starts[++index]! - base) {
        while (starts[index + 1]! - base < regex.lastIndex) index++;
        setBit(found, index);
      }
    }
    return found;
  });
}
