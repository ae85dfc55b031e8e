import { isAscii } from 'node:buffer';
import { SEGMENT_ROWS } from '../../store/segment';
import { emptyMask, isEmpty, keepWhere, nextClear, nextSet, setBit, type Mask } from './mask';
import { COST, type Matcher } from './matcher';
import { longestSafeText, runWithin } from './time-limit';

/** Far more than a sane expression needs for one batch of events. */
const LIMIT_MS = 400;
/** A time limit is too dear for shorter slices. */
const SLICE_MS = 2;
const BATCH_BYTES = 8192;

/** An expression that can match nothing but ASCII finds the same in UTF-8 bytes as in their text, so needs no decoding. */
const MATCHES_ONLY_ASCII = /^(?:\\[dwnt -/:-@[-^`{-~]|\(\?:|(?![\\.^$]|\(\?)[ -~])*$/;

export class RunawayRegexError extends Error {
  constructor(readonly regex: RegExp) {
    super();
  }
}

/** Tests each event's text by itself, so that no match reaches into the next event. */
export function regexMatcher(regex: RegExp): Matcher {
  const safeBytes = longestSafeText(regex);
  const test = { regex, readsBytes: !regex.unicode && MATCHES_ONLY_ASCII.test(regex.source) };
  let ranAway = false;
  return {
    key: JSON.stringify([regex.source, regex.flags]),
    cost: COST.regex,
    *filter({ text }, candidates) {
      const found = emptyMask();
      const { starts } = text;
      const isSafe = isEmpty(keepWhere(candidates, (at) => starts[at + 1]! - starts[at]! > safeBytes));
      let index = nextSet(candidates, 0);
      const work = (): void => {
        const deadline = performance.now() + SLICE_MS;
        const { bytes } = text;
        do index = nextSet(candidates, testBatch(test, bytes, starts, index, nextClear(candidates, index), found));
        while (index < SEGMENT_ROWS && performance.now() < deadline);
      };
      while (index < SEGMENT_ROWS) {
        if (isSafe) work();
        else ranAway ||= !runWithin(LIMIT_MS, work);
        if (ranAway) throw new RunawayRegexError(regex);
        yield;
      }
      return found;
    },
  };
}

/** Tests the first few of these events, from one string if they need no decoding, and returns the index after them. */
function testBatch(
  { regex, readsBytes }: { regex: RegExp; readsBytes: boolean },
  bytes: Buffer,
  starts: Uint32Array,
  from: number,
  to: number,
  found: Mask,
): number {
  const base = starts[from]!;
  let end = from + 1;
  while (end < to && starts[end]! - base < BATCH_BYTES) end++;
  const isPlain = readsBytes || (end > from + 1 && isAscii(bytes.subarray(base, starts[end])));
  const batch = isPlain ? bytes.toString('latin1', base, starts[end]) : '';
  for (let index = from; index < end; index++) {
    const start = starts[index]!;
    const newline = starts[index + 1]! - 1;
    const event = isPlain ? batch.slice(start - base, newline - base) : bytes.toString('utf8', start, newline);
    if (regex.test(event)) setBit(found, index);
  }
  return end;
}
