import { unwrap, Wrapping, type EventBatch } from '../../model/batch';
import { intern, type ByteString } from '../../model/byte-string';
import { TRAIT_KEYS, type ParsedEvent, type Traits } from '../../model/event';
import { correctTime, type TimeCorrection } from '../../model/input-clock';
import type { InputWindow } from './input-window';

const FIRST_CAPACITY = 64;
const COLUMN_NAMES = ['traitsIds', 'times', 'durations', 'inputLines', 'offsets', 'lengths', 'wrappings'] as const;

export type Columns = Pick<EventBatch, (typeof COLUMN_NAMES)[number]>;

/** Gives each distinct combination of traits a small number. */
class TraitsInterner {
  readonly all: Traits[] = [];
  private readonly idsByKey = new Map<string, number>();
  /** By a rough hash. Comparing with the last such event costs a fifth of making a key. */
  private readonly recentIds = new Map<number, number>();

  idOf(event: Traits): number {
    const hash = event.line + 31 * (event.status + 31 * (event.resource.length + 31 * event.verb.length));
    const recent = this.recentIds.get(hash);
    if (recent !== undefined && TRAIT_KEYS.every((key) => event[key] === this.all[recent]![key])) return recent;
    const values = TRAIT_KEYS.map((key) => event[key]);
    const key = values.join('\0');
    const id = this.idsByKey.get(key) ?? this.add(key, values);
    this.recentIds.set(hash, id);
    return id;
  }

  private add(key: string, values: readonly unknown[]): number {
    const entries = values.map((value, at) => [TRAIT_KEYS[at], typeof value === 'string' ? intern(value) : value]);
    this.idsByKey.set(key, this.all.length);
    return this.all.push(Object.fromEntries(entries) as Traits) - 1;
  }
}

/** Collects events into columns, which it uses again for every batch. */
export class BatchBuilder implements EventBatch {
  count = 0;
  private readonly interner = new TraitsInterner();
  readonly traits = this.interner.all;
  traitsIds = new Uint32Array(FIRST_CAPACITY);
  times = new Float64Array(FIRST_CAPACITY);
  durations = new Float64Array(FIRST_CAPACITY);
  inputLines = new Uint32Array(FIRST_CAPACITY);
  offsets = new Float64Array(FIRST_CAPACITY);
  lengths = new Uint32Array(FIRST_CAPACITY);
  wrappings = new Uint8Array(FIRST_CAPACITY);
  /** Every byte belongs to an event, so the next one starts where the lengths so far add up to, unless lines mingle. */
  nextOffset = 0;
  replacing: number[] = [];
  private isOpen = false;
  /** The general parser's, by row. The text of other rows is in the window. */
  private events: (ParsedEvent | undefined)[] = [];

  constructor(private readonly window: InputWindow) {}

  raw(index: number): Buffer {
    const event = this.events[index];
    if (event) return Buffer.from(event.raw ?? event.text, 'latin1');
    return this.window.bytes(this.offsets[index]!, this.offsets[index]! + this.lengths[index]!);
  }

  text(index: number): Buffer {
    const event = this.events[index];
    if (event) return Buffer.from(event.text, 'latin1');
    const [raw, wrapping] = [this.raw(index), this.wrappings[index] as Wrapping];
    if (wrapping === Wrapping.None) return raw;
    const text = Buffer.allocUnsafe(raw.length);
    return text.subarray(0, unwrap(raw, 0, raw.length, wrapping, text, 0));
  }

  clear(): void {
    this.count = 0;
    this.events = [];
    this.replacing = [];
    this.isOpen = true;
  }

  /** From here on its times are the caller's to correct. */
  close(): void {
    this.isOpen = false;
  }

  add(event: ParsedEvent): void {
    const raw = event.raw ?? event.text;
    const offset = this.nextOffset;
    this.addRow(event, this.window.holds(offset, raw) ? offset : NaN);
    this.nextOffset += raw.length + (event.isCut ? 0 : 1);
  }

  replace(event: ParsedEvent): void {
    this.replacing.push(this.count);
    this.addRow(event, NaN);
  }

  /** Adds the scanner's rows, after which the input goes on at `nextOffset`. */
  addRows(columns: Columns, count: number, nextOffset: number): void {
    this.nextOffset = nextOffset;
    if (count === 0) return;
    this.reserve(count);
    for (const name of COLUMN_NAMES) this[name].set(columns[name].subarray(0, count), this.count);
    this.count += count;
  }

  correctTimes(correction: TimeCorrection): void {
    if (!this.isOpen) return;
    for (let index = 0; index < this.count; index++) {
      const { isLocalTime } = this.traits[this.traitsIds[index]!]!;
      this.times[index] = correctTime(this.times[index]!, correction, isLocalTime);
    }
  }

  private addRow(event: ParsedEvent, offset: number): void {
    this.reserve(1);
    const index = this.count++;
    const raw = event.raw ?? event.text;
    this.events[index] = event;
    this.traitsIds[index] = this.interner.idOf(event);
    this.times[index] = event.time;
    this.durations[index] = event.durationMs;
    this.inputLines[index] = event.inputLine;
    this.offsets[index] = offset;
    this.lengths[index] = raw.length;
    this.wrappings[index] = raw === event.text ? Wrapping.None : wrappingOf(raw, event.text);
  }

  private reserve(more: number): void {
    if (this.count + more <= this.times.length) return;
    const capacity = 2 * (this.count + more);
    this.traitsIds = copyInto(new Uint32Array(capacity), this.traitsIds);
    this.times = copyInto(new Float64Array(capacity), this.times);
    this.durations = copyInto(new Float64Array(capacity), this.durations);
    this.inputLines = copyInto(new Uint32Array(capacity), this.inputLines);
    this.offsets = copyInto(new Float64Array(capacity), this.offsets);
    this.lengths = copyInto(new Uint32Array(capacity), this.lengths);
    this.wrappings = copyInto(new Uint8Array(capacity), this.wrappings);
  }
}

function copyInto<Column extends { set(values: ArrayLike<number>): void }>(
  target: Column,
  values: ArrayLike<number>,
): Column {
  target.set(values);
  return target;
}

/** The first line suggests a wrapping, which must then give the whole text. */
function wrappingOf(raw: ByteString, text: ByteString): Wrapping {
  const [rawLine, line] = [firstLine(raw).replace(/\r$/, ''), firstLine(text)];
  if (!rawLine.endsWith(line)) return Wrapping.Opaque;
  const words = rawLine.slice(0, rawLine.length - line.length).split(' ');
  const wrapping: Wrapping = Wrapping.Lines + words.length - 1;
  if (words.at(-1) !== '' || wrapping >= Wrapping.Opaque) return Wrapping.Opaque;
  if (line === text && !raw.includes('\n')) return wrapping;
  const bytes = Buffer.from(raw, 'latin1');
  const end = unwrap(bytes, 0, bytes.length, wrapping, bytes, 0);
  return bytes.toString('latin1', 0, end) === text ? wrapping : Wrapping.Opaque;
}

function firstLine(text: ByteString): ByteString {
  const end = text.indexOf('\n');
  return end < 0 ? text : text.slice(0, end);
}
