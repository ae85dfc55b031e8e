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
