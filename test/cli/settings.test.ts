import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { CaseFile } from '../../src/settings/case-file';
import { markOf } from '../../src/settings/marks';
import { json, kloupe } from '../support/cli';
import { fileOf, folderOf, klog, klogLine } from '../support/inputs';
import { storeOf } from '../support/parse';

describe('--casefile', () => {
  async function startCase(...args) {
    const folder = folderOf({ 'a.log': klog(0, 5) });
    const path = join(folder, 'case.json');
    await kloupe(['summary', join(folder, 'a.log'), '--casefile', path, '--year', '2025', ...args]);
    return path;
  }

  test('is created, and then supplies the inputs, the year and the query', async () => {
    const path = await startCase('-q', '/event [12]/');
    const { stdout, stderr } = await kloupe(['summary', '--casefile', path, '--json']);

    expect(JSON.parse(stdout)).toMatchObject({ events: 2, first: expect.stringMatching(/^2025/) });
    expect(stderr).toContain("Using the case's query");
  });

  test('gives way to the command line, which does not change it', async () => {
    const path = await startCase('-q', '/event [12]/');
    const saved = readFileSync(path, 'utf8');

    expect((await json(['summary', '--casefile', path, '-q', ''])).events).toBe(5);
    expect((await json(['diff', fileOf(''), '--casefile', path])).coverage.current.events).toBe(2);
    expect(readFileSync(path, 'utf8')).toBe(saved);
  });

  test('gives its marks to is:marked, and its notes to a note', async () => {
    const path = await startCase();
    const store = storeOf(klog(0, 9), { input: 'a.log' });
    await CaseFile.open(path).update({ marks: [markOf(store, 3, 'it began here'), markOf(store, 8, 'rotated away')] });
    const note = await kloupe(['export', '--casefile', path, '--format', 'markdown']);

    expect((await kloupe(['export', '--casefile', path, '-q', 'is:marked'])).stdout).toBe(klogLine(3));
    expect(note.stdout).toMatch(/## Timeline[^]*it began here[^]*event 3[^]*Not in the log\*\* rotated away/);
    expect(note.stderr).toContain('1 marked event');
  });

  test('is never replaced by an export', async () => {
    const path = await startCase();

    expect((await kloupe(['export', '--casefile', path, '-o', path, '--force'])).code).toBe(2);
  });
});

test('--config gives commands its queries and rules, and hides nothing from them', async () => {
  const toml = `hide = ["event"]
[queries]
two = "/event 2/"
[[rules]]
kind = "quota-operator"
match = "quota operator gave up"
severity = "error"
title = "The quota operator gave up"
`;
  const args = [
    '--config',
    fileOf(toml, 'config.toml'),
    fileOf(klog(0, 5) + klogLine(5).replace('event', 'quota operator gave up')),
  ];

  expect((await kloupe(['export', '-q', '@two', ...args])).stdout).toBe(klogLine(2));
  expect(await json(['incidents', ...args])).toMatchObject([{ kind: 'quota-operator', severity: 'error' }]);
  expect((await kloupe(['export', '--format', 'markdown', ...args])).stdout).toMatch(/^# The quota operator gave up/);
});
