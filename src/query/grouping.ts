// Tells rows apart by their traits or by columns of codes, with no object for a row or for a distinct value.

import type { Traits } from '../model/event';
import { NO_ROWS, type Row, type Rows } from '../model/rows';
import type { Task } from '../model/task';
import type { Micros } from '../model/time';
import { BLOCK_ROWS, type Block } from '../store/block';
import type { EventStore } from '../store/event-store';

/** What rows are grouped by. A function of the traits is called once for each combination, not for each row. */
export type Key = ((traits: Traits) => string) | ColumnKey;

/** Groups by number, so that a value need only become text once for each group that is returned. */
export interface ColumnKey {
  /** By index in the block: whole numbers below 2^53 that are equal where the values are, and 0 for none. */
  codesOf(block: Block, rows: Rows): Task<ArrayLike<number>>;
  valueAt(row: Row): string;
}

/** Those of the rows whose traits pass the test. */
export function* rowsWith(store: EventStore, rows: Rows, test: (traits: Traits) => boolean): Task<Rows> {
  const passes = Uint8Array.from(store.allTraits, (traits) => Number(test(traits)));
  if (!passes.includes(1)) return NO_ROWS;
  const found = new Uint32Array(rows.length + 1);
  let count = 0;
  for (const { block, rows: some } of store.scan(rows)) {
    count = keepRows(block, some, passes, found, count);
    yield;
  }
  return found.subarray(0, count);
}

/** Those of the rows that have a value for every key. */
export function* rowsHaving(store: EventStore, rows: Rows, keys: readonly Key[]): Task<Rows> {
  const found = yield* rowsWith(store, rows, (traits) => keys.every((key) => typeof key !== 'function' || key(traits)));
  return yield* rowsByCodes(store, found, keys, (columns, index) => columns.every((codes) => codes[index] !== 0));
}

/** Those of the rows that pass a test of the codes that the keys give them, by index in their block. */
export function* rowsByCodes(
  store: EventStore,
  rows: Rows,
  keys: readonly Key[],
  test: (columns: readonly ArrayLike<number>[], index: number) => boolean,
): Task<Rows> {
  const columnKeys = keys.filter((key) => typeof key !== 'function');
  if (columnKeys.length === 0) return rows;
  const found = new Uint32Array(rows.length);
  let count = 0;
  for (const { block, rows: some } of store.scan(rows)) {
    const columns = [];
    for (const key of columnKeys) columns.push(yield* key.codesOf(block, some));
    for (let at = 0; at < some.length; at++) if (test(columns, some[at]! - block.firstRow)) found[count++] = some[at]!;
    yield;
  }
  return found.subarray(0, count);
}

/** Appends the rows whose traits have a 1 in `passes` to the first `count` of `kept`, and returns the new count. */
export function keepRows(
  { traitsIds, firstRow }: Block,
  rows: Rows,
  passes: Uint8Array,
  kept: Rows,
  count: number,
): number {
  for (let at = 0; at < rows.length; at++) {
    // Writing every row and stepping past only the kept ones avoids a branch that cannot be predicted.
    kept[count] = rows[at]!;
    count += passes[traitsIds[rows[at]! - firstRow]!]!;
  }
  return count;
}

/** Numbers the distinct combinations of the keys' values, from 1. */
export class Grouping {
  counts: Uint32Array = new Uint32Array(0);
  firstRows: Uint32Array = new Uint32Array(0);
  /** Three numbers a group: its latest time, its earliest time negated, and its longest duration. */
  maxima = new Float64Array(0);
  size = 0;
  private readonly traitKeys;
  private readonly columns;
  private readonly idsByValues = new Map<string, number>();
  private idsByTraits: Uint32Array = new Uint32Array(0);
  private readonly ids = new Uint32Array(BLOCK_ROWS);

  constructor(
    readonly store: EventStore,
    readonly rows: Rows,
    readonly keys: readonly Key[],
  ) {
    this.traitKeys = keys.filter((key) => typeof key === 'function');
    this.columns = keys.filter((key) => typeof key !== 'function').map((key) => ({ key, pairs: new PairTable() }));
  }

  /** The group of each of the rows. Valid until the next call. */
  *idsOf(block: Block, rows: Rows): Task<Uint32Array> {
    const ids = this.ids.subarray(0, rows.length);
    this.groupByTraits(block, rows, ids);
    for (const { key, pairs } of this.columns) pairs.refine(ids, yield* key.codesOf(block, rows), rows, block.firstRow);
    this.size = (this.columns.at(-1)?.pairs ?? this.idsByValues).size;
    return ids;
  }

