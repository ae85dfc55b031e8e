import { expect, test } from 'vitest';
import { SEGMENT_ROWS } from '../../src/store/segment';
import { storeOfEvents } from '../support/events';

const many = (count, make) => Array.from({ length: count }, (_, row) => make(row));

test('every event reads back as it was stored, across segments', () => {
  const events = many(SEGMENT_ROWS * 2 + 5, (row) => ({
    text: `event ${row} ${'x'.repeat(row % 90)}`,
    raw: row % 7 === 3 ? `wrapped ${row}` : undefined,
    source: `file${row % 300}.go`,
    line: row % 11,
    time: row,
  }));
  const store = storeOfEvents(events);

  expect(many(store.count, (row) => [store.text(row), store.raw(row), store.event(row).source])).toEqual(
    events.map(({ text, raw, source }) => [text, raw ?? text, source]),
  );
  expect(store.allTraits).toHaveLength(300 * 11);
});

test('invalid UTF-8 survives in the raw bytes', () => {
  const store = storeOfEvents([{ text: 'caf\xc3\xa9 \xff' }]);

  expect(store.text(0)).toBe('café \ufffd');
  expect(store.raw(0)).toBe('caf\xc3\xa9 \xff');
});

test('rows keep their numbers when older ones are dropped', () => {
  const store = storeOfEvents(many(SEGMENT_ROWS * 2 + 1, (row) => ({ text: `event ${row}` })));
  const before = store.byteSize;

  store.dropBefore(SEGMENT_ROWS + 10);

  expect([store.firstRow, store.has(0), store.text(SEGMENT_ROWS)]).toEqual([4096, false, 'event 4096']);
  expect(store.byteSize).toBeLessThan(before * 0.6);
});

test('the time span covers events that are out of order, and follows a revision', () => {
  const store = storeOfEvents([{ time: NaN }, { time: 50 }, { time: 20 }, { time: 30 }]);
  expect(store.timeSpan).toEqual({ start: 20, end: 50 });

  store.reviseTimes((time) => (time || 50) + 100);

  expect(store.timeSpan).toEqual({ start: 120, end: 150 });
});
