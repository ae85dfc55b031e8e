import { MAX_EVENT_BYTES } from '../model/limits';
import type { Notice } from '../model/notice';
import type { Micros } from '../model/time';
import { formatZone } from '../text/clock';
import type { Clock } from './time/clock';

/** What a stage or a format may use of the input that is being read. */
export interface ParseContext {
  readonly clock: Clock;
  /** A notice is passed on once, however often the same function is given. */
  notify(notice: (input: string) => Notice): void;
}

export const lineBreaksRestored = (input: string): Notice => ({
  kind: 'line-breaks-restored',
  label: 'line breaks restored',
  text: `${input} has lost its line breaks; they were restored before each record.`,
});

export const turnedRound = (input: string): Notice => ({
  kind: 'newest-first',
  label: 'newest first',
  text: `${input} has its newest lines first; it is read to its end and then shown oldest first.`,
});

export const prefixSkipped = (input: string): Notice => ({
  kind: 'prefix-skipped',
  label: 'prefix skipped',
  text: `${input} has an unknown prefix before its klog lines; it is skipped, and kept in the raw text.`,
});

export const traceCut = (input: string): Notice => ({
  kind: 'trace-incomplete',
  label: 'incomplete trace',
  text: `${input} lacks part of at least one trace, which is marked as incomplete.`,
});

export const eventSplit = (input: string): Notice => ({
  kind: 'event-split',
  label: 'huge event split',
  text: `${input} has an event over ${MAX_EVENT_BYTES >> 20} MiB or a million lines, which is shown as several.`,
});

const unpacked =
  (form: string, what: string) =>
  (input: string): Notice => ({
    kind: 'document-unpacked',
    label: `${form} unpacked`,
    text: `${input} holds ${what}; each entry is read, and exported raw, as one line of JSON.`,
  });

export const jsonUnpacked = unpacked('JSON', 'log entries in a JSON document');
export const yamlUnpacked = unpacked('YAML', 'log entries in YAML');
export const csvUnpacked = unpacked('CSV', 'log entries as CSV rows');

export const documentCut = (input: string): Notice => ({
  kind: 'document-cut',
  label: 'JSON cut off',
  text: `${input} has a JSON list that is cut off or damaged at its end. Its whole entries are read; the rest is shown as text.`,
});

export const linesRejoined = (input: string): Notice => ({
  kind: 'lines-rejoined',
  label: 'lines rejoined',
  text: `${input} was wrapped at a fixed width; its lines were rejoined. For exact figures, use the original log.`,
});

export const formatUnknown = (input: string): Notice => ({
  kind: 'format-unknown',
  label: 'unknown format',
  text: `Most of ${input} is in no format that kloupe knows. Such lines are shown as they are, and their levels, requests and traces may be missed.`,
});

export const timesUnread = (input: string, example: string): Notice => ({
  kind: 'times-unread',
  label: 'times not read',
  text: `${input} has times such as "${example}" in its time column, which are not read. A row has a time only if its message does; export it with ISO 8601 times.`,
});

export const zoneInferred = (input: string, offset: Micros): Notice => ({
  kind: 'zone-inferred',
  label: `zone ${formatZone(offset)} inferred`,
  text: `${input} has times without a zone; ${formatZone(offset)} is inferred from the lines beside them. Set another with --tz.`,
});

export const zoneUnclear = (input: string): Notice => ({
  kind: 'zone-unclear',
  label: 'zone unclear',
  text: `${input} has times without a zone, which are taken as UTC but do not fit the lines beside them. Set their zone with --tz.`,
});
