import { encodeUtf8 } from '../model/byte-string';
import type { LogEvent } from '../model/event';
import { escapeControls } from '../text/escape';
import type { RecordFormat } from './format';
import { fieldsJson, timeJson, toJson } from '../text/json';

type Cell = string | number | undefined;

const COLUMNS: Readonly<Record<string, (event: LogEvent) => Cell>> = {
  time: (event) => timeJson(event.time),
  severity: (event) => event.severity,
  source: (event) => event.source,
  line: (event) => event.line || undefined,
  message: (event) => event.message,
  resource: (event) => event.resource,
  namespace: (event) => event.namespace,
  name: (event) => event.name,
  verb: (event) => event.verb,
  status: (event) => event.status || undefined,
  durationMs: (event) => event.durationMs,
  agent: (event) => event.agent,
  auditId: (event) => event.auditId,
  traceId: (event) => event.trace?.id,
  fields: (event) => (event.fields.size > 0 ? toJson(fieldsJson(event.fields)) : undefined),
  input: (event) => event.input,
  inputLine: (event) => event.inputLine,
};

const READERS = Object.values(COLUMNS);

/** Spreadsheets skip leading white space, and some take the full-width signs for the ordinary ones. */
const FORMULA = /^(?:[\t\n]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20])/;

/** Where the list separator is a semicolon, a spreadsheet starts a cell after each one, and a row after each line. */
const FORMULA_WITHIN = /(?<=[;\t\n])(?=[ "]*[=+\-@])/g;

function toCell(value: Cell): string {
  if (typeof value !== 'string') return String(value ?? '');
  const text = (FORMULA.test(value) ? "'" : '') + escapeControls(value).replace(FORMULA_WITHIN, "'");
  return /[",;\t\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

export const csv: RecordFormat = {
  name: 'csv',
  extensions: ['.csv'],
  header: Object.keys(COLUMNS).join(','),
  record(store, row) {
    const event = store.event(row);
    return encodeUtf8(READERS.map((read) => toCell(read(event))).join(','));
  },
};
