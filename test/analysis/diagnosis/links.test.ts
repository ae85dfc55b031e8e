// What explains what, at the edges of the rules that model.test.ts shows.

import { describe, expect, test } from 'vitest';
import { during, etcdLine, klog, trace } from './example-lines';
import { chains, crashLoop, dial, docker, error, etcdTimeout, exited, fatal, handshake, idle, journal } from './scenes';
import { kinds, kubernetesEvent, leaseLost, logs, noSpace, quota, refused, start, stop, timeout } from './scenes';
import { told, webhook } from './scenes';

const heartbeat = (second) => etcdLine(second, 'leader failed to send out heartbeat on time; took too long');

describe('scopes', () => {
  test("only a kubelet's word of a static pod shows that its host runs the control plane", () => {
    const lines = during(100, 200, (second) => docker(second) + refused(second));
    const mention = klog('I', 50, 'saw kube-system/kube-scheduler-cp-1');

    expect(kinds(logs({ 'w1/kubelet': klog('I', 0, '"Kubelet version"') + lines, 'w1/monitor': mention }))).toEqual([
      'runtime-down',
      'apiserver-unreachable',
    ]);
  });

  test('k3s needs the runtime for its pods, and the disk for its storage', () => {
    const k3s = (cause, effect) => chains(logs({ k3s: during(100, 300, (at) => cause(at) + effect(at + 1), 5) }));

    expect(k3s(docker, crashLoop('shop/web'))).toEqual(['runtime-down > pod-crash-loop']);
    expect(k3s(noSpace, etcdTimeout)).toEqual(['disk-full > etcd-errors']);
  });

  test.each([
    ['an API', error('v1beta1.metrics.k8s.io failed with: bad status from https://10.0.0.7:443/apis: 503'), 1],
    ["a namespace's pods", error('"Probe failed" probeType="Readiness" pod="metrics-test/web"'), 2],
  ])('a pod is taken to serve what has its name, if that is no other pod: %s', (_, line, count) => {
    const kubelet = during(100, 400, (at) => crashLoop('kube-system/metrics-server-6d9f')(at) + line(at + 1), 10);

    expect(kinds(logs({ kubelet }))).toHaveLength(count);
  });
});

describe('time', () => {
  test('is not needed in a log that has none', () => {
    const lines = 'etcdserver: mvcc: database space exceeded\nhttp: Handler timeout\n'.repeat(12);

    expect(chains(logs({ apiserver: lines }))).toEqual(['etcd-quota > handler-timeout']);
  });

  test('a server that is back explains no more', () => {
    const apiserver = idle(0, 90) + fatal(100) + start(400) + idle(410);

    expect(kinds(logs({ apiserver, scheduler: idle() + during(425, 455, refused) }))).toHaveLength(2);
  });

  test('trouble that long outlasts a fault is not cut to fit it', () => {
    const log = logs({ apiserver: idle() + during(100, 150, dial), scheduler: during(100, 900, handshake, 10) });

    expect(chains(log).sort()).toEqual(['apiserver-unreachable', 'etcd-unreachable']);
  });

  test('an effect that is cut between two faults takes its own effects along', () => {
    const both = (line, step) => during(100, 160, line, step) + during(220, 280, line, step);
    const apiserver = idle() + during(100, 160, quota) + during(220, 280, dial) + both(etcdTimeout, 12);

    expect(chains(logs({ apiserver, scheduler: both(handshake, 12) })).sort()).toEqual([
      'etcd-quota > etcd-errors > apiserver-unreachable',
      'etcd-unreachable > etcd-errors > apiserver-unreachable',
    ]);
  });
});

