import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { fit } from '../../src/text/width';
import { Painter } from '../../src/terminal/painter';
import { screenOf } from '../support/pty';
import { emulator, feed } from '../support/screens';
import { sample } from '../support/shared';

const FULL = { color: true, unicode: true };

async function show(frames, capabilities = FULL) {
  const painter = new Painter(12, 2, capabilities);
  const terminal = emulator(12, 2);
  const outputs = frames.map((frame) => painter.paint(frame));
  await feed(terminal, outputs.join(''));
  return { screen: screenOf(terminal), output: outputs.at(-1) };
}

test('an unchanged frame costs nothing, and a changed cell only itself', async () => {
  expect((await show(['one\ntwo', 'one\ntwo'])).output).toBe('');
  expect((await show(['one\ncount 10 ok', 'one\ncount 11 ok'])).output).toBe('\x1b[2;8H1');
});

test('a frame that is too large is cut, and never scrolls the screen', async () => {
  expect((await show(['0123456789abcdef\n0123456789a界\nthird'])).screen).toBe('0123456789ab\n0123456789a');
});

test('without Unicode, each cell becomes one ASCII character', async () => {
  expect((await show(['é界e\u0301|\n1234|'], { color: true, unicode: false })).screen).toBe('???e|\n1234|');
});

test('without colour, the other attributes stay', async () => {
  const { output } = await show(['\x1b[7m\x1b[31merror\x1b[0m'], { color: false, unicode: true });

  expect(output).toContain('\x1b[7merror');
});

test('columns hold on a terminal that gives a character another width', async () => {
  // This emulator's Unicode 6 tables give the emoji one cell, where newer ones give two.
  const { screen } = await show(['abcdefg|\n1234567|', '🙂a🙂🙂|\n1234567|']);

  expect(screen).toBe('🙂 a🙂 🙂 |\n1234567|');
});

test('a list beside fixed panes is scrolled, not painted again', () => {
  const log = readFileSync(sample('incident.log'), 'utf8').split('\n');
  const sides = ['SEVERITY', ' error      4', ' warning   33', ' info     163', 'SOURCE', ' trace.go  31', '', ''];
  const frameAt = (top) =>
    log
      .slice(top, top + 16)
      .map((line, y) => `${fit(sides[y % sides.length], 19, '~')}│${fit(line.slice(30), 60, '~')}`)
      .join('\n');
  const painter = new Painter(80, 24, FULL);
  const [whole, ...steps] = Array.from({ length: 200 }, (_, top) => Buffer.byteLength(painter.paint(frameAt(top))));

  expect(whole).toBeGreaterThan(1000);
  expect(steps.reduce((sum, bytes) => sum + bytes) / steps.length).toBeLessThan(400);
});
