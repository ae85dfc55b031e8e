// Whether trouble is worth an alarm, and whether it is over.

import { describe, expect, test } from 'vitest';
import { breakFor } from '../../../src/analysis/diagnosis/stretches';
import { SECOND } from '../../../src/model/time';
import { whatWasFound } from '../../../src/reports/findings';
import { accessLine, during, etcdLine, klog } from './example-lines';
import { dial, error, etcdTimeout, facts, handshake, idle, journal, kinds, leaseLost, logs } from './scenes';
import { noSpace, quota, ready, refused, start, stop, timeout } from './scenes';

const noSandbox = error('"Failed to create sandbox" err="no network yet"');
const throttled = error('the server has received too many requests and has asked us to try again later');
const kubeletStart = (second) => klog('I', second, '"Kubelet version"');

describe('an alarm', () => {
  test.each([
    ['a few lines that fill a short paste', true, { apiserver: during(0, 10, timeout, 5) }],
    ['a few lines in a small part of it', false, { apiserver: timeout(0) + timeout(2) + idle(30, 30) }],
    [
      'lines that fill a long log, and are too few for its length',
      false,
      { apiserver: during(0, 70, etcdTimeout, 21) },
    ],
    ['enough lines at one instant', true, { apiserver: idle() + throttled(100).repeat(10) }],
    ['enough lines, but never within a minute', false, { apiserver: during(0, 1800, throttled, 30) }],
    ['rare retries that never stop', true, { kubelet: during(0, 1800, refused, 200) }],
    ['four rare retries', false, { kubelet: idle() + during(100, 850, refused, 250) }],
    [
      'retries in a paste with no times',
      true,
      { apiserver: idle(), kubelet: 'Cannot connect to the Docker daemon at unix:///var/run/docker.sock\n'.repeat(3) },
    ],
    [
      'a few seconds of retries that fill the log',
      true,
      { apiserver: idle(0, 104), kubelet: during(100, 104, refused) },
    ],
    ['the same after quiet', false, { kubelet: idle(0, 90) + during(100, 104, refused) }],
    ['the same from a workload', false, { apiserver: idle(0, 104), web: during(100, 104, refused) }],
    [
      'the same from a program that has only just started',
      false,
      { apiserver: idle(0, 104), kubelet: during(100, 104, handshake) + ready(104) },
    ],
  ])('for %s: %s', (_, isAlarm, texts) => {
    expect(kinds(logs(texts))).toHaveLength(Number(isAlarm));
  });

  test('needs more than a routine line that has a grave word', () => {
    const after = (what) => kinds(logs({ kubelet: error(`${what}: input/output error`)(1) }));

    expect([after('Failed to get system container stats'), after('No widget')]).toEqual([[], ['error-burst']]);
  });
});

describe('a start or a shutdown excuses', () => {
  test.each([
    [
      "pods' trouble that begins half a minute later",
      true,
      { kubelet: kubeletStart(100) + during(130, 280, noSandbox, 10) },
    ],
    ['other trouble that begins so late', false, { apiserver: start(100) + during(130, 150, dial) }],
    [
      "a static pod's errors, if it is the kubelet's",
      true,
      { kubelet: kubeletStart(100), scheduler: during(101, 160, refused) },
    ],
    [
      "a kubelet's errors, if systemd has just started it",
      true,
      {
        journal: journal('systemd[1]', 100, 'Started Kubernetes Kubelet.'),
        'cp-1/kubelet': during(101, 260, noSandbox, 10),
      },
    ],
    ["others' errors, if it is the scheduler's", false, { scheduler: start(100), apiserver: during(101, 130, dial) }],
    [
      'errors in a short run that is stopped in order',
      true,
      { apiserver: start(100) + during(101, 112, dial) + stop(125) },
    ],
  ])('%s: %s', (_, isExcused, texts) => {
    expect(kinds(logs({ 'kube-proxy': idle(), ...texts }))).toHaveLength(Number(!isExcused));
  });

  test('errors that go on to the end of the log only if it is a shutdown', () => {
    const after = (line) => kinds(logs({ apiserver: line(100) + during(101, 130, dial) }));

    expect([after(stop), after(start)]).toEqual([[], ['etcd-unreachable']]);
  });
});

