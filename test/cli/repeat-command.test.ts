import { execFileSync, spawnSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { exportArguments } from '../../src/cli/commands/explore';
import { optionsOf } from '../support/cli';

test.each([
  [['--year', '2025', '--tz', '-05:00', '--', '-a.log', '-'], './-a.log - -q severity:error --year 2025 --tz -05:00'],
  [
    ['--cluster', '--context', 'prod', '--config', 'c.toml'],
    '--cluster --context prod -q severity:error --config c.toml',
  ],
  [[], '- -q severity:error'],
])('the command that repeats an export from %j names the same log', async (args, words) => {
  expect(exportArguments(await optionsOf(...args), 'severity:error', 'b.csv')).toBe(`export ${words} -o b.csv`);
});

describe.each(['bash', 'zsh'])('%s', (shell) => {
  const words = [
    "it's",
    '$(echo x) `echo y` $HOME',
    'a; b > c',
    '*',
    '~',
    '=ls',
    '!!',
    '\\',
    "a\nb\t\x1b[2J\u202e界'\\",
  ];

  test.skipIf(spawnSync(shell, ['-c', 'true']).error).each(words)('reads %j back as it was', async (word) => {
    const command = exportArguments(await optionsOf(word), word);
    const script = `kloupe() { printf '%s\\0' "$@"; }; kloupe ${command}`;

    expect(command).toMatch(/^[ -~]*$/);
    expect(execFileSync(shell, ['-c', script], { stdio: ['ignore', 'pipe', 'pipe'] }).toString()).toBe(
      `export\0${word}\0-q\0${word}\0`,
    );
  });
});
