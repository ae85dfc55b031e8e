import { MAX_EVENT_BYTES } from '../model/limits';
import type { Notice } from '../model/notice';
import type { Clock } from './time/clock';

/** What a stage or a format may use of the input that is being read. */
export interface ParseContext {
  readonly clock: Clock;
  /** Each kind of notice is passed on once. */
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

export const documentUnpacked = (input: string): Notice => ({
  kind: 'document-unpacked',
  label: 'JSON unpacked',
  text: `${input} holds a JSON document of log entries; each entry is read, and exported raw, as a line of its own.`,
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
