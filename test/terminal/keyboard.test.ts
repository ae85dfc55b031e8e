import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Keyboard } from '../../src/terminal/keyboard';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function keyboardOn({ answers }) {
  const names = [];
  const link = { answers, ask: vi.fn(), acknowledge: vi.fn() };
  const keyboard = new Keyboard(link, (keys) => names.push(...keys.map(({ name }) => name)));
  const receiveAfter = (delayMs, input) => {
    vi.advanceTimersByTime(delayMs);
    keyboard.receive(input);
  };
  return { names, link, receiveAfter };
}

test('Esc is a key once the terminal has answered with nothing in between', () => {
  const { names, link, receiveAfter } = keyboardOn({ answers: true });
  receiveAfter(0, '\x1b');
  vi.advanceTimersByTime(300);
  expect(link.ask).toHaveBeenCalledOnce();
  expect(names).toEqual([]);

  receiveAfter(0, '\x1b[0n');
  expect(names).toEqual(['escape']);
  expect(link.acknowledge).toHaveBeenCalledWith(1);
});

test('an arrow whose bytes come a second apart is still an arrow', () => {
  const { names, receiveAfter } = keyboardOn({ answers: true });
  for (const byte of '\x1b[B\x1b[0n') receiveAfter(1000, byte);
  vi.runAllTimers();

  expect(names).toEqual(['down']);
});

test('Esc is not lost when its answer is', () => {
  const { names, receiveAfter } = keyboardOn({ answers: true });
  receiveAfter(0, '\x1b');
  vi.runAllTimers();

  expect(names).toEqual(['escape']);
});

test('with a silent terminal, Esc waits briefly and a begun sequence longer', () => {
  const { names, link, receiveAfter } = keyboardOn({ answers: false });
  receiveAfter(0, '\x1b');
  receiveAfter(40, '[');
  receiveAfter(400, 'B\x1b');
  vi.advanceTimersByTime(100);

  expect(names).toEqual(['down', 'escape']);
  expect(link.ask).not.toHaveBeenCalled();
});

test('a paste that never ends does not swallow the keyboard', () => {
  const { names, receiveAfter } = keyboardOn({ answers: true });
  receiveAfter(0, '\x1b[200~half');
  receiveAfter(5000, 'q');

  expect(names).toEqual(['paste', 'q']);
});
