import fc from 'fast-check';
import { expect, test } from 'vitest';
import { TextDecoder } from '../../src/input/text-decoder';
import { klogLine } from '../support/inputs';

const RUNS = { seed: 1, numRuns: Number(process.env.FUZZ_RUNS ?? 300) };

const ENCODERS = {
  utf8: (text) => Buffer.from(text),
  utf16le: (text) => Buffer.from(text, 'utf16le'),
  utf16be: (text) => Buffer.from(text, 'utf16le').swap16(),
};

function decode(bytes, sizes = [bytes.length]) {
  const decoder = new TextDecoder();
  let text = '';
  for (let start = 0, turn = 0; start < bytes.length; turn++) {
    text += decoder.write(bytes.toString('latin1', start, (start += sizes[turn % sizes.length])));
  }
  return Buffer.from(text + decoder.flush(), 'latin1');
}

// U+0A0A and U+010A hold a newline's byte in UTF-16.
const message = fc.string({
  unit: fc.constantFrom('a', ' ', 'µ', '界', '🙂', '\u0a0a', '\u010a', '\u0100'),
  maxLength: 30,
});
const line = fc.tuple(message, fc.constantFrom('\n', '\r\n')).map(([text, end]) => klogLine(0).trim() + text + end);
const part = fc.record({
  encoding: fc.constantFrom(...Object.keys(ENCODERS)),
  mark: fc.constantFrom('', '\ufeff'),
  text: fc.array(line, { minLength: 1, maxLength: 4 }).map((lines) => lines.join('')),
});
const sizes = fc.array(fc.integer({ min: 1, max: 200 }), { minLength: 1, maxLength: 5 });

test('text in any run of encodings, with or without marks and cut anywhere, becomes the same UTF-8', () => {
  fc.assert(
    fc.property(fc.array(part, { minLength: 1, maxLength: 3 }), sizes, (parts, sizes) => {
      const bytes = Buffer.concat(parts.map(({ encoding, mark, text }) => ENCODERS[encoding](mark + text)));

      expect(decode(bytes, sizes).toString()).toBe(parts.map(({ text }) => text).join(''));
    }),
    RUNS,
  );
});

test('invalid UTF-8 passes untouched, even where it looks like a mark', () => {
  const junk = fc.array(fc.constantFrom('\xff\xfe', '\xfe\xff', '\xc3', '\n', 'text', '\x80\0\x80'));
  fc.assert(
    fc.property(junk, sizes, (pieces, sizes) => {
      const bytes = Buffer.from(klogLine(0) + pieces.join(''), 'latin1');

      expect(decode(bytes, sizes)).toEqual(bytes);
    }),
    RUNS,
  );
});

test.each(['utf16le', 'utf16be'])('%s with no mark is known even under a title with no ASCII in it', (encoding) => {
  const text = `集群日志\n${klogLine(0)}`;

  expect(decode(ENCODERS[encoding](text)).toString()).toBe(text);
});
