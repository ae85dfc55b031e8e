import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { eventsIn, rawOf, storeOf } from '../support/parse';
import { essenceOf, expectFigures, jsonlOf } from './figures';

const read = (file) => readFileSync(resolve(import.meta.dirname, '../fixtures/cases', file));
const REARRANGED = ['flattened.log', 'reversed.log'];

describe.each(JSON.parse(read('expect.json')))('$file', (expected) => {
  const bytes = read(expected.file);

  test('gives its figures', () => {
    expectFigures(storeOf(bytes), expected);
  });

  test('gives the same events when it arrives byte by byte', () => {
    expect(eventsIn(storeOf(bytes, { cuts: [...bytes.keys()] }))).toEqual(eventsIn(storeOf(bytes)));
  });

  test('reopens from its raw and JSONL exports as the same events', () => {
    const store = storeOf(bytes);

    expect(essenceOf(storeOf(rawOf(store)))).toEqual(essenceOf(store));
    expect(eventsIn(storeOf(jsonlOf(store), { input: 'export.jsonl' }))).toEqual(eventsIn(store));
    expect(rawOf(store).equals(bytes)).toBe(!REARRANGED.includes(expected.file));
  });
});
