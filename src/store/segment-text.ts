import { unwrap, Wrapping, type EventBatch } from '../model/batch';
import { BLOCK_ROWS, type BlockText } from './block';
import { HeldBytes, type ByteSource, type FileBytes, type Spool } from './byte-sources';
import { checksumEngine, READ_BUFFER_BYTES } from './checksum';

const NEWLINE = 0x0a;
/** Added to an offset in held bytes, to tell it from one in a file. */
const HELD = 2 ** 50;
const BYTES_PER_LOCATION = 8 + 4;

/** What the text needs from its segment. */
export interface TextOwner {
  fileBytesAt(index: number): FileBytes;
  /** These events' bytes have changed on disk. It may throw. */
  onLost(indexes: readonly number[]): void;
}

/** Where each event's bytes are. */
class Locations {
  readonly offsets = new Float64Array(BLOCK_ROWS);
  readonly lengths = new Uint32Array(BLOCK_ROWS);
  readonly held: HeldBytes;

  constructor(spool: Spool | undefined) {
    this.held = new HeldBytes(spool);
  }

  hold(index: number, bytes: Buffer): void {
    this.offsets[index] = HELD + this.held.addLine(bytes);
    this.lengths[index] = bytes.length;
  }

  followsOn(index: number): boolean {
    return this.offsets[index] === this.offsets[index - 1]! + this.lengths[index - 1]! + 1;
  }

  discardBefore(index: number): void {
    this.offsets.fill(0, 0, index);
    this.lengths.fill(0, 0, index);
    const firstHeld = this.offsets.reduce((first, at) => (at >= HELD && at < first ? at : first), Infinity);
    this.held.discardBefore(firstHeld - HELD);
  }
}

/** The one piece of any store's text that is in the read buffer. */
let piece: { readonly of: SegmentText; readonly text: BlockText } | undefined;
const pieceStarts = new Uint32Array(BLOCK_ROWS + 1);
const eventBuffer = Buffer.allocUnsafeSlow(64 * 1024);

/**
 * The text of a segment's events. Only their raw bytes are kept, in the input's file if possible, and envelopes are taken
 * off again at each read. An envelope that encodes the text, as JSON does, is the exception: then the text is held too.
 */
export class SegmentText {
  private readonly raws: Locations;
  private opaqueTexts: Locations | undefined;
  private readonly wrappings = new Uint8Array(BLOCK_ROWS);
  private hasWrappings = false;
  /** Whether all the events lie one after another in one place, as nearly all of a single log's do. */
  private isOneRun = true;
  private lost: Set<number> | undefined;
  private count = 0;

  constructor(
    private readonly owner: TextOwner,
    private readonly spool: Spool | undefined,
  ) {
    this.raws = new Locations(spool);
  }

  get byteSize(): number {
    const opaque = this.opaqueTexts ? this.count * BYTES_PER_LOCATION + this.opaqueTexts.held.byteSize : 0;
    return this.count * (BYTES_PER_LOCATION + 1) + this.raws.held.byteSize + opaque;
  }

  /** Takes a batch's events `from` up to `to`, and holds those that cannot be read back from `fileBytes`. */
  write(index: number, batch: EventBatch, from: number, to: number, fileBytes: FileBytes | undefined): void {
    const { raws, wrappings } = this;
    const { offsets, lengths } = batch;
    const readableFrom = fileBytes?.readableFrom ?? Infinity;
    if (index < this.count) this.rearrange();
    if (index > 0 && fileBytes !== this.owner.fileBytesAt(0)) this.isOneRun = false;
    for (let at = from; at < to; at++, index++) {
      if (offsets[at]! >= readableFrom) {
        raws.offsets[index] = offsets[at]!;
        raws.lengths[index] = lengths[at]!;
      } else raws.hold(index, batch.raw(at));
      if (index > 0 && !raws.followsOn(index)) this.isOneRun = false;
      const wrapping: Wrapping = (wrappings[index] = batch.wrappings[at]!);
      if (wrapping === Wrapping.Opaque) (this.opaqueTexts ??= new Locations(this.spool)).hold(index, batch.text(at));
      else if (wrapping !== Wrapping.None) this.hasWrappings = true;
    }
    this.count = Math.max(this.count, index);
    if (this.count < BLOCK_ROWS) return;
    raws.held.seal();
    this.opaqueTexts?.held.seal();
  }

  /** The events before `index` become empty. */
  discardBefore(index: number): void {
    this.raws.discardBefore(index);
    this.opaqueTexts?.discardBefore(index);
    this.rearrange();
  }

  rawLength(index: number): number {
    return this.raws.lengths[index]!;
  }

  /** Undefined if it is lost. */
  raw(index: number): string | undefined {
    return this.readOne(this.raws, index)?.toString('latin1', 0, this.raws.lengths[index]);
  }

