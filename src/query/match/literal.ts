import { isAscii } from 'node:buffer';
import { SEGMENT_ROWS } from '../../store/segment';
import { quickMatcher } from './columns';
import { plainFinder } from './finder';
import { emptyMask, intersection, nextClear, nextSet, setBit } from './mask';
import { COST, type Matcher } from './matcher';
import { simdFinder } from './simd-finder';

/** Scanning through a gap this short between candidates is cheaper than starting again after it. */
const SHORT_GAP_BYTES = 1024;

/** Finds ASCII text that has no line break, in any letter case, without decoding anything. */
export function literalMatcher(text: string): Matcher {
  const needle = text.toLowerCase();
  const find = simdFinder(needle) ?? plainFinder(needle);
  const matcher = quickMatcher(
    JSON.stringify(needle),
    COST.bytes,
    ({ text: { bytes: buffer, starts } }, candidates) => {
      // A Buffer's subarray is several times slower than a plain array's.
      const bytes = new Uint8Array(buffer.buffer, buffer.byteOffset, buffer.length);
      const found = emptyMask();
      let index = 0;
      const onHit = (offset: number): number => {
        while (starts[index + 1]! <= offset) index++;
        setBit(found, index);
        return starts[++index]!;
      };
      for (let next = nextSet(candidates, 0); next < SEGMENT_ROWS;) {
        let end: number;
        index = next;
        do {
          end = nextClear(candidates, next);
          next = nextSet(candidates, end);
        } while (next < SEGMENT_ROWS && starts[next]! - starts[end]! < SHORT_GAP_BYTES);
        find(bytes, starts[index]!, starts[end]!, onHit);
      }
      return intersection(found, candidates);
    },
  );
  return { ...matcher, needle };
}

/** Rules out whole segments for text in other alphabets. */
export function mayBeNonAscii(): Matcher {
  return quickMatcher('non-ASCII', COST.bytes, ({ text }, candidates) =>
    isAscii(text.bytes) ? emptyMask() : candidates,
  );
}
