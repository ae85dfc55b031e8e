import type { ParsedEvent } from '../model/event';
import type { Row } from '../model/rows';
import type { Micros } from '../model/time';
import { TextColumn } from './text-column';
import { BLOCK_ROWS, type Block, type BlockText, type TraitsId } from './block';

export const SEGMENT_ROWS = BLOCK_ROWS;

export interface Derivation<Value> {
  create(block: Block): Value;
  /** An estimate will do. It is asked again after each use of the value, so it must be quick. */
  byteSize(value: Value): number;
  /** The value is then thrown away when the block's times are corrected. */
  readonly dependsOnTimes?: boolean;
}

/** The typed columns below and the text column's offset. */
const INDEX_BYTES_PER_ROW = 8 + 8 + 4 + 4 + 4;

/**
 * The columns of up to 4,096 consecutive events, about a megabyte of log. A segment is the unit of scanning, of caching
 * and of dropping old events, and the store grows without ever copying a column.
 */
export class Segment implements Block {
  readonly times = new Float64Array(SEGMENT_ROWS);
  /** Milliseconds; NaN where there is none. */
  readonly durations = new Float64Array(SEGMENT_ROWS);
  readonly traitsIds = new Uint32Array(SEGMENT_ROWS);
  readonly inputLines = new Uint32Array(SEGMENT_ROWS);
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
    this.text = new TextColumn(SEGMENT_ROWS, previous?.text.seal());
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

  append(event: ParsedEvent, traitsId: TraitsId, keepText: boolean): void {
    const index = this.count++;
    this.changed();
    this.setTime(index, event.time);
    this.durations[index] = event.durationMs;
    this.traitsIds[index] = traitsId;
    this.inputLines[index] = event.inputLine;
    this.text.set(index, keepText ? event.text : '');
    if (keepText && event.raw !== undefined) {
      this.raw ??= new TextColumn(SEGMENT_ROWS, this.spareRawBuffer);
      this.raw.set(index, event.raw);
    }
    if (this.raw || this.count === SEGMENT_ROWS) this.spareRawBuffer = undefined;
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