  text(index: number, encoding: 'utf8' | 'latin1'): string | undefined {
    const read = this.lost ? undefined : this.pieceWith(index);
    if (read) return read.bytes.toString(encoding, read.starts[index], read.starts[index + 1]! - 1);
    const locations = this.locationsOfText(index);
    const bytes = this.readOne(locations, index);
    const end = locations.lengths[index]!;
    if (!bytes || this.wrappings[index] === Wrapping.None) return bytes?.toString(encoding, 0, end);
    bytes[end] = NEWLINE;
    return bytes.toString(encoding, 0, this.unwrap(index, bytes, 0, end, 0));
  }

  /** From `first` on, as many events as fit the read buffer, and at least one. A lost event is empty. */
  readPiece(first: number): BlockText {
    const read = this.pieceWith(first);
    if (read) return read;
    piece = undefined;
    const starts = pieceStarts;
    const { count, opaqueTexts, raws } = this;
    let end = first;
    for (let length = (starts[first] = 0); end < count; starts[++end] = length) {
      length += (opaqueTexts ? this.locationsOfText(end) : raws).lengths[end]! + 1;
      if (length > READ_BUFFER_BYTES && end > first) break;
    }
    const bytes = starts[end]! > READ_BUFFER_BYTES ? Buffer.allocUnsafeSlow(starts[end]!) : checksumEngine().readBuffer;
    for (let from = first, to; from < end; from = to) {
      to = this.endOfRun(from, end);
      const length = starts[to]! - starts[from]! - 1;
      if (this.read(this.locationsOfText(from), from, length, bytes, starts[from]!)) continue;
      const lost: number[] = [];
      for (to = from; to < end; to++)
        if (!this.readEvent(this.locationsOfText(to), to, bytes, starts[to]!)) lost.push(to);
      if (lost.length === 0) break;
      this.owner.onLost(lost);
      return this.readPiece(first);
    }
    // In the input, the byte after an event can be a space, or the file's end.
    for (let index = first + 1; index <= end; index++) bytes[starts[index]! - 1] = NEWLINE;
    if (this.hasWrappings) this.unwrapPiece(bytes, starts, first, end);
    piece = { of: this, text: { first, end, starts, bytes: bytes.subarray(0, starts[end]) } };
    return piece.text;
  }

  private pieceWith(index: number): BlockText | undefined {
    return piece?.of === this && index >= piece.text.first && index < piece.text.end ? piece.text : undefined;
  }

  private rearrange(): void {
    this.isOneRun = false;
    if (piece?.of === this) piece = undefined;
  }

  private locationsOfText(index: number): Locations {
    return this.wrappings[index] === Wrapping.Opaque ? this.opaqueTexts! : this.raws;
  }

  /** The events from `from` that lie one after another in one place, and so take one read. */
  private endOfRun(from: number, end: number): number {
    if (this.isOneRun && !this.opaqueTexts) return end;
    const locations = this.locationsOfText(from);
    const source = this.sourceOf(locations, from);
    let to = from + 1;
    while (to < end && locations.followsOn(to)) {
      if (this.locationsOfText(to) !== locations || this.sourceOf(locations, to) !== source) break;
      to++;
    }
    return to;
  }

  private sourceOf({ offsets, held }: Locations, index: number): ByteSource {
    return offsets[index]! >= HELD ? held : this.owner.fileBytesAt(index);
  }

  private read(locations: Locations, index: number, length: number, target: Buffer, at: number): boolean {
    const offset = locations.offsets[index]!;
    return (
      length === 0 || this.sourceOf(locations, index).read(offset >= HELD ? offset - HELD : offset, length, target, at)
    );
  }

  /** False if the event's bytes turn out to be lost. It is empty from then on. */
  private readEvent(locations: Locations, index: number, target: Buffer, at: number): boolean {
    if (this.read(locations, index, locations.lengths[index]!, target, at)) return true;
    locations.offsets[index] = locations.lengths[index] = 0;
    this.isOneRun = false;
    (this.lost ??= new Set()).add(index);
    return false;
  }

  /** A buffer that starts with the event's bytes and has room for one more, or undefined if they are lost. */
  private readOne(locations: Locations, index: number): Buffer | undefined {
    const length = locations.lengths[index]!;
    if (length === 0 && this.lost?.has(index)) return undefined;
    const bytes = length < eventBuffer.length ? eventBuffer : Buffer.allocUnsafeSlow(length + 1);
    if (this.readEvent(locations, index, bytes, 0)) return bytes;
    this.owner.onLost([index]);
    return undefined;
  }

  private unwrapPiece(bytes: Buffer, starts: Uint32Array, first: number, end: number): void {
    for (let index = first, start = 0; index < end; index++) {
      const next = starts[index + 1]!;
      const textEnd = this.unwrap(index, bytes, start, next - 1, starts[index]!);
      bytes[textEnd] = NEWLINE;
      starts[index + 1] = textEnd + 1;
      start = next;
    }
  }

  private unwrap(index: number, bytes: Buffer, start: number, end: number, at: number): number {
    const wrapping: Wrapping = this.wrappings[index]!;
    return unwrap(bytes, start, end, wrapping === Wrapping.Opaque ? Wrapping.None : wrapping, bytes, at);
  }
}
