import { extname } from 'node:path';
import { csv } from './csv';
import type { ExportFormat, ExportRequest, RecordFormat } from './format';
import { jsonl } from './jsonl';
import { markdown } from './markdown';
import { raw } from './raw';

export type { ExportFormat, ExportRequest };

export const EXPORT_FORMATS: readonly ExportFormat[] = [raw, jsonl, csv, markdown];

export function formatForPath(path: string): ExportFormat {
  const extension = extname(path).toLowerCase();
  return EXPORT_FORMATS.find((format) => format.extensions.includes(extension)) ?? raw;
}

/** About a millisecond of work in the slowest format. */
const CHUNK_LENGTH = 32 * 1024;

/** The whole export. Each chunk is little work and ends between two lines; some are empty. */
export function* exportChunks(request: ExportRequest): Iterable<Buffer> {
  const { format } = request;
  if ('document' in format) {
    for (const piece of format.document(request)) yield Buffer.from(piece);
    return;
  }
  if (format.header) yield Buffer.from(`${format.header}\n`);
  yield* recordChunks(format, request);
}

function* recordChunks(format: RecordFormat, { store, rows }: ExportRequest): Iterable<Buffer> {
  let pending = '';
  for (const row of rows) {
    // A followed log can drop its oldest events between two chunks.
    if (!store.has(row)) continue;
    pending += `${format.record(store, row)}\n`;
    if (pending.length < CHUNK_LENGTH) continue;
    yield Buffer.from(pending, 'latin1');
    pending = '';
  }
  yield Buffer.from(pending, 'latin1');
}
