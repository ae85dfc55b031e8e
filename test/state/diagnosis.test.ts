import { describe, expect, test } from 'vitest';
import { validateRule } from '../../src/analysis/knowledge/validate';
import { analyse } from '../analysis/support';
import { fileOf, folderOf, loaded } from '../support/inputs';
import { at, event, jsonOf, listOf, looping, node, pod, running, section } from './objects';

const dumpOf = (kind, ...items) => jsonOf(listOf('Node', [node('cp1')])) + jsonOf(listOf(kind, items));
const line = (clock, level, message) => `${at(clock)} ${level}0509 ${clock}.000000       1 main.go:10] ${message}\n`;
const clockAt = (second) => new Date(Date.parse(at('11:00:00')) + second * 1000).toISOString().slice(11, 19);
/** A line every `step` seconds, counted from 11:00. */
const repeated = (from, to, step, level, message) =>
  Array.from({ length: (to - from) / step + 1 }, (_, index) => line(clockAt(from + index * step), level, message)).join(
    '',
  );
const gathered = (namespace, name, container) =>
  `namespaces/${namespace}/pods/${name}/${container}/${container}/logs/current.log`;

async function incidentsIn(input, options?) {
  const load = await loaded({ inputs: [typeof input === 'string' ? fileOf(input, 'dump.txt') : folderOf(input)] });
  return analyse(load.store).diagnosis('', options).incidents;
}
const told = async (input) =>
  (await incidentsIn(input)).map(({ severity, state, title }) => `${severity} ${state}: ${title}`);
const alarms = async (input) => (await told(input)).filter((it) => !it.startsWith('info'));

describe('pod status', () => {
  test("gives the true count of a crash loop, whose reason is in the container's log", async () => {
    const dump =
      dumpOf('Pod', pod('kube-system/kube-vip-lg4nx', 'kube-vip', looping(217))) +
      section('kube-system/kube-vip-lg4nx', 'kube-vip', line('12:27:02', 'F', 'no such link'));

    expect(await told(dump)).toEqual(['warning ongoing: kube-vip crashed 217 times: no such link']);
  });

  test("and the kubelet's account of that loop are one incident", async () => {
    const incidents = await incidentsIn({
      'namespaces/shop/core/pods.yaml': jsonOf(listOf('Pod', [pod('shop/web-0', 'web', looping(9))])),
      [gathered('shop', 'web-0', 'web')]: line('12:27:02', 'F', 'no database'),
      'host_service_logs/masters/kubelet_service.log': repeated(
        4800,
        5400,
        20,
        'E',
        '"Error syncing pod, skipping" err="failed with CrashLoopBackOff: back-off 5m0s" pod="shop/web-0"',
      ),
    });

    expect(incidents.map(({ title }) => title)).toEqual(['web-0 crashed 9 times: no database']);
  });

  test.each([
    ['its last words', line('12:27:02', 'F', 'no pod CIDR'), 'flannel-x crashed 9 times: no pod CIDR'],
    ['none', '', 'The network plugin keeps crashing: cni/flannel-x in CrashLoopBackOff'],
  ])('also for a network plugin, with %s in its log', async (_, log, title) => {
    const backOff = 'CrashLoopBackOff: back-off 5m0s restarting failed container=kube-flannel pod=flannel-x';
    const incidents = await incidentsIn({
      'namespaces/cni/core/pods.yaml': jsonOf(listOf('Pod', [pod('cni/flannel-x', 'flannel', looping(9))])),
      [gathered('cni', 'flannel-x', 'flannel')]: log,
      'host_service_logs/masters/kubelet_service.log': repeated(
        4800,
        5400,
        20,
        'E',
        `"Error syncing pod, skipping" err="${backOff}" pod="cni/flannel-x"`,
      ),
    });

    expect(incidents.map((incident) => incident.title)).toEqual([title]);
  });

  const ALERT = line('12:00:00', 'F', 'backend has no server');
  test.each([
    ['has never restarted', running],
    ['has run since before', { ...running, restartCount: 2 }],
    ['completed', { state: { terminated: { reason: 'Completed', exitCode: 0, startedAt: at('11:59:00') } } }],
  ])('rules out a crash of a container that %s', async (_, status) => {
    expect(await told(dumpOf('Pod', pod('shop/web-0', 'web', status)) + section('shop/web-0', 'web', ALERT))).toEqual(
      [],
    );
  });

  test('leaves a crash that came before the present run, and shows that it is over', async () => {
    const status = { ready: true, restartCount: 1, state: { running: { startedAt: at('12:00:05') } } };

    expect(await told(dumpOf('Pod', pod('shop/web-0', 'web', status)) + section('shop/web-0', 'web', ALERT))).toEqual([
      expect.stringMatching(/^info recovered: web-0 crashed: backend has no server/),
    ]);
  });

  const waiting = (reason) => ({ state: { waiting: { reason } } });
  const unready = (clock) => ({ ready: false, state: { running: { startedAt: at(clock) } } });
  test.each([
    [
      'shop/web-0',
      'web',
      looping(5, 137, 'OOMKilled'),
      'warning ongoing: CrashLoopBackOff, out of memory: shop/web-0 (5 restarts)',
    ],
    ['shop/web-0', 'web', { ...looping(5), ...running }, 'warning ongoing: CrashLoopBackOff: shop/web-0 (5 restarts)'],
    [
      'shop/web-0',
      'web',
      { ...running, restartCount: 153 },
      'info recovered: Restarted often: shop/web-0 (153 restarts)',
    ],
    ['shop/web-0', 'web', unready('11:00:00'), 'warning ongoing: Running but not ready: shop/web-0'],
    ['shop/web-0', 'web', unready('12:28:30'), 'info unknown: Running but not ready: shop/web-0'],
    [
      'shop/job-0',
      'job',
      { state: { terminated: { reason: 'Error', exitCode: 1 } } },
      'info recovered: Ended with Error: shop/job-0',
    ],
    [
      'kube-system/etcd-cp1',
      'etcd',
      waiting('ImagePullBackOff'),
      'error ongoing: The control plane is not running (ImagePullBackOff): kube-system/etcd-cp1',
    ],
    [
      'openshift-etcd/etcd-cp1',
      'etcd-metrics',
      waiting('ImagePullBackOff'),
      'warning ongoing: Not running (ImagePullBackOff): openshift-etcd/etcd-cp1',
    ],
  ])('of %s, with no log, is told by itself (%#)', async (path, container, status, expected) => {
    expect(await told(dumpOf('Pod', pod(path, container, status)))).toEqual([expected]);
  });
});

