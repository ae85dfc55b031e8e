import { execFileSync } from 'node:child_process';
import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { buildProgram } from '../support/build-program';
import { KEYS, launch, Session } from '../support/pty';
import { cellsOf, cellsOfFrame } from '../support/screens';
import { sample } from '../support/shared';

const ROOT = resolve(import.meta.dirname, '../..');
const TOUR = ['G', 'v', '/ -界é', KEYS.enter, 's', KEYS.enter, '?'];

const { program } = await buildProgram('ink-boxes.tsx');

test('styles, borders, clipping and overlap come out of the build as they do from stock Ink', async () => {
  const run = (...args) => execFileSync(process.execPath, args, { cwd: ROOT, encoding: 'utf8' });
  const [built, stock] = [run(program), run('--import', 'tsx', 'test/support/ink-boxes.tsx')];

  expect(built).toContain('╭──────');
  expect(await cellsOfFrame(built, 30, 12)).toEqual(await cellsOfFrame(stock, 30, 12));
});

test.each([
  [80, 24],
  [160, 45],
  [30, 8],
])('the built program draws what stock Ink draws, cell for cell, at %ix%i', async (columns, rows) => {
  const log = sample('flattened.log');
  const built = await launch([log], { columns, rows });
  // Run from its source, the program gets Ink as it is published.
  const stock = new Session(process.execPath, ['--import', 'tsx', 'src/main.ts', log], { columns, rows, cwd: ROOT });
  const look = ({ terminal }) => JSON.stringify(cellsOf(terminal));
  await Promise.all([built, stock].map((session) => session.waitFor('349 of 349')));

  for (const keys of TOUR) {
    const before = look(built);
    for (const session of [built, stock]) session.press(keys);

    await expect.poll(() => look(built) !== before, { message: `${keys} changes the screen` }).toBe(true);
    await stock.waitFor((screen) => screen === built.screen());
    await expect.poll(() => look(built) === look(stock), { message: `same styles after ${keys}` }).toBe(true);
  }
});
