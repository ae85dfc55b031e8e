// Whether trouble is over, and which lines are more of the same.

import { describe, expect, test } from 'vitest';
import { logOf } from '../support';
import { during, klog } from './example-lines';
import { docker, error, facts, idle, journal, kinds, kubelet, logs, refused } from './scenes';

describe('a controller that backs off', () => {
  const denied = error(
    'Sync csr-a failed with : recognized csr "csr-a" as [nodeclient] but subject access review was not approved',
  );
  const early = [10, 20, 41, 82, 164, 328, 655].map(denied).join('');
  const logWith = (later) => logs({ 'kube-controller-manager': early + later.map(denied).join('') + idle(3400, 3500) });

  test('is still failing while it retries every 1,000 seconds', () => {
    expect(logWith([1309, 2309, 3309]).alarms()).toMatchObject([{ state: 'ongoing', episodes: { length: 1 } }]);
  });

  test('is still failing while its waits double, from milliseconds on, with two lines for each', () => {
    const retries = Array.from({ length: 17 }, (_, at) => denied(10 + 0.005 * 2 ** at).repeat(2)).join('');

    expect(logs({ 'kube-controller-manager': retries + idle(340, 600) }).alarms()).toMatchObject([
      { state: 'ongoing', episodes: { length: 1 } },
    ]);
  });

  test('is not, if the lines keep no such rhythm, but they still belong to the incident', () => {
    const log = logWith([1500, 2300]);

    expect(log.alarms()).toMatchObject([{ state: 'recovered', episodes: { length: 3 } }]);
    expect(log.diagnosis().problems.unexplained).toBe(0);
  });
});

describe("the removal of a pod's folder", () => {
  const uid = '7d6b63ba-da80-4a8d-99f6-5ab46584a6d2';
  const loop = error(`"Error syncing pod" err="CrashLoopBackOff: back-off 5m0s pod=web_shop(${uid})" pod="shop/web"`);
  const registry = error('PullImage failed: Head "https://r.example.com/v2/a": connect: connection refused');
  const stateWith = (lineAt, gone) =>
    logs({
      kubelet:
        idle(0, 90) +
        during(100, 400, lineAt, 10) +
        klog('I', 404, `"Cleaned up orphaned pod volumes dir" podUID="${gone}"`),
    }).alarms()[0].state;

  test('ends its crash loop, and nothing else', () => {
    const other = uid.replace('7d', '00');

    expect([stateWith(loop, uid), stateWith(loop, other)]).toEqual(['recovered', 'ongoing']);
  });

  test('does not end trouble that names no pod', () => {
    const unnamed = error('Pull image failed: pull access denied');

    expect([stateWith(unnamed, uid), stateWith(registry, uid)]).toEqual(['ongoing', 'ongoing']);
  });
});

test.each([
  ['sdc', []],
  ['sda1', ['disk-failing']],
])('a file system that turns read-only as %s is unmounted gives %j', (device, expected) => {
  const unmounted = klog(
    'I',
    100,
    `EXT4-fs error (device ${device}): ext4_put_super:1196: Couldn't clean up the journal`,
  );
  const kernel = unmounted + klog('I', 100.001, 'EXT4-fs (sdc): Remounting filesystem read-only');

  expect(kinds(logs({ kernel, kubelet: idle() }))).toEqual(expected);
});

test.each([
  ['keepalived', '(VI_1) Entering FAULT STATE', '(VI_1) Entering BACKUP STATE'],
  ['chronyd', "Can't synchronise: no selectable sources", 'Selected source 10.0.0.1'],
])("%s's fault lasts until it says otherwise", (input, fault, success) => {
  const stateWith = (last) => logs({ [input]: klog('I', 100, fault) + last, kubelet: idle() }).incidents()[0].state;

  expect([stateWith(''), stateWith(klog('I', 400, success))]).toEqual(['unknown', 'recovered']);
});

test.each([
  [0, 'info apiserver-unreachable ongoing', true],
  [300, 'info routine recovered', false],
])('the errors of a start are not called usual until they have stopped: %i s later', (later, fact, isTooSoon) => {
  const log = logs({ kubelet: klog('I', 0, 'Kubelet version') + during(1, 5, refused) + idle(5, 5 + later) });

  expect([facts(log), log.diagnosis().isTooSoon]).toEqual([[fact], isTooSoon]);
});

test.each([
  [200, 'info'],
  [400, 'warning'],
])('expired tokens that came for %i s, long ago, are %s', (length, severity) => {
  const expired = error('"Unable to authenticate the request" err="[invalid bearer token, Token has expired.]"');

  expect(logs({ apiserver: idle() + during(100, 100 + length, expired, 10) }).incidents()).toMatchObject([
    { severity },
  ]);
});