describe('signs', () => {
  test('what others say of a program that died without a word gives the title', () => {
    const log = logs({ journal: exited(100, 'containerd'), 'cp-1/kubelet': idle(0, 90) + during(101, 200, docker) });

    expect(kinds(log)).toEqual(['runtime-down']);
  });

  test('a moment without a leader is not the outage of which other lines are a sign', () => {
    const etcd = during(100, 103, (second) => etcdLine(second, 'serving /health false; no leader'));

    expect(kinds(logs({ etcd, apiserver: idle() + during(100, 108, dial) }))).toEqual(['etcd-unreachable']);
  });

  test("what a workload sees does not speak for the platform's own lines", () => {
    const log = logs({ web: during(100, 400, etcdTimeout), etcd: idle() + during(100, 400, heartbeat) });

    expect(kinds(log)).toEqual(['etcd-slow']);
  });

  test('one subject of a rule is no sign of another', () => {
    const other = (second) => refused(second).replaceAll('10.0.0.1', '10.0.0.9');
    const [{ evidence }] = logs({ kubelet: idle() + during(100, 199, refused) + other(150) }).alarms();

    expect(evidence).toHaveLength(100);
  });

  test("a workload's crashes explain what the kubelet says of its pod", () => {
    const log = logs({
      'shop/web/app': during(100, 400, fatal, 60),
      kubelet: during(110, 400, crashLoop('shop/web'), 10),
    });

    expect(kinds(log)).toEqual(['crash']);
  });
});

describe('slight trouble', () => {
  test('is not blamed for a stop', () => {
    const apiserver = (last) => idle(0, 90) + during(last, 103, dial) + stop(106) + start(110) + idle(120);

    expect([91, 100].map((first) => logs({ apiserver: apiserver(first) }).incidents().length)).toEqual([1, 2]);
  });

  test('is blamed for a death only if that follows at once', () => {
    const after = (seconds) =>
      kinds(logs({ apiserver: idle() + etcdTimeout(100), scheduler: leaseLost(100 + seconds) }));

    expect([after(2), after(5.5)]).toEqual([['etcd-errors'], ['leader-election']]);
  });
});

describe("what a worker's kernel logs", () => {
  const kernel = (second, text, host = 'w1') => journal('kernel', second, text, host);
  const failing = (why, to = 400) =>
    during(
      105,
      to,
      (second) =>
        journal('kubelet[7]', second, error(`Put "https://10.0.0.1:6443/api/v1/nodes/w1": ${why}`)(second), 'w1'),
      7,
    );
  const noRoute = failing('dial tcp 10.0.0.1:6443: connect: no route to host');
  const link = (name, host) => kernel(100, `e1000e: ${name} NIC Link is Down`, host);
  const up = (host) => kernel(403, 'e1000e: eth0 NIC Link is Up', host);

  test.each([
    ['a lost link', link('eth0') + noRoute + up(), ['link-down']],
    ['a port that is never used', link('eth1') + noRoute + up(), ['apiserver-unreachable']],
    ["another host's link", link('eth0', 'w2') + noRoute + up('w2'), ['apiserver-unreachable']],
    ['a link that nobody missed', link('eth0') + up(), []],
    [
      'a stuck CPU',
      kernel(104, 'watchdog: BUG: soft lockup - CPU#2 stuck') +
        failing('i/o timeout', 135) +
        kernel(132, 'watchdog: BUG: soft lockup - CPU#2 stuck'),
      ['host-stalled'],
    ],
  ])('%s', (_, text, expected) => {
    expect(kinds(logs({ journal: text }))).toEqual(expected);
  });
});

describe("the apiserver's pod in a crash loop", () => {
  const loop = error(
    '"Error syncing pod" err="with CrashLoopBackOff: back-off 10s restarting failed container=kube-apiserver pod=kube-apiserver-cp1_kube-system(1)" pod="kube-system/kube-apiserver-cp1"',
  );
  const toldFrom = (second) =>
    told(logs({ kubelet: idle() + during(100, 1800, refused, 5) + during(second, 1800, loop, 15) }));

  test('explains refusals that began with its first crash, before the kubelet backed off', () => {
    expect(toldFrom(160)).toEqual([
      [expect.stringContaining('keeps crashing'), expect.stringContaining('cannot reach')],
    ]);
  });

  test('is no effect of refusals that began long before', () => {
    expect(toldFrom(600).map(({ length }) => length)).toEqual([1, 1]);
  });
});

