import { execFileSync } from 'node:child_process';
import {
  chmodSync,
  linkSync,
  lstatSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { FileExistsError, writeExport } from '../../src/export/write-file';
import { UserError } from '../../src/model/errors';
import { scratchFolder } from '../support/inputs';

const CHUNKS = ['new ', '', 'text'].map((text) => Buffer.from(text));
const PLAIN = { force: false, inputs: [] };
const FORCED = { force: true, inputs: [] };

let folder, path;
beforeEach(() => {
  folder = scratchFolder();
  path = join(folder, 'out.log');
});

function* interruptedBy(action) {
  yield Buffer.from('half');
  action();
  yield Buffer.from('rest');
}

test('the file is for its owner only, and nothing else is left', async () => {
  await writeExport(path, CHUNKS, PLAIN);

  expect([readFileSync(path, 'utf8'), statSync(path).mode & 0o777]).toEqual(['new text', 0o600]);
  expect(readdirSync(folder)).toEqual(['out.log']);
});

test('an existing file is replaced only by force', async () => {
  writeFileSync(path, 'old');

  await expect(writeExport(path, CHUNKS, PLAIN)).rejects.toThrow(FileExistsError);
  expect(readFileSync(path, 'utf8')).toBe('old');
  await writeExport(path, CHUNKS, FORCED);
  expect(readFileSync(path, 'utf8')).toBe('new text');
});

test('a file that appears during the export survives', async () => {
  await expect(
    writeExport(
      path,
      interruptedBy(() => writeFileSync(path, 'theirs')),
      PLAIN,
    ),
  ).rejects.toThrow(FileExistsError);

  expect([readFileSync(path, 'utf8'), readdirSync(folder)]).toEqual(['theirs', ['out.log']]);
});

test('a failure leaves the old file whole', async () => {
  writeFileSync(path, 'old');
  const chunks = interruptedBy(() => {
    throw new Error('broken');
  });

  await expect(writeExport(path, chunks, FORCED)).rejects.toThrow('broken');
  expect([readFileSync(path, 'utf8'), readdirSync(folder)]).toEqual(['old', ['out.log']]);
});

test('a cancelled export leaves nothing', async () => {
  const stop = new AbortController();

  await expect(
    writeExport(
      path,
      interruptedBy(() => stop.abort()),
      { ...PLAIN, signal: stop.signal },
    ),
  ).rejects.toThrow('aborted');
  expect(readdirSync(folder)).toEqual([]);
});

test.each([
  ['a symbolic link', symlinkSync],
  ['a hard link', linkSync],
])('an input is not replaced through %s', async (_, makeLink) => {
  const input = join(folder, 'in.log');
  writeFileSync(input, 'log');
  makeLink(input, path);

  await expect(writeExport(path, CHUNKS, { force: true, inputs: [input] })).rejects.toThrow('it is an input');
  expect(readFileSync(path, 'utf8')).toBe('log');
});

test('a link to another file stays a link', async () => {
  writeFileSync(join(folder, 'target'), 'old');
  symlinkSync('target', path);
  await writeExport(path, CHUNKS, FORCED);

  expect([lstatSync(path).isSymbolicLink(), readFileSync(path, 'utf8')]).toEqual([true, 'new text']);
});

test('a named pipe is written to, not replaced', async () => {
  execFileSync('mkfifo', [path]);
  const [text] = await Promise.all([readFile(path, 'utf8'), writeExport(path, CHUNKS, FORCED)]);

  expect([text, statSync(path).isFIFO()]).toEqual(['new text', true]);
});

test.each([
  ['missing/out.log', 'its folder does not exist'],
  ['.', 'it is a folder'],
  ['x'.repeat(300), 'the name is too long'],
])('a path that cannot be written is explained', async (name, cause) => {
  const error = await writeExport(join(folder, name), CHUNKS, FORCED).catch((reason) => reason);

  expect(error).toBeInstanceOf(UserError);
  expect(error.message).toContain(cause);
});

test.skipIf(process.getuid() === 0)('a read-only folder is explained', async () => {
  chmodSync(folder, 0o500);

  await expect(writeExport(path, CHUNKS, PLAIN)).rejects.toThrow('permission denied');
});
