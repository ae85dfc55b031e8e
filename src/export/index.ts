import { extname } from 'node:path';
import type { ByteString } from '../model/byte-string';
import type { Row, Rows } from '../model/rows';
import type { Zone } from '../model/time';
import type { EventStore } from '../store/event-store';
import { formatZone } from '../text/clock';
import { quoteForShell } from '../text/escape';
import type { ExportFormat, ExportRequest, RecordFormat } from './formats/format';
import { markdown } from './formats/markdown';
import { csv, jsonl, raw } from './formats/records';
import { Redactor } from './redact/redactor';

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

/** About a millisecond of work in the slowest format. */
const CHUNK_LENGTH = 32 * 1024;

/** One export, which may be given its rows in several batches as a log streams by. */
export class RecordWriter {
  private readonly redactor: Redactor | undefined;
  private header: string | undefined;

  constructor(
    private readonly format: RecordFormat,
    redact = false,
  ) {
    this.header = format.header;
    this.redactor = redact ? new Redactor() : undefined;
  }

  *chunks(store: EventStore, rows: Rows): Iterable<Buffer> {
    let pending = this.header === undefined ? '' : `${this.header}\n`;
    this.header = undefined;
    for (const row of rows) {
      pending += `${this.record(store, row)}\n`;
      if (pending.length < CHUNK_LENGTH) continue;
      yield Buffer.from(pending, 'latin1');
      pending = '';
    }
    yield Buffer.from(pending, 'latin1');
  }

  private record(store: EventStore, row: Row): ByteString {
    if (!this.redactor) return this.format.record(store, row);
    const copy = this.redactor.copy(store, row);
    this.redactor.store.dropBefore(copy);
    return this.format.record(this.redactor.store, copy);
  }
}

interface RepeatOptions {
  readonly inputs: readonly string[];
  readonly query: string;
  readonly output?: string;
  readonly redact?: boolean;
  readonly year?: number;
  readonly zone?: Zone;
}

/** The `kloupe export` command line that writes the same slice, safe to show and to paste into bash or zsh. */
export function repeatCommand({ inputs, query, output, redact, year, zone }: RepeatOptions): string {
  const words = ['kloupe', 'export', ...inputs.map((input) => (/^-./s.test(input) ? `./${input}` : input))];
  if (query !== '') words.push('-q', query);
  if (year !== undefined) words.push('--year', String(year));
  if (zone !== undefined) words.push('--tz', typeof zone === 'string' ? zone : formatZone(zone));
  if (redact) words.push('--redact');
  if (output !== undefined) words.push('-o', output);
  return words.map(quoteForShell).join(' ');
}
