import type { ByteString } from './byte-string';
import { FIELDS, type Field, type Fields, type KeyStoredAs, type TraitValue } from './fields';
import type { Row } from './rows';
import type { Micros } from './time';
import type { Trace } from './trace';

/**
 * What an event has in common with many others. A log of millions of events has a few thousand distinct combinations,
 * so each is stored once, and most filters and counts look at the combinations rather than at the events.
 * What is unknown is an empty string or zero.
 */
export type Traits = { readonly [Key in KeyStoredAs<'trait'>]: TraitValue<Key> };

const TRAITS = FIELDS.filter(({ storage }) => storage === 'trait');

export const TRAIT_KEYS = TRAITS.map(({ key }) => key as keyof Traits);

/** The traits of an event about which nothing is known. */
export const INITIAL_TRAITS = Object.fromEntries(TRAITS.map(({ key, initial }) => [key, initial])) as Traits;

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
export interface EventDetails extends Readonly<Partial<Record<KeyStoredAs<'detail'>, string>>> {
  /** Without the header and the structured keys. It can have several lines. */
  readonly message: string;
  readonly fields: Fields;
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

/** Undefined if the event lacks the field, and for a field that comes from analysis. */
export function fieldValue(event: Partial<LogEvent>, { key, storage }: Field): string | number | Fields | undefined {
  if (key === 'traceId') return event.trace?.id;
  const value = event[key as keyof LogEvent] as string | number | Fields | undefined;
  return storage === 'trait' ? value || undefined : value;
}
