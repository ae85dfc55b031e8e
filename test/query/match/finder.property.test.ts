import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { plainFinder, simdFinder, WINDOW_BYTES } from '../../../src/query/match/text';
import { storeOfEvents } from '../../support/events';

const RUNS = { seed: 1, numRuns: Number(process.env.FUZZ_RUNS ?? 1000) };

function hitsOf(find, bytes, from, to, skip) {
  const hits = [];
  find(bytes, from, to, (offset) => (hits.push(offset), offset + skip));
  return hits;
}

test('the SIMD finder and the plain one find the same', () => {
  // Pairs that differ only in the case bit, of which only the letters may match.
  const ascii = [...'aAzZ@`[{0\x10'];
  const text = (units, options) => fc.string({ unit: fc.constantFrom(...units), ...options });
  const piece = fc.oneof(
    text([...ascii, '\xc1', '\xe1', '\n'], { maxLength: 40 }),
    fc.constantFrom('needle', 'NEEDLE'),
    fc.integer({ min: WINDOW_BYTES - 60, max: WINDOW_BYTES }).map((length) => '.'.repeat(length)),
  );
  const needles = fc.oneof(text(ascii, { minLength: 1, maxLength: 4 }), text(ascii, { minLength: 30, maxLength: 60 }));

  fc.assert(
    fc.property(needles, fc.array(piece), fc.nat(9), fc.nat(9), fc.nat(9), (needle, pieces, head, tail, skip) => {
      const haystack = pieces.join('').replaceAll('needle', needle).replaceAll('NEEDLE', needle.toUpperCase());
      const bytes = Buffer.from(haystack, 'latin1');
      const from = Math.min(head, bytes.length);
      const range = [bytes, from, Math.max(from, bytes.length - tail), skip + 1];

      expect(hitsOf(simdFinder(needle), ...range)).toEqual(hitsOf(plainFinder(needle), ...range));
    }),
    RUNS,
  );
});

test('a match is found wherever the edge of a window cuts it', () => {
  for (let offset = WINDOW_BYTES - 40; offset < WINDOW_BYTES + 5; offset++) {
    const bytes = Buffer.from(`${'.'.repeat(offset)}Webhook`);

    expect(hitsOf(simdFinder('webhook'), bytes, 0, bytes.length, 1)).toEqual([offset]);
  }
});

test('searching works without WebAssembly', async () => {
  vi.resetModules();
  vi.stubGlobal('WebAssembly', undefined);
  const fresh = await import('../../../src/query/match/text');
  const { rowsOf } = await import('../../support/search');
  const finder = fresh.simdFinder('hook');
  vi.unstubAllGlobals();

  expect(finder).toBeUndefined();
  expect(rowsOf(storeOfEvents([{ text: 'Webhook' }, { text: 'web' }, { text: 'HOOK' }]), 'hook')).toEqual([0, 2]);
});
