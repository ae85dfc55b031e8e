import { execFileSync, spawnSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { repeatCommand } from '../../src/export';
import { HOUR } from '../../src/model/time';

test('plain words stay unquoted, and a file name cannot become a flag', () => {
  expect(
    repeatCommand({ inputs: ['-a.log', '-'], query: 'severity:error', output: 'b.csv', year: 2025, zone: -5 * HOUR }),
  ).toBe('kloupe export ./-a.log - -q severity:error --year 2025 --tz -05:00 -o b.csv');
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

  test.skipIf(spawnSync(shell, ['-c', 'true']).error).each(words)('reads %j back as it was', (word) => {
    const command = repeatCommand({ inputs: [word], query: word });
    const script = `kloupe() { printf '%s\\0' "$@"; }; ${command}`;

    expect(command).toMatch(/^[ -~]*$/);
    expect(execFileSync(shell, ['-c', script], { stdio: ['ignore', 'pipe', 'pipe'] }).toString()).toBe(
      `export\0${word}\0-q\0${word}\0`,
    );
  });
});
