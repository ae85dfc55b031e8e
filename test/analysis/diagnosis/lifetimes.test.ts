// Each exception in telling one life of a process from the next, with a log on either side of it.

import { describe, expect, test } from 'vitest';
import { storeOf } from '../../support/parse';
import { analyse, logOf } from '../support';
import { accessLine, clockAt, during, etcdLine, klog } from './example-lines';
import { dial, error, exited, fatal, idle, journal, kinds, kubelet, logs, ready, refused } from './scenes';
import { chains, start, stop, told } from './scenes';

const titles = (log) => log.incidents().map(({ title }) => title);
const server = (text) => logs({ apiserver: text });

describe('an error line', () => {
  const failure = `${klog('I', 1, 'idle')}Error: no such widget\n`;

  test('may be followed by three lines of the same second, and no more', () => {
    const after = (count) => kinds(logOf(failure + klog('I', 1.1, 'bye').repeat(count)));

    expect([after(3), after(4)]).toEqual([['start-failed'], []]);
    expect(kinds(logOf(failure + klog('I', 3, 'idle')))).toEqual([]);
  });

  test('may be followed by the flags that the next start prints before its version', () => {
    const flags = (second) => klog('I', second, 'FLAG: --v="2"').repeat(9);

    expect(titles(logOf(failure + flags(20) + start(21)))[0]).toContain('no such widget');
    expect(titles(logOf(failure + flags(12) + start(21))).join()).not.toContain('no such widget');
  });

  test('of a tool or an Event ends no process', () => {
    expect(kinds(logs({ 'Last Start': fatal(1) }))).toEqual([]);
  });
});

describe('a start', () => {
  test('in a log that began in mid-run is a restart only if the program was at work before', () => {
    const after = (before) => told(server(before + start(100)));

    expect(after(klog('I', 10, 'idle'))).toEqual([['apiserver restarted with no shutdown logged']]);
    expect(after(accessLine(99, 'GET', 'pods/a', 3))).toHaveLength(1);
    expect(after(klog('I', 90, 'idle'))).toEqual([]);
  });

  test('with another version is a new process, in whatever words it says so', () => {
    const scheduler = klog('I', 0, '"Starting Kubernetes Scheduler" version="v1.29.0"');

    expect(titles(logs({ scheduler: scheduler + start(9) }))).toEqual(['Change of version: scheduler to v1.30.2']);
    expect(titles(logs({ scheduler: scheduler.replace('1.29.0', '1.30.2') + start(9) }))).toEqual([]);
  });

  test('of a component inside k3s is no restart of k3s', () => {
    const lines = klog('I', 0, 'Starting k3s v1.30.2+k3s1') + klog('I', 1, 'idle') + klog('I', 50, 'Version: v1.30.3');

    expect(titles(logs({ k3s: lines }))).toEqual([]);
    expect(titles(logs({ k3s: idle(0, 60) + start(100) }))).toEqual([]);
  });

  test('of a kubelet with no shutdown before it is a note, until that has happened three times', () => {
    const starts = (count) => during(0, count * 60, (second) => klog('I', second, '"Kubelet version"'), 60);

    expect([2, 3].map((count) => kinds(logs({ kubelet: starts(count) })))).toEqual([[], ['restart']]);
  });

  test("is no kill if a tool has cut the container's log into sections", () => {
    const section = (id, text) => `==> kube-apiserver [${id}] <==\n${text}`;

    expect(kinds(logOf(section('a', start(0)) + section('b', start(100))))).toEqual([]);
    expect(kinds(server(start(0) + start(100)))).toEqual(['restart']);
  });
});

