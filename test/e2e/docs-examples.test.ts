import { spawnSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../support/inputs';
import { launch } from '../support/pty';

const ROOT = resolve(import.meta.dirname, '../..');
const PAGES = ['README.md', ...readdirSync(join(ROOT, 'docs')).map((name) => `docs/${name}`)];
const KLOUPE = /(?<=^|\| )(?:npx kloupe|kloupe|(?:node )?(?:\.\/)?dist\/kloupe\.mjs)(?= )/g;

/** Those that read only the samples. What a command writes, after -o or >, can have any name. */
function examplesIn(page) {
  const blocks = readFileSync(join(ROOT, page), 'utf8').matchAll(/^```sh\n(.*?)^```/gms);
  return [...blocks]
    .flatMap(([, block]) => block.replaceAll('\\\n', ' ').split('\n'))
    .filter((line) => line.search(KLOUPE) >= 0 && line.includes('samples/'))
    .map((line) => ({ page, line: line.replace(KLOUPE, 'kloupe').replace(/ +# .*/, '') }))
    .filter(({ line }) => !/\.log\b|kubectl|journalctl|ssh /.test(line.replace(/(?:samples\/|-o |> )\S+/g, '')));
}

const EXAMPLES = PAGES.filter((page) => page.endsWith('.md')).flatMap(examplesIn);

test('the manual has examples of every command that reads a log', () => {
  const shown = EXAMPLES.map(({ line }) => /kloupe (\w+) /.exec(line)?.[1]);

  expect(shown).toEqual(
    expect.arrayContaining([
      'export',
      'summary',
      'traces',
      'incidents',
      'stats',
      'findings',
      'patterns',
      'requests',
      'diff',
    ]),
  );
});

test.for(EXAMPLES)('$page: $line', async ({ line }, { skip }) => {
  if (/\| jq /.test(line) && spawnSync('jq', ['--version']).error) skip('jq is not installed');
  const cwd = scratchFolder();
  cpSync(join(ROOT, 'samples'), join(cwd, 'samples'), { recursive: true });
  const session = await launch([], { cwd, shell: `set -o pipefail; ${line}` });
  let status;
  void session.exited.then((exited) => (status = exited.exitCode));
  const isExploring = () => session.terminal.buffer.active.type === 'alternate' && /\d events/.test(session.screen());
  await expect.poll(() => status !== undefined || isExploring()).toBe(true);
  session.press('q');
  await session.exited;

  expect(status, session.screen()).toBe(line.includes('--fail-on') && line.includes('incident.log') ? 1 : 0);
  expect(session.output).not.toMatch(/Nothing matches|Internal error/);
});
