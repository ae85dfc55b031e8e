import { BLOCK_ROWS } from './block';
import { HeldBytes, type FileBytes, type Spool } from './byte-sources';

/** Added to an offset in held bytes, to tell it from one in a file. */
const HELD = 2 ** 50;
const ROWS_PER_MARK = 32;

/** Where the bytes of each of a segment's events are: in its input's files, or held here. */
export class Locations {
  readonly lengths = new Uint32Array(BLOCK_ROWS);
  readonly held: HeldBytes;
  count = 0;
  /** Exists once the events do not lie one after another. Until then a few marks and the lengths give every offset. */
  private offsets: Float64Array | undefined;
  private readonly marks: number[] = [];
  private nextOffset = NaN;

  constructor(
    spool: Spool | undefined,
    private readonly filesAt: (index: number) => FileBytes,
  ) {
    this.held = new HeldBytes(spool);
  }

  get byteSize(): number {
    return this.count * (this.offsets ? 4 + 8 : 4) + this.held.byteSize;
  }

  /** `offset` is in the input's files. */
  set(index: number, offset: number, length: number): void {
    if (index !== this.count || (index > 0 && offset !== this.nextOffset)) this.scatter();
    if (this.offsets) this.offsets[index] = offset;
    else if (index % ROWS_PER_MARK === 0) this.marks.push(offset);
    this.lengths[index] = length;
    this.nextOffset = offset + length + 1;
    if (index >= this.count) this.count = index + 1;
  }

  hold(index: number, bytes: Buffer): void {
    this.set(index, HELD + this.held.addLine(bytes), bytes.length);
  }

  /** To be called before an event of another input is set, whose offset could follow on by chance. */
  scatter(): Float64Array {
    if (this.offsets) return this.offsets;
    const offsets = (this.offsets = new Float64Array(BLOCK_ROWS));
    for (let index = 0, offset = this.marks[0]!; index < this.count; offset += this.lengths[index++]! + 1) {
      offsets[index] = offset;
    }
    return offsets;
  }

  /** The events before `index` become empty. */
  discardBefore(index: number): void {
    const offsets = this.scatter().fill(0, 0, index);
    this.lengths.fill(0, 0, index);
    const firstHeld = offsets.reduce((first, at) => (at >= HELD && at < first ? at : first), Infinity);
    this.held.discardBefore(firstHeld - HELD);
  }

  /** The events from `from` that lie one after another in one place, and so take one read. */
  endOfRun(from: number, end: number): number {
    const { offsets, lengths } = this;
    if (!offsets) return end;
    let to = from + 1;
    while (to < end && offsets[to] === offsets[to - 1]! + lengths[to - 1]! + 1) {
      if (offsets[to]! < HELD && this.filesAt(to) !== this.filesAt(from)) break;
      to++;
    }
    return to;
  }

  /** Reads from the start of an event. False if the bytes have changed. */
  read(index: number, length: number, target: Buffer, at: number): boolean {
    if (length === 0) return true;
    const offset = this.offsetOf(index);
    if (offset >= HELD) return this.held.read(offset - HELD, length, target, at);
    return this.filesAt(index).read(offset, length, target, at);
  }

  private offsetOf(index: number): number {
    if (this.offsets) return this.offsets[index]!;
    let offset = this.marks[Math.floor(index / ROWS_PER_MARK)]!;
    for (let before = index - (index % ROWS_PER_MARK); before < index; before++) offset += this.lengths[before]! + 1;
    return offset;
  }
}