describe('lines before a start show no earlier run', () => {
  const request = (second) => accessLine(second, 'GET', 'pods/a', 3);
  const logfmt = (second, message) => `time="2026-03-01T${clockAt(second)}Z" level=info msg="${message}"\n`;

  test.each([
    ['if that has ended', 'apiserver', request(90) + stop(100) + ready(110) + start(111)],
    ['if they are from a later run', 'apiserver', start(100) + request(110) + start(0) + stop(50)],
    ['if a launcher printed them', 'k3s', logfmt(0, 'Preparing data dir') + logfmt(60, 'Starting k3s v1.30.2+k3s1')],
    ['if they are in another format', 'all', klog('I', 0, 'idle') + etcdLine(60, 'starting an etcd server')],
  ])('%s', (_, input, text) => {
    expect(titles(analyse(storeOf(text, { input }))).join()).not.toContain('no shutdown');
  });

  test('unless it is the start of the program that hosts them', () => {
    expect(titles(logs({ k3s: request(60) + logfmt(100, 'Starting k3s v1.30.2+k3s1') }))).toEqual([
      'k3s restarted with no shutdown logged',
    ]);
  });
});

describe('an end', () => {
  const counts = (text) =>
    logOf(text)
      .findings()
      .map(({ kind, count }) => `${count} ${kind}`);

  test('is a failure, though a signal follows', () => {
    expect(kinds(server(idle(0, 90) + fatal(100) + klog('I', 100.1, 'Received SIGTERM')))).toEqual(['crash']);
  });

  test('counts once where both the level and the words are fatal', () => {
    expect(counts(etcdLine(1, 'lost master', { level: 'fatal', caller: undefined }))).toEqual(['1 leader-election']);
  });

  test('counts each time that an error with no time of its own is repeated', () => {
    expect(counts(klog('I', 1, 'idle') + 'Error: no such widget\n'.repeat(3))).toEqual(['3 start-failed']);
  });

  test('is a new one if the program was at work since the last', () => {
    expect(counts(stop(100) + idle(300, 400) + stop(500))).toHaveLength(2);
  });

  test("takes no lines from before or after the supervisor's", () => {
    const first = kubelet(1, 'F', 'bad state') + exited(1);

    expect(counts(first + kubelet(2, 'F', 'other') + exited(2))).toEqual(['1 crash', '1 crash']);
    expect(counts(first + exited(2)).sort()).toEqual(['1 crash', '1 unit-failed']);
  });

  test('is a failure, though the program also says that it stops listening', () => {
    expect(titles(server(start(0) + fatal(100) + klog('I', 100.1, 'Stopped listening on [::]:6443')))).toEqual([
      'apiserver crashed: out of luck',
    ]);
  });

  test('is clean if a leader gives up its lease while it shuts down', () => {
    const lost = error('leaderelection lost')(101);

    expect(titles(logs({ scheduler: idle(0, 90) + stop(100) + lost }))).toEqual(['scheduler shut down on request']);
  });

  test('counts once where klog repeats its fatal line, and twice where the next run fails too', () => {
    const count = (text) =>
      server(text)
        .findings()
        .reduce((sum, finding) => sum + finding.count, 0);

    expect([fatal(1) + fatal(1), fatal(1) + fatal(2), fatal(1) + fatal(9, 'other')].map(count)).toEqual([1, 2, 2]);
  });

  test('is over once the program logs again, though its start is not in the log', () => {
    expect(server(fatal(1) + idle(10, 70)).alarms()).toMatchObject([{ state: 'recovered' }]);
    expect(server(fatal(1) + klog('I', 3, 'bye')).alarms()).toMatchObject([{ state: 'unknown' }]);
  });

  test('a minute after the start is no failure to start', () => {
    expect([30, 90].map((second) => titles(server(start(0) + fatal(second)))[0])).toEqual([
      'apiserver crashed at its start: out of luck',
      'apiserver crashed: out of luck',
    ]);
  });

  test('quotes the error just before it, unless that is old, routine or the same', () => {
    const before = (line) =>
      server(line + fatal(100))
        .alarms()[0]
        .details.join();

    expect(before(error('odd widget')(90))).toContain('Its last error before: odd widget');
    for (const line of [error('odd widget')(60), error('context canceled')(90), error('out of luck')(90)]) {
      expect(before(line)).not.toContain('last error');
    }
  });

  test('by SIGQUIT was asked for by someone', () => {
    const dump = 'SIGQUIT: quit\nPC=0x4 m=0 sigcode=0\n\ngoroutine 0 [idle]:\nruntime.futex()\n\t/a/b.s:1 +0x21\n';

    expect(server(idle(0, 60) + dump).alarms()).toMatchObject([
      { title: 'apiserver crashed: SIGQUIT, with a goroutine dump', advice: expect.stringContaining('find out who') },
    ]);
  });

  test('of a client that starts before the apiserver is routine, if it then comes up', () => {
    const gaveUp = (second) =>
      error('"command failed" err="Get \\"https://10.0.0.1:6443/api/v1/pods\\": connection refused"')(second);
    const withServer = (from, words = gaveUp) =>
      kinds(logs({ apiserver: start(from) + idle(from, 900), scheduler: words(305) + ready(310) }));

    expect([withServer(300), withServer(0).length]).toEqual([[], 1]);
    expect(withServer(300, error('"command failed" err="no widget"'))).toEqual(['start-failed']);
  });

  test('that a rule excuses is still an alarm if the program never comes up', () => {
    const failure = fatal(1, "failed to initialize top level QOS containers: root container [kubepods] doesn't exist");

    expect(kinds(logs({ kubelet: failure }))).toEqual(['start-failed']);
    expect(kinds(logs({ kubelet: failure + ready(9) + idle(10, 90) }))).toEqual([]);
  });

  test("of a workload is a note, and of three in a row a warning that is not the platform's", () => {
    const crashes = (count) => logs({ apiserver: idle(), web: during(100, 100 + (count - 1) * 60, fatal, 60) });

    expect(crashes(2).incidents()).toMatchObject([{ severity: 'info' }]);
    expect(crashes(3).incidents()).toMatchObject([{ severity: 'warning', component: 'workload' }]);
    expect(titles(logs({ apiserver: idle(), web: start(0) + stop(100) + start(110) }))).toEqual([]);
  });

  test('in a loop goes on until the program has outlived its usual run', () => {
    const loop = (count, end) =>
      during(60, count * 60, (second) => fatal(second) + start(second + 1), 60) + idle(end, end);
    const stateOf = (count, end) => server(start(0) + loop(count, end)).alarms()[0].state;

    expect([stateOf(3, 250), stateOf(2, 190), stateOf(3, 400)]).toEqual(['ongoing', 'unknown', 'recovered']);
  });
});

