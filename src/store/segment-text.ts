import { Wrapping, type EventBatch } from '../model/batch';
import { BLOCK_ROWS, type BlockText } from './block';
import type { FileBytes, Spool } from './byte-sources';
import { checksumEngine, READ_BUFFER_BYTES } from './checksum';
import { Locations } from './locations';
import { unwrapInPlace } from './unwrap';

const NEWLINE = 0x0a;

/** What the text needs from its segment. */
export interface TextOwner {
  fileBytesAt(index: number): FileBytes;
  /** These events' bytes have changed on disk. It may throw. */
  onLost(indexes: readonly number[]): void;
}

/** The one piece of any store's text that is in the read buffer. */
let piece: { readonly of: SegmentText; readonly text: BlockText } | undefined;
const pieceStarts = new Uint32Array(BLOCK_ROWS + 1);
const eventBuffer = Buffer.allocUnsafeSlow(64 * 1024);

/**
 * The text of a segment's events. Only their raw bytes are kept, in the input's file if possible, and envelopes are taken
 * off again at each read. A rare envelope that encodes the text is the exception: then the text is held too.
 */
export class SegmentText {
  private readonly raws: Locations;
  private opaqueTexts: Locations | undefined;
  private readonly wrappings = new Uint8Array(BLOCK_ROWS);
  private hasWrappings = false;
  private lost: Set<number> | undefined;

  constructor(
    private readonly owner: TextOwner,
    private readonly spool: Spool | undefined,
  ) {
    this.raws = this.newLocations();
  }

  get byteSize(): number {
    return this.raws.count + this.raws.byteSize + (this.opaqueTexts?.byteSize ?? 0);
  }

  /** Takes a batch's events `from` up to `to`, and holds those that cannot be read back from `fileBytes`. */
  write(index: number, batch: EventBatch, from: number, to: number, fileBytes: FileBytes | undefined): void {
    const { raws, wrappings } = this;
    const { offsets, lengths } = batch;
    const readableFrom = fileBytes?.readableFrom ?? Infinity;
    if (index < raws.count) this.forgetPiece();
    if (index > 0 && fileBytes !== this.owner.fileBytesAt(0)) raws.scatter();
    for (let at = from; at < to; at++, index++) {
      if (offsets[at]! >= readableFrom) raws.set(index, offsets[at]!, lengths[at]!);
      else raws.hold(index, batch.raw(at));
      const wrapping: Wrapping = (wrappings[index] = batch.wrappings[at]!);
      if (wrapping === Wrapping.Opaque) (this.opaqueTexts ??= this.newLocations()).hold(index, batch.text(at));
      else if (wrapping !== Wrapping.None) this.hasWrappings = true;
    }
    if (raws.count < BLOCK_ROWS) return;
    raws.held.seal();
    this.opaqueTexts?.held.seal();
  }

  /** The events before `index` become empty. */
  discardBefore(index: number): void {
    this.raws.discardBefore(index);
    this.opaqueTexts?.discardBefore(index);
    this.forgetPiece();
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
    const { opaqueTexts, raws } = this;
    let end = first;
    for (let length = (starts[first] = 0); end < raws.count; starts[++end] = length) {
      length += (opaqueTexts ? this.locationsOfText(end) : raws).lengths[end]! + 1;
      if (length > READ_BUFFER_BYTES && end > first) break;
    }
    const bytes = starts[end]! > READ_BUFFER_BYTES ? Buffer.allocUnsafeSlow(starts[end]!) : checksumEngine().readBuffer;
    // A run also ends where opaque texts begin or end.
    for (let from = first, to, kindEnd = opaqueTexts ? first : end; from < end; from = to) {
      const locations = this.locationsOfText(from);
      if (opaqueTexts && from === kindEnd)
        while (kindEnd < end && this.locationsOfText(kindEnd) === locations) kindEnd++;
      to = locations.endOfRun(from, kindEnd);
      if (locations.read(from, starts[to]! - starts[from]! - 1, bytes, starts[from]!)) continue;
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

  private forgetPiece(): void {
    if (piece?.of === this) piece = undefined;
  }

  private locationsOfText(index: number): Locations {
    return this.wrappings[index] === Wrapping.Opaque ? this.opaqueTexts! : this.raws;
  }

  private newLocations(): Locations {
    return new Locations(this.spool, (index) => this.owner.fileBytesAt(index));
  }

  /** False if the event's bytes turn out to be lost. It is empty from then on. */
  private readEvent(locations: Locations, index: number, target: Buffer, at: number): boolean {
    if (locations.read(index, locations.lengths[index]!, target, at)) return true;
    locations.set(index, 0, 0);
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
    // An event that was lost or discarded has no envelope left.
    const isBare = wrapping === Wrapping.Opaque || start === end;
    return unwrapInPlace(bytes, start, end, isBare ? Wrapping.None : wrapping, at);
  }
}
