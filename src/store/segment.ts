import { Wrapping, type EventBatch } from '../model/batch';
import type { Row } from '../model/rows';
import type { Micros } from '../model/time';
import { TextColumn } from './text-column';
import { BLOCK_ROWS, type Block, type BlockText, type TraitsId } from './block';

export interface Derivation<Value> {
  create(block: Block): Value;
  /** An estimate will do. It is asked again after each use of the value, so it must be quick. */
  byteSize(value: Value): number;
  /** The value is then thrown away when the block's times are corrected. */
  readonly dependsOnTimes?: boolean;
}

const NO_BYTES = Buffer.alloc(0);

/** The typed columns below and the text column's offset. */
const INDEX_BYTES_PER_ROW = 8 + 8 + 4 + 4 + 4;

/**
 * The columns of up to 4,096 consecutive events, about a megabyte of log. A segment is the unit of scanning, of caching
 * and of dropping old events, and the store grows without ever copying a column.
 */
export class Segment implements Block {
  readonly times = new Float64Array(BLOCK_ROWS);
  /** Milliseconds; NaN where there is none. */
  readonly durations = new Float64Array(BLOCK_ROWS);
  readonly traitsIds = new Uint32Array(BLOCK_ROWS);
  readonly inputLines = new Uint32Array(BLOCK_ROWS);
  readonly text: TextColumn;
  /** Exists once an event's own bytes differ from its text. Events for which they are the same have no entry. */
  raw: TextColumn | undefined;
  count = 0;
  /** A log is not reliably in time order, so these are not simply the first and last of `times`. */
  earliest: Micros = Infinity;
  latest: Micros = -Infinity;
  private spareRawBuffer: Buffer | undefined;
  private readonly values = new Map<Derivation<unknown>, unknown>();
  private measuredBytes = 0;
  private isMeasured = true;

  constructor(
    readonly firstRow: Row,
    /** Told when the derived values may have grown. */
    private readonly onChange: (segment: Segment) => void,
    previous?: Segment,
  ) {
    this.text = new TextColumn(BLOCK_ROWS, previous?.text.seal());
    this.spareRawBuffer = previous?.raw?.seal();
  }

  get byteSize(): number {
    return this.count * INDEX_BYTES_PER_ROW + this.text.byteLength + (this.raw?.byteLength ?? 0);
  }

  /** How much `byteSize` and the derived values have grown since the last call. */
  measure(): number {
    const before = this.measuredBytes;
    this.measuredBytes = this.byteSize;
    for (const [derivation, value] of this.values) this.measuredBytes += derivation.byteSize(value);
    this.isMeasured = true;
    return this.measuredBytes - before;
  }

  /** Leaves the store's count for good. Returns the bytes that were counted. */
  retire(): number {
    this.isMeasured = false;
    return this.measuredBytes;
  }

  readText(): BlockText {
    return { first: 0, end: this.count, bytes: this.text.bytes, starts: this.text.starts };
  }

  derive<Value>(derivation: Derivation<Value>): Value {
    let value = this.derived(derivation);
    if (value === undefined) this.values.set(derivation, (value = derivation.create(this)));
    this.changed();
    return value;
  }

  derived<Value>(derivation: Derivation<Value>): Value | undefined {
    return this.values.get(derivation) as Value | undefined;
  }

  forget(derivation: Derivation<unknown>): void {
    if (this.values.delete(derivation)) this.changed();
  }

  private changed(): void {
    if (this.isMeasured) this.onChange(this);
    this.isMeasured = false;
  }

  /** `ids` turns the batch's traits ids into the store's. */
  append(batch: EventBatch, from: number, to: number, ids: readonly TraitsId[], keepText: boolean): void {
    const { times, durations, traitsIds, inputLines } = batch;
    for (let at = from, index = this.count; at < to; at++, index++) {
      this.setTime(index, times[at]!);
      this.durations[index] = durations[at]!;
      this.traitsIds[index] = ids[traitsIds[at]!]!;
      this.inputLines[index] = inputLines[at]!;
      this.text.set(index, keepText ? batch.text(at) : NO_BYTES);
      if (keepText && batch.wrappings[at] !== Wrapping.None) {
        (this.raw ??= new TextColumn(BLOCK_ROWS, this.spareRawBuffer)).set(index, batch.raw(at));
      }
    }
    this.count += to - from;
    if (this.raw || this.count === BLOCK_ROWS) this.spareRawBuffer = undefined;
    this.changed();
  }

  reviseTimes(revise: (time: Micros, traitsId: TraitsId) => Micros): void {
    for (const derivation of this.values.keys()) if (derivation.dependsOnTimes) this.forget(derivation);
    [this.earliest, this.latest] = [Infinity, -Infinity];
    for (let index = 0; index < this.count; index++)
      this.setTime(index, revise(this.times[index]!, this.traitsIds[index]!));
  }

  private setTime(index: number, time: Micros): void {
    this.times[index] = time;
    if (time < this.earliest) this.earliest = time;
    if (time > this.latest) this.latest = time;
  }
}
