import { execFileSync } from 'node:child_process';
import { appendFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { fileOf, folderOf, klog, klogLine, programsOf, scratchFolder } from '../support/inputs';
import { findInstalled } from '../support/installed';
import { launch, shellQuote } from '../support/pty';
import { hasSsh, startSshd } from '../support/sshd';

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

test.skipIf(!['xz', 'zip', 'zstd'].every(findInstalled))('the program carries a reader for each archive', async () => {
  const cwd = folderOf({ 'a.log': klog(0, 3) });
  execFileSync('sh', ['-c', 'zstd -q a.log && zip -q a.zip a.log.zst && tar cJf bundle a.zip'], { cwd });
  const session = await launch([], { cwd, shell: 'kloupe export < bundle 2>/dev/null' });
  await session.exited;

  expect(session.screen().trim()).toBe(klog(0, 3).trim());
});

test.skipIf(!hasSsh)("ssh's prompt is answered before the explorer takes the terminal", async () => {
  const folder = scratchFolder();
  const { port, clientArgs, stop } = await startSshd(folder);
  onTestFinished(() => void stop());
  execFileSync('ssh-keygen', ['-q', '-p', '-N', 'open sesame', '-f', join(folder, 'user-key')]);
  const args = clientArgs.join(' ').replace('-o BatchMode=yes', `-o HostName=127.0.0.1 -p ${port}`);
  const programs = programsOf({ ssh: `exec ${findInstalled('ssh')} ${args} "$@"` });
  const session = await launch([`cp1:${fileOf(klog(0, 3))}`], { env: { PATH: `${programs}:${process.env.PATH}` } });
  await session.waitFor('Enter passphrase');
  session.press('open sesame\r');
  await session.waitFor('event 2');
  session.press('q');

  expect((await session.exited).exitCode).toBe(0);
});
