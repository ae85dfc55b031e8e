import type { ByteString } from '../model/byte-string';
import type { Row, Rows } from '../model/rows';
import type { EventStore } from '../store/event-store';

export interface ExportRequest {
  readonly store: EventStore;
  readonly rows: Rows;
  readonly format: ExportFormat;
  readonly query: string;
  /** What the log is called: `apiserver.log`. */
  readonly title: string;
}

interface Named {
  readonly name: 'raw' | 'jsonl' | 'csv' | 'markdown';
  /** The first is the usual one. */
  readonly extensions: readonly string[];
  readonly description: string;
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
