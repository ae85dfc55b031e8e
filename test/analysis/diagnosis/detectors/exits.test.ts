import { describe, expect, test } from 'vitest';
import { fileOf, folderOf, loaded } from '../../../support/inputs';
import { analyse, logOf } from '../../support';
import { during, etcdLine, klog } from '../example-lines';
import { dial, error, exited, facts, fatal, idle, journal, kinds, kubelet, logs, ready } from '../scenes';
import { refused, start, stop } from '../scenes';
import { detailsOf, effectsIn, verdicts } from './verdicts';

const server = (text) => logs({ apiserver: text });
const restart = (second) => stop(second) + start(second + 5);
const ordered = (second) => journal('systemd[1]', second, 'Stopping kube-apiserver.service...');
const unit = (text) => text.replace(/.+\n/g, (line) => journal('kube-apiserver[7]', secondOf(line), line));
const secondOf = (line) => Number(line.slice(9, 11)) * 60 + Number(line.slice(12, 14));

describe('exits are called a loop', () => {
  const crash = (second) => fatal(second) + start(second + 5);
  const onEach = (text) => logs(Object.fromEntries([1, 2, 3, 4].map((host) => [`cp-${host}/scheduler`, text])));

  test.each([
    ['if one process crashes in a row', server(during(100, 220, crash, 60)), true],
    ['if one process is stopped in a row', server(during(100, 280, restart, 60)), true],
    ['not if the crashes are an hour apart', server(during(100, 7300, crash, 3600)), false],
    ['not if the stops are an hour apart', server(during(100, 10_900, restart, 3600)), false],
    ['not if each host has one crash', onEach(crash(100)), false],
    ['not if each host has one stop', onEach(restart(100)), false],
  ])('%s', (_, log, isLoop) => {
    expect(log.incidents().map(({ title }) => title.includes('loop'))).toEqual([isLoop]);
  });
});

test.each([
  ['a restart, and a shutdown much later', restart(100) + stop(900), ['restart', 'shutdown']],
  ['a restart that came up, and then a crash', restart(100) + ready(106) + fatal(900), ['crash', 'restart']],
  ['a kill, and then a crash', start(0) + start(100) + fatal(101), ['crash', 'restart']],
])('%s are each told as what they were', (_, text, expected) => {
  const findings = server(text).findings();

  expect(findings.map(({ kind }) => kind).sort()).toEqual(expected);
  expect(new Set(findings.map(({ title }) => title)).size).toBe(2);
});

test('a kill is not taken for one more clean restart', () => {
  expect(verdicts(server(restart(100) + start(160)))).toEqual(['error restart', 'info restart']);
});

test('a crash is over once the next run has ended in another way', () => {
  const states = server(fatal(100) + start(105) + fatal(106, 'no widget'))
    .alarms()
    .map(({ state }) => state);

  expect(states).toEqual(['unknown', 'recovered']);
});

test('starts that fail for want of different files name each file', () => {
  const missing = (second, file) => fatal(second, `open /etc/kubernetes/pki/${file}: no such file or directory`);

  const [{ title, details }] = server(missing(100, 'sa.pub') + missing(130, 'ca.crt')).alarms();

  expect([title, details[0]]).toEqual([expect.stringContaining('sa.pub'), expect.stringContaining('ca.crt')]);
});

test('a failed start that a rule excuses stays an alarm if the next start fails too', () => {
  const race = fatal(1, "failed to initialize top level QOS containers: root container [kubepods] doesn't exist");

  expect(kinds(logs({ kubelet: race + fatal(20) })).sort()).toEqual(['crash', 'start-failed']);
});

test.each([
  ['of something else, while its calls to the apiserver fail too', 'no widget', refused(304)],
  ['of a known fault', 'etcdserver: mvcc: database space exceeded', ''],
])('a client that starts with the apiserver is not excused if it dies %s', (_, words, before) => {
  const scheduler = before + error(`"command failed" err="${words}"`)(305) + ready(310);

  expect(logs({ apiserver: start(300) + idle(300, 900), scheduler }).findings()).toContainEqual(
    expect.objectContaining({ kind: 'start-failed', severity: 'error' }),
  );
});

test('an exit with no last words of its own may follow from the trouble before it', () => {
  const refusals = during(100, 160, (second) => journal('kubelet[7]', second, refused(second)), 5);

  expect(effectsIn(logOf(refusals + kubelet(161, 'E', 'odd widget') + exited(162)))).toEqual(['start-failed']);
});