describe('the state', () => {
  const stateOf = (texts) => logs(texts).alarms()[0].state;

  test('of a full disk does not follow from a write to the apiserver', () => {
    expect(stateOf({ kubelet: during(100, 130, noSpace), apiserver: accessLine(132, 'PUT', 'leases/a', 3) })).toBe(
      'ongoing',
    );
  });

  test('of a loop of exits does not follow from the good start of its last run', () => {
    const run = (second) =>
      leaseLost(second) + start(second + 1) + klog('I', second + 9, 'successfully acquired lease a/b');

    expect(stateOf({ scheduler: during(100, 220, run, 60) })).toBe('ongoing');
  });

  test('of a shutdown is ongoing while clients still fail', () => {
    expect(facts(logs({ apiserver: stop(100), scheduler: idle(0, 90) + during(101, 220, refused) }))).toEqual([
      'error shutdown ongoing',
    ]);
  });

  test.each([
    ['is unknown', 'unknown', {}],
    ['is unknown, also if a program died of it and is back', 'unknown', { scheduler: leaseLost(150) + ready(155) }],
    [
      'is unknown, also if another effect may be over',
      'unknown',
      { 'controller-manager': error('Node w1 status is now: NodeNotReady')(150) },
    ],
    ['is ongoing if a program died of it and is not back', 'ongoing', { scheduler: leaseLost(150) }],
  ])('of a cause that has fallen silent while its effect goes on %s', (_, state, texts) => {
    const log = logs({ apiserver: idle(0, 90) + during(100, 200, quota) + during(101, 230, timeout), ...texts });

    expect(facts(log)).toEqual([`error etcd-quota ${state}`]);
  });

  test('of a cause that may be over is ongoing while its effect is', () => {
    expect(stateOf({ apiserver: during(100, 200, quota) + during(101, 207, timeout) })).toBe('ongoing');
  });
});

describe('the usual gap between lines', () => {
  const usualOf = (gaps) => breakFor(Float64Array.from(gaps, (gap) => gap * SECOND)).usualGap / SECOND;
  const bursts = (lull, lines = Array(9).fill(1)) =>
    Array(6)
      .fill([...lines, lull])
      .flat();

  test('is that between bursts, if clients could retry so seldom', () => {
    expect([usualOf(bursts(20)), usualOf(bursts(40))]).toEqual([20, 1]);
  });

  test('counts a flood as one line a second', () => {
    expect(usualOf([...Array(150).fill(0.01), 5, 5, 5])).toBe(5);
  });
});

test('trouble that stays just under its rate is an alarm once it has lasted for ten minutes', () => {
  const late = error('leader failed to send out heartbeat on time');
  const alarmsOf = (seconds, step) => logs({ etcd: idle() + during(100, 100 + seconds, late, step) }).alarms().length;

  expect([alarmsOf(600, 10), alarmsOf(590, 10), alarmsOf(600, 20)]).toEqual([1, 0, 0]);
});

test.each([
  ['has only just begun', 1770, 'No lasting fault'],
  ['was soon over', 100, 'Nothing wrong'],
])('the verdict on trouble that %s', (_, from, verdict) => {
  const unmounted = error('MountVolume.SetUp failed for volume "tls" : secret "tls" not found');

  expect(whatWasFound(logs({ kubelet: idle() + during(from, from + 30, unmounted, 10) }).diagnosis())).toBe(verdict);
});

test.each([
  ['in mid-run', 600, ['node-not-ready']],
  ['as the first node joins', 2, []],
])('all nodes are NotReady %s', (_, second, expected) => {
  const zone = klog('I', 1, '"Initializing eviction metric for zone"');
  const down = klog('I', second, '"Controller detected that all Nodes are not-Ready. Entering master disruption mode"');
  const incidents = logs({ 'controller-manager': zone + down + idle(700) }).incidents();

  expect(incidents.map(({ kind }) => kind)).toEqual(expected);
});

test.each([
  [40, ['etcd-no-leader']],
  [20, []],
])('an election that follows the shutdown of a member, and goes on for %i s until the log ends', (length, expected) => {
  const stopped = etcdLine(100, 'received signal; shutting down');
  const elections = during(
    101,
    101 + length,
    (second) => etcdLine(second, '3 is starting a new election at term 9'),
    2,
  );

  expect(kinds(logs({ 'etcd-1': etcdLine(0, 'idle') + elections, 'etcd-2': stopped }))).toEqual(expected);
});
