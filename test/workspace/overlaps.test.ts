import { expect, test } from 'vitest';
import { fileOf, folderOf, klog, klogLine, loaded, noticesOf, rawOf } from '../support/inputs';

const numbersOf = ({ store }) => [...rawOf(store).matchAll(/event (\d+)/g)].map(([, n]) => Number(n));
const range = (length) => Array.from({ length }, (_, n) => n);
const kindsOf = (load) => noticesOf(load).map(({ kind }) => kind);
const open = (files, options = {}) => loaded({ inputs: [folderOf(files)], ...options });
const wrapped = (log, prefix) => log.replace(/^(?=.)/gm, prefix);

test.each([
  ['a copy', { 'a.log': klog(0, 12_000), 'b.log': klog(0, 12_000) }],
  ['three copies', { 'a.log': klog(0, 12_000), 'b.log': klog(0, 12_000), 'c.log': klog(0, 12_000) }],
  ['an earlier copy', { 'a.log': klog(0, 7000), 'b.log': klog(0, 12_000) }],
  ['a part from the middle', { 'a.log': klog(6000, 6002), 'b.log': klog(0, 12_000) }],
  ['two parts that overlap', { 'a.log': klog(7000, 12_000), 'b.log': klog(0, 9000) }],
  ['two parts that share one event', { 'a.log': klog(0, 5001), 'b.log': klog(5000, 12_000) }],
  [
    'a copy in an envelope',
    { 'a.log': klog(0, 12_000), 'b.log': wrapped(klog(0, 12_000), '2026-05-09T12:00:00.000000000Z stderr F ') },
  ],
  [
    'a journal beside the logs of its units',
    {
      'journal.log': wrapped(klog(0, 12_000), 'May 09 12:00:00 cp1 kubelet[1]: '),
      'kubelet.log': klog(0, 12_000, 2),
      'containerd.log': klog(4001, 12_000, 1000),
    },
  ],
])('in a folder, %s is counted once, with a notice', async (_, files) => {
  const load = await open(files);

  expect(numbersOf(load).join() === range(12_000).join()).toBe(true);
  expect(new Set(kindsOf(load))).toEqual(new Set(['overlap-counted-once']));
});

test('a line that a log really has twice stays twice, and so do lines out of order', async () => {
  const numbers = [0, 1, 1, 5, 2, 3, 5, 6];
  const log = numbers.map(klogLine).join('');

  expect(numbersOf(await open({ 'a.log': log, 'b.log': log }))).toEqual(numbers);
});

test.each([
  ['first', [0, 1, 3], [0, 2, 4]],
  ['in the middle', [0, 5, 20], [1, 5, 9]],
  ['often', [0, 1, 2, 3, 4, 6, 8, 9], [0, 1, 2, 3, 5, 7, 8, 9]],
])('two servers that write equal lines %s keep them all', async (_, ...servers) => {
  const [one, two] = servers.map((numbers) => numbers.map(klogLine).join(''));
  const load = await open({ 'cp1/apiserver.log': one, 'cp2/apiserver.log': two });

  expect([load.store.count, kindsOf(load)]).toEqual([servers.flat().length, []]);
});

test('journals that name different hosts are never copies', async () => {
  const journalOf = (host) => wrapped(klog(0, 20), `May 09 12:00:00 ${host} kubelet[1]: `);

  expect((await open({ 'a.log': journalOf('cp1'), 'b.log': journalOf('cp2') })).store.count).toBe(40);
});

test('files that are named are counted once too', async () => {
  const load = await loaded({ inputs: [fileOf(klog(0, 20), 'a.log'), fileOf(klog(10, 30), 'b.log')] });

  expect([numbersOf(load), kindsOf(load)]).toEqual([range(30), ['overlap-counted-once']]);
});

test.each([
  ['ends within the live one', klog(0, 30_000), klog(7000, 40_000), 40_000],
  ['goes on past the live one', klog(0, 30_000), klog(7000, 9000), 30_000],
])('a rotated file that %s is counted once, with a notice', async (_, rotated, live, count) => {
  const load = await open({ 'api.log.1': rotated, 'api.log': live });

  expect(numbersOf(load)).toEqual(range(count));
  expect(kindsOf(load)).toEqual(['overlap-skipped']);
});

test("kubectl's copy of a line that the runtime cut in parts counts as one repeat", async () => {
  const at = (mark, log) => wrapped(log, `2026-05-09T12:00:00.000000000Z ${mark}`);
  const cut = at('stderr P ', `${klogLine(2).slice(0, 20)}\n`) + at('stderr F ', klogLine(2).slice(20));
  const load = await open({
    'api.log.1': at('stderr F ', klog(0, 2)) + cut + at('stderr F ', klogLine(3)),
    'api.log': at('', klog(1, 6)),
  });

  expect(numbersOf(load)).toEqual(range(6));
});

test('equal lines on both sides of a rotation are real repeats', async () => {
  const load = await open({ 'api.log.1': klog(0, 2) + klogLine(1), 'api.log': klog(1, 3) });

  expect(numbersOf(load)).toEqual([0, 1, 1, 1, 2]);
  expect(kindsOf(load)).toEqual([]);
});

test('a single line on both sides of a rotation stays twice, since the log may have written it twice', async () => {
  const load = await open({ 'api.log.1': klog(0, 2), 'api.log': klog(1, 3) });

  expect(numbersOf(load)).toEqual([0, 1, 1, 2]);
});

test.each([
  ['only its first line', [70, ...range(30).map((n) => 200 + n)], [70, ...range(30).map((n) => 200 + n)]],
  ['its first five lines', [70, 71, 72, 73, 74, 200, 201], [200, 201]],
])('when a rotated file holds %s, the rest of the live file is kept', async (_, live, kept) => {
  const load = await open({ 'api.log.1': klog(0, 100), 'api.log': live.map(klogLine).join('') });

  expect(numbersOf(load)).toEqual([...range(100), ...kept]);
});

test('a last line with no newline is kept after lines that repeat', async () => {
  const load = await open({ 'api.log.1': klog(0, 9), 'api.log': klog(3, 7) + klogLine(20).trimEnd() });

  expect(numbersOf(load)).toEqual([...range(9), 20]);
});

const section = (pod, log) =>
  ['START', 'END'].map((edge) => `==== ${edge} logs for container c of pod ns/${pod} ====\n`).join(log);

test.each([
  ['from the same start', [klog(0, 9000), klog(0, 12_000)], range(12_000)],
  ['from a later start, and a third time', [klog(0, 5), klog(3, 8), klog(3, 9)], range(9)],
  ['only until the two differ', [klog(0, 5), klog(0, 2) + klog(7, 9) + klog(4, 5)], [0, 1, 2, 3, 4, 7, 8, 4]],
])("two dumps in one file count a container's lines once, %s", async (_, logs, numbers) => {
  const load = await loaded({ inputs: [fileOf(logs.map((log) => section('a', log)).join(''))] });

  expect([numbersOf(load).join(), kindsOf(load)]).toEqual([numbers.join(), ['overlap-counted-once']]);
});

test('two containers in a dump that write the same lines keep them all', async () => {
  const load = await loaded({ inputs: [fileOf(section('a', klog(0, 5)) + section('b', klog(0, 5)))] });

  expect([numbersOf(load).length, kindsOf(load)]).toEqual([10, []]);
});
