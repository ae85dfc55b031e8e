import { closeSync, openSync, readdirSync, renameSync, rmSync, truncateSync, writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { UserError } from '../../src/model/errors';
import { runToEnd } from '../../src/model/task';
import { createWorkspace } from '../../src/workspace/workspace';
import {
  fileOf,
  folderOf,
  klogLine,
  loaded,
  noticesOf,
  pipeOf,
  rawOf,
  scratchFolder,
  waiting,
} from '../support/inputs';

const COUNT = 5000;
/** Less than the logs below, so that their text cannot be in memory. */
const maxBytes = 2e6;

const padding = (n) =>
  Array.from({ length: 40 + (n % 7) }, (_, word) => ((n + 1) * (word + 7919)) % 1e9).join(' caf\xe9 ');
const LINES = Array.from({ length: COUNT }, (_, n) => `${klogLine(n).trimEnd()} ${padding(n)}`);
const logOf = (lines, wrap = (line) => `${line}\n`) => Buffer.from(lines.map(wrap).join(''));
const LOG = logOf(LINES);

const STAMP = '2026-05-09T12:00:00.000000000Z';
const cri = (line) => `${STAMP} stderr F ${line}\n`;
const docker = (line) => `${JSON.stringify({ log: `${line}\n`, stream: 'stderr', time: STAMP })}\n`;

/** Every event's text, read singly and as searches read it. */
function textsOf({ store }) {
  const texts = [];
  for (const { block, start, end } of store.blocks()) {
    for (let index = start; index < end; index++) {
      const { bytes, starts } = block.readText(index);
      const text = store.text(block.firstRow + index);
      texts.push(bytes.toString('utf8', starts[index], starts[index + 1]) === `${text}\n` ? text : 'the two differ');
    }
  }
  return texts;
}

const search = ({ store }, query) => [...runToEnd(createWorkspace(store).searcher.select(query)).rows];

function overwrite(path, position, text) {
  const fd = openSync(path, 'r+');
  writeSync(fd, text, position);
  closeSync(fd);
}

function useTemporaryFolder(path) {
  vi.stubEnv('TMPDIR', path);
  onTestFinished(() => vi.unstubAllEnvs());
}

test.each([
  ['plain', logOf(LINES)],
  ['CRLF', logOf(LINES, (line) => `${line}\r\n`)],
  ['CRI', logOf(LINES, cri)],
  ['Docker', logOf(LINES, docker)],
])('a %s log over the memory limit reads back whole from a file, an archive or a pipe', async (_, log) => {
  const sources = [{ inputs: [fileOf(log)] }, { inputs: [fileOf(gzipSync(log, { level: 1 }))] }];
  for (const source of [...sources, { inputs: ['-'], stdin: pipeOf(log, 50_000) }]) {
    const load = await loaded({ ...source, maxBytes });

    expect(load.store.byteSize).toBeLessThan(maxBytes);
    expect(textsOf(load).join('\n') === LINES.join('\n')).toBe(true);
    expect(rawOf(load.store) === log.toString('latin1')).toBe(true);
  }
});

test('merged inputs of different kinds, rotated files and events larger than a read come back whole', async () => {
  const lines = LINES.map((line, n) => (n === 2001 ? line + '\n\tat a frame'.repeat(200_000) : line));
  const part = (remainder) => lines.filter((_, n) => n % 3 === remainder);
  const first = logOf(part(0));
  const folder = folderOf({
    'a.log.1': first.subarray(0, 300_001),
    'a.log': first.subarray(300_001, -1),
    'b.log': logOf(part(1), cri),
    'c.log.gz': gzipSync(logOf(part(2))),
  });

  expect(textsOf(await loaded({ inputs: [folder], maxBytes })).join('\n') === lines.join('\n')).toBe(true);
});

test('the text in an envelope is held once', async () => {
  const log = logOf(LINES, cri);

  expect((await loaded({ inputs: [fileOf(log)] })).store.byteSize).toBeLessThan(log.length * 1.1);
});

test.each([
  ['renamed and replaced', (path) => [renameSync(path, `${path}.old`), writeFileSync(path, 'other\n')]],
  ['deleted', (path) => rmSync(path)],
  ['appended to', (path) => overwrite(path, LOG.length, 'more\n')],
])('a file that is %s stays readable', async (_, change) => {
  const path = fileOf(LOG);
  const load = await loaded({ inputs: [path], maxBytes });
  change(path);

  expect(rawOf(load.store) === LOG.toString('latin1')).toBe(true);
});

test.each([
  ['a small log', (path) => loaded({ inputs: [path] })],
  ['a followed log', (path) => waiting({ inputs: [path], follow: true, maxBytes: LOG.length * 1.5 })],
])('%s keeps its text when its file is emptied', async (_, open) => {
  const path = fileOf(LOG);
  const load = await open(path);
  truncateSync(path);

  expect(rawOf(load.store) === LOG.toString('latin1')).toBe(true);
});

test('a command fails on text that has changed, and names the file', async () => {
  const path = fileOf(LOG);
  const load = await loaded({ inputs: [path], maxBytes });
  truncateSync(path);

  expect(() => search(load, '"event 4"')).toThrow(/^apiserver.log has changed since it was read/);
  expect(() => load.store.event(COUNT - 1)).toThrow(UserError);
});

test('the explorer shows what is left of a truncated file, says what is lost, and cannot export', async () => {
  const path = fileOf(LOG);
  const load = await loaded({ inputs: [path], maxBytes, isInteractive: true });
  truncateSync(path, 2 ** 20);
  const left = LOG.toString('latin1', 0, 2 ** 20).split('\n').length - 1;

  expect(search(load, '"server.go"')).toEqual(Array.from({ length: left }, (_, row) => row));
  expect(load.store.event(left)).toMatchObject({ message: '(text lost: the file has changed)', source: 'server.go' });
  expect(noticesOf(load).map(({ text }) => text.replaceAll(',', ''))).toEqual([
    `apiserver.log has changed since it was read: the text of at least ${COUNT - left} events is lost from line ${left + 1}. Open it again.`,
  ]);
  expect(load.store.raw(left)).toBe('(text lost: the file has changed)');
  expect(() => load.store.snapshot().requireText()).toThrow(UserError);
});

test('whichever byte is overwritten, no event shows wrong text, and only its neighbours are lost', async () => {
  await fc.assert(
    fc.asyncProperty(fc.nat(LOG.length - 2), async (position) => {
      const path = fileOf(LOG);
      const load = await loaded({ inputs: [path], maxBytes, isInteractive: true });
      overwrite(path, position, '#');
      search(load, 'nowhere');
      const changed = LINES.map((_, row) => load.store.text(row)).filter((text, row) => text !== LINES[row]);

      expect(new Set(changed)).toEqual(new Set(['(text lost: the file has changed)']));
      expect(changed.length).toBeLessThan(50);
    }),
    { seed: 1, numRuns: 8 },
  );
});

test('the spool leaves no file behind, even while it is in use', async () => {
  const folder = scratchFolder();
  useTemporaryFolder(folder);
  const load = await loaded({ inputs: ['-'], stdin: pipeOf(LOG, 50_000), maxBytes });

  expect([load.store.count, readdirSync(folder)]).toEqual([COUNT, []]);
});

test('with nowhere to write, a pipe is held in memory, up to the limit', async () => {
  useTemporaryFolder(join(scratchFolder(), 'missing'));
  const open = (limit) => loaded({ inputs: ['-'], stdin: pipeOf(LOG, 50_000), maxBytes: limit });

  expect(rawOf((await open(LOG.length * 1.5)).store) === LOG.toString('latin1')).toBe(true);
  await expect(open(maxBytes)).rejects.toThrow('over the memory limit');
});

test('an archive that expands as no log does is not spooled, and is refused near the limit', async () => {
  const bomb = fileOf(gzipSync(`${klogLine(0).trimEnd()} ${'x'.repeat(100_000)}\n`.repeat(400)));

  await expect(loaded({ inputs: [bomb], maxBytes })).rejects.toThrow('over the memory limit');
});
