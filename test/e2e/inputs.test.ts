import { execFileSync } from 'node:child_process';
import { appendFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fileOf, folderOf, klog, klogLine, scratchFolder } from '../support/inputs';
import { launch, shellQuote } from '../support/pty';

test('an endless pipe shows its events, and q leaves while it still flows', async () => {
  const session = await launch([], { shell: `yes ${shellQuote(klogLine(7).trim())} | kloupe` });
  await session.waitFor('event 7');
  session.press('q');

  expect((await session.exited).exitCode).toBe(0);
});

test('q leaves a named pipe that never gets a writer', async () => {
  const path = join(scratchFolder(), 'silent');
  execFileSync('mkfifo', [path]);
  const session = await launch([path]);
  await session.waitFor('silent');
  session.press('q');

  expect((await session.exited).exitCode).toBe(0);
});

test('process substitutions, one of them compressed, are merged with standard input', async () => {
  const cwd = folderOf({ a: klog(0, 9, 3), b: klog(1, 9, 3), c: klog(2, 9, 3) });
  const session = await launch([], { cwd, shell: 'kloupe export <(cat a) <(gzip -c b) - < c 2>/dev/null' });
  await session.exited;

  expect(session.screen().trim()).toBe(klog(0, 9).trim());
});

test('-f shows what is written after a rotation', async () => {
  const path = fileOf(klog(0, 2));
  const session = await launch(['-f', path]);
  await session.waitFor('event 1');
  appendFileSync(path, klog(2, 3));
  renameSync(path, `${path}.1`);
  writeFileSync(path, klog(3, 5));

  expect((await session.waitFor('event 4')).match(/(?<= I )event \d/g)).toEqual(
    [0, 1, 2, 3, 4].map((n) => `event ${n}`),
  );
});
