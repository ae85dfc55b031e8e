import { WORDS_WITH_DIGITS } from './template';

const LETTER = 1;
const DIGIT = 2;

const KINDS = new Uint8Array(256).fill(DIGIT, 0x30, 0x3a).fill(LETTER, 0x41, 0x5b).fill(LETTER, 0x61, 0x7b);

const KEPT_WORDS = new Set(
  WORDS_WITH_DIGITS.map((word) => [...word].reduce((hash, letter) => next(hash, letter.charCodeAt(0)), 0)),
);

/** Few enough bits that a Set holds the hash unboxed. */
function next(wordHash: number, byte: number): number {
  return (Math.imul(wordHash, 0x01000193) + byte) & 0x3fffffff;
}

/**
 * A 52-bit hash of a text in which all words that hold a digit are alike. Templates mask such words, so lines of one
 * shape share a template, and finding that out costs a tenth of parsing and masking the line.
 */
export function shapeOf(bytes: Uint8Array, start: number, end: number): number {
  let low = 0;
  let high = 0;
  let word = 0;
  let kinds = 0;
  let length = 0;
  for (let at = start; at < end; at++) {
    const byte = bytes[at]!;
    const kind = KINDS[byte]!;
    if (kind !== 0) {
      word = next(word, byte);
      kinds |= kind;
      length++;
      continue;
    }
    if (kinds & DIGIT && !(kinds & LETTER && length <= 6 && KEPT_WORDS.has(word))) word = 1;
    low = Math.imul(low ^ word, 0x85ebca6b) + byte;
    high = Math.imul((high << 7) ^ (high >>> 25) ^ byte, 0x9e3779b1) + word;
    word = kinds = length = 0;
  }
  return (high >>> 12) * 2 ** 32 + (low >>> 0);
}

const WORD_WITH_DIGIT = /[a-z]*\d[a-z\d]*/gi;

/** False if the template keeps a word that the shape ignores, such as the number in a webhook's name. */
export function followsFromShape(template: string): boolean {
  return (template.match(WORD_WITH_DIGIT) ?? []).every((word) => WORDS_WITH_DIGITS.includes(word));
}
