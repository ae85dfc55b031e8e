import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { plainFinder, simdFinder } from '../../../src/query/match/text';
import { checksumEngine, READ_BUFFER_BYTES } from '../../../src/store/checksum';
import { storeOfEvents } from '../../support/events';
import { rowsOf } from '../../support/search';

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
    fc.integer({ min: 0, max: 200 }).map((length) => '.'.repeat(length)),
  );
  const needles = fc.oneof(text(ascii, { minLength: 1, maxLength: 4 }), text(ascii, { minLength: 30, maxLength: 60 }));

  fc.assert(
    fc.property(needles, fc.array(piece), fc.nat(9), fc.nat(9), fc.nat(9), (needle, pieces, head, tail, skip) => {
      const haystack = pieces.join('').replaceAll('needle', needle).replaceAll('NEEDLE', needle.toUpperCase());
      const { readBuffer } = checksumEngine();
      const bytes = readBuffer.subarray(0, readBuffer.write(haystack, 'latin1'));
      const from = Math.min(head, bytes.length);
      const range = [bytes, from, Math.max(from, bytes.length - tail), skip + 1];

      expect(hitsOf(simdFinder(needle), ...range)).toEqual(hitsOf(plainFinder(needle), ...range));
    }),
    RUNS,
  );
});

test('an event too large for the read buffer is searched all the same', () => {
  const store = storeOfEvents([{ text: 'hook' }, { text: `${'.'.repeat(READ_BUFFER_BYTES)}Webhook` }, { text: 'web' }]);

  expect(rowsOf(store, 'hook')).toEqual([0, 1]);
});

test('searching works without WebAssembly', async () => {
  vi.resetModules();
  vi.stubGlobal('WebAssembly', undefined);
  const [search, events] = await Promise.all([import('../../support/search'), import('../../support/events')]);
  const store = events.storeOfEvents([{ text: 'Webhook' }, { text: 'web' }, { text: 'HOOK' }]);
  const rows = search.rowsOf(store, 'hook');
  vi.unstubAllGlobals();

  expect(rows).toEqual([0, 2]);
});
