import { decodeUtf8, encodeUtf8 } from '../../model/byte-string';

const KEY = / *[^ \t\n="]+=/y;
/** The form of klog's own keys only, since a bare value may hold spaces and equals signs. */
const NEXT_KEY = /(?= [A-Za-z_][\w./-]*=|\n|$)/g;
const BLANK_REST = /:?\s*$/y;
const REST_OF_LINE = / *(?=\n)/y;
const BLOCK_END = /\n ?>(?= |\n|$)/g;
/** A flattened log has the closing mark on the same line. */
const FLAT_BLOCK_END = / >(?= [\w.-]+=|\s*$)/g;
/** One tab, or what journald makes of it. */
const BLOCK_INDENT = /\n(?:\t| {1,8})?/g;

interface Pairs {
  readonly fields: Map<string, string>;
  /** Whatever follows the last pair. */
  readonly rest: string;
}

interface Value {
  readonly text: string;
  readonly end: number;
}

/** Reads `key=value` pairs as klog and logrus write them. Of a repeated key, the last value is kept. */
export function readPairs(text: string, start = 0): Pairs {
  const fields = new Map<string, string>();
  const hasEscapes = text.includes('\\', start);
  let at = start;
  for (KEY.lastIndex = at; KEY.test(text); KEY.lastIndex = at) {
    const valueStart = KEY.lastIndex;
    while (text[at] === ' ') at++;
    const key = text.slice(at, valueStart - 1);
    // Queries on a field decode every event, so the usual value, quoted and with nothing to undo, goes first.
    const close = !hasEscapes && text[valueStart] === '"' ? text.indexOf('"', valueStart + 1) : -1;
    const value = close < 0 ? readValue(text, valueStart) : { text: text.slice(valueStart + 1, close), end: close + 1 };
    fields.set(key, value.text);
    at = value.end;
  }
  BLANK_REST.lastIndex = at;
  return { fields, rest: BLANK_REST.test(text) ? '' : text.slice(at) };
}

function readValue(text: string, start: number): Value {
  const first = text[start];
  if (first === '"') {
    const close = closingQuote(text, start);
    const end = close < 0 ? text.length : close;
    return { text: unescapeText(text.slice(start + 1, end)), end: Math.min(end + 1, text.length) };
  }
  if (first === '<' && /^\s?$/.test(text.charAt(start + 1))) return readBlock(text, start + 1);
  const end = endOfBareValue(text, start);
  return { text: text.slice(start, end), end };
}

function readBlock(text: string, afterMark: number): Value {
  REST_OF_LINE.lastIndex = afterMark;
  const start = REST_OF_LINE.test(text) ? REST_OF_LINE.lastIndex : afterMark;
  const closer = text[start] === '\n' ? BLOCK_END : FLAT_BLOCK_END;
  closer.lastIndex = start;
  const close = closer.exec(text);
  const body = text.slice(start, close?.index).replace(BLOCK_INDENT, '\n');
  return { text: body.slice(1), end: close ? closer.lastIndex : text.length };
}

/** JSON and Go's debug form hold spaces, so a value runs on while a bracket is open. */
function endOfBareValue(text: string, start: number): number {
  let depth = 0;
  for (let at = start; at < text.length; at++) {
    const character = text[at];
    if (character === '{' || character === '[') depth++;
    else if (character === '}' || character === ']') depth--;
    else if (character === '"' && depth > 0) {
      at = closingQuote(text, at);
      if (at < 0) break;
    } else if (depth <= 0 && (character === ' ' || character === '\n')) {
      NEXT_KEY.lastIndex = at;
      NEXT_KEY.test(text);
      return NEXT_KEY.lastIndex;
    }
  }
  return text.length;
}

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
