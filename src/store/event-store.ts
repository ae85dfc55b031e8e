import { Wrapping, type EventBatch } from '../model/batch';
import type { ByteString } from '../model/byte-string';
import type { EventDecoder, LogEvent, ParsedEvent, Traits } from '../model/event';
import { correctTime, type TimeCorrection } from '../model/input-clock';
import { indexAtOrAfter, type Row, type Rows } from '../model/rows';
import { MILLISECOND, type Micros, type TimeSpan } from '../model/time';
import { BLOCK_BITS, BLOCK_ROWS, type Block, type BlockRange, type BlockRows, type TraitsId } from './block';
import { Segment } from './segment';
import { TraitsTable } from './traits-table';

const INDEX_MASK = BLOCK_ROWS - 1;

export interface StoreOptions {
  /** False for a caller that only counts: every event's text is then empty. */
  readonly keepText?: boolean;
}

/** A log's events in the order in which they are shown: bytes and typed columns, with no object for each event. */
export class EventStore {
  /** Oldest first. All but the last are full. */
  private segments: Segment[] = [];
  /** Above zero once old events have been dropped. */
  firstRow: Row = 0;
  endRow: Row = 0;
  /** How far the log's own clock is ahead of UTC. Times are shown, and clock times in queries read, in that zone. */
  zoneOffset: Micros = 0;
  /** Rises when times that were already stored change, which makes anything computed from them stale. */
  timeRevision = 0;
  private table = new TraitsTable();
  private readonly keepText: boolean;
  private measuredBytes = 0;
  private readonly unmeasured = new Set<Segment>();
  /** By first row. Indexes over the live store can thus serve the rows of any snapshot that is still in use. */
  private readonly dropped = new Map<Row, WeakRef<Segment>>();
  private readonly collected = new FinalizationRegistry<Row>((firstRow) => this.dropped.delete(firstRow));

  constructor(
    private readonly decode: EventDecoder,
    { keepText = true }: StoreOptions = {},
  ) {
    this.keepText = keepText;
  }

  get count(): number {
    return this.endRow - this.firstRow;
  }

  /** Text, columns and what has been derived from them. */
  get byteSize(): number {
    for (const segment of this.unmeasured) this.measuredBytes += segment.measure();
    this.unmeasured.clear();
    return this.measuredBytes + this.table.byteSize;
  }

  /** From the earliest event held to the latest. Undefined in a log that has no times. */
  get timeSpan(): TimeSpan | undefined {
    const start = this.segments.reduce((time, { earliest }) => Math.min(time, earliest), Infinity);
    const end = this.segments.reduce((time, { latest }) => Math.max(time, latest), -Infinity);
    return start <= end ? { start, end } : undefined;
  }

  /** Every combination seen so far, indexed by the ids in a block's `traitsIds`. */
  get allTraits(): readonly Traits[] {
    return this.table.all;
  }

  /** Adds the events `from` up to `to` of a batch. `input` stands for the parser that made it. */
  appendRun(input: object, batch: EventBatch, from: number, to: number): void {
    const ids = this.table.idsOf(input, batch, from, to);
    while (from < to) {
      const segment = this.openSegment();
      const end = Math.min(to, from + BLOCK_ROWS - segment.count);
      segment.append(batch, from, end, ids, this.keepText);
      this.endRow += end - from;
      from = end;
    }
  }

  /** Adds an event that comes from no parser, such as a redacted copy. */
  append(event: ParsedEvent): void {
    const { text, raw = text } = event;
    const batch: EventBatch = {
      count: 1,
      traits: this.table.loose,
      traitsIds: Uint32Array.of(this.table.looseIdOf(event)),
      times: Float64Array.of(event.time),
      durations: Float64Array.of(event.durationMs),
      inputLines: Uint32Array.of(event.inputLine),
      offsets: Float64Array.of(NaN),
      lengths: Uint32Array.of(raw.length),
      wrappings: Uint8Array.of(raw === text ? Wrapping.None : Wrapping.Opaque),
      raw: () => Buffer.from(raw, 'latin1'),
      text: () => Buffer.from(text, 'latin1'),
    };
    this.appendRun(this, batch, 0, 1);
  }

  /** Frees the whole segments that lie before `row`. The newest segment always stays. */
  dropBefore(row: Row): void {
    while (this.segments.length > 1 && this.firstRow + BLOCK_ROWS <= row) {
      const segment = this.segments.shift()!;
      this.measuredBytes -= segment.retire();
      this.unmeasured.delete(segment);
      this.dropped.set(segment.firstRow, new WeakRef(segment));
      this.collected.register(segment, segment.firstRow);
      this.firstRow += BLOCK_ROWS;
    }
  }

