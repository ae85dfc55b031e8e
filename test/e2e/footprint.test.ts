import { copyFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../support/inputs';
import { KEYS, launch } from '../support/pty';
import { sample } from '../support/shared';

/** Every outgoing connection in Node, fetch included, goes through one of these. They are replaced, so none is made. */
const TRIPWIRE = `
const trip = () => process.exit(99);
require('node:net').Socket.prototype.connect = trip;
require('node:net').Server.prototype.listen = trip;
require('node:dgram').Socket.prototype.bind = trip;
require('node:dns').lookup = trip;
`;

function tripwireOptions() {
  const path = join(scratchFolder(), 'tripwire.cjs');
  writeFileSync(path, TRIPWIRE);
  return `--require ${path}`;
}

test('the tripwire catches a program that would connect', async () => {
  const program = join(scratchFolder(), 'connects.cjs');
  writeFileSync(program, `new (require('node:net').Socket)().connect(${JSON.stringify(`${program}.socket`)});`);

  const session = await launch([], { program, env: { NODE_OPTIONS: tripwireOptions() } });

  expect((await session.exited).exitCode).toBe(99);
});

test('a tour of every view opens no connection, writes no file and leaves the input as it was', async () => {
  const folder = scratchFolder();
  const input = join(folder, 'apiserver.log');
  copyFileSync(sample('incident.log'), input);
  const env = { HOME: folder, TMPDIR: folder, NODE_OPTIONS: tripwireOptions() };
  const session = await launch([input, '--baseline', sample('healthy.log')], { cwd: folder, env });
  await session.waitFor('349 of 349');

  session.press(`/webhok${KEYS.enter}fpads${KEYS.enter}y`);
  await session.waitFor('clipboard');
  session.press('qqq');

  expect((await session.exited).exitCode).toBe(0);
  expect(readdirSync(folder)).toEqual(['apiserver.log']);
  expect(readFileSync(input)).toEqual(readFileSync(sample('incident.log')));
});
