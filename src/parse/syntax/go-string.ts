import { decodeUtf8, encodeUtf8 } from '../../model/byte-string';

const BACKSLASH = 0x5c;
const ESCAPE = /\\(?:x([\da-fA-F]{2})|([0-3][0-7]{2})|u([\da-fA-F]{4})|U(00(?:0[\da-fA-F]|10)[\da-fA-F]{4})|([^]))/g;
const LETTERS: Readonly<Record<string, string>> = {
  a: '\x07',
  b: '\b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
  v: '\v',
  '"': '"',
  '\\': '\\',
};

/** The index of the quote that closes the one at `open`, or -1. */
export function closingQuote(text: string, open: number): number {
  for (let quote = text.indexOf('"', open + 1); quote >= 0; quote = text.indexOf('"', quote + 1)) {
    let before = quote - 1;
    while (text.charCodeAt(before) === BACKSLASH) before--;
    if ((quote - before) % 2 === 1) return quote;
  }
  return -1;
}

/** Undoes Go's escapes in the inside of a quoted string, from bytes to bytes. */
export function unescapeBytes(bytes: string): string {
  return bytes.replace(
    ESCAPE,
    (whole, hex?: string, octal?: string, short?: string, long?: string, letter?: string) => {
      if (letter !== undefined) return LETTERS[letter] ?? whole;
      if (hex ?? octal) return String.fromCharCode(hex ? parseInt(hex, 16) : parseInt(octal!, 8));
      return encodeUtf8(String.fromCodePoint(parseInt((short ?? long)!, 16)));
    },
  );
}

/** Go's escapes are not JSON's: `\x` spells a byte, so the text passes through its UTF-8 form. */
export function unescapeText(text: string): string {
  return text.includes('\\') ? decodeUtf8(unescapeBytes(encodeUtf8(text))) : text;
}
