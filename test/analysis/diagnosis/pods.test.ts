// What explains the trouble of a pod, and what a pod's own log explains.

import { describe, expect, test } from 'vitest';
import { clockAt, during, klog } from './example-lines';
import { chains, crashLoop, error, idle, journal, kinds, kubelet, logs, noSpace, refused, told } from './scenes';

const UID = '02a03f94-683a-47ad-bf7b-3c7003f38766';
const OTHER_UID = '7c1f0e52-9a3b-4c1d-8e2f-0a1b2c3d4e5f';
const syncFailed = (err, pod = 'shop/web', uid = UID) =>
  `"Error syncing pod" err="${err}" pod="${pod}" podUID="${uid}"`;
const backOff = (container, pod) =>
  error(
    syncFailed(
      `with CrashLoopBackOff: back-off 1m20s restarting failed container=${container} pod=${pod}_a(1)`,
      `a/${pod}`,
    ),
  );
const all =
  (...lines) =>
  (second) =>
    lines.map((line) => line(second)).join('');

describe('a pod that fails while its host is out of disk', () => {
  test.each([
    [1, 'with ErrImagePull: unexpected end of the layer'],
    [2, 'with ErrImagePull: r.example.com/web:9: not found'],
    [1, 'with CreateContainerConfigError: failed to sync the cache'],
    [2, 'with CreateContainerConfigError: secret db not found'],
  ])('makes %i alarms with it: %s', (count, err) => {
    expect(kinds(logs({ kubelet: during(100, 400, all(noSpace, error(syncFailed(err))), 10) }))).toHaveLength(count);
  });
});

describe('volumes', () => {
  const mountFailed = (why, uid = UID) =>
    `MountVolume.SetUp failed for volume "pv-1" pod "web" (UID: "${uid}") : ${why}`;
  const waiting = (uid) => syncFailed('unmounted volumes=[data], unattached volumes=[]', 'shop/web', uid);
  const fromKubelet = (message) => (second) => kubelet(second, 'E', message);
  const nfs = (second) => journal('kernel', second, 'nfs: server 10.0.0.40 not responding, timed out');
  const withNfs = (...lines) => logs({ journal: during(100, 900, all(nfs, ...lines), 40) });

  test('a dead NFS server explains the mounts that time out, and the pods that wait for them', () => {
    const mount = fromKubelet(mountFailed('mount failed: exit status 32 mount.nfs: Connection timed out'));

    expect(kinds(withNfs(mount, fromKubelet(waiting(UID))))).toHaveLength(1);
    expect(kinds(withNfs(mount, fromKubelet(waiting(OTHER_UID))))).toHaveLength(2);
  });

  test('it explains no other pod, unless the runtime is seen to hang too', () => {
    const loop = fromKubelet(syncFailed('with CrashLoopBackOff: back-off 5m0s'));

    expect(kinds(withNfs(loop))).toHaveLength(2);
    expect(kinds(withNfs(fromKubelet('container runtime is down'), loop))).toHaveLength(1);
  });

  test.each([
    ['ebs-csi-node-a', 'driver name ebs.csi.aws.com not found in the list of registered CSI drivers', 1],
    ['ebs-csi-node-a', 'rpc error: code = Unavailable desc = dial unix /csi/csi.sock: connect: connection refused', 1],
    ['ebs-csi-node-a', 'secret "tls" not found', 2],
    ['ebs-csi-controller-a', 'driver name ebs.csi.aws.com not found in the list of registered CSI drivers', 2],
  ])('a crash loop of %s, and a mount that fails with %s, make %i alarms', (pod, why, count) => {
    const lines = all(backOff('plugin', pod), error(mountFailed(why, OTHER_UID)));

    expect(kinds(logs({ kubelet: during(100, 400, lines, 10) }))).toHaveLength(count);
  });

  test("the controller's failure to attach one is what the node and its pod wait for, between retries too", () => {
    const attach = error(
      'AttachVolume.Attach failed for volume "pv-1" : rpc error: desc = call: Not authorized to attach it',
    );
    const unattached = error(
      `Volume not attached according to node status for volume "pv-1" pod "web" (UID: "${UID}")`,
    );
    const log = logs({
      'controller-manager': during(100, 130, attach, 5) + during(250, 1500, attach, 122),
      kubelet: during(100, 1500, unattached, 50) + during(200, 1500, error(waiting(UID)), 130),
    });

    expect(told(log)).toEqual([
      [expect.stringContaining('Not authorized to attach it'), expect.stringContaining('pv-1')],
    ]);
  });
});

