import { transformSync } from 'esbuild';
import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, describe, expect, test } from 'vitest';
import { PROGRAM } from '../support/installed';
import { Session } from '../support/pty';
import { sample } from '../support/shared';

const ROOT = resolve(import.meta.dirname, '../..');
const GIT_URL = `git+file://${ROOT}`;
const scratch = mkdtempSync(join(tmpdir(), 'kloupe-install-'));

afterAll(() => rmSync(scratch, { recursive: true }));

/** As in a user's shell: without the settings and the programs that `npm test` passes down. */
const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_(?!config_(registry|cache)$)/.test(name)),
  ),
  PATH: process.env.PATH.replace(/[^:]*node_modules[^:]*:/g, ''),
};

async function run(cwd, file, ...args) {
  return (await promisify(execFile)(file, args, { cwd, env })).stdout;
}

const npm = (cwd, ...args) => run(cwd, 'npm', ...args, '--prefer-offline', '--no-audit', '--no-fund');

function emptyProject(name) {
  const folder = join(scratch, name);
  mkdirSync(folder);
  writeFileSync(join(folder, 'package.json'), '{}');
  return folder;
}

async function expectToWork(kloupe) {
  const summary = await run(scratch, kloupe, 'summary', '--json', sample('incident.log'));
  expect(JSON.parse(summary).traces.count).toBeGreaterThan(0);

  const explorer = new Session(kloupe, [sample('incident.log')], { cwd: scratch });
  await explorer.waitFor(/severity/i);
  explorer.press('q');
  expect((await explorer.exited).exitCode).toBe(0);
}

test('the built folder works when copied anywhere, with no packages beside it', async () => {
  const copy = emptyProject('copy');
  cpSync(dirname(PROGRAM), copy, { recursive: true });

  await expectToWork(join(copy, 'kloupe.mjs'));
});

test('the entry file, copied by itself, says what is missing', async () => {
  const alone = join(emptyProject('alone'), 'kloupe.mjs');
  cpSync(PROGRAM, alone);

  await expect(run(scratch, alone)).rejects.toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Copy all of "dist"'),
  });
});

test('the build carries the licences of the libraries in it', () => {
  const headings = readFileSync(join(ROOT, 'dist/LICENSES.txt'), 'utf8')
    .match(/^==== .*/gm)
    .join('\n');

  for (const name of ['kloupe', 'ink', 'react', 'yoga-layout', 'yargs', 'fuse.js'])
    expect(headings).toContain(` ${name} `);
});

test.each(['18.20.4', '20.18.3'])('Node %s is told which version it takes', async (version) => {
  const pretend = `data:text/javascript,Object.defineProperty(process.versions, 'node', { value: '${version}' })`;

  await expect(run(scratch, process.execPath, '--import', pretend, PROGRAM)).rejects.toMatchObject({
    code: 2,
    stderr: `kloupe: this is Node ${version}. Run kloupe with Node 20.19 or later.\n`,
  });
});

test('what an old Node has to parse is no newer than Node 12', () => {
  const compileFor = (target) =>
    transformSync(readFileSync(PROGRAM, 'utf8'), { target, supported: { 'dynamic-import': true, 'import-meta': true } })
      .code;

  expect(compileFor('node12.22')).toBe(compileFor('esnext'));
});

// These need the npm registry and take a minute. The git URL gives the last commit, not the working tree.
describe.runIf(process.env.KLOUPE_TEST_INSTALL)('with KLOUPE_TEST_INSTALL=1', { timeout: 900_000 }, () => {
  test('a packed tarball installs, locally and globally, and brings no other package', async () => {
    const project = emptyProject('tarball');
    const [{ filename, files }] = JSON.parse(await npm(ROOT, 'pack', '--json', '--pack-destination', project));
    await npm(project, 'install', `./${filename}`);
    await npm(project, 'install', '--global', `./${filename}`, '--prefix', 'global');

    expect(
      files
        .map(({ path }) => path)
        .filter((path) => !path.startsWith('dist/lib/'))
        .sort(),
    ).toEqual(['LICENSE', 'README.md', 'dist/LICENSES.txt', 'dist/kloupe.mjs', 'package.json']);
    expect(readdirSync(join(project, 'node_modules')).filter((name) => name[0] !== '.')).toEqual(['kloupe']);
    await expectToWork(join(project, 'node_modules/.bin/kloupe'));
    await expectToWork(join(project, 'global/bin/kloupe'));
  });

  test('a git URL installs into a project', async () => {
    const project = emptyProject('git');
    await npm(project, 'install', GIT_URL);

    await expectToWork(join(project, 'node_modules/.bin/kloupe'));
  });

  test('a git URL installs globally, and again over itself with --install-links', async () => {
    const prefix = emptyProject('git-global');
    for (const flags of [[], ['--install-links']]) {
      await npm(scratch, 'install', '--global', ...flags, GIT_URL, '--prefix', prefix);

      await expectToWork(join(prefix, 'bin/kloupe'));
    }
  });
});
