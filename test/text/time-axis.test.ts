import { expect, test } from 'vitest';
import { DAY, HOUR, MINUTE, SECOND } from '../../src/model/time';
import { drawTimeAxis } from '../../src/text/time-axis';

const start = Date.UTC(2026, 4, 9, 16, 48, 55) * 1000;
const axisOf = (length, cells = 40, zone = 0) => drawTimeAxis({ start, end: start + length - 1 }, cells, zone);

test('ticks stand at round times on the clock of the log', () => {
  expect(axisOf(40 * SECOND)).toBe('     |16:49:00 |16:49:10 |16:49:20      ');
  expect(axisOf(40 * MINUTE, 40, 8 * HOUR)).toBe(' |00:50    |01:00    |01:10    |01:20   ');
  expect(axisOf(15 * HOUR)).toBe('   |18:00  |21:00  |May 10 |03:00       ');
});

test('the axis has exactly its width, whatever the span', () => {
  for (const length of [1, 999, SECOND, DAY, 400 * DAY, 90_000 * DAY]) {
    for (const cells of [0, 1, 7, 71, 290]) expect(axisOf(length, cells)).toHaveLength(cells);
  }
});