test('a runtime that hangs explains the minutes before the kubelet says so', () => {
  const pleg = error('"Skipping pod synchronization" err="PLEG is not healthy: pleg was last seen active 3m ago"');
  const stuck = error('"Error syncing pod, skipping" err="KillContainerError: deadline exceeded" pod="shop/web"');

  expect(kinds(logs({ kubelet: idle() + during(480, 1800, pleg, 5) + during(420, 1800, stuck, 120) }))).toEqual([
    'runtime-down',
  ]);
});

test('work that stays undone while etcd fails is its effect', () => {
  const requeued = error('error syncing StatefulSet shop/db, requeuing: quota evaluation timed out');

  expect(
    kinds(logs({ apiserver: during(100, 900, etcdTimeout, 4), 'controller-manager': during(110, 900, requeued, 30) })),
  ).toEqual(['etcd-errors']);
});

describe('a leader whose lease is not admitted', () => {
  const renewing = (why) => idle(0, 90) + during(100, 110, error(`Failed to update lock: ${why}`), 2) + leaseLost(111);

  test('loses it to the policy', () => {
    const denied = renewing("leases is forbidden: ValidatingAdmissionPolicy 'owner' with binding 'a' denied request");

    expect(chains(logs({ 'controller-manager': denied }))).toEqual(['leases-refused > leader-election']);
  });

  test.each([
    ['a.example.com', ['webhook-failing > leases-refused > leader-election']],
    ['b.example.com', ['leases-refused > leader-election', 'webhook-failing']],
  ])('loses it to the webhook that it names: %s', (name, expected) => {
    const scheduler = renewing(`Internal error occurred: failed calling webhook "${name}": EOF`);
    const apiserver = idle(0, 90) + during(100, 110, webhook('connection refused'), 1);

    expect(chains(logs({ apiserver, scheduler })).sort()).toEqual(expected);
  });
});

test('requests that were waiting before a ping to etcd failed are its effect', () => {
  const ping = error(
    'retrying of unary invoker failed: code = Unavailable desc = keepalive ping failed to receive ACK',
  );
  const apiserver = idle(0, 90) + during(115, 124, ping, 1) + during(125, 126, timeout, 0.1);
  const slow = trace(125, '"Create" url:/api/v1/namespaces/shop/pods', 'Writing http response done', 25_000);

  expect(chains(logs({ apiserver: apiserver + slow + idle(150) }))).toEqual([
    expect.stringContaining('> slow-requests'),
  ]);
});

const backOff = (pod, container, uid = '7c1f0e52') =>
  error(
    `"Error syncing pod" err="with CrashLoopBackOff: back-off 5m0s restarting failed container=${container} pod=a_b(${uid}-9a3b-4c1d-8e2f-0a1b2c3d4e5f)" pod="${pod}"`,
  );