test("a node's conditions are alarms, which say since when", async () => {
  const nodes = [node('w1', 'Unknown'), node('w2', 'True', { type: 'DiskPressure', status: 'True' })];
  const incidents = await incidentsIn(jsonOf(listOf('Node', nodes)));

  expect(incidents.map(({ title }) => title).sort()).toEqual([
    'Node not Ready: w1 (NodeStatusUnknown)',
    'Node with DiskPressure: w2',
  ]);
  expect(incidents.flatMap(({ details }) => details).join()).toContain('since 2026-05-09T11:00Z');
});

test('a node that is not Ready for want of a network plugin is not taken to be down', async () => {
  const object = node('w1', 'False');
  Object.assign(object.status.conditions.at(-1), {
    reason: 'KubeletNotReady',
    message: 'reason:NetworkPluginNotReady',
  });

  expect(await incidentsIn(jsonOf(listOf('Node', [object])))).toMatchObject([
    { title: 'Node not Ready: w1 (no working CNI network plugin)', advice: expect.stringContaining('network plugin') },
  ]);
});

test("a failed unit explains the collector's failed commands", async () => {
  const [first, ...others] = await incidentsIn({
    'inspection-report/snap.microk8s.daemon-kubelite/journal.log': line('12:00:00', 'I', 'idle'),
    'inspection-report/snap.microk8s.daemon-kubelite/systemctl.log':
      'x snap.microk8s.daemon-kubelite.service\n     Active: failed (Result: signal)\n',
    'inspection-report/k8s/version': 'The connection to the server 127.0.0.1:16443 was refused\n',
  });

  expect(first).toMatchObject({ title: 'kubelite is not running', severity: 'error', state: 'ongoing' });
  expect([first.effects, others]).toEqual([['The apiserver did not answer when the bundle was collected'], []]);
});

test.each([
  ['keeps coming', { count: 40 }, ['warning ongoing: FailedMount keeps coming: shop/web-0 (40 times)']],
  ['came a few times', { count: 9 }, []],
  ['came for a minute', { count: 40, firstTimestamp: at('12:27:00') }, []],
  ['has stopped', { count: 40, lastTimestamp: at('12:10:00') }, []],
])('an Event that %s', async (_, changes, expected) => {
  expect(await told(dumpOf('Event', { ...event('FailedMount', 'no volume', '12:28:00'), ...changes }))).toEqual(
    expected,
  );
});

