/** A closed pair of double quotes, as the source of a regular expression. */
export const QUOTED = String.raw`"(?:[^"\\]|\\[^])*"`;

const WHOLLY_QUOTED = new RegExp(`^${QUOTED}$`);

export function quote(text: string): string {
  return `"${text.replace(/["\\]/g, '\\$&')}"`;
}

/** Undefined unless the text is one quoted string. Only `\"` and `\\` are escapes, so that a pasted `\n` stays as it is. */
export function unquote(text: string): string | undefined {
  return WHOLLY_QUOTED.test(text) ? text.slice(1, -1).replace(/\\(["\\])/g, '$1') : undefined;
}

/** Quotes a field's value if any of it would otherwise be read as syntax. */
export function quoteIfNeeded(value: string): string {
  return /^$|[\s"(),|*]|^[<>=]|\/$/.test(value) ? quote(value) : value;
}

export function escapeRegex(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}