test('a missing pull secret is told only if its pod fails, and then as the cause', () => {
  const secret = (second) =>
    klog('I', second, '"Unable to retrieve pull secret" pod="shop/web" err="secret \\"pull\\" not found"');
  const pull = all(
    error('"PullImage from image service failed" err="401 Unauthorized"'),
    error(syncFailed('with ErrImagePull: 401 Unauthorized')),
  );

  expect(logs({ kubelet: during(100, 400, secret, 10) }).incidents()).toEqual([]);
  expect(told(logs({ kubelet: during(100, 400, all(secret, pull), 10) }))).toEqual([
    ['The pull secret of shop/web is missing: secret "pull" not found', expect.stringContaining('cannot pull')],
  ]);
});

test.each([
  ['1 node(s) had untolerated taint {node.kubernetes.io/not-ready: }', ['cni-not-ready > pod-unschedulable']],
  ['1 Insufficient cpu', ['cni-not-ready', 'pod-unschedulable']],
])('a node with no pod network, and a pod that finds %s', (reason, expected) => {
  const pending = error(`"Unable to schedule pod; no fit" pod="shop/web" err="0/1 nodes are available: ${reason}."`);
  const noNetwork = error('"Container runtime network not ready"');

  expect(chains(logs({ kubelet: during(0, 900, noNetwork, 5), scheduler: during(10, 900, pending, 60) }))).toEqual(
    expected,
  );
});

describe('kube-proxy that cannot write its rules', () => {
  const failing = during(100, 500, error('"Failed to execute iptables-restore" err="exit status 4"'), 30);

  test.each([
    ['a pod on its host', 'w1/flannel', 1],
    ['a pod on another host', 'w2/flannel', 2],
    ['the kubelet, which needs no Service', 'w1/kubelet', 2],
  ])('and calls to the apiserver that fail from %s', (_, input, count) => {
    const log = logs({ 'w1/kube-proxy': failing, 'w2/kube-proxy': idle(), [input]: during(110, 500, refused, 10) });

    expect(kinds(log)).toHaveLength(count);
  });
});

describe("a pod's own log, known by its name alone,", () => {
  const loop = (pod) => during(110, 900, crashLoop(pod), 15);

  test.each([
    ['w1/orders.log', 1],
    ['orders-66f5bcc74f-bzwlv/app', 1],
    ['orders-66f5bcc74f-x7k2p/app', 2],
    ['w1/order.log', 2],
  ])('explains its crash loop, though it logs only once in each run: %s', (input, count) => {
    const own = during(100, 160, refused, 20) + during(310, 900, refused, 150);

    expect(kinds(logs({ 'w1/kubelet': loop('shop/orders-66f5bcc74f-bzwlv'), [input]: own }))).toHaveLength(count);
  });

  test("gives CoreDNS's last words", () => {
    const run = (second) =>
      ['CoreDNS-1.11.3', '[FATAL] plugin/loop: Loop (127.0.0.1:4000 -> :53) detected for zone "."']
        .map((text, at) => `2026-03-01T${clockAt(second + at)}Z ${text}\n`)
        .join('');
    const log = logs({
      kubelet: loop('kube-system/coredns-55cb58b774-nzh7d'),
      'coredns.log': during(100, 900, run, 160),
    });

    expect(told(log)).toEqual([
      [expect.stringContaining('forwards queries to itself'), expect.stringContaining('coredns-55')],
    ]);
  });

  test('explains why the API that it serves is unavailable', () => {
    const scrape = error(
      'Get "https://10.0.0.5:10250/metrics/resource": x509: certificate signed by unknown authority',
    );
    const apiserver = during(110, 500, error('v1beta1.metrics.k8s.io failed with: bad status from https://a: 503'), 10);
    const from = (input) => chains(logs({ apiserver, [input]: during(100, 500, scrape, 15) })).sort();

    expect(from('metrics-server.log')).toEqual(['certificate > aggregated-api']);
    expect(from('prometheus.log')).toEqual(['aggregated-api', 'certificate']);
  });
});

