// Lists of rows in order of time.

import { bisect } from '../model/bisect';
import type { Row, Rows } from '../model/rows';
import type { Task } from '../model/task';
import type { Micros, TimeSpan } from '../model/time';
import type { TraitsId } from '../store/block';
import type { EventStore } from '../store/event-store';
import { sortedOrder } from './collections';

/** Most rows are in order already, and are then returned as they are. Rows with no time come first. */
export function* inTimeOrder(store: EventStore, rows: Rows): Task<Rows> {
  if (isInTimeOrder(store, rows)) return rows;
  const times = timesOf(store, rows);
  for (let at = 0; at < times.length; at++) times[at] ||= 0;
  return pick(rows, yield* sortedOrder(times));
}

function isInTimeOrder(store: EventStore, rows: Rows): boolean {
  for (let at = 0, last = -Infinity; at < rows.length; at++) {
    const time = store.time(rows[at]!) || 0;
    if (time < last) return false;
    last = time;
  }
  return true;
}

function pick(rows: Rows, order: Uint32Array): Rows {
  for (let at = 0; at < order.length; at++) order[at] = rows[order[at]!]!;
  return order;
}

// An episode can have a million rows. These loops are compiled once, and spare their callers a slow loop each.

export function timesOf(store: EventStore, rows: Rows): Float64Array {
  const times = new Float64Array(rows.length);
  for (let at = 0; at < rows.length; at++) times[at] = store.time(rows[at]!);
  return times;
}

/** Dates a failed watch by its end: it worked until then. */
export function startTimesOf(store: EventStore, rows: Rows): Float64Array {
  const times = timesOf(store, rows);
  for (let at = 0; at < rows.length; at++) {
    if (store.durationMs(rows[at]!) > 0 && !store.traits(rows[at]!).isLongRunning)
      times[at] = store.startTime(rows[at]!);
  }
  return times;
}

/** NaN at both ends if a row has no time. */
export function spanOfRows(store: EventStore, rows: Rows): TimeSpan {
  let [start, end] = [Infinity, -Infinity];
  for (let at = 0; at < rows.length; at++) {
    start = Math.min(start, store.time(rows[at]!));
    end = Math.max(end, store.time(rows[at]!));
  }
  return { start, end };
}

const FEW_ROWS = 100;

/** Each once, in the order in which they first occur. */
export function traitsIdsOf(store: EventStore, rows: Rows): TraitsId[] {
  if (rows.length < FEW_ROWS) return [...new Set(rows.map((row) => store.traitsId(row)))];
  const ids: TraitsId[] = [];
  const isSeen = new Uint8Array(store.allTraits.length);
  for (let at = 0; at < rows.length; at++) {
    const id = store.traitsId(rows[at]!);
    if (isSeen[id] === 0) ids.push(id);
    isSeen[id] = 1;
  }
  return ids;
}

export function rowsWithout(rows: Rows, unwanted: ReadonlySet<Row>): Rows {
  const kept = new Uint32Array(rows.length);
  let count = 0;
  for (let at = 0; at < rows.length; at++) if (!unwanted.has(rows[at]!)) kept[count++] = rows[at]!;
  return count === rows.length ? rows : kept.subarray(0, count);
}

export function inputsOf(store: EventStore, rows: Rows): string[] {
  return [...new Set(traitsIdsOf(store, rows).map((id) => store.allTraits[id]!.input))];
}

export function indexAtTime(store: EventStore, rows: Rows, time: Micros): number {
  return bisect(rows.length, (at) => !(store.time(rows[at]!) >= time));
}

/** Those of the rows that were logged in a span, both ends included. All of them in a log that has no times. */
export function rowsDuring(store: EventStore, rows: Rows, { start, end }: TimeSpan): Rows {
  if (Number.isNaN(start)) return rows;
  return rows.subarray(indexAtTime(store, rows, start), indexAtTime(store, rows, end + 1));
}

export function concatRows(holders: readonly { readonly rows: Rows }[]): Rows {
  if (holders.length === 1) return holders[0]!.rows;
  const all = new Uint32Array(holders.reduce((count, { rows }) => count + rows.length, 0));
  holders.reduce((at, { rows }) => (all.set(rows, at), at + rows.length), 0);
  return all;
}

/** Rows that lie further apart than this are quicker to sort than to tick off. */
const SPARSE = 100;

/** Rising, and each row once. */
export function unionOf(holders: readonly { readonly rows: Rows }[]): Rows {
  const all = concatRows(holders);
  let [first, last] = [Infinity, 0];
  for (let at = 0; at < all.length; at++) {
    first = Math.min(first, all[at]!);
    last = Math.max(last, all[at]!);
  }
  if (all.length === 0 || last - first > SPARSE * all.length) return Uint32Array.from(new Set(all)).sort();
  const isPresent = new Uint8Array(last - first + 1);
  for (let at = 0; at < all.length; at++) isPresent[all[at]! - first] = 1;
  const union = new Uint32Array(all.length);
  let count = 0;
  for (let at = 0; at < isPresent.length; at++) if (isPresent[at] === 1) union[count++] = first + at;
  return union.subarray(0, count);
}

/** At most `count` rows, evenly spread. */
export function spreadOf(rows: Rows, count: number): Row[] {
  const length = Math.min(count, rows.length);
  return Array.from({ length }, (_, at) => rows[Math.floor((at * rows.length) / length)]!);
}
