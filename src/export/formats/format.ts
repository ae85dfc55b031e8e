import type { ByteString } from '../../model/byte-string';
import type { Row } from '../../model/rows';
import type { Slice } from '../../reports/report';
import type { EventStore } from '../../store/event-store';

/** The store must keep its rows until the export is done: of a log that is still being read, pass a snapshot. */
export interface ExportRequest extends Slice {
  readonly format: ExportFormat;
  /** Replaces addresses, user names and tokens with stand-ins. */
  readonly redact?: boolean;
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