describe('an upgrade', () => {
  const REFUSED =
    'grpc: addrConn.createTransport failed to connect. Err: dial tcp 10.0.0.2:2379: connect: connection refused';
  const bundle = (state, [from, to]) => ({
    'cluster-scoped-resources/config.openshift.io/clusterversions/version.yaml': jsonOf({
      kind: 'ClusterVersion',
      status: {
        history: [
          {
            state,
            version: '4.18.2',
            startedTime: at('11:10:00'),
            completionTime: state === 'Completed' ? at('11:30:00') : null,
          },
          { state: 'Completed', version: '4.18.1', startedTime: at('09:00:00'), completionTime: at('09:30:00') },
        ],
      },
    }),
    [gathered('openshift-kube-apiserver', 'kube-apiserver-cp1', 'kube-apiserver')]:
      line('11:00:00', 'I', 'idle') + repeated(from, to, 5, 'W', REFUSED) + line('12:00:00', 'I', 'idle'),
  });

  test('that finished is one note, with its trouble as a detail', async () => {
    const incidents = await incidentsIn(bundle('Completed', [900, 1000]));

    expect(incidents).toMatchObject([
      { severity: 'info', title: expect.stringMatching(/^Upgrade to 4\.18\.2 completed/) },
    ]);
    expect(incidents[0].details[0]).toMatch(/^Meanwhile: Cannot connect to etcd/);
  });

  test('keeps its name though a program changed its version meanwhile', async () => {
    const versions = line('11:00:00', 'I', 'Version: v1.30.2') + line('11:16:00', 'I', 'Version: v1.31.0');
    const files = { ...bundle('Completed', [900, 1000]), 'cp1/scheduler.log': versions };

    expect(await told(files)).toEqual([expect.stringContaining('Upgrade to 4.18.2')]);
  });

  test('is like an install, which also excuses what came before it was recorded', async () => {
    expect(await told(bundle('Completed', [-9000, -8900]))).toEqual([expect.stringMatching(/^info .*Install of/)]);
  });

  test.each([
    ['is under way', 'Partial', [900, 1000]],
    ['began after the trouble', 'Completed', [300, 900]],
    ['ended long before it', 'Completed', [1700, 2400]],
  ])('that %s excuses nothing', async (_, state, span) => {
    expect(await alarms(bundle(state, span))).toEqual([expect.stringContaining('Cannot connect to etcd')]);
  });
});

test('trouble that lasts until the collection began is ongoing, though other logs were fetched later', async () => {
  const denied = 'csr is forbidden: User "system:serviceaccount:shop:web" cannot create resource "csr" in API group ""';
  const files = {
    timestamp: '2026-05-09 12:00:00.1 +0000 UTC m=+0.38\n',
    [gathered('shop', 'web-0', 'web')]: repeated(0, 3600, 30, 'E', denied),
    [gathered('openshift-etcd', 'etcd-cp1', 'etcd')]: line('11:00:00', 'I', 'idle') + line('12:05:00', 'I', 'idle'),
  };

  expect(await alarms(files)).toEqual([expect.stringMatching(/^warning ongoing: RBAC denies/)]);
});

describe('on a Talos worker', () => {
  const kubelet = { 'w1/service-logs/kubelet.log': repeated(0, 21_600, 3600, 'I', 'idle') };
  const cilium = (to) => ({
    ...kubelet,
    'w1/kubernetes-logs/kube-system/cilium-vshr7.log': repeated(
      0,
      to,
      3000,
      'W',
      'an error on the server: [-]etcd failed: reason withheld',
    ),
  });

  test("an add-on's recurring word on etcd counts, and goes on between two episodes", async () => {
    expect(await alarms(cilium(21_000))).toEqual(['error ongoing: Calls to etcd timed out or failed: 8 errors']);
    expect(await alarms(cilium(6000))).toEqual([]);
  });

  test("Talos's own kills are a lack of memory", async () => {
    const kill = `user: warning: [${at('12:00:00.1')}]: [talos] Sending SIGKILL to cgroup {"cgroup": "/kubepods/pod1"}\n`;

    expect(await alarms({ ...kubelet, 'w1/dmesg.log': kill })).toEqual([
      'warning recovered: Out of memory: Talos killed pods once to relieve the node w1',
    ]);
  });

  test("a pod that klog's JSON names is named", async () => {
    const probe = (second) =>
      `${JSON.stringify({ ts: Date.parse(at(clockAt(second))) + 0.5, caller: 'prober/prober.go:1', msg: 'Probe failed', v: 0, probeType: 'Readiness', pod: { name: 'web-0', namespace: 'shop' } })}\n`;
    const log = Array.from({ length: 30 }, (_, index) => probe(index * 10)).join('');

    expect(await alarms({ 'w1/service-logs/kubelet.log': log })).toEqual([
      expect.stringContaining('keeps failing for shop/web-0'),
    ]);
  });
});

