import { spawnSync } from 'node:child_process';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { scratchFolder } from '../support/inputs';
import { ctrl, Session } from '../support/pty';
import { KLOUPE } from '../support/installed';

const SHELLS = [
  { shell: 'bash', args: ['--norc', '--noprofile'], setUp: 'true' },
  { shell: 'zsh', args: ['-f'], setUp: 'bindkey -e; autoload -U compinit; compinit -u -D' },
];

const COMPLETIONS = [
  ['kloupe fin', 'kloupe findings'],
  ['kloupe api', 'kloupe api\\ server.log'],
  ['kloupe summary api', 'kloupe summary api\\ server.log'],
  ['kloupe findings --fai', 'kloupe findings --fail-on'],
  ['kloupe export x --format ma', 'kloupe export x --format markdown'],
  ['kloupe --color=ne', 'kloupe --color=never'],
  ['kloupe --severity wa', 'kloupe --severity warning'],
  ['kloupe export -o api', 'kloupe export -o api\\ server.log'],
  ['kloupe completion z', 'kloupe completion zsh'],
  ['kloupe summary --fai', 'kloupe summary --fai'],
];

describe.each(SHELLS)('$shell', ({ shell, args, setUp }) => {
  test.skipIf(spawnSync(shell, ['--version']).error)('Tab completes commands, flags, values and files', async () => {
    const cwd = scratchFolder();
    mkdirSync(join(cwd, 'bin'));
    symlinkSync(KLOUPE.at(-1), join(cwd, 'bin/kloupe'));
    writeFileSync(join(cwd, 'api server.log'), '');
    const PATH = [join(cwd, 'bin'), dirname(process.execPath), process.env.PATH].join(':');
    const session = new Session(shell, args, { cwd, env: { PATH, HOME: cwd } });
    session.press(`${setUp}; eval "$(kloupe completion ${shell})"; PS1=ready'> '\r`);
    await session.waitFor('ready>');

    for (const [index, [typed, completed]] of COMPLETIONS.entries()) {
      // The number shows that the shell is past the Tab.
      session.press(`${ctrl('u')}${ctrl('l')}${typed}\t#${index}`);
      const screen = await session.waitFor(`#${index}`);

      expect(/ready> (.*?)[ =]?#/.exec(screen)[1]).toBe(completed);
    }
  });
});
