import type { PatternIndex } from '../analysis/patterns/patterns';
import type { ByteString } from '../model/byte-string';
import { UserError } from '../model/errors';
import type { Row, Rows } from '../model/rows';
import type { EventStore } from '../store/event-store';

export interface ExportRequest {
  readonly store: EventStore;
  readonly rows: Rows;
  readonly format: ExportFormat;
  readonly query: string;
  /** What the log is called: `apiserver.log`. */
  readonly title: string;
  /** Replaces addresses, user names and tokens with stand-ins. */
  readonly redact?: boolean;
  /** The store's own, if it has one, which spares the incident note building another. */
  readonly patterns?: PatternIndex;
}

interface Named {
  readonly name: 'raw' | 'jsonl' | 'csv' | 'markdown';
  /** The first is the usual one. */
  readonly extensions: readonly string[];
}

/** Each event stands alone, so the format can be written while the log is still being read. */
export interface RecordFormat extends Named {
  readonly header?: string;
  /** Without the final newline. */
  record(store: EventStore, row: Row): ByteString;
}

/** Says something about the slice as a whole. An empty piece is a pause in long work. */
export interface DocumentFormat extends Named {
  document(request: ExportRequest): Iterable<string>;
}

export type ExportFormat = RecordFormat | DocumentFormat;

/** A followed log can drop its oldest events between two chunks, and an export is complete or fails. */
export function requireRow(store: EventStore, row: Row): void {
  if (store.has(row)) return;
  throw new UserError('The oldest events were dropped from memory during the export. Stop following, and try again.');
}
