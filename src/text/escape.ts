/** C0 and C1 controls, and the invisible characters that reorder, hide or break text. Tab and newline are apart. */
const UNSAFE =
  /[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u061c\u180e\u200b-\u200f\u2028-\u202e\u2060-\u206f\ufeff\ufff9-\ufffb\u{e0000}-\u{e007f}]/gu;

function spell(character: string): string {
  const code = character.codePointAt(0)!;
  const hex = code.toString(16);
  if (code <= 0xff) return `\\x${hex.padStart(2, '0')}`;
  return code <= 0xffff ? `\\u${hex.padStart(4, '0')}` : `\\u{${hex}}`;
}

/** Spells out whatever a terminal would act on rather than show. Tabs and newlines stay. */
export function escapeControls(text: string): string {
  return text.replace(UNSAFE, spell);
}

/** Makes log text safe to draw within one row of a screen or a table. */
export function toOneLine(text: string): string {
  return escapeControls(text).replace(/\t/g, '  ').replace(/\n/g, '\\n');
}

/** The one spelling that JSON also reads. */
function spellForJson(text: string): string {
  return text.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Leaves the value of a JSON text as it is, while making it safe to show. */
export function escapeForJson(json: string): string {
  return json.replace(UNSAFE, spellForJson);
}

/** For a terminal that does not read UTF-8, where a byte within a character can be a control. JSON stays valid. */
export function escapeNonAscii(text: string): string {
  return text.replace(/[^\x00-\x7f]+/g, spellForJson);
}

export function quoteForShell(word: string): string {
  // zsh expands a word that starts with `=`.
  if (/^[\w@%+:,./-][\w@%+:,./=-]*$/.test(word)) return word;
  if (toOneLine(word) === word) return `'${word.replaceAll("'", `'\\''`)}'`;
  // Only this form can spell a control character. Bytes mean the same in every locale, which `\u` does not.
  const bytes = Buffer.from(word).toString('latin1');
  return `$'${bytes.replace(/[^ -~]|['\\!]/g, (byte) => `\\x${byte.charCodeAt(0).toString(16).padStart(2, '0')}`)}'`;
}