test('what is quoted from before a crash is an error, and not just any line', () => {
  expect(detailsOf(server(error('odd widget')(90) + klog('I', 95, 'tick') + fatal(100)))).toContain('odd widget');
});

test('a panic points to its stack', () => {
  const panic = 'panic: no widget\n\ngoroutine 1 [running]:\nmain.main()\n\t/a/main.go:5 +0xb4\n';

  expect(server(idle(0, 60) + panic).alarms()[0].advice).toContain('stack');
});

describe('a stop that systemd was asked for', () => {
  test('points to the journal, and not to the kubelet', () => {
    expect(logOf(unit(start(0)) + ordered(100)).incidents()[0].advice).toContain('journal');
  });

  test('is no effect of slow storage', () => {
    const log = logOf(
      unit(start(0) + during(100, 110, error('etcdserver: request timed out'))) + ordered(111) + unit(stop(111)),
    );

    expect(effectsIn(log)).toEqual([]);
  });

  test('does not excuse the loop before it', () => {
    const log = logOf(unit(during(100, 280, restart, 60)) + ordered(340) + unit(start(345)));

    expect(verdicts(log)).toContain('warning restart');
  });
});

describe('a start with no shutdown before it', () => {
  const BOOT = '-- Boot 0c5e1f0a7d2b4c6e8f9a1b3c5d7e9f01 --\n';
  const kindsIn = async (input) => kinds(analyse((await loaded({ inputs: [input] })).store));

  test('is no kill if the host rebooted', async () => {
    const cron = journal('cron[9]', 1, 'tick');

    expect(await kindsIn(fileOf(unit(start(0)) + cron + BOOT + cron + unit(start(100)), 'journal.log'))).toEqual([]);
  });

  test('is one though another host rebooted', async () => {
    const files = { 'apiserver.log': start(0) + start(100), 'w1.log': BOOT + kubelet(50, 'I', 'idle') };

    expect(await kindsIn(folderOf(files))).toEqual(['restart']);
  });
});

describe('exits', () => {
  test('of a client that is refused before the apiserver has its roles are part of a start', () => {
    const denied = fatal(
      12,
      'timed out waiting for the condition: forbidden: User "system:kube-controller-manager" cannot get path "/healthz"',
    );
    const log = logs({
      apiserver: start(5) + idle(30),
      'kube-controller-manager': start(2) + denied + start(14) + ready(15) + idle(30),
    });

    expect(kinds(log)).toEqual([]);
  });

  test('in a loop keep their cause going on, though each run begins with a success', () => {
    const noLeader = (second) => klog('E', second, 'etcdserver: no leader') + dial(second + 1);
    const begin = (at) => klog('I', at, 'Starting k3s v1.31.8') + klog('I', at + 1, 'raft.node: 8e elected leader 8e');
    const run = (at) => begin(at) + during(at + 2, at + 86, noLeader, 12) + fatal(at + 89, 'timed out');

    expect(logs({ k3s: during(0, 400, run, 100) + begin(500) }).alarms()[0].state).toBe('ongoing');
  });

  test('count once if a journal shows the last words twice', () => {
    const words = journal('kubelet[7]', 100, 'Error: no luck');

    expect(logs({ journal: words + words + exited(100) }).alarms()).toMatchObject([
      { title: 'kubelet exited with an error: no luck' },
    ]);
  });

  test("are not read into the two starts of k3s's etcd, whose version is not k3s's", () => {
    const etcd = (second) => etcdLine(second, 'starting an etcd server', { level: 'info', 'etcd-version': '3.5.21' });
    const timeouts = during(40, 100, error('etcdserver: request timed out'));
    const log = logs({ k3s: klog('I', 0, 'Starting k3s v1.31.8+k3s1') + etcd(1) + etcd(3) + timeouts + idle(120) });

    expect(facts(log)).toEqual(['error etcd-errors recovered']);
  });
});

test('a unit whose start timed out is not said to have exited', () => {
  const text =
    kubelet(99, 'E', 'still waiting') +
    journal('systemd[1]', 100, 'kubelet.service: start operation timed out. Terminating.');

  expect(logOf(text).alarms()[0].title).toBe('kubelet did not start in time, last logging: still waiting');
});
