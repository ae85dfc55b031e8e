import type { Row, Rows } from '../../model/rows';
import { BLOCK_ROWS } from '../../store/block';

/** One bit for each row of a block. */
export type Mask = Int32Array;

const MASK_WORDS = BLOCK_ROWS / 32;

export function emptyMask(): Mask {
  return new Int32Array(MASK_WORDS);
}

export function rangeMask(from: number, to: number): Mask {
  const mask = emptyMask().fill(-1, from >>> 5, (to + 31) >>> 5);
  if (from % 32 !== 0) mask[from >>> 5]! &= -1 << from;
  if (to % 32 !== 0) mask[to >>> 5]! &= ~(-1 << to);
  return mask;
}

export function setBit(mask: Mask, index: number): void {
  mask[index >>> 5]! |= 1 << index;
}

export function isEmpty(mask: Mask): boolean {
  for (let word = 0; word < MASK_WORDS; word++) if (mask[word] !== 0) return false;
  return true;
}

export function intersection(a: Mask, b: Mask): Mask {
  const result = emptyMask();
  for (let word = 0; word < MASK_WORDS; word++) result[word] = a[word]! & b[word]!;
  return result;
}

export function difference(a: Mask, b: Mask): Mask {
  const result = emptyMask();
  for (let word = 0; word < MASK_WORDS; word++) result[word] = a[word]! & ~b[word]!;
  return result;
}

export function addAll(target: Mask, added: Mask): void {
  for (let word = 0; word < MASK_WORDS; word++) target[word]! |= added[word]!;
}

/** The first set bit at or after `from`; BLOCK_ROWS if there is none. */
export function nextSet(mask: Mask, from: number): number {
  return next(mask, from, 0);
}

export function nextClear(mask: Mask, from: number): number {
  return next(mask, from, -1);
}

function next(mask: Mask, from: number, flip: number): number {
  for (let word = from >>> 5, wanted = -1 << from; word < MASK_WORDS; word++, wanted = -1) {
    const bits = (mask[word]! ^ flip) & wanted;
    if (bits !== 0) return word * 32 + lowestBit(bits);
  }
  return BLOCK_ROWS;
}

function lowestBit(bits: number): number {
  return 31 - Math.clz32(bits & -bits);
}

export function keepWhere(candidates: Mask, test: (index: number) => boolean): Mask {
  const kept = emptyMask();
  for (let word = 0; word < MASK_WORDS; word++) {
    for (let bits = candidates[word]!; bits !== 0; bits &= bits - 1) {
      if (test(word * 32 + lowestBit(bits))) kept[word]! |= bits & -bits;
    }
  }
  return kept;
}

export function rowsOf(mask: Mask, firstRow: Row, into: Rows = new Uint32Array(BLOCK_ROWS)): Rows {
  let count = 0;
  for (let from = nextSet(mask, 0), to; from < BLOCK_ROWS; from = nextSet(mask, to)) {
    to = nextClear(mask, from);
    for (let index = from; index < to; index++) into[count++] = firstRow + index;
  }
  return into.subarray(0, count);
}
