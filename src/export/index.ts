import { extname } from 'node:path';
import { csv } from './csv';
import type { ExportFormat, ExportRequest } from './format';
import { jsonl } from './jsonl';
import { markdown } from './markdown';
import { raw } from './raw';
import { RecordWriter } from './record-writer';

export type { ExportFormat, ExportRequest };

export const EXPORT_FORMATS: readonly ExportFormat[] = [raw, jsonl, csv, markdown];

export function formatForPath(path: string): ExportFormat {
  const extension = extname(path).toLowerCase();
  return EXPORT_FORMATS.find((format) => format.extensions.includes(extension)) ?? raw;
}

/** The whole export. Each chunk is little work and ends between two lines; some are empty. */
export function* exportChunks(request: ExportRequest): Iterable<Buffer> {
  const { format, store, rows, redact } = request;
  if ('record' in format) return yield* new RecordWriter(format, redact).chunks(store, rows);
  for (const piece of format.document(request)) yield Buffer.from(piece);
}
