import { isUtf8 } from 'node:buffer';
import { encodeUtf8 } from '../../model/byte-string';
import { fieldValue, type LogEvent } from '../../model/event';
import { EXPORTED_FIELDS, type Field } from '../../model/fields';
import { traceJson } from '../../reports/traces';
import { escapeControls } from '../../text/escape';
import { fieldsJson, timeJson, toJson } from '../../text/json';
import type { RecordFormat } from './format';

/** Spreadsheets skip leading white space, and some take the full-width signs for the ordinary ones. */
const FORMULA = /^(?:[\t\n]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20])/;

/** Where the list separator is a semicolon, a spreadsheet starts a cell after each one, and a row after each line. */
const FORMULA_WITHIN = /(?<=[;\t\n])(?=[ "]*[=+\-@])/g;

export const raw: RecordFormat = {
  name: 'raw',
  extensions: ['.log'],
  record: (store, row) => store.raw(row),
};

export const jsonl: RecordFormat = {
  name: 'jsonl',
  extensions: ['.jsonl', '.ndjson', '.json'],
  record(store, row) {
    const event = store.event(row);
    const record: Record<string, unknown> = { schema: 'kloupe/1' };
    for (const field of EXPORTED_FIELDS) {
      // The whole trace stands in for its id.
      if (field.key !== 'traceId') record[field.key] = jsonValue(event, field);
      if (field.key === 'fields') record.trace = event.trace && traceJson(event, event.trace);
    }
    const bytes = Buffer.from(store.raw(row), 'latin1');
    record.raw = bytes.toString();
    // A JSON string cannot hold other bytes.
    if (!isUtf8(bytes)) record.rawBase64 = bytes.toString('base64');
    return encodeUtf8(toJson(record));
  },
};

export const csv: RecordFormat = {
  name: 'csv',
  extensions: ['.csv'],
  header: csvRow(EXPORTED_FIELDS.map(({ key }) => key)),
  record(store, row) {
    const event = store.event(row);
    return encodeUtf8(csvRow(EXPORTED_FIELDS.map((field) => jsonValue(event, field))));
  },
};

function jsonValue(event: LogEvent, field: Field): unknown {
  const value = fieldValue(event, field);
  if (typeof value === 'object') return fieldsJson(value);
  return field.type === 'time' ? timeJson(value as number | undefined) : value;
}

function csvRow(values: readonly unknown[]): string {
  return values.map(csvCell).join(',');
}

function csvCell(value: unknown): string {
  if (typeof value === 'object') return value && Object.keys(value).length > 0 ? csvCell(toJson(value)) : '';
  if (typeof value !== 'string') return String(value ?? '');
  const text = (FORMULA.test(value) ? "'" : '') + escapeControls(value).replace(FORMULA_WITHIN, "'");
  return /[",;\t\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