test('a process that vanished was away since its last line', () => {
  const apiserver = start(0) + idle(10, 100) + start(200);

  expect(told(logs({ apiserver, scheduler: idle() + during(105, 190, refused) }))).toHaveLength(1);
});

describe('systemd', () => {
  const says = (line) => journal('systemd[1]', 10, line);
  const from = (program, line = 'idle') => journal(`${program}[7]`, 9, klog('I', 9, line));

  test.each([
    ['a unit by its description', from('kube-apiserver') + says('Stopping Kubernetes API Server...'), 1],
    ['a unit by its name', from('vault') + from('cron') + exited(10, 'vault'), 1],
    ['a unit that exits cleanly', from('kubelet') + exited(10, 'kubelet', '0/SUCCESS'), 1],
    ['nothing when it stops another unit', from('kubelet') + says('Stopping backup.service...'), 0],
    ["nothing when a container's scope goes", from('crio') + says('Stopping crio-4f2a.scope...'), 0],
    ['nothing in the words of another program', from('kubelet') + from('cron', 'Stopping kubelet'), 0],
    ['no kernel', journal('kernel', 9, 'eth0: link up') + exited(10, 'backup'), 0],
    ['no program that goes on', from('kubelet') + exited(10, 'backup') + kubelet(11, 'I', 'idle'), 0],
    ['neither of two that log no more', from('kubelet') + from('cron') + exited(10, 'backup'), 0],
  ])('ends %s', (_, text, count) => {
    expect(titles(logOf(text))).toHaveLength(count);
  });

  test('does not order the end of a unit by starting it', () => {
    expect(kinds(logOf(from('kubelet') + says('Started Kubernetes Kubelet.') + exited(11)))).toEqual(['unit-failed']);
  });

  test("gives a program's last error for its exit only if that came just before and is not routine", () => {
    const after = (second, message) =>
      titles(logOf(kubelet(second, 'E', message) + kubelet(9, 'I', 'idle') + exited(10)))[0];

    expect(after(8, 'odd widget')).toBe('kubelet exited with an error, last logging: odd widget');
    expect([after(2, 'odd widget'), after(8, 'context canceled')].join()).not.toContain('last logging');
  });

  test('counts a start that timed out and the kill after it once', () => {
    const timedOut = journal('systemd[1]', 9, 'kubelet.service: start operation timed out. Terminating.');

    expect(logOf(kubelet(1, 'I', 'idle') + timedOut + exited(10)).findings()).toMatchObject([{ count: 1 }]);
  });

  test('may call a unit anything, if its process comes back with another id', () => {
    const cron = (second) => journal('cron[9]', second, klog('I', second, 'tick'));
    const text = (last, pid) =>
      kubelet(last, 'E', 'odd') + cron(9) + exited(10, 'node-agent') + cron(11) + kubelet(12, 'I', 'idle', pid);

    expect(kinds(logOf(text(8, 8)))).toEqual(['start-failed']);
    expect([kinds(logOf(text(8, 7))), kinds(logOf(text(2, 8)))]).toEqual([[], []]);
    expect(kinds(logOf(kubelet(9, 'E', 'odd') + exited(10, 'node-agent')))).toEqual(['start-failed']);
  });

  test("speaks of its own host's programs only", () => {
    const text = kubelet(9, 'I', 'idle').replace('cp-1', 'worker-1') + kubelet(9, 'I', 'idle') + exited(10);

    expect(titles(logOf(text))).toEqual([expect.stringContaining('kubelet on cp-1 exit')]);
  });

  test("stops every program at a reboot, and none when a pod's slice goes", () => {
    const after = (line) => titles(logOf(kubelet(1, 'I', 'idle') + journal('systemd[1]', 5, line)));

    expect(after('System is rebooting.')).toEqual(['kubelet shut down on request']);
    expect(after('Stopping kubelet.slice...')).toEqual([]);
  });

  test('can stop a unit any number of times without that being a loop', () => {
    const run = (second) =>
      kubelet(second, 'I', '"Kubelet version"') + journal('systemd[1]', second + 50, 'Stopping kubelet.service...');

    expect(logOf(during(0, 300, run, 60)).incidents()).toMatchObject([
      { severity: 'info', title: expect.not.stringContaining('loop') },
    ]);
  });
});

