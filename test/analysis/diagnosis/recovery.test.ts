// Whether trouble is over, and which lines are more of the same.

import { describe, expect, test } from 'vitest';
import { logOf } from '../support';
import { during, etcdLine, klog } from './example-lines';
import { chains, error, exited, facts, fatal, idle, journal, kinds, kubernetesEvent, logs } from './scenes';
import { dial, docker, kubelet, ready, refused, start, timeout, webhook } from './scenes';

describe('a controller that backs off', () => {
  const denied = error(
    'Sync csr-a failed with : recognized csr "csr-a" as [nodeclient] but subject access review was not approved',
  );
  const early = [10, 20, 41, 82, 164, 328, 655].map(denied).join('');
  const logWith = (later) => logs({ 'kube-controller-manager': early + later.map(denied).join('') + idle(3400, 3500) });

  test('is still failing while it retries every 1,000 seconds', () => {
    expect(logWith([1309, 2309, 3309]).alarms()).toMatchObject([{ state: 'ongoing', episodes: { length: 1 } }]);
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

test.each([
  ['10.3ms', 'etcd-errors'],
  ['12.5s', 'etcd-slow > etcd-errors'],
])('a defragmentation of %s beside timeouts gives %s', (took, chain) => {
  const etcd = etcdLine(100, 'finished defragmenting directory', { level: 'info', took });

  expect(chains(logs({ etcd, apiserver: idle() + during(100, 105, error('etcdserver: request timed out')) }))).toEqual([
    chain,
  ]);
});

test('a node that runs out of memory explains its own NotReady, and no other', () => {
  const oom = kubernetesEvent(100, 'SystemOOM', 'System OOM encountered, victim process: java, pid: 9').replace(
    '{"kind":"Pod","namespace":"shop","name":"web"}',
    '{"kind":"Node","name":"w1"}',
  );
  const chainsFor = (node) =>
    chains(
      logs({
        events: oom,
        'kube-controller-manager': idle() + klog('I', 150, `Node ${node} status is now: NodeNotReady`),
      }),
    );

  expect([chainsFor('w1'), chainsFor('w2').sort()]).toEqual([
    ['out-of-memory > node-not-ready'],
    ['node-not-ready', 'out-of-memory'],
  ]);
});

test('two lines of an unknown error are too few for a possible cause, though it has more', () => {
  const odd = error('the widget index is odd');
  const possiblyWith = (...seconds) =>
    logs({ kubelet: idle() + seconds.map(odd).join('') + during(305, 330, refused) + odd(1500) }).alarms()[0].possibly;

  expect([possiblyWith(300, 328).length, possiblyWith(300, 315, 328).length]).toEqual([0, 1]);
});

test('calls that failed open are not counted as rejected', () => {
  const apiserver =
    idle() + during(100, 107, webhook('connection refused', 'open')) + webhook('connection refused')(108);
  const [{ title, details }] = logs({ apiserver }).alarms();

  expect(title).toContain('Failed closed: a.example.com (1 of 9 calls');
  expect(details).toContain('Another 8 calls failed open, and those requests went ahead.');
});

test('sandboxes that are created again follow from a pod network that fails', () => {
  const again = (second) => klog('I', second, '"No ready sandbox for pod can be found" pod="shop/web"');
  const failed = error('RunPodSandbox from runtime service failed: no IP addresses available');

  expect(chains(logs({ kubelet: idle() + during(100, 900, (at) => failed(at) + again(at + 1), 20) }))).toEqual([
    'pod-sandbox > pod-sandbox',
  ]);
});

test.each([
  ['storageclasses.storage.k8s.io', 'Compare their versions'],
  ['cronjobs.batch', 'Compare their versions'],
  ['volumesnapshots.snapshot.storage.k8s.io', 'its CRD is gone'],
  ['widgets.example.com', 'its CRD is gone'],
])('for a missing %s the advice is: %s', (resource, advice) => {
  const missing = error(`failed to list *v1.Thing: the server could not find the requested resource (get ${resource})`);

  expect(logs({ scheduler: idle() + during(100, 900, missing, 10) }).alarms()[0].advice).toContain(advice);
});

test.each([
  [
    'dockerd',
    'Error getting v2 registry: Get "https://localhost:5000/v2/": http: server gave HTTP response to HTTPS client',
  ],
  ['kubelet', '"Could not set up iptables canary" err="can\'t initialize ip6tables table nat: Table does not exist"'],
])('what %s logs for ever on a healthy host is no alarm: %s', (input, message) => {
  expect(kinds(logs({ [input]: idle() + during(100, 900, error(message), 10) }))).toEqual([]);
});

test.each([
  ['systemd', 'containerd.service: systemd-oomd killed 14 process(es) in this unit.', 'out-of-memory'],
  ['kubelet', '"kubelet nodes not sync"', 'node-unregistered'],
  ['kernel', 'unregister_netdevice: waiting for eth0 to become free. Usage count = 1', 'error-burst'],
])('%s is heard when it goes on saying %s', (input, message, kind) => {
  const log = logs({ [input]: klog('I', 0, 'idle') + during(100, 900, (second) => klog('I', second, message), 10) });

  expect(log.incidents()).toMatchObject([{ kind }]);
});

test.each([
  [5, []],
  [10, ['handler-timeout']],
])('%i clients that hang up, with four lines each, give %j', (count, expected) => {
  const hangUp = (second) => [0, 1, 2, 3].map((at) => timeout(second + at / 1000)).join('');

  expect(kinds(logs({ apiserver: idle(0, 90) + during(100, 95 + count * 5, hangUp, 5) }))).toEqual(expected);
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

test('a unit whose start timed out is not said to have exited', () => {
  const text =
    kubelet(99, 'E', 'still waiting') +
    journal('systemd[1]', 100, 'kubelet.service: start operation timed out. Terminating.');

  expect(logOf(text).alarms()[0].title).toBe('kubelet did not start in time, last logging: still waiting');
});
