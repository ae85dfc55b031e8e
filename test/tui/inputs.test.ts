import { appendFileSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { PassThrough } from 'node:stream';
import { expect, test, vi } from 'vitest';
import { explore, logFile } from '../support/explorer';
import { folderOf, klog, programsOf, scratchFolder, setEnv } from '../support/inputs';

const eventually = (check) => vi.waitFor(check, { timeout: 20_000 });

test('several inputs get a pane and a column, named by what tells them apart', async () => {
  const { screen, press } = await explore([
    logFile(klog(0, 6, 2), 'kube-apiserver-cp1.log'),
    logFile(klog(1, 6, 2), 'kube-apiserver-cp2.log'),
  ]);

  expect(screen()).toMatch(/cp1 +I event 0[^]*cp2 +I event 1/);
  expect(await press('4j<enter>')).toContain('3 of 6');
});

test('a single input has no such pane', async () => {
  const { screen, press } = await explore(logFile(klog(0, 3)));

  expect(screen()).not.toContain('INPUT');
  expect(await press('4')).toContain('only one input');
});

test("a journal's banner is not a second input", async () => {
  const journal = `-- Logs begin at Sun 2026-05-09 11:00:00 UTC. --\nMay 09 12:00:00 node1 k3s[812]: ${klog(0, 1)}`;

  expect((await explore(logFile(journal))).screen()).not.toContain('INPUT');
});

test('the preview gives the day in a log of several days, and the title a zone that is not UTC', async () => {
  const line = (day) => `2026-05-${day}T04:00:00.1Z stderr F I05${day} 12:00:00.000000       1 a.go:1] hello\n`;
  const { press } = await explore(logFile(line('09') + line('10')));

  expect(await press('j')).toMatch(/May 09 to May 10 +UTC\+08:00[^]*- May 10 -/);
});

test('following keeps the newest match in sight, and moving up pauses and counts what is new', async () => {
  const path = logFile(klog(0, 50));
  const { screen, press, cursorLine } = await explore(path, { follow: true, query: '/7$/' });
  await eventually(() => expect(cursorLine()).toContain('event 47'));

  appendFileSync(path, klog(50, 60));
  await eventually(() => expect(cursorLine()).toContain('event 57'));
  await press('k');
  appendFileSync(path, klog(60, 80));
  await eventually(() => expect(screen()).toContain('paused, 2 new'));
  expect(cursorLine()).toContain('event 47');

  expect(await press('G')).toContain('following');
  expect(cursorLine()).toContain('event 77');
});

test('F goes on from where a finished load stopped', async () => {
  const path = logFile(klog(0, 3));
  const { screen, press } = await explore(path);
  appendFileSync(path, klog(3, 5));

  await press('F');

  await eventually(() => expect(screen()).toContain('5 of 5'));
});

test('i gives the whole text of a notice', async () => {
  const { screen, press } = await explore(logFile(klog(0, 3)));

  expect(screen()).toMatch(/year.* \(i\)/);
  expect(await press('i')).toContain('--year');
});

const trace = (
  second,
) => `I0509 12:00:0${second}.000000       1 trace.go:236] Trace[${second}]: "Get" url:/api/v1/nodes/n1,verb:GET (09-May-2026 12:00:0${second - 1}.000) (total time: 1000ms):
Trace[${second}]: [1s] [1s] END
`;

test("the slowest list, a trace's head and the timeline say which server", async () => {
  const { screen, press } = await explore([logFile(klog(0, 3), 'cp1.log'), logFile(trace(5), 'cp2.log')], { rows: 45 });

  expect(screen()).toMatch(/^ cp1 +,\n cp2 +#+$/m);
  expect(await press('s')).toMatch(/^>12:00:05\.000 cp2 /m);
  expect(await press('<enter>')).toMatch(/in \S*cp2\.log/);
});

test('long names are cut where they do not differ', async () => {
  const names = ['kube-system/kube-apiserver-a.log', 'kube-system/kube-scheduler-a.log', 'etcd.log'];
  const folder = folderOf(Object.fromEntries(names.map((name, index) => [name, klog(index, 9, 3)])));

  const screen = (
    await explore(
      names.map((name) => `${folder}/${name}`),
      { rows: 30 },
    )
  ).screen();

  expect(screen).toMatch(/^ \S*apiser\S* +3\|/m);
  expect(screen).toMatch(/^ \S*schedu\S* +3\|/m);
});

test('when a pipe ends the screen says so, and is painted afresh', async () => {
  const stdin = new PassThrough();
  stdin.write(klog(0, 3));
  const { screen, display } = await explore('-', { stdin });
  await eventually(() => expect(screen()).toContain('following'));
  expect(display.redraw).not.toHaveBeenCalled();

  stdin.end();

  await eventually(() => expect(screen()).toMatch(/pipe ended[^]*The pipe has ended, after 3 events/));
  expect(display.redraw).toHaveBeenCalledOnce();
});

test('an open event shows the lines that join it later', async () => {
  const path = logFile('E0509 12:00:00.000000       1 runtime.go:79] Observed a panic: boom\n');
  const { screen, press } = await explore(path, { follow: true });
  await eventually(() => expect(screen()).toContain('1 of 1'));
  await press('<enter>r');

  appendFileSync(path, 'goroutine 7 [running]:\n');

  await eventually(() => expect(screen()).toMatch(/boom\n goroutine 7/));
});

test('text that is lost because the file changed is said to be lost, in every view, and is not exported', async () => {
  const path = logFile(klog(0, 5000).replaceAll('\n', ` ${'padding '.repeat(60)}\n`));
  const { screen, press } = await explore(path, { maxBytes: 4e6 });
  truncateSync(path, 0);

  await press('<pagedown>'.repeat(3));

  await eventually(() => expect(screen()).toMatch(/text lost \(i\)[^]*has changed since it was read/));
  expect(screen()).not.toContain('padding');
  expect(await press('p')).toContain('text lost (i)');
  expect(await press(`p<enter>x${scratchFolder()}/out.log<enter>`)).toContain('some of its text is lost');
});

test('a dropped connection is shown for as long as it lasts', async () => {
  const folder = scratchFolder();
  const ssh = `[ -e ${folder}/down ] && exit 255; echo $$ > ${folder}/pid; exec sh`;
  setEnv({ PATH: `${programsOf({ ssh })}:${process.env.PATH}` });
  const { screen } = await explore(`cp1:${logFile(klog(0, 3))}`, { follow: true });
  await eventually(() => expect(screen()).toContain('3 of 3'));

  writeFileSync(`${folder}/down`, '');
  process.kill(Number(readFileSync(`${folder}/pid`, 'utf8')));
  await eventually(() => expect(screen()).toMatch(/cp1 disconnected \(i\)[^]*dropped/));

  rmSync(`${folder}/down`);
  await eventually(() => expect(screen()).not.toMatch(/disconnected|dropped/));
});
