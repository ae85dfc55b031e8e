import { spawnSync } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { buildProgram } from '../support/build-program';
import { findInstalled } from '../support/installed';
import { KEYS, Session } from '../support/pty';

const { folder, program } = await buildProgram('probe.tsx');

/** Each with its default settings and a socket of its own. */
const MULTIPLEXERS = {
  tmux(sockets) {
    const socket = ['-S', join(sockets, 'tmux')];
    onTestFinished(() => void spawnSync('tmux', [...socket, 'kill-server']));
    return new Session('tmux', [...socket, '-f', '/dev/null', 'new-session', process.execPath, program]);
  },
  screen(sockets) {
    const env = { SCREENDIR: sockets };
    onTestFinished(() => void spawnSync('screen', ['-X', 'quit'], { env: { PATH: process.env.PATH, ...env } }));
    return new Session('screen', ['-c', '/dev/null', process.execPath, program], { env });
  },
};

for (const [name, open] of Object.entries(MULTIPLEXERS)) {
  describe.skipIf(!findInstalled(name))(`in ${name}`, () => {
    async function start() {
      const session = open(mkdtempSync(join(folder, name)));
      await session.waitFor(/é界\|[^]*size 80x2/);
      return session;
    }

    test('keys, resizing and quitting work', async () => {
      const session = await start();
      session.press(`j\x1bOB\x1bOH${KEYS.pageDown}${KEYS.escape}`);
      await session.waitFor('keys: j down home pagedown escape.');
      session.resize(60, 20);
      await session.waitFor(/size 60x(19|20)/);
      session.press('q');

      expect((await session.exited).exitCode).toBe(0);
    });

    test('copied text reaches the outer terminal', async () => {
      const session = await start();
      let clipboard;
      session.terminal.parser.registerOscHandler(52, (data) => {
        clipboard = Buffer.from(data.split(';')[1], 'base64').toString();
        return true;
      });
      session.press('y');

      await expect.poll(() => clipboard).toBe('copied 界\n'.repeat(100));
    });
  });
}