describe('a container that is killed at its memory limit', () => {
  const kill = (second) =>
    journal(
      'kernel',
      second,
      'oom-kill:constraint=CONSTRAINT_MEMCG,oom_memcg=/kubepods-pod7c1f0e52_9a3b.slice,task=java,pid=9',
    ) + journal('kernel', second, 'Memory cgroup out of memory: Killed process 9 (java) total-vm:6100200kB');
  const logWith = (firstKill, loopStart, loop = backOff('shop/web', 'web')) =>
    logs({ journal: during(firstKill, 1800, kill, 310), 'cp-1/kubelet': idle() + during(loopStart, 1800, loop, 12) });

  test("explains its pod's crash loop, through the minutes between two kills", () => {
    expect(told(logWith(400, 402))).toEqual([
      [
        "Out of memory: the process java reached its pod's limit, and was killed 5 times",
        'Pods kept crashing: shop/web',
      ],
    ]);
  });

  test('is told once, though the kernel has two lines for it', () => {
    expect(logWith(400, 402).alarms()[0].details).toEqual([expect.stringMatching(/^Logged/)]);
  });

  test("has the kernel's stack for no trouble of its own", () => {
    const dump = (second) => journal('kernel', second, 'Call Trace:') + kill(second);

    expect(logs({ journal: during(0, 1800, dump, 200) }).incidents()).toMatchObject([{ kind: 'out-of-memory' }]);
  });

  test('explains a loop that began before the log did', () => {
    expect(chains(logWith(250, 0))).toEqual(['out-of-memory > pod-crash-loop']);
  });

  test("does not explain a loop that the log shows beginning without it, nor another pod's", () => {
    expect(chains(logWith(650, 400)).sort()).toEqual(['out-of-memory', 'pod-crash-loop']);
    expect(chains(logWith(400, 402, backOff('shop/db', 'db', '1b2c3d4e'))).sort()).toEqual([
      'out-of-memory',
      'pod-crash-loop',
    ]);
  });

  test.each(['etcd', 'kube-apiserver'])('explains the loop of %s, in one incident', (name) => {
    const kills = during(400, 1800, kill, 310).replaceAll('java', name);
    const loop = during(402, 1800, backOff(`kube-system/${name}-cp-1`, name), 12).replaceAll('a_b', 'a_kube-system');

    expect(chains(logs({ journal: kills, 'cp-1/kubelet': idle() + loop }))).toEqual(['out-of-memory > pod-crash-loop']);
  });

  test("explains the network plugin's loop too", () => {
    expect(chains(logWith(400, 402, backOff('kube-system/cilium-x', 'cilium-agent')))).toEqual([
      'out-of-memory > pod-crash-loop',
    ]);
  });
});

