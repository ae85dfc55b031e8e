import { decodeUtf8, type ByteString } from '../../model/byte-string';
import { MAX_ENVELOPES, MAX_EVENT_BYTES } from '../../model/limits';
import { CONTROL_PLANE, KUBECTL_ERROR } from '../../model/lost-logs';
import { logMissing, type ParseContext, prefixSkipped } from '../context';
import { envelopesFor } from '../envelopes';
import type { Heading, Unwrapped } from '../envelopes/envelope';
import { margin, UnknownPrefixes } from '../envelopes/pastes';
import { fallbackFormatOf, formatOf } from '../formats';
import { banner, endBannerIn, manifest, sectionAfter } from '../formats/banner';
import type { Format } from '../formats/format';
import { klog } from '../formats/klog';
import { traceTail } from '../formats/trace';
import { clean, NO_BREAK_SPACE, withPlainSpaces } from '../syntax/bytes';
import type { Stamp } from '../time/stamp';

/** Empty, or the dashes that grep and others put between runs of lines. */
const BLANK = /^(?:[ \t]*|---?)$/;

/** One line as a program wrote it, and what its envelopes said about it. */
export interface Line {
  text: ByteString;
  raw: ByteString;
  number: number;
  /** The pod, container or unit that wrote it; empty if the input does not say. */
  stream: ByteString;
  /** The stream, with its pipe or process. Only lines of one writer continue each other. */
  writer: string;
  stamp?: Stamp;
  /** The host whose journal gave the stamp, if one did. */
  journal?: string;
  heading?: Heading;
  /** The format of the record that it starts, if it starts one. */
  format?: Format;
}

export function newLine(raw: ByteString, number: number): Line {
  return { text: raw, raw, number, stream: '', writer: '' };
}

export function isBlank(line: Line): boolean {
  return line.format === undefined && BLANK.test(line.text);
}

