import { expect, test } from 'vitest';
import { copySequence } from '../../src/terminal/clipboard';

test('text is sent as base64, so it cannot end the sequence', () => {
  expect(copySequence('a\x07界', {})).toBe('\x1b]52;c;YQfnlYw=\x07');
});

test('what terminals would drop is refused', () => {
  expect(copySequence('x'.repeat(74_994), {}).length).toBeLessThanOrEqual(100_000);
  expect(copySequence('界'.repeat(25_000), {})).toBeUndefined();
});