test.each([
  ['kube-proxy', 'recovered'],
  ['other', 'ongoing'],
])("kube-proxy's trouble, once %s has filled its caches, is %s", (input, state) => {
  const texts = { 'kube-proxy': idle(0, 90) + during(100, 200, refused), other: '' };
  texts[input] += klog('I', 201, 'Caches are synced for service config');

  expect(logs(texts).alarms()).toMatchObject([{ state }]);
});

test.each([
  ['Stop pulling image r.example.com/a:1: Status: Downloaded newer image', 'recovered'],
  ['PullImage "r.example.com/a:1" returns image reference "sha256:0a"', 'recovered'],
  ['Stop pulling image other.example.com/a:1: Status: Downloaded newer image', 'ongoing'],
])("a registry's trouble after %s is %s", (line, state) => {
  const failed = error('"Error syncing pod" err="Head https://r.example.com/v2/a: connection refused" pod="shop/web"');
  const backOff = error('"Error syncing pod" err="failed with ImagePullBackOff" pod="shop/web"');

  expect(
    logs({
      kubelet: idle(0, 90) + during(100, 200, (at) => failed(at) + backOff(at + 1), 10) + klog('I', 205, line),
    }).alarms(),
  ).toMatchObject([{ state }]);
});

test('a node that is removed as it turns NotReady was scaled down', () => {
  const lines =
    klog('I', 100, 'Node w1 status is now: NodeNotReady') +
    klog('I', 110, 'Node w1 event: Removing Node w1 from Controller');

  expect(facts(logs({ 'kube-controller-manager': idle() + lines }))).toEqual(['info node-not-ready recovered']);
});

test.each([
  ['-- Boot 0c5e1f0a7d2b4c6e8f9a1b3c5d7e9f01 --\n', []],
  ['', ['runtime-down']],
])('a runtime that goes half a minute before its kubelet is stopped, with %j next, gives %j', (banner, expected) => {
  const text =
    during(0, 570, (second) => kubelet(second, 'I', 'idle'), 30) +
    during(600, 629, (second) => journal('kubelet[7]', second, docker(second))) +
    journal('systemd[1]', 630, 'Stopping kubelet.service...') +
    banner +
    kubelet(700, 'I', 'Kubelet version') +
    kubelet(1800, 'I', 'idle');

  expect(kinds(logOf(text))).toEqual(expected);
});

test.each([
  ['w1', []],
  ['w2', ['node-not-ready']],
])('w1 turns NotReady a minute after the autoscaler removes %s', (node, expected) => {
  const log = logs({
    'cluster-autoscaler': klog('I', 100, `Scale-down: removing empty node "${node}"`),
    'controller-manager': idle() + klog('I', 160, 'Node w1 status is now: NodeNotReady'),
  });

  expect(kinds(log)).toEqual(expected);
});

test.each([
  ['unknown', 'w2'],
  ['recovered', 'w1'],
])("a kernel's panic on w1 is %s once %s has booted", (state, host) => {
  const log = logs({
    journal:
      journal('kernel', 100, 'Kernel panic - not syncing: Fatal machine check', 'w1') +
      journal('kernel', 400, 'Linux version 6.8.0', host),
    'controller-manager': idle() + klog('I', 150, 'Node w1 status is now: NodeNotReady'),
  });

  expect(log.alarms()).toMatchObject([{ kind: 'kernel-crash', state, effects: ['Node w1 became NotReady'] }]);
});

test.each([
  ['recovered', 'no run that failed', ''],
  ['ongoing', 'the runs that failed too', 'Serving securely on [::]:10259'],
])('a crash loop is %s if the last run serves, as %s did', (state, _, before) => {
  const run = (second, ...lines) =>
    ['Generated self-signed cert', ...lines].map((text) => klog('I', second, text)).join('');
  const failed = (second) => run(second, before) + klog('E', second + 0.5, '"command failed" err="no such plugin"');

  expect(
    logs({ scheduler: during(0, 40, failed, 20) + run(60, 'Serving securely on [::]:10259') }).alarms(),
  ).toMatchObject([{ state }]);
});

test.each([
  ['coredns', true],
  ['web', false],
])('unknown errors of %s that still come leave a problem open: %s', (input, isOpen) => {
  const log = logs({ apiserver: idle(0, 200), [input]: during(100, 200, error('the widget index is odd'), 5) });

  expect(log.diagnosis().hasOpenProblems).toBe(isOpen);
});

test.each([
  ['unknown', 100],
  ['ongoing', 1720],
])('a Service outside its range is %s if it was last said at %i s', (state, last) => {
  const outside = error(
    'the cluster IP [IPv4]:10.96.0.9 for service web/shop is not within the service CIDR 10.112.0.0/16; please recreate',
  );

  expect(logs({ apiserver: idle() + during(100, last, outside, 180) }).alarms()).toMatchObject([
    { state, title: expect.stringMatching(/CIDR 10.112.0.0\/16$/) },
  ]);
});
