import type { ByteString } from '../../model/byte-string';
import { MAX_ENVELOPES, MAX_EVENT_BYTES } from '../../model/limits';
import { type ParseContext, prefixSkipped } from '../context';
import { envelopesFor } from '../envelopes';
import type { Unwrapped } from '../envelopes/envelope';
import { UnknownPrefixes } from '../envelopes/pastes';
import { fallbackFormatOf, formatOf } from '../formats';
import { banner, sectionAfter } from '../formats/banner';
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
  /** The stream and its pipe. Only lines of one writer continue each other. */
  writer: string;
  stamp: Stamp | undefined;
  /** The format of the record that it starts, if it starts one. */
  format: Format | undefined;
}

export function newLine(raw: ByteString, number: number): Line {
  return { text: raw, raw, number, stream: '', writer: '', stamp: undefined, format: undefined };
}

export function isBlank(line: Line): boolean {
  return line.format === undefined && BLANK.test(line.text);
}

/** Shorter than any prefix under which the journal indents an entry's further lines. */
const LEAST_INDENT = ' '.repeat(16);

/** Peels the envelopes off each line, joins lines that a runtime cut into pieces, and finds the format inside. */
export class Unwrapper {
  /** When an export is reopened, the stream that the lines are known to be from. */
  knownStream: ByteString | undefined;
  /** The guesses that have proved right, each with its depth. */
  private readonly proven = new Set<string>();
  private readonly piecesByWriter = new Map<string, Line>();
  private hasSeenKlog = false;
  private readonly unknownPrefixes = new UnknownPrefixes();
  /** Until klog is seen without one. From then on, what stands before a header is a message that quotes it. */
  private mayHaveUnknownPrefix = true;
  private hasUnknownPrefix = false;
  private section = '';
  /** The last line that had an envelope, while lines without one may be further lines of its entry. */
  private entry: Line | undefined;
  private indent = 0;

  constructor(private readonly context: ParseContext) {}

  get hasHalfLine(): boolean {
    return this.piecesByWriter.size > 0;
  }

  /** Whether nothing that it has seen bears on how the next klog line is read. */
  get isStateless(): boolean {
    return !this.mayHaveUnknownPrefix && this.section === '' && this.proven.size === 0 && !this.hasHalfLine;
  }

  /** Undefined while the line waits for its next piece. */
  unwrap(raw: ByteString, number: number): Line | undefined {
    const line = newLine(raw, number);
    line.text = clean(raw);
    if (this.indent > 0 && line.text.startsWith(LEAST_INDENT)) {
      line.text = line.text.slice(0, this.indent).trimStart() + line.text.slice(this.indent);
      line.format = formatOf(line.text);
      return this.asPartOfEntry(line);
    }
    this.indent = 0;
    this.hasUnknownPrefix = false;
    let depth = 0;
    for (; (line.format = formatOf(line.text)) === undefined && depth < MAX_ENVELOPES; depth++) {
      const inner = this.peel(line.text, depth) ?? this.peelUnknown(line.text);
      if (inner === undefined) break;
      if (!this.enter(line, inner)) return undefined;
    }
    if (line.format === undefined && line.text.includes(NO_BREAK_SPACE)) {
      line.format = formatOf(withPlainSpaces(line.text));
      if (line.format) line.text = withPlainSpaces(line.text);
    }
    line.format ??= fallbackFormatOf(line.text);
    return this.place(line, depth > 0);
  }

  /** The lines whose last piece never came. */
  takePieces(): Line[] {
    const lines = [...this.piecesByWriter.values()];
    this.piecesByWriter.clear();
    for (const line of lines) line.format = formatOf(line.text) ?? fallbackFormatOf(line.text);
    return lines;
  }

  private peel(text: ByteString, depth: number): Unwrapped | undefined {
    for (const envelope of envelopesFor(text)) {
      const inner = envelope.unwrap(text);
      if (inner === undefined) continue;
      if (inner.guess === undefined) return inner;
      const guess = `${depth}${inner.guess}`;
      if (this.proven.has(guess) || (inner.stream && inner.stream === this.knownStream)) return inner;
      if ((envelope.wrapsWholeInput && this.hasSeenKlog) || !holdsRecord(inner.text, 1)) continue;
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
  private enter(line: Line, { text, stream, stamp, isStdout, isPartial, indent }: Unwrapped): boolean {
    line.text = text;
    if (stream) {
      line.stream = line.stream === '' ? stream : `${line.stream}/${stream}`;
      line.writer = line.stream;
    }
    if (isStdout) line.writer += ' stdout';
    if (stamp && (line.stamp?.lacks !== 'nothing' || stamp.lacks === 'nothing')) line.stamp = stamp;
    if (indent) this.indent = indent;

    const earlier = isPartial !== undefined && this.hasHalfLine ? this.piecesByWriter.get(line.writer) : undefined;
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

  private place(line: Line, isWrapped: boolean): Line {
    const { format } = line;
    if (format === klog) {
      this.hasSeenKlog = true;
      this.mayHaveUnknownPrefix &&= this.hasUnknownPrefix;
      if (!isWrapped && this.proven.size > 0) this.proven.clear();
    }
    if (!isWrapped && this.entry && (format === undefined || format === traceTail)) return this.asPartOfEntry(line);
    const section = format === banner ? sectionAfter(line.text) : undefined;
    if (section) this.section = section;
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
function holdsRecord(text: ByteString, depth: number): boolean {
  if ((formatOf(text) ?? fallbackFormatOf(text))?.isDistinctive) return true;
  if (depth >= MAX_ENVELOPES) return false;
  return envelopesFor(text).some((envelope) => {
    const inner = envelope.unwrap(text);
    return inner !== undefined && inner.guess === undefined && holdsRecord(inner.text, depth + 1);
  });
}
