// Groups rows by any keys and measures each group. Summaries, panes, requests, patterns and timelines all count here.

import quickselect from 'quickselect';
import type { Traits } from '../model/event';
import type { Row, Rows } from '../model/rows';
import type { Task } from '../model/task';
import type { Micros, TimeSpan } from '../model/time';
import { BLOCK_ROWS, type Block, type TraitsId } from '../store/block';
import type { EventStore } from '../store/event-store';

/** What rows are grouped by. A function of the traits is called once for each combination, not for each row. */
export type Key = ((traits: Traits) => string) | ColumnKey;

/** Groups by number, so that a value need only become text once for each group that is returned. */
export interface ColumnKey {
  /** By index in the block: whole numbers below 2^53 that are equal where the values are, and 0 for none. */
  codesOf(block: Block, rows: Rows): Task<ArrayLike<number>>;
  valueAt(row: Row): string;
}

export interface Measures {
  /** Only this many of the largest groups are measured and returned. */
  readonly top?: number;
  /** Gives `first`, `last` and `maxMs`. */
  readonly extremes?: boolean;
  /** Gives the percentiles and `maxMs` of latencies. The lifetime of a watch is not one. */
  readonly percentiles?: boolean;
  /** Counts for equal stretches of the span. */
  readonly histogram?: { readonly span: TimeSpan; readonly buckets: number };
  /** Gives `subtotals`: how many of a group's rows pass each test. */
  readonly subtotals?: readonly ((traits: Traits) => boolean)[];
}

/** A measure is absent if it was not asked for, or if none of the rows has a time or a duration. */
export interface Group {
  /** One for each key; empty where the rows lack it. */
  readonly values: readonly string[];
  readonly count: number;
  readonly firstRow: Row;
  first?: Micros;
  last?: Micros;
  maxMs?: number;
  p50Ms?: number;
  p90Ms?: number;
  p99Ms?: number;
  histogram?: Uint32Array;
  subtotals?: number[];
}

/** Largest first, and equal counts in order of appearance. */
export function* aggregate(
  store: EventStore,
  rows: Rows,
  keys: readonly Key[],
  measures: Measures = {},
): Task<Group[]> {
  return yield* measureGroups(yield* countGroups(store, rows, keys), measures);
}

/** The first half of `aggregate`, which makes no object for a group. */
export function* countGroups(store: EventStore, rows: Rows, keys: readonly Key[]): Task<Grouping> {
  const grouping = new Grouping(store, rows, keys);
  for (const part of store.scan(rows)) {
    grouping.count(part.rows, yield* grouping.idsOf(part.block, part.rows));
    yield;
  }
  return grouping;
}

export function* measureGroups(grouping: Grouping, measures: Measures): Task<Group[]> {
  const { store, rows, keys } = grouping;
  const kept = largest(grouping.counts.subarray(0, grouping.size + 1), measures.top ?? Infinity);
  const groups: Group[] = [];
  // Slot 0 takes the rows of the groups that are left out.
  const slotOf = new Uint32Array(grouping.size + 1);
  for (const id of kept) {
    const firstRow = grouping.firstRows[id]!;
    const values = keys.map((key) => (typeof key === 'function' ? key(store.traits(firstRow)) : key.valueAt(firstRow)));
    slotOf[id] = groups.push({ values, count: grouping.counts[id]!, firstRow });
    if (groups.length % 128 === 0) yield;
  }

  const meters = [
    measures.extremes && extremesMeter(groups),
    measures.percentiles && percentilesMeter(groups, store),
    measures.histogram && histogramMeter(groups, measures.histogram),
    measures.subtotals && subtotalsMeter(groups, store, measures.subtotals),
  ].filter((meter) => !!meter);
  for (const part of meters.length > 0 ? store.scan(rows) : []) {
    const slots = yield* grouping.idsOf(part.block, part.rows);
    for (let at = 0; at < slots.length; at++) slots[at] = slotOf[slots[at]!]!;
    for (const meter of meters) meter.add(part.block, part.rows, slots);
    yield;
  }
  for (const [index, group] of groups.entries()) {
    for (const meter of meters) Object.assign(group, meter.read(index + 1));
    if (index % 128 === 0 || group.count > BLOCK_ROWS) yield;
  }
  return groups;
}

