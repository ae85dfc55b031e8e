import { closeSync, openSync, readFileSync, rmSync, truncateSync, writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { UserError } from '../../src/model/errors';
import { toRfc3339 } from '../../src/model/time';
import { openLog } from '../../src/workspace/load';
import { periodOf } from '../../src/workspace/time-window';
import { fileOf, klog, labelsOf, loaded, rawOf, until, waiting } from '../support/inputs';

const INCIDENT = join(import.meta.dirname, '../../samples/incident.log');

test('a file loads whole, byte for byte', async () => {
  const load = await loaded({ inputs: [INCIDENT] });
  const bytes = readFileSync(INCIDENT, 'latin1');

  expect(rawOf(load.store)).toBe(bytes);
  expect(load).toMatchObject({ title: 'incident.log', paths: [INCIDENT], state: 'done' });
  expect([load.bytesRead, load.totalBytes]).toEqual([bytes.length, bytes.length]);
});

test('an empty file is a log with no events', async () => {
  expect((await loaded({ inputs: [fileOf('')] })).store.count).toBe(0);
});

test('the first events are there long before the last', async () => {
  const counts = [];
  await loaded({ inputs: [fileOf(klog(0, 20_000))], onSlice: (store) => void counts.push(store.count) });

  expect(counts[0]).toBeGreaterThan(0);
  expect(counts[0]).toBeLessThan(5000);
  expect(counts.at(-1)).toBe(20_000);
});

test('closing stops the load', async () => {
  const load = await openLog({ inputs: [fileOf(klog(0, 20_000))] });
  load.subscribe(() => load.close());
  await load.finished;

  expect(load.store.count).toBeLessThan(5000);
});

test('an open pipe shows its events as they come, and closing lets go of it', async () => {
  const stdin = new PassThrough();
  const load = await openLog({ inputs: ['-'], stdin, isInteractive: true });
  stdin.write(klog(0, 3));
  await until(load, () => load.store.count === 3 && load.state === 'waiting');
  stdin.write(klog(3, 5));
  await until(load, () => load.store.count === 5);
  load.close();
  await load.finished;

  expect(rawOf(load.store)).toBe(klog(0, 5));
  expect(load).toMatchObject({ title: 'stdin', paths: [], totalBytes: undefined });
  expect(stdin.destroyed).toBe(true);
});

test('for a command, a pause in a pipe does not split an event', async () => {
  const stdin = new PassThrough();
  stdin.write(`${klog(0, 2)}\tfirst frame\n`);
  const load = await waiting({ inputs: ['-'], stdin });
  await sleep(250);
  expect(load.store.count).toBeLessThan(2);
  stdin.end('\tsecond frame\n');
  await load.finished;

  expect([load.store.count, load.store.raw(1)]).toEqual([2, `${klog(1, 2)}\tfirst frame\n\tsecond frame`]);
});

test('when a live pipe pauses, what has come is shown, and the rest joins it in its row', async () => {
  const stdin = new PassThrough();
  stdin.write(`${klog(0, 2)}\tfirst frame\n`);
  const load = await waiting({ inputs: ['-'], stdin, follow: true });
  const { store } = load;
  await until(load, () => store.count === 2);
  const [shown, revision] = [store.raw(1), store.timeRevision];
  store.discardBefore(0);
  stdin.end(`\tsecond frame\n${klog(2, 3)}`);
  await load.finished;

  expect(rawOf(store)).toBe(`${klog(0, 2)}\tfirst frame\n\tsecond frame\n${klog(2, 3)}`);
  expect([store.count, store.timeRevision > revision]).toEqual([3, true]);
  expect(store.takeExtended()).toEqual([{ row: 1, from: shown.length }]);
});

test('a missing file is refused by name', async () => {
  const opening = openLog({ inputs: ['no-such.log'] });

  await expect(opening).rejects.toThrow(UserError);
  await expect(opening).rejects.toThrow('Cannot read no-such.log: no such file or folder. Check the path.');
});

test('a binary file is refused by name', async () => {
  await expect(openLog({ inputs: [process.execPath] })).rejects.toThrow(`${process.execPath} is a binary file`);
});

test('an error of whoever takes the slices fails the load', async () => {
  const error = new UserError('The disk is full.');
  const load = await openLog({ inputs: [INCIDENT], onSlice: () => Promise.reject(error) });

  await expect(load.finished).rejects.toBe(error);
  expect(load).toMatchObject({ state: 'failed', error });
});

/** Loads a long log, and does something to its file after the first slice. */
async function loadDisturbed(disturb) {
  const path = fileOf(klog(0, 20_000));
  let isFirst = true;
  const onSlice = () => {
    if (isFirst) disturb(path);
    isFirst = false;
  };
  return loaded({ inputs: [path], onSlice });
}

test('a file that is deleted while it loads is read to its end, with a notice', async () => {
  const load = await loadDisturbed((path) => rmSync(path));

  expect(load.store.count).toBe(20_000);
  expect(labelsOf(load)).toEqual(['input deleted']);
});

test.each([
  ['emptied', (path) => truncateSync(path)],
  ['cut short ahead of the reader', (path) => truncateSync(path, klog(0, 15_000).length)],
  ['filled with a longer log', (path) => writeFileSync(path, klog(50_000, 90_000))],
  [
    'changed behind the reader',
    (path) => {
      const fd = openSync(path, 'r+');
      writeSync(fd, 'E', 0);
      closeSync(fd);
    },
  ],
])('a file that is %s while it loads shows only what it held before, with a notice', async (_, disturb) => {
  const load = await loadDisturbed(disturb);

  expect(load.store.count).toBeGreaterThan(0);
  expect(klog(0, 20_000).startsWith(rawOf(load.store).trimEnd())).toBe(true);
  expect(labelsOf(load)).toContain('input rewritten');
});

test.each([
  [{ since: '15m' }, '2026-05-09T10:15', undefined],
  [{ since: '10:00', until: '11:00' }, '2026-05-09T10:00', '2026-05-09T11:00'],
  [{ since: '23:50', until: '00:10' }, '2026-05-08T23:50', '2026-05-09T00:10'],
  [{ until: '11:00' }, undefined, '2026-05-08T11:00'],
  [{ since: '2026-05-01T08:00', until: '-5m' }, '2026-05-01T08:00', undefined],
])('at 10:30, a remote source is asked for %j from %s to %s', (window, since, until) => {
  const period = periodOf(window, Date.parse('2026-05-09T10:30Z') * 1000);

  expect([period.since, period.until].map((time) => time && toRfc3339(time).slice(0, 16))).toEqual([since, until]);
});