test("a sidecar is not counted as one of its pod's kind", async () => {
  const logs = ['etcd', 'etcd-metrics', 'etcd-health-monitor'].map((container, index) => [
    gathered('openshift-etcd', 'etcd-cp1', container),
    `{"level":"info","ts":"${at(`11:00:0${index}`)}","caller":"etcdmain/etcd.go:1","msg":"idle"}\n`,
  ]);
  const load = await loaded({ inputs: [folderOf(Object.fromEntries(logs))] });

  expect(analyse(load.store).diagnosis().coverage.sentences[0]).toMatch(/^Read: etcd, 2 other/);
});

test('a typo at the end of a console transcript is no crash', async () => {
  const typo = `$ kubectl get demonset\nerror: the server doesn't have a resource type "demonset"\n`;

  expect(await alarms(section('kube-system/etcd-cp1', 'etcd', line('12:00:00', 'I', 'idle')) + typo.repeat(3))).toEqual(
    [],
  );
});

describe('what a status makes of a pod', () => {
  const ended = (exitCode, started, finished) => ({ exitCode, startedAt: at(started), finishedAt: at(finished) });
  const after = (terminated) => ({ ...running, restartCount: 5, lastState: { terminated } });
  const inPhase = (phase, object) => ({ ...object, status: { ...object.status, phase } });
  const failed = { restartCount: 5, state: { terminated: { reason: 'Error', exitCode: 1 } } };
  const web = (status) => pod('shop/web-0', 'web', status);

  test.each([
    ['a short run that failed just now', web(after(ended(1, '12:27:00', '12:27:02'))), /^warning ongoing: CrashLoop/],
    ['a short run that ended well', web(after(ended(0, '12:27:00', '12:27:02'))), /^$/],
    ['a long run that failed', web(after(ended(1, '11:00:00', '12:27:02'))), /^$/],
    ['a failure long ago', web(after(ended(1, '11:00:00', '11:00:02'))), /^$/],
    ['a kill for memory long ago', web(after({ reason: 'OOMKilled' })), /^info recovered: Last killed for want/],
    ['a container between two crashes', web(failed), /^warning ongoing: CrashLoop/],
    ['a Job that has given up', inPhase('Failed', web(failed)), /^info recovered: Ended with Error/],
    ['a static pod', pod('kube-system/etcd-cp1', 'etcd', looping(4)), /^error ongoing: The control plane keeps/],
    ['a pod that is only named like one', pod('shop/etcd-0', 'etcd', looping(4)), /^warning ongoing: CrashLoop/],
    ['a back-off of few restarts', web(looping(1)), /^warning ongoing: CrashLoop/],
    ['a pod that found no node', { ...web(), status: { phase: 'Pending', reason: 'Unschedulable' } }, /Not running/],
  ])('%s', async (_, object, expected) => {
    expect((await told(dumpOf('Pod', object))).join()).toMatch(expected);
  });

  test('settles trouble that the log ends too soon to judge', async () => {
    const backOff = line('12:28:59', 'E', '"Error syncing pod" err="CrashLoopBackOff: back-off 5m0s" pod="shop/web-0"');
    const withStatus = (status) =>
      alarms({ 'namespaces/shop/core/pods.yaml': jsonOf(listOf('Pod', [web(status)])), 'w1/kubelet.log': backOff });

    expect(await withStatus(running)).toEqual(['warning recovered: CrashLoopBackOff: shop/web-0']);
    expect(await withStatus(looping(9))).toEqual(['warning ongoing: CrashLoopBackOff: shop/web-0']);
  });
});

