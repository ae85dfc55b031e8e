import { expect, test } from 'vitest';
import { longestSafeText, runWithin } from '../../../src/query/match/regex';

test.each([/(a+)+b/, /(?:a|a)*b/, /(a?){30}b/, /(a*)\1b/, /(?<n>a*)\k<n>b/, /\\(a|a)+\]/, /[\]](a|a)+[b]/])(
  '%s is safe on no text',
  (regex) => expect(longestSafeText(regex)).toBe(0),
);

test.each([
  [/refused\)+|[(a+)+]\d{3}/, 7071],
  [/tcp \S+:\d+/, 464],
  [/.*a.*b.{2,}c/, 100],
  [new RegExp(`${'a?'.repeat(30)}${'a'.repeat(30)}`), 0],
])('%s is safe on %i characters', (regex, length) => {
  expect(Math.round(longestSafeText(regex))).toBe(length);
});

test("the work's own error is not taken for a timeout", () => {
  expect(() => runWithin(1000, () => JSON.parse('{'))).toThrow(SyntaxError);
});