  /** For when a log reveals its year, or its first time, only after some events have been stored. */
  correctTimes(inputs: Iterable<object>, correction: TimeCorrection): void {
    const ids = this.table.idsUsedBy(inputs);
    for (const segment of this.segments) {
      segment.reviseTimes((time, id) => (ids.has(id) ? correctTime(time, correction) : time));
    }
    this.timeRevision++;
  }

  /** The events held at this moment. They stay readable, whatever the store drops, while the snapshot is in use. */
  snapshot(): EventStore {
    const snapshot = new EventStore(this.decode);
    snapshot.segments = [...this.segments];
    snapshot.table = this.table;
    snapshot.firstRow = this.firstRow;
    snapshot.endRow = this.endRow;
    snapshot.zoneOffset = this.zoneOffset;
    snapshot.timeRevision = this.timeRevision;
    return snapshot;
  }

  blockOf(row: Row): Block {
    return this.segmentOf(row);
  }

  /** The rows `from` up to `to`, a block at a time. Rows that a live store has dropped are passed over. */
  *blocks(from: Row = this.firstRow, to: Row = this.endRow): Generator<BlockRange, void, void> {
    for (let row = from; (row = Math.max(row, this.firstRow)) < to;) {
      const block = this.blockOf(row);
      const end = Math.min(BLOCK_ROWS, to - block.firstRow);
      yield { block, start: row - block.firstRow, end };
      row = block.firstRow + end;
    }
  }

  /** Rising rows, a block at a time. Rows that a live store has dropped are passed over. */
  *scan(rows: Rows): Generator<BlockRows, void, void> {
    for (let from = 0; (from = Math.max(from, indexAtOrAfter(rows, this.firstRow))) < rows.length;) {
      const block = this.blockOf(rows[from]!);
      const to = indexAtOrAfter(rows, block.firstRow + BLOCK_ROWS);
      yield { block, rows: rows.subarray(from, to) };
      from = to;
    }
  }

  traitsId(row: Row): TraitsId {
    return this.segmentOf(row).traitsIds[row & INDEX_MASK]!;
  }

  traits(row: Row): Traits {
    return this.table.all[this.traitsId(row)]!;
  }

  /** NaN in a log that has no times. */
  time(row: Row): Micros {
    return this.segmentOf(row).times[row & INDEX_MASK]!;
  }

  /** A trace or a request is logged when it ends. Other events take no time. */
  startTime(row: Row): Micros {
    return this.time(row) - Math.round((this.durationMs(row) || 0) * MILLISECOND);
  }

  /** NaN if the event has none. */
  durationMs(row: Row): number {
    return this.segmentOf(row).durations[row & INDEX_MASK]!;
  }

  text(row: Row): string {
    return this.segmentOf(row).text.read(row & INDEX_MASK, 'utf8');
  }

  /** The text undecoded, for searching it or writing it out. */
  textBytes(row: Row): ByteString {
    return this.segmentOf(row).text.read(row & INDEX_MASK, 'latin1');
  }

  /** The line of the input on which the event starts, from 1. */
  inputLine(row: Row): number {
    return this.segmentOf(row).inputLines[row & INDEX_MASK]!;
  }

  /** The input's own bytes, envelope included, without the final newline. */
  raw(row: Row): ByteString {
    const { raw, text } = this.segmentOf(row);
    const index = row & INDEX_MASK;
    return (raw?.has(index) ? raw : text).read(index, 'latin1');
  }

  /** Parses the event's text afresh, at some microseconds a call: loops over a whole log use the columns first. */
  event(row: Row): LogEvent {
    const traits = this.traits(row);
    const text = this.text(row);
    const time = unlessNaN(this.time(row));
    const own = { row, time, durationMs: unlessNaN(this.durationMs(row)), inputLine: this.inputLine(row), text };
    // Spreading would cost more than the decoding.
    return Object.assign(own, traits, this.decode(text, traits));
  }

  private segmentOf(row: Row): Segment {
    if (row < this.firstRow) return this.dropped.get(row - (row & INDEX_MASK))!.deref()!;
    return this.segments[(row - this.firstRow) >>> BLOCK_BITS]!;
  }

  private openSegment(): Segment {
    const last = this.segments.at(-1);
    if (last && last.count < BLOCK_ROWS) return last;
    const segment = new Segment(this.endRow, (changed) => this.unmeasured.add(changed), last);
    this.segments.push(segment);
    return segment;
  }
}

function unlessNaN(value: number): number | undefined {
  return Number.isNaN(value) ? undefined : value;
}
