import { escapeControls } from '../../text/escape';
import { toJson } from '../../text/json';

/** Spreadsheets skip leading white space, and some take the full-width signs for the ordinary ones. */
const FORMULA = /^(?:[\t\n]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20])/;

/** Where the list separator is a semicolon, a spreadsheet starts a cell after each one, and a row after each line. */
const FORMULA_WITHIN = /(?<=[;\t\n])(?=[ "]*[=+\-@])/g;

export function csvRow(values: readonly unknown[]): string {
  return values.map(csvCell).join(',');
}

function csvCell(value: unknown): string {
  if (typeof value === 'object') return value && Object.keys(value).length > 0 ? csvCell(toJson(value)) : '';
  if (typeof value !== 'string') return String(value ?? '');
  const text = (FORMULA.test(value) ? "'" : '') + escapeControls(value).replace(FORMULA_WITHIN, "'");
  return /[",;\t\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** A report's JSON items as lines. Each field of `key` is a column, and a list of texts has one on each line of its cell. */
export function* csvLines<Item>(items: readonly Item[], jsonOf: (item: Item) => object): Iterable<string> {
  const split = (item: Item): Record<string, unknown>[] => {
    const { key = {}, ...rest } = jsonOf(item) as { key?: Record<string, string> };
    return [key, rest];
  };
  // An unknown value is absent from a key, so only all the items together give its fields.
  const names = [new Set<string>(), new Set<string>()];
  for (const item of items)
    split(item).forEach((part, at) => Object.keys(part).forEach((name) => names[at]!.add(name)));
  const [keys, figures] = names.map((set) => [...set]) as [string[], string[]];
  if (items.length > 0)
    yield `${csvRow([...keys.map((name) => (figures.includes(name) ? `key.${name}` : name)), ...figures])}\n`;
  for (const item of items) {
    const [key, rest] = split(item);
    const values = [...keys.map((name) => key![name]), ...figures.map((name) => rest![name])];
    yield `${csvRow(values.map((value) => (Array.isArray(value) && typeof value[0] === 'string' ? value.join('\n') : value)))}\n`;
  }
}
