import { decodeUtf8, type ByteString } from '../../model/byte-string';
import { MAX_EVENT_BYTES } from '../../model/limits';
import { linesRejoined, type ParseContext } from '../context';
import { envelopesFor } from '../envelopes';
import { timestamp } from '../envelopes/clients';
import { fallbackFormatOf, formatOf } from '../formats';
import { clean } from '../syntax/bytes';
import type { HeldLine, LineSink, LineStage } from './stage';

/** The widths of terminals and mail programs. */
const NARROWEST = 40;
const WIDEST = 400;
/** Wrapping is judged on this many lines. */
const SAMPLE_LINES = 300;
/** The prose below a paste need not be wrapped with it. That above it is not looked at. */
const MOST_LONGER_LINES = 2;
const TAB_STOP = 8;
/** Of a header, as much as fits on the first line behind any prefix. */
const RECORD_START = /^\{"|(?:^|[\s:`])(?:[IWEF]\d{4} \d\d:\d\d|Trace\[\d+\]: +(?:---|\[))/;

/** klog pads the process id with up to seven spaces, which a terminal drops at the end of a row. */
const BEFORE_PADDING = /[IWEF]\d{4} [\d:.]{15}$/;

interface Wrapping {
  readonly width: number;
  /** Lines were broken between words, and the space was dropped. */
  readonly isByWord: boolean;
}

/** Rejoins the lines of a log that was folded at a fixed width, as one copied from a terminal is. */
export class WrappedLines implements LineStage {
  /** Until it is known whether the input is wrapped. */
  private sample: HeldLine[] | undefined = [];
  private overlongLines = 0;
  private wrapping: Wrapping | undefined;
  /** The line that is being rejoined, and the last of its pieces. */
  private pending: { raw: ByteString; number: number; lastPiece: ByteString } | undefined;

  constructor(
    private readonly next: LineSink,
    private readonly context: ParseContext,
  ) {}

  get isTransparent(): boolean {
    return !this.sample && !this.wrapping;
  }

  add(raw: ByteString, number: number): void {
    if (this.wrapping) return this.rejoin(raw, number, this.wrapping);
    if (!this.sample) return this.next(raw, number);
    if (raw.length > 4 * WIDEST) this.overlongLines++;
    if (this.sample.push({ raw, number }) === SAMPLE_LINES || this.overlongLines > MOST_LONGER_LINES) this.decide();
  }

  flush(): void {
    if (this.sample?.length) this.decide();
    this.release();
  }

  end(): void {
    this.flush();
  }

  private decide(): void {
    const sample = this.sample!;
    this.sample = undefined;
    this.wrapping = wrappingOf(sample.map(({ raw }) => clean(raw.slice(0, 8 * WIDEST))));
    if (this.wrapping) this.context.notify(linesRejoined);
    for (const { raw, number } of sample) this.add(raw, number);
  }

  private rejoin(raw: ByteString, number: number, wrapping: Wrapping): void {
    const { pending } = this;
    const text = clean(raw);
    const joint =
      pending && pending.raw.length < MAX_EVENT_BYTES ? jointBetween(pending.lastPiece, text, wrapping) : undefined;
    // A piece of a JSON record may well start with a brace.
    const isOpenJson = pending?.raw.startsWith('{') && !pending.lastPiece.endsWith('}');
    if (pending && joint !== undefined && (isOpenJson || !startsLine(text))) {
      pending.raw = pending.raw.endsWith('\r') ? clean(pending.raw) + joint + raw : pending.raw + joint + raw;
      pending.lastPiece = text;
    } else {
      this.release();
      this.pending = { raw, number, lastPiece: text };
    }
  }

  private release(): void {
    if (this.pending) this.next(this.pending.raw, this.pending.number);
    this.pending = undefined;
  }
}

/**
 * A message of several lines also has lines that start no record. The sign of wrapping is that such lines follow the
 * longest lines of the log, and that those differ, or stop within quotes.
 */
function wrappingOf(lines: readonly ByteString[]): Wrapping | undefined {
  const starts = lines.map(startsLine);
  const widths = lines
    .slice(Math.max(0, starts.indexOf(true)))
    .map(widthOf)
    .sort((a, b) => b - a);
  const broken = lines.flatMap((line, index) => {
    const rest = lines[index + 1];
    const isPiece = rest && !starts[index + 1] && !fallbackFormatOf(rest) && !rest.startsWith('\t');
    return isPiece ? [{ line, rest, isStart: starts[index]! }] : [];
  });
  const endings = (pairs: typeof broken): number =>
    new Set(pairs.map(({ line }) => line.slice(-12).replace(/\d/g, '0'))).size;
  const heads = broken.filter(({ isStart }) => isStart).length;
  let byWord: Wrapping | undefined;
  for (const width of new Set(widths.slice(0, MOST_LONGER_LINES + 1))) {
    if (width < NARROWEST || width > WIDEST) continue;
    const full = broken.filter(({ line }) => widthOf(line) === width);
    const cut = broken.filter(({ line, rest }) => jointBetween(line, rest, { width, isByWord: true }) !== undefined);
    const cutHeads = cut.filter(({ isStart }) => isStart).length;
    const early = cut.filter(({ line }) => widthOf(line) < width - 1 && !line.endsWith(' '));
    const isCutAtWidth =
      full.length >= 2 + widths.indexOf(width) &&
      full.some(({ isStart }) => isStart) &&
      (endings(full) >= 2 || hasOpenQuote(full[0]!.line));
    const isCutByWord = cutHeads >= 5 && cutHeads >= 0.8 * heads && (endings(cut) >= 3 || cut[0]!.line.endsWith(' '));
    // Pieces with no spaces, as JSON's are, pass for words at a larger width too. Their equal length gives them away.
    if (isCutAtWidth && (!byWord || full.length >= 0.8 * broken.length))
      return { width, isByWord: isCutByWord && early.length > cut.length / 4 };
    if (isCutByWord) byWord ??= { width, isByWord: early.length > 0 };
  }
  return byWord;
}

const hasOpenQuote = (line: ByteString): boolean => line.replaceAll('\\"', '').split('"').length % 2 === 0;

/** What stood between two pieces, or undefined if the first had room for more. Terminals drop a last space. */
function jointBetween(piece: ByteString, rest: ByteString, { width, isByWord }: Wrapping): string | undefined {
  const used = widthOf(piece);
  if (rest === '' || rest.startsWith('\t')) return undefined;
  // `fold` counts bytes, and a terminal characters.
  if (used === width || piece.length === width) return isByWord && piece.trim().includes(' ') ? ' ' : '';
  const word = rest.includes(' ') ? rest.indexOf(' ') : rest.length;
  if (BEFORE_PADDING.test(piece)) return ' ';
  if (used > width || used + word < width) return undefined;
  if (piece.endsWith(' ')) return '';
  return isByWord || used === width - 1 ? ' ' : undefined;
}

function widthOf(line: ByteString): number {
  return decodeUtf8(line)
    .split('\t')
    .reduce((column, part) => column - (column % TAB_STOP) + TAB_STOP + part.length, -TAB_STOP);
}

function startsLine(text: ByteString): boolean {
  if (RECORD_START.test(text) || formatOf(text) || fallbackFormatOf(text)?.isDistinctive) return true;
  // A message may be cut just before a time or an address.
  return envelopesFor(text).some((envelope) => {
    const inner = envelope === timestamp || envelope.wrapsWholeInput ? undefined : envelope.unwrap(text);
    return inner !== undefined && inner.guess === undefined;
  });
}
