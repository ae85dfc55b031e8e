import fc from 'fast-check';
import { expect, test } from 'vitest';
import { exported } from '../support/exports';
import { storeOf } from '../support/parse';

const RUNS = { seed: 20, numRuns: Number(process.env.FUZZ_RUNS ?? 300) };

const SECRETS = [
  '10.20.30.40',
  'fd00:77::5',
  'ada@example.com',
  'User "zelda"',
  'user="zelda"',
  'token=s3cr3t',
  'Bearer s3cr3t-s3cr3t',
];
const LEAK = /20\.30|fd00|ada@|zelda|s3cr3t/;
const SEPARATORS = [' ', '\n', '\t', ', ', '"', '(', ') ', '<', '>', '&', '; '];
const OTHER_WORDS = ['user', 'token', 'as', '界', 'n', '\\ ', '%', '16:49:36'];

const sentences = fc
  .array(fc.tuple(fc.constantFrom(...SECRETS, ...OTHER_WORDS), fc.constantFrom(...SEPARATORS)), { minLength: 1 })
  .map((words) => words.flat().join(''));

/** As Go writes it. */
const quote = (value) => JSON.stringify(value).replace(/[<>&]/g, (mark) => `\\u00${mark.charCodeAt(0).toString(16)}`);

test('however deeply a secret is quoted, it goes, and the JSON around it stays valid', () => {
  fc.assert(
    fc.property(sentences, fc.integer({ min: 1, max: 3 }), (sentence, depth) => {
      let line = sentence;
      for (let level = 0; level < depth; level++) line = quote({ note: line, n: level });
      let text = exported(storeOf(`${line}\n`), 'raw', { redact: true }).toString();

      expect(text).not.toMatch(LEAK);
      for (let level = depth - 1; level >= 0; level--) {
        const { note, n } = JSON.parse(text);
        expect(n).toBe(level);
        text = note;
      }
    }),
    RUNS,
  );
});