  count({ times, durations, firstRow }: Block, rows: Rows, ids: Uint32Array): void {
    const counts = (this.counts = grown(this.counts, this.size + 1));
    const firstRows = (this.firstRows = grown(this.firstRows, this.size + 1));
    const known = this.maxima;
    if (known.length < 3 * counts.length)
      (this.maxima = new Float64Array(3 * counts.length).fill(-Infinity)).set(known);
    const { maxima } = this;
    for (let at = 0; at < ids.length; at++) {
      const id = ids[at]!;
      const index = rows[at]! - firstRow;
      if (counts[id]!++ === 0) firstRows[id] = rows[at]!;
      if (times[index]! > maxima[3 * id]!) maxima[3 * id] = times[index]!;
      if (-times[index]! > maxima[3 * id + 1]!) maxima[3 * id + 1] = -times[index]!;
      if (durations[index]! > maxima[3 * id + 2]!) maxima[3 * id + 2] = durations[index]!;
    }
  }

  extremesOf(id: number): { first?: Micros; last?: Micros; maxMs?: number } {
    const [last, before, maxMs] = Array.from(this.maxima.subarray(3 * id, 3 * id + 3), (it) =>
      it > -Infinity ? it : undefined,
    );
    return { first: before === undefined ? undefined : -before, last, maxMs };
  }

  private groupByTraits({ traitsIds, firstRow }: Block, rows: Rows, ids: Uint32Array): void {
    const known = (this.idsByTraits = grown(this.idsByTraits, this.store.allTraits.length));
    for (let at = 0; at < rows.length; at++) {
      const traitsId = traitsIds[rows[at]! - firstRow]!;
      ids[at] = known[traitsId] ||= this.idOf(this.store.allTraits[traitsId]!);
    }
  }

  private idOf(traits: Traits): number {
    const values = JSON.stringify(this.traitKeys.map((key) => key(traits)));
    if (!this.idsByValues.has(values)) this.idsByValues.set(values, this.idsByValues.size + 1);
    return this.idsByValues.get(values)!;
  }
}

/** Numbers distinct pairs of an id and a code, from 1. It takes a fraction of a Map's time and memory. */
export class PairTable {
  size = 0;
  private slots: Uint32Array = new Uint32Array(1024);
  private ids: Uint32Array = new Uint32Array(512);
  private codes = new Float64Array(512);

  numberOf(id: number, code: number): number {
    const slot = this.slotOf(id, code);
    if (this.slots[slot] !== 0) return this.slots[slot]!;
    const number = (this.slots[slot] = ++this.size);
    this.ids[number] = id;
    this.codes[number] = code;
    if (number + 1 === this.ids.length) this.grow();
    return number;
  }

  /** Splits the groups of the rows further, by their codes. */
  refine(ids: Uint32Array, codes: ArrayLike<number>, rows: Rows, firstRow: Row): void {
    for (let at = 0; at < ids.length; at++) ids[at] = this.numberOf(ids[at]!, codes[rows[at]! - firstRow]!);
  }

  private slotOf(id: number, code: number): number {
    const { slots, ids, codes } = this;
    const last = slots.length - 1;
    let slot = Math.imul(Math.imul(id, 0x85ebca6b) ^ code, 0x9e3779b1) >>> Math.clz32(last);
    while (slots[slot] !== 0 && (codes[slots[slot]!] !== code || ids[slots[slot]!] !== id)) slot = (slot + 1) & last;
    return slot;
  }

  private grow(): void {
    const { codes } = this;
    this.ids = grown(this.ids, codes.length * 2);
    this.codes = grown(codes, codes.length * 2);
    this.slots = new Uint32Array(codes.length * 4);
    for (let at = 1; at <= this.size; at++) this.slots[this.slotOf(this.ids[at]!, codes[at]!)] = at;
  }
}

/** The same array, or a longer copy of it. */
export function grown<Numbers extends Uint8Array | Uint32Array | Float64Array>(
  array: Numbers,
  length: number,
): Numbers {
  if (length <= array.length) return array;
  const larger = new (array.constructor as new (length: number) => Numbers)(Math.max(length, array.length * 2));
  larger.set(array);
  return larger;
}
