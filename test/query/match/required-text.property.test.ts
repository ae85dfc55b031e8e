import fc from 'fast-check';
import { expect, test } from 'vitest';
import { requiredText } from '../../../src/query/match/regex';

const RUNS = { seed: 1, numRuns: Number(process.env.FUZZ_RUNS ?? 3000) };

function holds(text, required) {
  if (typeof required === 'string')
    return text.replace(/[A-Z]/g, (it) => it.toLowerCase()).includes(required.toLowerCase());
  return required.all?.every((part) => holds(text, part)) ?? required.any.some((part) => holds(text, part));
}

test.each([
  [/tcp \S+:9443/, { all: [':9443', 'tcp '] }],
  [/time(d )?outs?\./, { all: ['time', 'out'] }],
  [/(?:refused|reset)$/, { all: [{ any: ['refused', 'reset'] }] }],
  [/resp=5\d{2}/, 'resp=5'],
  [/a(?!bcd)/, 'a'],
  [/abc|\d/, { all: [] }],
])('%s requires %j', (regex, required) => {
  expect(requiredText(regex)).toEqual(required);
});

test('whatever an expression matches has its required text', () => {
  const syntax = String.raw`a a b b k ab . | | ( ( ) ) ) (?: (?= (?! (?<= (?<! (?<n> \k<n> \k [ ] [^ [ab] \] * + ? {0} {2} {0,1} { } , ^ $ \b \. \\ \1 \141 \x61 \x6 \u0061 \u{61} \u{2} \cJ \c \p{L} \n é`;
  const sources = fc.array(fc.constantFrom(...syntax.split(' ')), { maxLength: 7 }).map((parts) => parts.join(''));
  const texts = fc.array(fc.string({ unit: fc.constantFrom(...'aaabbABk\u212a.\\]{},\nÉuxc6'), maxLength: 5 }), {
    minLength: 40,
    maxLength: 40,
  });
  let matches = 0;

  fc.assert(
    fc.property(sources, fc.constantFrom('im', 'imu'), texts, (source, flags, samples) => {
      let regex;
      try {
        regex = new RegExp(source, flags);
      } catch {
        return;
      }
      const matching = [source, ...samples].filter((text) => regex.test(text));
      matches += matching.length;

      expect(matching.filter((text) => !holds(text, requiredText(regex)))).toEqual([]);
    }),
    RUNS,
  );
  expect(matches).toBeGreaterThan(RUNS.numRuns);
});
