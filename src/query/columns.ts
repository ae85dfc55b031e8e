// Fields as keys to count by.

import { fieldValue, type LogEvent, type Traits } from '../model/event';
import type { NamedField } from '../model/fields';
import type { Row, Rows } from '../model/rows';
import type { Task } from '../model/task';
import type { Block } from '../store/block';
import { derivedColumn, type BlockCache } from '../store/block-cache';
import type { EventStore } from '../store/event-store';
import type { ColumnKey, Key } from './aggregate';

const DECODED_PER_PAUSE = 128;

const columns = new Map<NamedField, BlockCache<Float64Array>>();

export function keyOfField(store: EventStore, field: NamedField): Key {
  if (field.storage === 'trait') return (traits) => String(traits[field.key as keyof Traits] || '');
  if (!columns.has(field)) columns.set(field, derivedColumn(Float64Array, NaN));
  return new DecodedKey(columns.get(field)!, (row) => countedValue(store.event(row), field));
}

/** A user agent counts by its first word: the program and its version. */
function countedValue(event: LogEvent, field: NamedField): string {
  const value = fieldValue(event, field)?.toString() ?? '';
  return field.key === 'agent' ? value.split(' ', 1)[0]! : value;
}

/** Decodes an event once however often it is counted, and keeps only a hash of the value. */
class DecodedKey implements ColumnKey {
  constructor(
    private readonly column: BlockCache<Float64Array>,
    readonly valueAt: (row: Row) => string,
  ) {}

  *codesOf(block: Block, rows: Rows): Task<Float64Array> {
    const codes = this.column.of(block);
    let decoded = 0;
    for (const row of rows) {
      if (!Number.isNaN(codes[row - block.firstRow])) continue;
      codes[row - block.firstRow] = hashOf(this.valueAt(row));
      if (++decoded % DECODED_PER_PAUSE === 0) yield;
    }
    return codes;
  }
}

/** 53 bits, so that two of a million values are alike about once in twenty thousand logs. Empty text gives 0. */
export function hashOf(text: string): number {
  let [low, high] = [0, 0];
  for (let at = 0; at < text.length; at++) {
    low = Math.imul((low >>> 15) ^ low ^ (text.charCodeAt(at) + 1), 0x85ebca6b);
    high = Math.imul((high >>> 13) ^ high ^ (text.charCodeAt(at) + 1), 0x9e3779b1);
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}
