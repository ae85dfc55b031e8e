// Whose words a line holds. A pod's own trouble must not be blamed on its node or on the control plane.

import { describe, expect, test } from 'vitest';
import { validateRule } from '../../../src/analysis/knowledge/validate';
import { section } from '../../state/objects';
import { fileOf, folderOf, loaded } from '../../support/inputs';
import { analyse } from '../support';
import { clockAt, during, etcdLine, klog } from './example-lines';
import { error, exited, idle, journal, kinds, kubelet as kubeletLine, logs } from './scenes';

const lasting = (lineAt) => during(100, 1000, lineAt, 10);
const refusedAt = (url) => `Get ${url}: connect: connection refused`;

describe('what a kubelet passes on', () => {
  const probe = (output, pod = 'shop/web') => `"Probe failed" probeType="Readiness" pod="${pod}" output="${output}"`;
  const kubelet = (message) => logs({ kubelet: idle() + lasting((second) => klog('I', second, message)) });

  test.each([
    probe('write /data/x: no space left on device'),
    probe('accept: too many open files'),
    probe('etcdserver: no leader', 'milvus/etcd-0'),
    probe(refusedAt('https://10.244.0.5:10250/readyz')),
    probe(refusedAt('https://10.244.0.5:8443/readyz')),
    'Readiness probe for "web_shop(0123456789abcdef0123):web" failed (failure): database is locked',
  ])("is its pod's trouble: %s", (message) => {
    expect(kinds(kubelet(message))).toEqual(['probe-failing']);
  });

  test('counts if the pod is part of the control plane', () => {
    const message = probe(refusedAt('https://10.0.0.1:6443/readyz'), 'kube-system/kube-apiserver-cp1');

    expect(kinds(kubelet(message))).toEqual(['apiserver-unreachable']);
  });

  test.each([
    '"Exec lifecycle hook for Container in Pod failed" err="no space left on device" pod="shop/web"',
    'MountVolume.SetUp failed for volume "nfs" : rpc error: code = Internal desc = no space left on device',
    'failed to provision volume with StorageClass "nfs": no space left on device',
    'ProbeError: Liveness probe error: no space left on device',
    'interesting pod/web namespace/shop: Liveness probe status=failure output="no space left on device"',
    'Unhealthy: Liveness probe failed: no space left on device',
    'admission webhook "a.example.com" denied the request: no space left on device',
  ])('is no full disk: %s', (message) => {
    expect(kinds(kubelet(message))).not.toContain('disk-full');
    expect(kinds(kubelet('no space left on device'))).toEqual(['disk-full']);
  });

  test("still gives a volume's reason", () => {
    const { title } = kubelet(
      'MountVolume.SetUp failed for volume "a" : rpc error: code = Internal desc = no leader',
    ).alarms()[0];

    expect(title).toBe('Volume a cannot be mounted: no leader');
  });

  test("is read by the user's own rules", () => {
    const extraRules = [validateRule({ kind: 'sealed', match: 'vault is sealed', title: 'Sealed' })];

    expect(kubelet(probe('vault is sealed')).diagnosis('', { extraRules }).incidents).toMatchObject([
      { kind: 'sealed' },
    ]);
  });
});

describe('what a workload logs', () => {
  const logfmt = (message) => (second) => `time=2026-03-01T${clockAt(second)}Z level=error msg="${message}"\n`;
  const kindsOf = (lineAt) => kinds(logs({ apiserver: idle(), web: lasting(lineAt) }));

  test.each([
    'saving a dashboard: database is locked',
    'listing repositories: Unauthorized',
    'saving an index: etcdserver: mvcc: database space exceeded',
    '3 is starting a new election at term 9',
    'failed to decrypt data key',
    'dial unix /var/run/docker.sock: connect: no such file or directory',
    refusedAt('http://prometheus:9090/api/v1/query'),
  ])('of its own is no trouble of the cluster: %s', (message) => {
    expect(kindsOf(logfmt(message))).toEqual([]);
  });

  test.each([
    ['apiserver-unreachable', logfmt(refusedAt('https://10.96.0.1/api/v1/namespaces/shop/pods'))],
    ['authentication', logfmt('failed to list *v1.Pod: Unauthorized')],
    ['etcd-quota', error('updating a status: etcdserver: mvcc: database space exceeded')],
  ])('as a client of Kubernetes shows %s', (kind, lineAt) => {
    expect(kindsOf(lineAt)).toEqual([kind]);
  });
});

test.each([
  [true, '"Unable to register node with API server" err="Unauthorized"'],
  [true, 'error retrieving resource lock kube-system/kube-scheduler: Unauthorized'],
  [true, '"Failed to get status for pod" err="Unauthorized"'],
  [false, 'error checking if node n1 exists: error getting instance from cloud provider: Unauthorized'],
  [false, 'error execing credential provider plugin for image web: exit status 1: Unauthorized'],
])("it is %s that this 401 is the apiserver's: %s", (isOwn, message) => {
  expect(kinds(logs({ kubelet: lasting(error(message)) })).includes('authentication')).toBe(isOwn);
});

