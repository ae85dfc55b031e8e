import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeKeys } from '../../src/terminal/keys';

const RUNS = { seed: 1, numRuns: Number(process.env.FUZZ_RUNS ?? 500) };

const fragment = fc.constantFrom(
  ...['\x1b', '[', ']', 'O', 'P', 'B', '~', '1', ';', '>|', '\\', '\x07', 'j', '界', '\r', ' '],
  ...['\x1b[0n', '\x1b[200~', '\x1b[201~', '\x1b[6~', '\x1bOA', '\x1b]11;'],
);

test('input gives the same keys wherever it is cut', () => {
  fc.assert(
    fc.property(fc.array(fragment, { size: 'medium' }), (fragments) => {
      const input = fragments.join('');
      const byByte = { keys: [], replies: 0, rest: '' };
      for (const character of [...input, '']) {
        const { keys, replies, rest } = decodeKeys(byByte.rest + character, character === '');
        Object.assign(byByte, { keys: [...byByte.keys, ...keys], replies: byByte.replies + replies, rest });
      }

      expect(byByte).toEqual(decodeKeys(input, true));
    }),
    RUNS,
  );
});
