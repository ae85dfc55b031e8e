import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { FlowControl } from '../../src/terminal/flow-control';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const QUERY = '\x1b[5n';

/** Holds a key for five seconds on a simulated link, where each press changes a whole 80x24 screen. */
function holdKey({ bytesPerMs, oneWayMs, answers, isRemote = true }) {
  const shown = [];
  let queries = 0;
  let idleAt = 0;
  const link = new FlowControl((text) => {
    idleAt = Math.max(idleAt, performance.now()) + text.length / bytesPerMs;
    shown.push({ frame: parseInt(text), at: idleAt + oneWayMs });
    if (!text.endsWith(QUERY)) return;
    queries++;
    if (answers) setTimeout(() => link.acknowledge(1), idleAt + 2 * oneWayMs - performance.now());
  }, isRemote);

  for (let frame = 1; frame <= 150; frame++) {
    vi.advanceTimersByTime(33);
    link.whenReady(() => link.send(String(frame).padEnd(2200)));
  }
  const lastKeyAt = performance.now() - oneWayMs;
  vi.runAllTimers();
  return { frames: shown.map(({ frame }) => frame), settleMs: shown.at(-1).at - lastKeyAt, queries };
}

test.each([true, false])('a slow link settles within a second of the last key (terminal answers: %s)', (answers) => {
  const { frames, settleMs } = holdKey({ bytesPerMs: 8, oneWayMs: 150, answers });

  expect(frames.at(-1)).toBe(150);
  expect(frames.length).toBeGreaterThan(10);
  expect(settleMs).toBeLessThan(1000);
});

test('a fast link gets every frame', () => {
  expect(holdKey({ bytesPerMs: 10_000, oneWayMs: 10, answers: true }).frames).toHaveLength(150);
});

test('a local terminal that never answers is asked once and never waited for', () => {
  const { frames, queries } = holdKey({ bytesPerMs: 10_000, oneWayMs: 0, answers: false, isRemote: false });

  expect(frames).toHaveLength(150);
  expect(queries).toBe(1);
});

test('a lost reply delays the screen once, and no more', () => {
  const link = new FlowControl(() => {}, false);
  const paint = vi.fn();
  link.send('first');
  link.acknowledge(1);
  link.send('x'.repeat(5000));
  link.whenReady(paint);
  expect(paint).not.toHaveBeenCalled();

  vi.runAllTimers();
  expect(paint).toHaveBeenCalledOnce();

  link.send('x'.repeat(5000));
  link.acknowledge(1);
  link.whenReady(paint);
  expect(paint).toHaveBeenCalledTimes(2);
});
