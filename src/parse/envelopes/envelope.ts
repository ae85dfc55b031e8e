import type { ByteString } from '../../model/byte-string';
import type { Traits } from '../../model/event';
import type { Format } from '../formats/format';
import { parseObject, spellOutEscapes, type JsonObject } from '../syntax/json';
import type { Stamp } from '../time/stamp';

/** What a log store or a journal says of an entry, which counts where the text does not say it. */
export type Heading = Partial<Pick<Traits, 'severity' | 'source' | 'line'>>;

export interface Unwrapped {
  readonly text: ByteString;
  /** The pod, container or unit that wrote it. */
  readonly stream?: ByteString;
  readonly stamp?: Stamp;
  /** The host whose journal gave the stamp. A journal keeps the lines of all its writers in order of arrival. */
  readonly journal?: string;
  /** What keeps the writers of one stream apart: a process id, or `stdout`. */
  readonly writer?: string;
  readonly heading?: Heading;
  /** Set where the envelope knows that the text starts a record, which the text alone would not show. */
  readonly format?: Format;
  /** The next text of the same stream goes on with the same line. */
  readonly isPartial?: boolean;
  /** How far the further lines of this entry, which have no envelope, are indented. */
  readonly indent?: number;
  /**
   * Set where ordinary text could look the same. The envelope is believed once a distinctive record has been found
   * inside it, and from then on for every line with the same guess.
   */
  readonly guess?: string;
}

/** One way in which a tool wraps the lines of another program. */
export interface Envelope {
  readonly name: string;
  /** Lines that this envelope must be the one to claim. Each wraps EXAMPLE. */
  readonly examples: readonly string[];
  /** Matches the first character of every line that it can claim. */
  readonly lead: RegExp;
  /** It is on every line or on none, so it is not looked for once klog has been seen without it. */
  readonly wrapsWholeInput?: boolean;
  unwrap(line: ByteString): Unwrapped | undefined;
}

export const EXAMPLE = 'I0509 16:49:05.636100       1 server.go:148] Serving';

const lastEntry = { line: '', entry: undefined as JsonObject | undefined };

/** The line as a JSON object. Several envelopes may ask in turn, and it is parsed once. */
export function entryOf(line: ByteString): JsonObject | undefined {
  if (line !== lastEntry.line) Object.assign(lastEntry, { line, entry: parseObject(spellOutEscapes(line)) });
  return lastEntry.entry;
}

/** Standard error, where logs go, is the usual writer. */
export const writerOfPipe = (pipe: unknown): string | undefined => (pipe === 'stdout' ? pipe : undefined);

/** Joins the parts of a stream's name that are known. */
export function streamName(...parts: readonly unknown[]): string {
  return parts.filter((part) => typeof part === 'string' && part !== '').join('/');
}

/** An entry in a JSON envelope may keep the newline that ended it. */
export function withoutNewline(text: ByteString): ByteString {
  return text.endsWith('\n') ? text.slice(0, -1) : text;
}