test("an APIService's and an operator's conditions are told with their reasons", async () => {
  const having = (kind, name, type, status) =>
    jsonOf({ kind, metadata: { name }, status: { conditions: [{ type, status, reason: 'Odd' }] } });
  const scoped = 'cluster-scoped-resources';

  expect(
    await alarms({
      [`${scoped}/apiregistration.k8s.io/apiservices/a.yaml`]: having('APIService', 'v1.a.io', 'Available', 'False'),
      [`${scoped}/config.openshift.io/clusteroperators/b.yaml`]: having('ClusterOperator', 'b', 'Degraded', 'True'),
      [`${scoped}/config.openshift.io/clusteroperators/c.yaml`]: having('ClusterOperator', 'c', 'Available', 'False'),
    }),
  ).toEqual([
    'error ongoing: ClusterOperator not Available: c (Odd)',
    'warning ongoing: APIService not Available: a.io (Odd)',
    'warning ongoing: ClusterOperator Degraded: b (Odd)',
  ]);
});

test("a failed unit and its program's last words are one incident", async () => {
  const unit = 'inspection-report/snap.microk8s.daemon-kubelite';

  expect(
    await alarms({
      [`${unit}/journal.log`]: line('12:00:00', 'F', 'no widget'),
      [`${unit}/systemctl.log`]: 'x snap.microk8s.daemon-kubelite.service\n     Active: failed (Result: signal)\n',
    }),
  ).toEqual(['fatal ongoing: microk8s crashed: no widget']);
});