describe('an etcd', () => {
  const troubled =
    during(100, 800, (second) => etcdLine(second, 'request failed', { error: 'etcdserver: no leader' }), 10) +
    etcdLine(1500, 'slow fdatasync', { took: '2s' });
  const kindsIn = async (input) => kinds(analyse((await loaded({ inputs: [input] })).store)).sort();

  test.each([
    ["an application's", 'milvus', 'kube-system', []],
    ["the cluster's", 'kube-system', 'kube-system', ['etcd-no-leader', 'etcd-slow']],
    ["a hosted control plane's", 'tenant', 'tenant', ['etcd-no-leader', 'etcd-slow']],
  ])('that is %s', async (_, ofEtcd, ofApiserver, expected) => {
    const dump =
      section('kube-system/kube-proxy-x7k2p', 'kube-proxy', idle()) +
      section(`${ofApiserver}/kube-apiserver-0`, 'kube-apiserver', idle()) +
      section(`${ofEtcd}/etcd-0`, 'etcd', troubled);

    expect(await kindsIn(fileOf(dump, 'dump.txt'))).toEqual(expected);
  });

  test.each(['scheduler', 'api-server', 'controller-manager', 'docker'])(
    'is like a container named %s',
    async (name) => {
      const dump =
        section('kube-system/kube-apiserver-0', 'kube-apiserver', idle()) +
        section(`shop/${name}-0`, name, lasting(error('failed to create a task')));

      expect(await kindsIn(fileOf(dump, 'dump.txt'))).toEqual([]);
    },
  );

  test("in plain folders is the cluster's", async () => {
    const dump = section('kube-system/kube-apiserver-0', 'kube-apiserver', idle());

    expect(await kindsIn(folderOf({ 'dump.txt': dump, 'hosts/etcd-1/etcd.log': troubled }))).toHaveLength(2);
    expect(await kindsIn(fileOf(`${dump}==> hosts/etcd-1/etcd.log <==\n${troubled}`, 'all.txt'))).toHaveLength(2);
  });
});

test('a service\'s or a container\'s many lines of "error:" are no exits', () => {
  const sshd = lasting((second) => journal('sshd[9]', second, 'error: kex_exchange_identification: Connection closed'));
  const git = lasting((second) => `2026-03-01T${clockAt(second)}Z error: cannot lock ref\n`);

  expect(logs({ journal: kubeletLine(0, 'I', 'idle') + sshd }).incidents()).toEqual([]);
  expect(kinds(logs({ apiserver: idle(), 'ci/git-0/git': git }))).toEqual([]);
});

test.each([
  [
    'apiserver',
    'grpc: addrConn.createTransport failed: dial tcp 10.0.0.9:4318: connect: connection refused',
    ['error-burst'],
  ],
  [
    'apiserver',
    'grpc: addrConn.createTransport failed: dial tcp 10.0.0.9:8131: connect: connection refused',
    ['konnectivity'],
  ],
  ['containerd', `trying next host: ${refusedAt('https://mirror.local/v2/a/manifests/1')}`, []],
  ['containerd', 'ExecSync for "ab" failed: failed to start exec: cannot exec in a stopped container', []],
  ['containerd', 'StopPodSandbox for "ab" failed: an error occurred when try to find sandbox "ab": not found', []],
  ['kubelet', 'Server rejected event (will not retry!): namespaces "ci" not found', []],
  ['scheduler', 'Error scheduling pod; retrying: pod job-1 is being deleted, cannot be assigned to a host', []],
  ['controller-manager', 'sync "ci/web" failed with read version: 5 is not as new as written version: 6', []],
])('a look-alike in the log of %s: %s', (input, message, expected) => {
  const level = message.startsWith('trying') ? 'I' : 'E';

  expect(kinds(logs({ [input]: idle() + lasting((second) => klog(level, second, message)) }))).toEqual(expected);
});

test.each([
  [exited(100, 'etcd'), ['unit-failed']],
  [exited(100, 'k3s-agent'), ['unit-failed']],
  [exited(100, 'etcd-defrag'), []],
  [exited(100, 'kubelet-cleanup'), []],
  [journal('systemd[1]', 100, 'Stopping kubelet.service...'), ['restart']],
  [journal('systemd[1]', 100, 'Stopping Kubernetes transient mount for /var/lib/kubelet/pods/a...'), []],
  [journal('kernel', 100, 'Out of memory: Killed process 4 (kubelet)'), ['out-of-memory', 'host']],
  [journal('kernel', 100, 'Out of memory: Killed process 4 (kube-state-metr)'), ['out-of-memory', 'host']],
  [
    journal('kernel', 100, 'Memory cgroup out of memory: Killed process 4 (kube-state-metr)'),
    ['out-of-memory', 'workload'],
  ],
])('a name on a host: %s', (line, [kind, component]) => {
  const incidents = logs({ journal: kubeletLine(0, 'I', 'idle') + line + kubeletLine(900, 'I', 'idle') }).incidents();

  expect(incidents).toMatchObject(kind ? [{ kind, ...(component && { component }) }] : []);
});

test('clients that hang up on etcd do not show that it cannot be reached', () => {
  const hangUp = 'transport: failed to write: read tcp 10.0.0.2:2379->10.0.0.9:51180: read: connection reset by peer';

  expect(kinds(logs({ etcd: lasting((second) => etcdLine(second, hangUp)) }))).toEqual([]);
});

test("etcd's lines about clients that hang up are routine", () => {
  const hangUp =
    'transport: http2Server.HandleStreams failed to read frame: read tcp 10.0.0.2:2379->10.0.0.9:51180: EOF';

  expect(logs({ etcd: etcdLine(1, hangUp) }).diagnosis().problems).toMatchObject({ routine: 1, unexplained: 0 });
});

test.each([
  ['Scanning 1 areas for low memory corruption', []],
  ['fsck: no corruption detected', []],
  ['XFS (sdb): Metadata corruption detected at xfs_buf', ['error-burst']],
  ['Memory failure: 0x1a: Sending SIGBUS to java:41 due to hardware memory corruption', ['error-burst']],
])('only corruption that the kernel has found is an alarm: %s', (message, alarms) => {
  expect(kinds(logs({ journal: journal('kernel', 100, message) }))).toEqual(alarms);
});