test("kills by a liveness probe explain the pod's crash loop, however long the kubelet waits between them", () => {
  const kill = (second) =>
    klog(
      'I',
      second,
      '"Message" pod="shop/web" containerMessage="Container web failed liveness probe, will be restarted"',
    );
  const kills = [100, 160, 220, 280, 420, 640, 1000, 1360].map(kill).join('');

  expect(chains(logs({ kubelet: kills + during(282, 1500, crashLoop('shop/web'), 12) }))).toEqual([
    'probe-failing > pod-crash-loop',
  ]);
});

describe("a crash loop beside the pod's own log", () => {
  const stamped = (second, ...lines) => lines.map((text) => `2026-03-01T${clockAt(second)}Z ${text}\n`).join('');
  const titleWith = (others) =>
    logs({ kubelet: during(100, 600, backOff('db', 'db-0'), 12), ...others }).alarms()[0].title;
  const failing = stamped(500, 'starting', 'FATAL: could not write to file', 'shut down');

  test('quotes its last error', () => {
    expect(titleWith({ 'db.log': failing })).toBe(
      'CrashLoopBackOff: a/db-0, last logging: FATAL: could not write to file',
    );
    expect(titleWith({ 'db-0/db': failing, 'db-0/sidecar': stamped(550, 'error: no server') })).toMatch(
      /could not write/,
    );
  });

  test.each([
    ['of another container', { 'db-0/sidecar': failing }],
    ['that it got over', { 'db.log': failing + stamped(510, ...Array(10).fill('serving')) }],
    ['from after the loop', { 'db.log': stamped(900, 'ERROR: no such table') }],
  ])('quotes no error %s', (_, others) => {
    expect(titleWith(others)).toBe('CrashLoopBackOff: a/db-0');
  });

  test("quotes that of the container's log on the same host", () => {
    const titleOn = (host) =>
      logs({
        'w1/kubelet': during(100, 600, backOff('agent', 'cilium-a'), 12),
        'w2/kubelet': idle(),
        [`${host}/agent.log`]: failing,
      }).alarms()[0].title;

    expect([titleOn('w1'), titleOn('w2')]).toEqual([
      expect.stringContaining('could not write'),
      'CrashLoopBackOff: a/cilium-a',
    ]);
  });
});

test.each([
  ['', ['start-failed']],
  ['CoreDNS-1.11.3', []],
])('an add-on that has died once, and then logged "%s", raises %j', (next, expected) => {
  const own = `2026-03-01T10:01:00Z [FATAL] plugin/loop: Loop (a -> :53) detected for zone "."\n${next && `2026-03-01T10:01:10Z ${next}\n`}`;

  expect(kinds(logs({ apiserver: idle(), coredns: own }))).toEqual(expected);
});

test("an aggregated API's pod that refuses a client certificate explains its 401", () => {
  const own = error('"Unable to authenticate the request" err="x509: certificate signed by unknown authority"');
  const apiserver = during(101, 500, error('v1beta1.metrics.k8s.io failed with: bad status from https://a: 401'), 10);

  expect(chains(logs({ apiserver, 'metrics-server.log': during(100, 500, own, 5) }))).toEqual([
    'certificate > aggregated-api',
  ]);
});

test('a full pod range explains the network plugin of a new node, through the long waits between retries', () => {
  const full = error('CIDR allocation failed; there are no remaining CIDRs left to allocate');
  const log = logs({
    'controller-manager': [100, 141, 223, 387, 715, 1370].map(full).join(''),
    kubelet: during(130, 1800, backOff('kube-flannel', 'kube-flannel-ds-a'), 12),
  });

  expect(chains(log)).toEqual(['addresses-exhausted > pod-crash-loop']);
});
