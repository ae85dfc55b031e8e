import type { ByteString } from './byte-string';
import type { Fields } from './fields';
import type { Row } from './rows';
import type { Severity } from './severity';
import type { Micros } from './time';
import type { Trace } from './trace';

/**
 * What an event has in common with many others. A log of millions of events has a few thousand distinct combinations,
 * so each is stored once, and most filters and counts look at the combinations rather than at the events.
 * What is unknown is an empty string or zero.
 */
export interface Traits {
  readonly severity: Severity;
  /** The base name of the source file: `dispatcher.go`. */
  readonly source: string;
  readonly line: number;
  /** A lower-case plural without group or subresource: `leases`. */
  readonly resource: string;
  /** Kubernetes' own verb, in lower case: `update`, not `PUT`. */
  readonly verb: string;
  readonly status: number;
  readonly isTrace: boolean;
  /** The record of one finished API request: an access line, a request's trace or a final audit stage. */
  readonly isRequest: boolean;
  /** A watch or the like, whose duration is a lifetime and not a latency. */
  readonly isLongRunning: boolean;
  /** The name of the file, or of the stream within it. */
  readonly input: string;
  /** The name of the format that can decode the event's text. */
  readonly format: string;
}

/** One whole event on its way from the parser to the store. */
export type ParsedEvent = { -readonly [Key in keyof Traits]: Traits[Key] } & {
  /** For a trace or a request, its end. NaN only while no event of the input has had a time. */
  time: Micros;
  /** NaN if the event has none. */
  durationMs: number;
  /** The line of the input on which the event starts, from 1. */
  inputLine: number;
  /** What the program wrote: no envelope, colour codes or carriage returns, and no final newline. */
  text: ByteString;
  /** The input's own bytes without the final newline, if they differ from `text`. */
  raw: ByteString | undefined;
};

/** What is read from an event's text only when someone looks at it. */
export interface EventDetails {
  /** Without the header and the structured keys. It can have several lines. */
  readonly message: string;
  readonly fields: Fields;
  readonly namespace?: string;
  readonly name?: string;
  readonly subresource?: string;
  /** The request's path, with its query string if the log has it. */
  readonly uri?: string;
  readonly agent?: string;
  /** The client's address. */
  readonly client?: string;
  readonly auditId?: string;
  readonly trace?: Trace;
}

export type EventDecoder = (text: string, traits: Traits) => EventDetails;

export interface LogEvent extends Traits, EventDetails {
  readonly row: Row;
  /** Absent only in a log that has no times. */
  readonly time?: Micros;
  readonly durationMs?: number;
  readonly inputLine: number;
  readonly text: string;
}