/** Those of the rows whose traits pass the test. */
export function* rowsWith(store: EventStore, rows: Rows, test: (traits: Traits) => boolean): Task<Rows> {
  const passes = Uint8Array.from(store.allTraits, (traits) => Number(test(traits)));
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
  let count = found.length;
  for (const key of keys.filter((each) => typeof each !== 'function')) {
    const candidates = found.subarray(0, count);
    count = 0;
    // The rows that stay are written over those that have been looked at.
    for (const { block, rows: some } of store.scan(candidates)) {
      const codes = yield* key.codesOf(block, some);
      for (let at = 0; at < some.length; at++) if (codes[some[at]! - block.firstRow] !== 0) found[count++] = some[at]!;
      yield;
    }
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

/** The indexes of the `top` largest counts. */
function largest(counts: Uint32Array, top: number): number[] {
  const least = top < counts.length ? counts.toSorted()[counts.length - top]! : 0;
  const [above, equal]: [number[], number[]] = [[], []];
  for (let id = 0; id < counts.length; id++) {
    if (counts[id]! > least) above.push(id);
    else if (counts[id] === least && least > 0 && equal.length < top) equal.push(id);
  }
  return [...above.sort((a, b) => counts[b]! - counts[a]!), ...equal].slice(0, top);
}

/** Counts by traits alone, and can go on as a log grows. The panes' counts are sums of these. */
export class TraitsCounts {
  /** The traits with a count above zero. */
  readonly seen: TraitsId[] = [];
  counts: Uint32Array = new Uint32Array(0);

  constructor(private readonly store: EventStore) {}

  add({ traitsIds, firstRow }: Block, rows: Rows): void {
    const counts = (this.counts = grown(this.counts, this.store.allTraits.length));
    for (let at = 0; at < rows.length; at++) {
      const id = traitsIds[rows[at]! - firstRow]!;
      if (counts[id]!++ === 0) this.seen.push(id);
    }
  }
}

/** Numbers the distinct combinations of the keys' values, from 1. */
export class Grouping {
  counts: Uint32Array = new Uint32Array(0);
  firstRows: Uint32Array = new Uint32Array(0);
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

  count(rows: Rows, ids: Uint32Array): void {
    const counts = (this.counts = grown(this.counts, this.size + 1));
    const firstRows = (this.firstRows = grown(this.firstRows, this.size + 1));
    for (let at = 0; at < ids.length; at++) if (counts[ids[at]!]!++ === 0) firstRows[ids[at]!] = rows[at]!;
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

/** Numbers distinct pairs of an id and a code, from 1. A million take 25 MB, where a Map would take several times that. */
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
    (this.codes = new Float64Array(codes.length * 2)).set(codes);
    this.slots = new Uint32Array(codes.length * 4);
    for (let at = 1; at <= this.size; at++) this.slots[this.slotOf(this.ids[at]!, codes[at]!)] = at;
  }
}

function grown(array: Uint32Array, length: number): Uint32Array {
  if (length <= array.length) return array;
  const larger = new Uint32Array(Math.max(length, array.length * 2));
  larger.set(array);
  return larger;
}

/** Takes one measure of every group. A group's slot is its index plus one. */
interface Meter {
  add(block: Block, rows: Rows, slots: Uint32Array): void;
  read(slot: number): Partial<Group>;
}

function extremesMeter({ length }: readonly Group[]): Meter {
  const filled = (value: number): Float64Array => new Float64Array(length + 1).fill(value);
  const [first, last, longest] = [filled(Infinity), filled(-Infinity), filled(-Infinity)];
  const known = (value: number): number | undefined => (Number.isFinite(value) ? value : undefined);
  return {
    add({ times, durations, firstRow }, rows, slots) {
      for (let at = 0; at < rows.length; at++) {
        const index = rows[at]! - firstRow;
        const slot = slots[at]!;
        if (times[index]! < first[slot]!) first[slot] = times[index]!;
        if (times[index]! > last[slot]!) last[slot] = times[index]!;
        if (durations[index]! > longest[slot]!) longest[slot] = durations[index]!;
      }
    },
    read: (slot) => ({ first: known(first[slot]!), last: known(last[slot]!), maxMs: known(longest[slot]!) }),
  };
}

/** By nearest rank, over all the durations: each figure is one that the log states. */
function percentilesMeter(groups: readonly Group[], { allTraits }: EventStore): Meter {
  const starts = new Uint32Array(groups.length + 2);
  groups.forEach(({ count }, index) => (starts[index + 2] = starts[index + 1]! + count));
  const ends = starts.slice();
  const all = new Float64Array(starts.at(-1)!);
  return {
    add({ durations, traitsIds, firstRow }, rows, slots) {
      for (let at = 0; at < rows.length; at++) {
        const index = rows[at]! - firstRow;
        if (slots[at] === 0 || Number.isNaN(durations[index]) || allTraits[traitsIds[index]!]!.isLongRunning) continue;
        all[ends[slots[at]!]!++] = durations[index]!;
      }
    },
    read(slot) {
      const durations = all.subarray(starts[slot], ends[slot]);
      let from = 0;
      const [p50Ms, p90Ms, p99Ms, maxMs] = [50, 90, 99, 100].map((percent) => {
        const rank = Math.max(0, Math.ceil((percent * durations.length) / 100) - 1);
        quickselect(durations as unknown as number[], rank, from);
        return durations[(from = rank)];
      });
      return { p50Ms, p90Ms, p99Ms, maxMs };
    },
  };
}

function histogramMeter({ length }: readonly Group[], { span, buckets }: NonNullable<Measures['histogram']>): Meter {
  const { start, end } = span;
  const perMicro = buckets / (end - start + 1);
  const counts = new Uint32Array((length + 1) * buckets);
  return {
    add({ times, firstRow }, rows, slots) {
      for (let at = 0; at < rows.length; at++) {
        const time = times[rows[at]! - firstRow]!;
        if (time >= start && time <= end) counts[slots[at]! * buckets + Math.floor((time - start) * perMicro)]!++;
      }
    },
    read: (slot) => ({ histogram: counts.subarray(slot * buckets, (slot + 1) * buckets) }),
  };
}

function subtotalsMeter(groups: readonly Group[], store: EventStore, tests: NonNullable<Measures['subtotals']>): Meter {
  const passes = tests.map((test) => Uint8Array.from(store.allTraits, (traits) => Number(test(traits))));
  const totals = tests.map(() => new Uint32Array(groups.length + 1));
  return {
    add({ traitsIds, firstRow }, rows, slots) {
      totals.forEach((total, test) => {
        const passed = passes[test]!;
        for (let at = 0; at < rows.length; at++) total[slots[at]!]! += passed[traitsIds[rows[at]! - firstRow]!]!;
      });
    },
    read: (slot) => ({ subtotals: totals.map((total) => total[slot]!) }),
  };
}
