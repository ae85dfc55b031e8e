import { encodeUtf8, type ByteString } from '../../model/byte-string';

export type JsonObject = Readonly<Record<string, unknown>>;

const HAS_WIDE_ESCAPE = /\\u(?!00[0-7])/;
/** An escaped backslash is matched too, so that the text after it is not taken for an escape. */
const WIDE_ESCAPE = /\\\\|\\ud[89ab][\da-f]{2}\\ud[c-f][\da-f]{2}|\\u(?!00[0-7])[\da-f]{4}/gi;

/** Undefined unless the text is valid JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function parseObject(text: string): JsonObject | undefined {
  return asObject(parseJson(text));
}

/** Prepares bytes so that parsing them gives strings that are bytes too, with any invalid UTF-8 intact. */
export function spellOutEscapes(bytes: ByteString): ByteString {
  if (!HAS_WIDE_ESCAPE.test(bytes)) return bytes;
  return bytes.replace(WIDE_ESCAPE, (escape) =>
    escape === '\\\\' ? escape : encodeUtf8(String(parseJson(`"${escape}"`) ?? escape)),
  );
}

export function asObject(value: unknown): JsonObject | undefined {
  return typeof value === 'object' && value !== null && !Array.isArray(value) ? (value as JsonObject) : undefined;
}

export function asString(value: unknown): string | undefined {
  return typeof value === 'string' ? value : undefined;
}

/** Undefined for a value nested too deeply to print. */
export function printJson(value: unknown): string | undefined {
  try {
    return JSON.stringify(value);
  } catch {
    return undefined;
  }
}

/** Values other than strings are given as compact JSON, as klog's text format gives them. */
export function fieldsOfObject(object: JsonObject): Map<string, string> {
  const fields = new Map<string, string>();
  for (const key in object) {
    const value = object[key];
    fields.set(key, typeof value === 'object' ? (printJson(value) ?? '(too deeply nested)') : String(value));
  }
  return fields;
}

/** The value at the first of the paths that has one. A path's dots may be nesting, or part of one key, as in CSV. */
export function valueAt(entry: JsonObject, ...paths: readonly string[]): unknown {
  for (const path of paths) {
    const value = entry[path] ?? path.split('.').reduce<unknown>((parent, key) => asObject(parent)?.[key], entry);
    if (value !== undefined && value !== null) return value;
  }
  return undefined;
}

export function stringAt(entry: JsonObject, ...paths: readonly string[]): string | undefined {
  for (const path of paths) {
    const value = valueAt(entry, path);
    if (typeof value === 'string') return value;
  }
  return undefined;
}
