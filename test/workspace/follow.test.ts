import {
  appendFileSync,
  closeSync,
  copyFileSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  truncateSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { fileOf, folderOf, klog, klogLine, labelsOf, loaded, rawOf, until, waiting } from '../support/inputs';

const follow = (path) => waiting({ inputs: [path], follow: true });

async function expectLog(load, text) {
  await until(load, () => load.state === 'waiting' && rawOf(load.store).length >= text.length);
  expect(rawOf(load.store)).toBe(text);
}

/** Long enough for a follow to look at its file and to decide that the writer has gone quiet. */
const aPause = () => sleep(300);

test('a write that ends in the middle of a line or a trace still gives whole events', async () => {
  const header = klogLine(2).replace(
    /server.*/,
    'trace.go:236] Trace[1]: "Get" (09-May-2021 11:59:59.000) (total time: 1000ms):',
  );
  const path = fileOf(klog(0, 2).slice(0, -5));
  const load = await follow(path);
  appendFileSync(path, klog(0, 2).slice(-5) + header);
  await aPause();
  appendFileSync(path, 'Trace[1]: [1s] [1s] END\n');
  await expectLog(load, readFileSync(path, 'latin1'));

  expect(load.store.count).toBe(3);
  expect(load.store.event(2).trace.complete).toBe(true);
});

test('an idle follow does not stir its listeners', async () => {
  const load = await follow(fileOf(klog(0, 2)));
  let calls = 0;
  load.subscribe(() => calls++);
  await sleep(600);

  expect([calls, load.store.count]).toEqual([0, 2]);
});

test('what is written to a renamed file before its writer moves on is kept', async () => {
  const path = fileOf(klog(0, 2));
  const load = await follow(path);
  renameSync(path, `${path}.old`);
  writeFileSync(path, '');
  await aPause();
  appendFileSync(`${path}.old`, klog(2, 4));
  appendFileSync(path, klog(4, 6));

  await expectLog(load, klog(0, 6));
  expect(labelsOf(load)).toEqual([]);
});

test('what is written to a renamed file after the new one has begun is kept, between whole lines', async () => {
  const path = fileOf(klog(0, 2));
  const load = await follow(path);
  renameSync(path, `${path}.1`);
  writeFileSync(path, klog(2, 4).slice(0, -5));
  await aPause();
  appendFileSync(`${path}.1`, klog(4, 6));
  await aPause();
  appendFileSync(path, klog(2, 4).slice(-5));

  await expectLog(load, klog(0, 6));
});

test('copytruncate of a file that was empty loses nothing, and brings back no older copy', async () => {
  const path = fileOf('');
  writeFileSync(`${path}.1`, klog(100, 102));
  const load = await follow(path);
  appendFileSync(path, klog(0, 2));
  writeFileSync(`${path}.2.gz`, gzipSync(readFileSync(`${path}.1`)));
  copyFileSync(path, `${path}.1`);
  writeFileSync(path, klog(2, 4));

  await expectLog(load, klog(0, 4));
  expect(labelsOf(load)).toEqual([]);
});

test('the hole that a writer leaves in a followed file is passed over, even if it is very large', async () => {
  const path = fileOf('');
  const load = await follow(path);
  const fd = openSync(path, 'r+');
  writeSync(fd, klog(0, 2), 300e6);
  closeSync(fd);

  await expectLog(load, klog(0, 2));
});

test('an empty file that is written and truncated with no copy gets a notice', async () => {
  const path = fileOf('');
  const load = await follow(path);
  await aPause();
  appendFileSync(path, klog(0, 2));
  truncateSync(path);
  await until(load, () => labelsOf(load).length > 0);

  expect(labelsOf(load)).toEqual(['input truncated']);
});

test('rotations that happen between two looks are made up for, compressed or not', async () => {
  const path = fileOf(klog(0, 2), '0.log');
  writeFileSync(`${path}.20260509-115959.gz`, gzipSync(klog(100, 102)));
  const load = await follow(path);
  for (const n of [1, 2, 3]) {
    appendFileSync(path, klog(n * 2, n * 2 + 2));
    const rotated = `${path}.20260509-12000${n}`;
    renameSync(path, rotated);
    if (n === 3) break;
    writeFileSync(`${rotated}.gz`, gzipSync(readFileSync(rotated)));
    rmSync(rotated);
  }
  writeFileSync(path, klog(8, 10));

  await expectLog(load, klog(0, 10));
});

test.each([
  ['copy', (path) => copyFileSync(path, `${path}.1`)],
  ['compressed copy', (path) => writeFileSync(`${path}.1.gz`, gzipSync(readFileSync(path)))],
])('after copytruncate the lines not yet read come from the %s', async (_, copy) => {
  const path = fileOf(klog(0, 2));
  const load = await follow(path);
  appendFileSync(path, klog(2, 4));
  copy(path);
  truncateSync(path);
  appendFileSync(path, klog(4, 9));

  await expectLog(load, klog(0, 9));
  expect(labelsOf(load)).toEqual([]);
});

test('a rotation that comes while earlier ones are being made up for is not missed', async () => {
  const path = fileOf(klog(0, 2));
  const copyAndTruncate = (stamp) => {
    writeFileSync(`${path}.20260509-${stamp}.gz`, gzipSync(readFileSync(path)));
    truncateSync(path);
  };
  const load = await follow(path);
  appendFileSync(path, klog(2, 20_000));
  copyAndTruncate('120001');
  appendFileSync(path, klog(20_000, 20_002));
  await until(load, () => load.store.count > 2);
  copyAndTruncate('120002');
  await until(load, () => load.store.count === 20_002);
  appendFileSync(path, klog(20_002, 20_004));
  copyAndTruncate('120003');
  appendFileSync(path, klog(20_004, 20_006));

  await expectLog(load, klog(0, 20_006));
});

test('a truncated file is read from its start even if it has outgrown the old one, with a notice', async () => {
  const path = fileOf(klog(0, 2));
  const load = await follow(path);
  writeFileSync(path, klog(2, 9));

  await expectLog(load, klog(0, 9));
  expect(labelsOf(load)).toEqual(['input truncated']);
});

test('a file that is replaced by a longer copy of itself is not read twice', async () => {
  const path = fileOf(klog(0, 2));
  const load = await follow(path);
  writeFileSync(`${path}.new`, klog(0, 5));
  renameSync(`${path}.new`, path);

  await expectLog(load, klog(0, 5));
});

test('a deleted file gets a notice, and is followed when it comes back', async () => {
  const path = fileOf(klog(0, 2));
  const load = await follow(path);
  rmSync(path);
  await until(load, () => labelsOf(load).includes('input deleted'));
  writeFileSync(path, klog(2, 4));

  await expectLog(load, klog(0, 4));
});

test('a finished load goes on from where it stopped, through a rotation', async () => {
  const path = fileOf(klog(0, 2));
  const load = await loaded({ inputs: [path] });
  appendFileSync(path, klog(2, 4));
  renameSync(path, `${path}.1`);
  writeFileSync(path, klog(4, 6));
  load.setFollowing(true);

  await expectLog(load, klog(0, 6));
  expect(load.store.event(3).inputLine).toBe(4);
});

test('turning follow off and on in the middle of a line leaves the line whole', async () => {
  const path = fileOf(klog(0, 2).slice(0, -5));
  const load = await follow(path);
  load.setFollowing(false);
  await load.finished;
  appendFileSync(path, klog(0, 2).slice(-5) + klog(2, 3));
  await aPause();
  expect([load.state, load.store.count]).toEqual(['done', 1]);
  load.setFollowing(true);

  await expectLog(load, klog(0, 3));
  expect(load.store.count).toBe(3);
});

test('followed files are merged, and an idle one does not hold up the other', async () => {
  const folder = folderOf({ 'a.log': klog(0, 6, 2), 'b.log': klog(1, 6, 2) });
  const load = await follow(folder);
  appendFileSync(join(folder, 'b.log'), klog(6, 9));

  await expectLog(load, klog(0, 9));
});

test("a followed folder takes in a restarted container's log, but not a copy of one that it has", async () => {
  const folder = folderOf({ 'api/0.log': klog(0, 2) });
  const load = await follow(folder);
  copyFileSync(join(folder, 'api/0.log'), join(folder, 'api/0-saved.log'));
  mkdirSync(join(folder, 'etcd'));
  writeFileSync(join(folder, 'api/1.log'), klog(2, 4));
  writeFileSync(join(folder, 'etcd/0.log'), '');
  await expectLog(load, klog(0, 4));
  appendFileSync(join(folder, 'etcd/0.log'), klog(4, 6));
  await expectLog(load, klog(0, 6));

  expect([2, 4].map((row) => load.store.traits(row).input)).toEqual(['api/1.log', 'etcd/0.log']);
  expect(load.title).toBe('3 files');
});
