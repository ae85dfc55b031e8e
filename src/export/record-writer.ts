import type { ByteString } from '../model/byte-string';
import type { Row, Rows } from '../model/rows';
import type { EventStore } from '../store/event-store';
import { requireRow, type RecordFormat } from './format';
import { Redactor } from './redactor';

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
      requireRow(store, row);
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
