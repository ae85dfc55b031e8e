import { rowRange } from '../model/rows';
import type { Task } from '../model/task';

const MOVES_PER_PAUSE = 0xffff;

/** The indexes of `keys`, by rising key; equal keys keep their order. A merge sort, because `Array.sort` cannot pause. */
export function* sortedOrder(keys: ArrayLike<number>): Task<Uint32Array> {
  const { length } = keys;
  let order = rowRange(0, length);
  let merged: Uint32Array = new Uint32Array(length);
  for (let width = 1; width < length; width *= 2) {
    for (let from = 0; from < length; from += 2 * width) {
      const middle = Math.min(from + width, length);
      const end = Math.min(middle + width, length);
      for (let at = from, left = from, right = middle; at < end; at++) {
        const takesLeft = right === end || (left < middle && keys[order[left]!]! <= keys[order[right]!]!);
        merged[at] = order[takesLeft ? left++ : right++]!;
        if ((at & MOVES_PER_PAUSE) === MOVES_PER_PAUSE) yield;
      }
    }
    [order, merged] = [merged, order];
    yield;
  }
  return order;
}

/** By rising key. Most of what comes from a log is in order already, and is then returned as it is. */
export function* sortedBy<Item>(items: readonly Item[], keyOf: (item: Item) => number): Task<readonly Item[]> {
  const keys = items.map(keyOf);
  if (keys.every((key, index) => index === 0 || keys[index - 1]! <= key)) return items;
  const order = yield* sortedOrder(keys);
  return items.map((_, index) => items[order[index]!]!);
}