/** With the name of a language, if nothing follows that. */
const OPENING_FENCE = /^(?:`{3,9}(?: ?[a-z]{1,15}$| ?)|`(?!$))/;
const CLOSING_FENCE = /`{3,9}$/;

/** Shorter than any prefix under which the journal indents an entry's further lines. */
const LEAST_INDENT = ' '.repeat(16);

/** Peels the envelopes off each line, joins lines that a runtime cut into pieces, and finds the format inside. */
export class Unwrapper {
  /** When an export is reopened, the stream that the lines are known to be from. */
  private knownStream: ByteString | undefined;
  /** The guesses that have proved right, each with its depth. */
  private readonly proven = new Set<string>();
  private readonly piecesByWriter = new Map<string, Line>();
  /** The fewest envelopes in which a klog line has come. */
  private klogDepth = Infinity;
  private isFenced = false;
  private hasBullets = false;
  private readonly unknownPrefixes = new UnknownPrefixes();
  /** Until klog is seen without one. From then on, what stands before a header is a message that quotes it. */
  private mayHaveUnknownPrefix = true;
  private hasUnknownPrefix = false;
  private section = '';
  private isSectionEmpty = false;
  /** The last line that had an envelope, while lines without one may be further lines of its entry. */
  private entry: Line | undefined;
  private indent = 0;

  constructor(private readonly context: ParseContext) {}

  /** Whether nothing that it has seen bears on how the next klog line is read. */
  get isStateless(): boolean {
    return this.section === '' && this.proven.size === 0 && this.piecesByWriter.size === 0 && !this.isFenced;
  }

  /** Undefined while the line waits for its next piece. */
  unwrap(raw: ByteString, number: number): Line | undefined {
    const line = newLine(raw, number);
    line.text = this.withoutFence(clean(raw));
    if (this.section === '') return this.read(line);
    const end = endBannerIn(line.text);
    if (end > 0) line.text = line.text.slice(0, end);
    this.reportIfLost(line.text);
    const read = this.read(line);
    if (end > 0) this.section = '';
    return read;
  }

  /** A collector that cannot get a log writes its error in the log's place. */
  private reportIfLost(text: ByteString): void {
    const error = this.isSectionEmpty && CONTROL_PLANE.test(this.section) && KUBECTL_ERROR.exec(text)?.[0];
    if (error) this.context.notify(logMissing(decodeUtf8(this.section), decodeUtf8(error)));
    this.isSectionEmpty = false;
  }

  private read(line: Line): Line | undefined {
    if (this.indent > 0 && line.text.startsWith(LEAST_INDENT)) {
      line.text = line.text.slice(0, this.indent).trimStart() + line.text.slice(this.indent);
      line.format = formatOf(line.text);
      return this.asPartOfEntry(line);
    }
    this.indent = 0;
    if (line.text === '') return this.place(line, 0);
    this.hasUnknownPrefix = false;
    let depth = 0;
    for (; (line.format = formatOf(line.text)) === undefined && depth < MAX_ENVELOPES; depth++) {
      const inner = this.peel(line.text, depth) ?? this.peelUnknown(line.text);
      if (inner === undefined) break;
      if (!this.enter(line, inner)) return undefined;
      if (inner.format) return this.place(Object.assign(line, { format: inner.format }), depth + 1);
    }
    if (line.format === undefined && line.text.includes(NO_BREAK_SPACE)) {
      line.format = formatOf(withPlainSpaces(line.text));
      if (line.format) line.text = withPlainSpaces(line.text);
    }
    line.format ??= fallbackFormatOf(line.text);
    if (line.format === manifest) line.text = line.text.replaceAll('\r', '');
    return this.place(line, depth);
  }

  /** The lines of one whole event, whose stream is known. */
  unwrapAll(raws: readonly ByteString[], number: number, stream: ByteString): Line[] {
    this.knownStream = stream;
    const lines = raws.flatMap((raw) => this.unwrap(raw, number) ?? []);
    this.knownStream = undefined;
    return lines.concat(this.takePieces());
  }

  /** The lines whose last piece never came. */
  takePieces(): Line[] {
    const lines = [...this.piecesByWriter.values()];
    this.piecesByWriter.clear();
    for (const line of lines) line.format = formatOf(line.text) ?? fallbackFormatOf(line.text);
    return lines;
  }

  /** Markdown's code fences, on lines of their own or stuck to the first and the last line of a paste. */
  private withoutFence(text: ByteString): ByteString {
    if (text.startsWith('`')) {
      const rest = text.replace(OPENING_FENCE, '');
      const isFence = rest === '' || text.startsWith('```') || (rest !== text && holdsRecord(rest, 1));
      if (!isFence) return text;
      this.isFenced = rest !== '' || !this.isFenced;
      text = rest;
    }
    if (!this.isFenced || !text.endsWith('`')) return text;
    // A lone backtick closes the paste, unless it closes a quotation within the line.
    const rest = text.indexOf('`') === text.length - 1 ? text.slice(0, -1) : text.replace(CLOSING_FENCE, '');
    this.isFenced = rest === text;
    return rest;
  }

  private peel(text: ByteString, depth: number): Unwrapped | undefined {
    // Some versions of minikube put a bullet before each banner and the line after it, and before no others.
    if (text.startsWith('*') && (this.hasBullets ||= banner.starts(text.slice(2)))) {
      const inner = margin.unwrap(text);
      if (inner) return inner;
    }
    for (const envelope of envelopesFor(text)) {
      const inner = envelope.wrapsWholeInput && this.klogDepth <= depth ? undefined : envelope.unwrap(text);
      if (inner === undefined) continue;
      if (inner.guess === undefined) return inner;
      const guess = `${depth}${inner.guess}`;
      if (this.proven.has(guess) || (inner.stream && inner.stream === this.knownStream)) return inner;
      if (!holdsRecord(inner.text, 1)) continue;
      this.proven.add(guess);
      return inner;
    }
    return undefined;
  }

  private peelUnknown(text: ByteString): Unwrapped | undefined {
    if (!this.mayHaveUnknownPrefix || this.hasUnknownPrefix) return undefined;
    const length = this.unknownPrefixes.measure(text, (rest) => holdsRecord(rest, 1));
    if (length === 0) return undefined;
    this.hasUnknownPrefix = true;
    this.context.notify(prefixSkipped);
    return { text: text.slice(length) };
  }

  /** Moves the line inside an envelope. False if it is only a piece. */
  private enter(line: Line, { text, stream, stamp, journal, writer, heading, isPartial, indent }: Unwrapped): boolean {
    line.text = text;
    if (stream) {
      // A log store may name its stream after the file of the pod that the entry names too.
      const isFiner = line.stream === '' || (stream.includes('/') && line.stream.includes(stream.split('/')[0]!));
      line.stream = isFiner ? stream : `${line.stream}/${stream}`;
      line.writer = line.stream;
    }
    if (writer) line.writer += ` ${writer}`;
    if (heading) line.heading = heading;
    if (stamp && (line.stamp?.lacks !== 'nothing' || stamp.lacks === 'nothing')) {
      line.stamp = stamp;
      line.journal = journal;
    }
    if (indent) this.indent = indent;

    const earlier =
      isPartial !== undefined && this.piecesByWriter.size > 0 ? this.piecesByWriter.get(line.writer) : undefined;
    if (earlier) {
      this.piecesByWriter.delete(line.writer);
      line.text = earlier.text + text;
      line.raw = `${earlier.raw}\n${line.raw}`;
      line.number = earlier.number;
    }
    if (isPartial && line.raw.length < MAX_EVENT_BYTES) {
      this.piecesByWriter.set(line.writer, line);
      return false;
    }
    line.text = clean(line.text);
    return true;
  }

  private place(line: Line, depth: number): Line {
    const { format } = line;
    const isWrapped = depth > 0;
    if (format === klog) {
      this.klogDepth = Math.min(this.klogDepth, depth);
      this.mayHaveUnknownPrefix &&= this.hasUnknownPrefix;
      if (!isWrapped && this.proven.size > 0) this.proven.clear();
    }
    if (!isWrapped && this.entry && (format === undefined || format === traceTail)) return this.asPartOfEntry(line);
    const section = format === banner ? sectionAfter(line.text) : undefined;
    if (section) [this.section, this.isSectionEmpty] = [section, true];
    if (line.stream === '' && this.section !== '') line.writer = (line.stream = this.section) + line.writer;
    if (section === '') this.section = '';
    this.entry = isWrapped ? line : undefined;
    return line;
  }

  /** Log stores wrap an entry, not each of its lines. */
  private asPartOfEntry(line: Line): Line {
    const { stream, writer, stamp } = this.entry ?? line;
    return Object.assign(line, { stream, writer, stamp });
  }
}

/** Whether a distinctive record starts in the text, perhaps within further envelopes. */
export function holdsRecord(text: ByteString, depth: number): boolean {
  if ((formatOf(text) ?? fallbackFormatOf(text))?.isDistinctive) return true;
  if (depth >= MAX_ENVELOPES) return false;
  return envelopesFor(text).some((envelope) => {
    const inner = envelope.unwrap(text);
    return inner !== undefined && inner.guess === undefined && holdsRecord(inner.text, depth + 1);
  });
}