describe('the errors of a start', () => {
  const noNetwork = (from) => during(from, from + 160, error('"Failed to create sandbox" err="no network yet"'), 10);

  test("are excused by a start of their own host's runtime, and not of another host's", () => {
    const on = (host) =>
      kinds(
        logs({ [`${host}/containerd`]: klog('I', 100, 'starting containerd'), 'w1/kubelet': idle() + noNetwork(101) }),
      );

    expect([on('w1'), on('w2')]).toEqual([[], ['pod-sandbox']]);
  });

  test('may come just before the line that says that it went well', () => {
    const after = (second) => kinds(server(idle() + during(100, 110, dial) + ready(second)));

    expect([after(108), after(125)]).toEqual([[], ['etcd-unreachable']]);
  });

  test('are excused through a restart, but not while a program stays away for long', () => {
    const back = (second) =>
      kinds(logs({ apiserver: stop(100) + start(second), scheduler: idle() + during(101, second, refused, 5) }));

    expect([back(600), back(800).length]).toEqual([[], 1]);
  });

  test('are excused by a SIGTERM as by any orderly stop', () => {
    const term = etcdLine(100, 'received signal; shutting down', { signal: 'terminated' });

    expect(kinds(logs({ etcd: term, apiserver: idle() + during(101, 120, dial) }))).toEqual([]);
  });
});

