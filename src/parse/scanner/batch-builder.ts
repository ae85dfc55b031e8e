import { unwrap, Wrapping, type EventBatch } from '../../model/batch';
import type { ByteString } from '../../model/byte-string';
import type { ParsedEvent, Traits } from '../../model/event';
import type { Micros } from '../../model/time';
import type { InputWindow } from './input-window';
import { TraitsTable } from './traits-table';

const FIRST_CAPACITY = 64;

/** Collects events into columns, which it uses again for every batch. */
export class BatchBuilder implements EventBatch {
  count = 0;
  traitsIds = new Uint32Array(FIRST_CAPACITY);
  times = new Float64Array(FIRST_CAPACITY);
  durations = new Float64Array(FIRST_CAPACITY);
  inputLines = new Uint32Array(FIRST_CAPACITY);
  offsets = new Float64Array(FIRST_CAPACITY);
  lengths = new Uint32Array(FIRST_CAPACITY);
  wrappings = new Uint8Array(FIRST_CAPACITY);
  /** Every byte belongs to an event, so the next one starts where the lengths so far add up to, unless lines mingle. */
  nextOffset = 0;
  private readonly table = new TraitsTable();
  private events: ParsedEvent[] = [];

  constructor(private readonly window: InputWindow) {}

  get traits(): readonly Traits[] {
    return this.table.all;
  }

  raw(index: number): Buffer {
    const { raw, text } = this.events[index]!;
    return Buffer.from(raw ?? text, 'latin1');
  }

  text(index: number): Buffer {
    return Buffer.from(this.events[index]!.text, 'latin1');
  }

  clear(): void {
    this.count = 0;
    this.events = [];
  }

  add(event: ParsedEvent): void {
    this.reserve(1);
    const index = this.count++;
    const raw = event.raw ?? event.text;
    this.events[index] = event;
    this.traitsIds[index] = this.table.idOf(event);
    this.times[index] = event.time;
    this.durations[index] = event.durationMs;
    this.inputLines[index] = event.inputLine;
    this.offsets[index] = this.window.holdsAt(this.nextOffset, raw) ? this.nextOffset : NaN;
    this.lengths[index] = raw.length;
    this.wrappings[index] = event.raw === undefined ? Wrapping.None : wrappingOf(raw, event.text);
    this.nextOffset += raw.length + 1;
  }

  reviseTimes(revise: (time: Micros, traits: Traits) => Micros): void {
    for (let index = 0; index < this.count; index++) {
      this.times[index] = revise(this.times[index]!, this.traits[this.traitsIds[index]!]!);
    }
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
  return text.split('\n', 1)[0]!;
}