describe("the network plugin's crash loop", () => {
  const loop = during(400, 1800, backOff('kube-system/calico-node-x', 'calico-node'), 12);
  const sandboxes = (from) => during(from, 1800, error('"Failed to create sandbox for pod" err="no subnet"'), 12);

  test('explains sandboxes that fail on its node, from its first crash on', () => {
    expect(chains(logs({ 'w1/kubelet': idle() + loop + sandboxes(340) }))).toEqual(['pod-crash-loop > pod-sandbox']);
  });

  test('explains none on another node, nor those that failed long before', () => {
    expect(kinds(logs({ 'w1/kubelet': idle() + loop, 'w2/kubelet': idle() + sandboxes(400) }))).toHaveLength(2);
    expect(kinds(logs({ 'w1/kubelet': idle() + sandboxes(200) + loop }))).toHaveLength(2);
  });

  test('explains its own failing probe, and follows from a runtime that is down', () => {
    const probe = error('"Probe failed" probeType="Readiness" pod="kube-system/calico-node-x"');

    expect(chains(logs({ kubelet: loop + during(401, 1800, probe, 10) }))).toEqual(['pod-crash-loop > probe-failing']);
    expect(chains(logs({ kubelet: during(390, 1800, docker, 10) + loop }))).toEqual(['runtime-down > pod-crash-loop']);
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

test('sandboxes that are created again follow from a pod network that fails', () => {
  const again = (second) => klog('I', second, '"No ready sandbox for pod can be found" pod="shop/web"');
  const failed = error('RunPodSandbox from runtime service failed: no IP addresses available');

  expect(chains(logs({ kubelet: idle() + during(100, 900, (at) => failed(at) + again(at + 1), 20) }))).toEqual([
    'pod-sandbox > pod-sandbox',
  ]);
});

test('a member that was missing before the cause of a lost quorum is no effect of it', () => {
  const missing = (second) =>
    etcdLine(second, 'prober detected unhealthy status', { 'remote-peer-id': 'b9ab28a00e3ab42b' });
  const noLeader = (second) => etcdLine(second, 'serving /health false; no leader');
  const rolesFrom = (second) =>
    logs({
      'cp-1/etcd': during(second, 1200, missing, 5) + during(405, 1200, noLeader, 5),
      'cp-2/etcd': etcdLine(0, 'idle') + etcdLine(400, 'out of luck', { level: 'fatal' }),
      'cp-2/kubelet': during(390, 1200, noSpace, 10),
    })
      .alarms()
      .flatMap(({ findings }) => findings.filter(({ kind }) => kind === 'etcd-peer').map(({ role }) => role));

  expect([rolesFrom(402), rolesFrom(0)]).toEqual([['effect'], ['cause']]);
});

test('a load balancer that cannot start explains the refusals that follow, until it is back', () => {
  const failed =
    journal('haproxy[8]', 100, '[ALERT] (8) : config : unknown keyword', 'lb') +
    exited(100, 'haproxy').replace('cp-1', 'lb');
  const back = journal('haproxy[9]', 400, '[NOTICE] (9) : Loading success.', 'lb');
  const chainsFrom = (second) =>
    chains(logs({ journal: failed + back, 'w1/kubelet': idle() + during(second, second + 290, refused, 5) })).sort();

  expect(chainsFrom(101)).toEqual(['crash > apiserver-unreachable']);
  expect(chainsFrom(600)).toEqual(['apiserver-unreachable', 'crash']);
});

test('all nodes that stay silent are one incident', () => {
  const silent = (second) =>
    ['w1', 'w2'].map((node) => klog('I', second, `"Node is unresponsive" node="${node}"`)).join('');
  const disruption = klog(
    'I',
    100,
    'Controller detected that all Nodes are not-Ready. Entering master disruption mode',
  );

  expect(chains(logs({ 'controller-manager': idle(0, 90) + disruption + during(100, 160, silent, 5) }))).toEqual([
    'node-not-ready > node-not-ready',
  ]);
});

test.each([
  ['127.0.0.1:9771', ['authentication']],
  ['127.0.0.1:8200', ['authentication', 'error-burst']],
])('an unknown wording is no second alarm if it ends like a known one: %s', (address, expected) => {
  const failure = (at) => `Post "https://${at}/check": dial tcp ${at}: connect: connection refused`;
  const known = error(`Failed to make webhook authorizer request: ${failure('127.0.0.1:9771')}`);
  const apiserver = during(100, 900, (second) => known(second) + error(failure(address))(second), 5);

  expect(kinds(logs({ apiserver }))).toEqual(expected);
});

test('a restore of etcd explains nodes that seem to fall silent after it', () => {
  const log = logs({
    etcd: etcdLine(100, 'recovered v2 store from snapshot', { 'snapshot-index': 1 }),
    'controller-manager': idle() + klog('I', 140, 'all Nodes are not-Ready. Entering master disruption mode'),
  });

  expect(chains(log)).toEqual(['etcd-restored > node-not-ready']);
});

test.each([
  ['unexpected EOF', /cannot be decoded/],
  ['rpc error: code = Unavailable desc = error reading from server: unexpected EOF', /keeps failing to read/],
])('a list that fails with %s', (why, title) => {
  const line = error(`cacher (configmaps): unexpected ListAndWatch error: failed to list *core.ConfigMap: ${why}`);

  expect(logs({ apiserver: during(100, 200, line) }).alarms()[0].title).toMatch(title);
});

test("a certificate that clients reject is one incident with the server's side of it", () => {
  const log = logs({
    scheduler: during(100, 400, error('Get "https://10.0.0.1:6443/api/v1/pods": x509: certificate has expired'), 5),
    apiserver: during(
      100,
      400,
      error('http: TLS handshake error from 10.0.0.9:4000: remote error: tls: bad certificate'),
      5,
    ),
  });

  expect(told(log)).toEqual([[expect.stringContaining('certificate expired')]]);
});