describe('a status beside the logs', () => {
  const web = (status, name = 'web-0') => pod(`shop/${name}`, 'web', status);
  const bundle = (pods, files) => ({ 'namespaces/shop/core/pods.yaml': jsonOf(listOf('Pod', pods)), ...files });
  const crash = (clock, path = 'shop/web-0', container = 'web') =>
    section(path, container, line(clock, 'F', 'no widget'));
  const unready = { ...running, ready: false };
  const ageless = { ready: true, state: { running: {} } };
  const notReady = { type: 'Ready', status: 'False', lastTransitionTime: at('11:00:00') };
  const crashed = web(looping(9));

  test.each([
    ['leaves a crash that came long after it was listed', web(running), crash('12:40:00'), 1],
    [
      'leaves the crash of a container that has long been waiting',
      { ...crashed, status: { ...crashed.status, conditions: [notReady] } },
      crash('12:27:02'),
      1,
    ],
    ['rules out the crash of a workload with no restart and no start time', web(ageless), crash('12:00:00'), 0],
    [
      'leaves that of a static pod, which may have been replaced',
      pod('kube-system/etcd-cp1', 'etcd', ageless),
      crash('12:00:00', 'kube-system/etcd-cp1', 'etcd'),
      1,
    ],
  ])('%s', async (_, object, log, count) => {
    expect((await told(dumpOf('Pod', object) + log)).filter((it) => it.includes('no widget'))).toHaveLength(count);
  });

  test("counts a loop's restarts once, though the log has two of its crashes", async () => {
    const crashes = section('shop/web-0', 'web', repeated(4920, 5220, 300, 'F', 'no widget'));

    expect(await told(dumpOf('Pod', crashed) + crashes)).toEqual([expect.stringContaining('crashed 9 times')]);
  });

  test("does not explain another pod's loop by a crash", async () => {
    expect(await told(dumpOf('Pod', crashed, web(looping(9), 'web-1')) + crash('12:27:02'))).toHaveLength(2);
  });

  test('does not explain by an old crash that its pod is not ready', async () => {
    const status = { ready: false, restartCount: 1, state: { running: { startedAt: at('11:30:05') } } };
    const log = line('11:30:00', 'F', 'no widget') + line('11:30:06', 'I', 'Version: v1.2.3');

    expect(await alarms(dumpOf('Pod', web(status)) + section('shop/web-0', 'web', log))).toEqual([
      'warning ongoing: Running but not ready: shop/web-0 (1 restart)',
    ]);
  });

  test('does not explain other trouble by the crash of a pod in a loop', async () => {
    const etcd = section('kube-system/etcd-cp1', 'etcd', line('12:28:50', 'E', 'database space exceeded'));
    const incidents = await incidentsIn(dumpOf('Pod', crashed) + crash('12:27:02') + etcd);

    expect(incidents.map(({ kind }) => kind).sort()).toEqual(['crash', 'etcd-quota']);
  });

  const END = line('12:30:00', 'I', 'idle');
  const probes = (from, to, name = 'web-0') =>
    repeated(from, to, 20, 'E', `"Probe failed" probeType="Readiness" pod="shop/${name}"`) + END;
  const unscheduled = repeated(
    4000,
    5400,
    20,
    'E',
    '"Unable to schedule pod" err="0/3 nodes are available: full." pod="shop/web-0"',
  );

  test.each([
    [
      'ends probes that have just stopped',
      { ...running, restartCount: 30 },
      probes(4000, 5340),
      ['recovered probe-failing'],
    ],
    ['does not end probes that still fail', running, probes(4000, 5400), ['ongoing probe-failing']],
    ['is one with probes that have just stopped', unready, probes(4000, 5340), ['ongoing probe-failing']],
    ['is apart from probes long ago', unready, probes(0, 400), ['ongoing probe-failing', 'recovered probe-failing']],
    [
      "is apart from another pod's probes",
      unready,
      probes(4000, 5400, 'db-0'),
      ['ongoing probe-failing', 'ongoing probe-failing'],
    ],
    [
      'is apart from other trouble of its pod',
      unready,
      unscheduled,
      ['ongoing pod-unschedulable', 'ongoing probe-failing'],
    ],
  ])('%s', async (_, status, log, expected) => {
    const incidents = await incidentsIn(bundle([web(status)], { 'w1/kubelet.log': log }));
    const found = incidents.flatMap(({ severity, state, kind }) => (severity === 'info' ? [] : `${state} ${kind}`));

    expect(found.sort()).toEqual(expected);
  });

  test('gives the title beside a single failed probe', async () => {
    const log = line('11:00:00', 'I', 'idle') + probes(5400, 5400);

    expect(await told(bundle([web(unready)], { 'w1/kubelet.log': log }))).toEqual([
      'warning ongoing: Running but not ready: shop/web-0',
    ]);
  });

  test('is apart from other trouble of its node', async () => {
    const log = repeated(5000, 5400, 20, 'E', 'too many open files');
    const files = {
      'cluster-scoped-resources/core/nodes/w1.yaml': jsonOf({ kind: 'Node', ...node('w1', 'Unknown') }),
      'host_service_logs/workers/kubelet_service.log': log.replace(
        /^\S+ \S+ (\S+)/gm,
        (_, clock) => `May 09 ${clock} w1 kubelet[7]: E0509 ${clock}`,
      ),
    };

    expect(await alarms(files)).toHaveLength(2);
  });

  test('ends no trouble that is not about health', async () => {
    const extraRules = [validateRule({ kind: 'widget', match: 'widget jammed', pod: true, title: 'Jammed' })];
    const log = line('12:30:00', 'E', '"widget jammed" pod="shop/web-0"');

    expect(await incidentsIn(bundle([web(running)], { 'w1/kubelet.log': log }), { extraRules })).toMatchObject([
      { kind: 'widget', state: 'unknown' },
    ]);
  });

  const backOff = { ...event('BackOff', 'Back-off restarting', '12:28:00'), count: 40 };

  test("takes a broken pod's Event as evidence, and not as a second incident", async () => {
    const incidents = await incidentsIn(dumpOf('Pod', crashed) + jsonOf(listOf('Event', [backOff])));

    expect(incidents).toMatchObject([{ kind: 'pod-crash-loop', evidence: { length: 2 } }]);
  });

  test.each([
    ['an Event from its first time', listOf('Event', [backOff]), ['11:00:00', '12:28:00']],
    [
      'a failed Job by its end',
      listOf('Pod', [web({ state: { terminated: { reason: 'Error', exitCode: 1, finishedAt: at('11:30:00') } } })]),
      ['11:30:00', '11:30:00'],
    ],
  ])('dates %s', async (_, list, clocks) => {
    const log = section('kube-system/etcd-cp1', 'etcd', line('10:00:00', 'I', 'idle'));
    const [{ span }] = await incidentsIn(jsonOf(listOf('Node', [node('cp1')])) + jsonOf(list) + log);

    expect([span.start, span.end]).toEqual(clocks.map((clock) => Date.parse(at(clock)) * 1000));
  });
});

test("the restarts of a DaemonSet's pods are not added up if each has as many", async () => {
  const names = ['kube-system/kube-vip-lg4nx', 'kube-system/kube-vip-n6k7t'];
  const dump =
    dumpOf('Pod', ...names.map((name) => pod(name, 'kube-vip', looping(217)))) +
    names.map((name) => section(name, 'kube-vip', line('12:27:02', 'F', 'no such link'))).join('');

  expect(await told(dump)).toEqual(['warning ongoing: kube-vip crashed 217 times each: no such link']);
});