describe('a host that boots', () => {
  const version = (second, pid) => kubelet(second, 'I', '"Kubelet version" kubeletVersion="v1.30.2"', pid);
  const systemd = (second, text) => journal('systemd[1]', second, text);
  const linux = (host) => journal('kernel', 700, 'Linux version 6.1.0', host);
  const BANNER = '-- Boot 0c5e1f0a7d2b4c6e8f9a1b3c5d7e9f01 --\n';
  const started = systemd(710, 'Started kubelet.service.');
  const toldAfter = (text) =>
    logs({ journal: version(0, 7) + kubelet(600, 'I', 'idle') + text + version(711, 9) + kubelet(900, 'I', 'idle', 9) })
      .incidents()
      .map(({ severity, title }) => `${severity !== 'info'} ${title}`);

  test.each([
    ["by the journal's banner", BANNER + started, /^true The host of kubelet rebooted with no shutdown/],
    ["by the kernel's first line", linux() + started, /^true The host of kubelet rebooted/],
    ['in a log that has no line of systemd', BANNER, /^false The host of kubelet rebooted/],
    ['after a shutdown', systemd(601, 'Stopping kubelet.service...') + BANNER + started, /^false kubelet restarted/],
    ['but another', linux('cp-2') + started, /^false kubelet restarted with no shutdown/],
  ])('%s', (_, text, expected) => {
    expect(toldAfter(text)).toEqual([expect.stringMatching(expected)]);
  });
});

test("a watchdog's timeout and the exit that follows are one", () => {
  const watchdog = journal('systemd[1]', 100, 'kubelet.service: Watchdog timeout (limit 30s)!');

  expect(told(logs({ journal: kubelet(0, 'I', 'idle') + watchdog + exited(101, 'kubelet', '6/ABRT') }))).toEqual([
    ['systemd saw kubelet exit once (Watchdog timeout)'],
  ]);
});

describe('a unit that was stopped', () => {
  const alarmsWith = (program, until, after = '') => {
    const stopped =
      journal(`${program}[7]`, 0, klog('I', 0, 'idle')) + journal('systemd[1]', 100, `Stopping ${program}`);
    return told(logs({ journal: stopped + after + journal('cron[9]', until, 'hourly') })).flat();
  };

  test.each(['kubelet', 'k3s'])('is an alarm if it is %s, and its host goes on for long without it', (program) => {
    expect(alarmsWith(program, 800)).toEqual([`${program} shut down on request, and was not started again`]);
  });

  test('is none if the log ends soon, if it is a runtime, or if it then failed to start', () => {
    expect(alarmsWith('kubelet', 600)).toEqual([]);
    expect(alarmsWith('containerd', 800)).toEqual([]);
    expect(alarmsWith('kubelet', 900, kubelet(200, 'F', 'out of luck', 8) + exited(200))).toEqual([
      'kubelet crashed: out of luck',
    ]);
  });
});

test.each(['kubelet', 'containerd', 'etcd', 'k3s'])('that systemd gave up on %s follows from its exit', (unit) => {
  const lines = [
    journal(`${unit}[7]`, 100, 'panic: out of luck'),
    exited(100, unit),
    journal('systemd[1]', 103, `${unit}.service: Start request repeated too quickly.`),
  ];

  expect(chains(logs({ journal: lines.join('') }))).toEqual(['crash > unit-failed']);
});

test.each([
  ['unexpected EOF', 'etcd-corrupt'],
  ['file too large', 'host-limit'],
  ['no space left on device', 'disk-full'],
  ['permission denied', 'crash'],
])('an etcd that cannot read its log for %s has %s', (error, kind) => {
  const etcd = etcdLine(1, 'failed to read WAL, cannot be repaired', { level: 'fatal', error });

  expect(kinds(logs({ etcd }))).toEqual([kind]);
});
