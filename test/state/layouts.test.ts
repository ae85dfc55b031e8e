import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { stringify as yamlOf } from 'yaml';
import { clusterOf, describeCluster } from '../../src/analysis/cluster/cluster';
import { writersOf } from '../../src/analysis/cluster/writers';
import { HOUR } from '../../src/model/time';
import { fileOf, folderOf, klog, labelsOf, loaded, range, rawOf, stamped } from '../support/inputs';
import { at, event, jsonOf, listOf, looping, node, pod, running, section } from './objects';

const NODES = [node('cp1'), node('w1', 'Unknown')];
const PODS = [pod('shop/web-0', 'web', looping(217, 137, 'OOMKilled'), 'w1')];
const EVENTS = [
  event('BackOff', 'Back-off restarting', '12:00:02'),
  event('Pulled', 'Image present', '12:00:01', 'Normal'),
];
const SECRETS = listOf('Secret', [{ metadata: { name: 'db' }, data: { password: 'hunter2' } }]);

const NODE_LINES = [
  'I Node cp1 is Ready',
  'W Node w1 is not Ready: NodeStatusUnknown: Kubelet stopped posting node status.',
];
const POD_LINE =
  'W Container web of pod shop/web-0 is waiting: CrashLoopBackOff; restarted 217 times, last exit 137 (OOMKilled)';
const EVENT_LINES = ['I Pulled: Image present', 'W BackOff: Back-off restarting'];
const ALL_LINES = [...EVENT_LINES, ...NODE_LINES, POD_LINE];
const REFUSED = 'The connection to the server 127.0.0.1:16443 was refused';

const kinded = (kind, items) => items.map((item) => ({ apiVersion: 'v1', kind, ...item }));
const sorted = (value) => yamlOf(value, { sortMapEntries: true, indentSeq: false, aliasDuplicateObjects: false });
const gathered = (kind, items) => `---\n${sorted(listOf(kind, kinded(kind, items)))}`;
const conditioned = (kind, name, conditions, status = {}) =>
  `---\n${sorted({ kind, metadata: { name }, status: { conditions, ...status } })}`;
const table = (...rows) =>
  rows
    .map(
      (row) =>
        `${row
          .map((cell) => cell.padEnd(28))
          .join('')
          .trimEnd()}\n`,
    )
    .join('');
const under = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]));
const dumpFolder = (extension, print) => ({
  [`dump/nodes.${extension}`]: print(listOf('Node', NODES)),
  [`dump/shop/events.${extension}`]: print(listOf('Event', EVENTS)),
  [`dump/shop/pods.${extension}`]: print(listOf('Pod', PODS)),
  'dump/shop/web-0/logs.txt': section('shop/web-0', 'web', stamped(0, 2, 1, '')),
});

/** `hosts` are the nodes of some inputs. */
const BUNDLES = {
  'cluster-info dump as JSON': {
    files: dumpFolder('json', jsonOf),
    lines: ALL_LINES,
    cluster: 'Kubernetes v1.31.2, 1 of 2 nodes ready, as of May 09 12:00',
    hosts: { 'shop/web-0/web': 'w1' },
  },
  'cluster-info dump as YAML': {
    files: dumpFolder('yaml', sorted),
    lines: ALL_LINES,
    hosts: { 'shop/web-0/web': 'w1' },
  },
  'kops with -o json': {
    files: under('cluster-info', {
      'nodes.json': JSON.stringify({ apiVersion: 'v1', items: kinded('Node', NODES), kind: 'NodeList' }),
      'shop/events.json': JSON.stringify({ apiVersion: 'v1', items: kinded('Event', EVENTS), kind: 'EventList' }),
      'shop/pods.json': JSON.stringify({ apiVersion: 'v1', items: kinded('Pod', PODS), kind: 'PodList' }),
      'shop/configmaps.json': JSON.stringify({ apiVersion: 'v1', items: [{ data: { at: '12:00:00 hunter2' } }] }),
      'shop/web-0/web.log': klog(0, 2),
    }),
    lines: ALL_LINES,
    hosts: { 'web-0': 'w1' },
  },
  'must-gather': {
    files: under('must-gather.local.1/image', {
      timestamp: '2026-05-09 14:30:00.1 +0200 CEST m=+0.38\n2026-05-09 14:31:00.1 +0200 CEST m=+60.38\n',
      'namespaces/shop/core/events.yaml': gathered('Event', EVENTS),
      'namespaces/shop/core/pods.yaml': gathered('Pod', PODS),
      'monitoring/alerts.json': '{"data":{"lastEvaluation":"May09 12:00:00"}}\n',
      'namespaces/shop/core/secrets.yaml': sorted(SECRETS),
      'namespaces/shop/pods/web-0/web-0.yaml': sorted(kinded('Pod', PODS)[0]),
      'namespaces/shop/pods/web-0/web/web/logs/current.log': stamped(0, 2, 1, ''),
      ...under('cluster-scoped-resources', {
        'core/nodes/cp1.yaml': sorted(kinded('Node', NODES)[0]),
        'core/nodes/w1.yaml': sorted(kinded('Node', NODES)[1]),
        'apiregistration.k8s.io/apiservices/v1.apps.openshift.io.yaml': conditioned(
          'APIService',
          'v1.apps.openshift.io',
          [{ type: 'Available', status: 'False', reason: 'MissingEndpoints' }],
        ),
        'config.openshift.io/clusteroperators/dns.yaml': conditioned('ClusterOperator', 'dns', [
          { type: 'Available', status: 'True' },
          { type: 'Progressing', status: 'True' },
          { type: 'Degraded', status: 'True', message: 'No DNS pods' },
        ]),
        'config.openshift.io/clusterversions/version.yaml': conditioned('ClusterVersion', 'version', [], {
          history: [
            { state: 'Partial', version: '4.18.2', startedTime: at('11:30:00'), completionTime: null },
            { state: 'Completed', version: '4.18.1', startedTime: at('10:00:00'), completionTime: at('10:30:00') },
          ],
        }),
      }),
    }),
    lines: [
      ...ALL_LINES,
      'W APIService v1.apps.openshift.io is not Available: MissingEndpoints',
      'I ClusterOperator dns is Available',
      'W ClusterOperator dns is Degraded: No DNS pods',
      'I Install of 4.18.1 completed',
      'I Upgrade to 4.18.2 is under way',
      'I Collected at 2026-05-09T12:30:00Z',
    ],
    cluster: 'OpenShift 4.18.1, 1 of 2 nodes ready, collected May 09 12:30',
    hosts: { 'web-0': 'w1' },
  },
  Replicated: {
    files: under('support-bundle/cluster-resources', {
      'nodes.json': jsonOf(listOf('Node', NODES)),
      // Before 2022 a list was saved as a bare array.
      'pods/shop.json': jsonOf(PODS),
      'events/shop.json': jsonOf(listOf('Event', EVENTS)),
      'image-pull-secrets/shop/db.json': jsonOf(SECRETS),
      'pods/logs/shop/web-0/web.log': klog(0, 2),
    }),
    lines: ALL_LINES,
    hosts: { 'web-0': 'w1' },
  },
  'Replicated with the apiserver down': {
    files: under('support-bundle', {
      'cluster-resources/nodes-errors.json': jsonOf([
        'Get "https://10.0.0.1:6443/api/v1/nodes": dial tcp 10.0.0.1:6443: connect: connection refused',
      ]),
    }),
    lines: ['W A command of the collector failed: dial tcp 10.0.0.1:6443: connect: connection refused'],
    cluster: '',
  },
  Talos: {
    files: {
      // A list straight from the Go client has no kind.
      'kubernetesResources/nodes.yaml': sorted({ items: NODES, metadata: {} }),
      'kubernetesResources/systemPods.yaml': sorted({ items: PODS, metadata: {} }),
      'cp1/service-logs/etcd.state':
        'ID       etcd\nSTATE    Running\nHEALTH   Fail\nEVENTS   [Running]: Health check failed: no leader (5m2s ago)\n',
      'cp1/service-logs/apid.state': 'ID       apid\nSTATE    Running\nHEALTH   OK\n',
      'cp1/kubernetes-logs/kube-system/kube-apiserver-cp1.log': klog(0, 2),
    },
    lines: [
      ...NODE_LINES,
      POD_LINE,
      'W Unit etcd is unhealthy: Health check failed: no leader',
      'I Unit apid is running',
    ],
    hosts: { 'cp1/apiserver': 'cp1' },
  },
  'older Talos': {
    files: {
      'cluster/kubernetesResources/nodes.yaml': sorted({ items: NODES, metadata: {} }),
      'cp1/controller-runtime.log': klog(0, 1),
      'cp1/etcd.log': klog(1, 2),
      'cp1/etcd.state':
        'NODE     cp1\nID       etcd\nSTATE    Failed\nHEALTH   ?\nEVENTS   [Failed]: Failed to run pre stage (1s ago)\n',
      'cp1/kube-system/coredns-1.log': klog(2, 3),
    },
    lines: [...NODE_LINES, 'W Unit etcd has failed: Failed to run pre stage'],
    hosts: { 'cp1/etcd': 'cp1', 'cp1/coredns-1': 'cp1' },
  },
  Rancher: {
    files: under('cp1-2026-05-09_14_30_00', {
      'systeminfo/date': 'Sat May  9 02:30:00 PM CEST 2026\n',
      'systeminfo/ps': 'root 1 0.0 May09 00:00:01 init\n',
      'systeminfo/systemd-units':
        '  UNIT LOAD ACTIVE SUB\n● rke2-server.service loaded activating auto-restart RKE2\n● cups.service loaded failed failed CUPS\n',
      'rke2/kubectl/nodes.json': jsonOf({ apiVersion: 'v1', items: kinded('Node', NODES), kind: 'List' }),
      'rke2/kubectl/nodes': table(
        ['NAME', 'STATUS', 'VERSION'],
        ['cp1', 'Ready', 'v1.31.2'],
        ['w1', 'NotReady', 'v1.31.2'],
      ),
      'rke2/kubectl/apiservices': table(
        ['NAME', 'SERVICE', 'AVAILABLE'],
        ['v1beta1.metrics.k8s.io', 'kube-system/metrics', 'False (MissingEndpoints)'],
      ),
      'rke2/kubectl/pods': table(
        ['NAMESPACE', 'NAME', 'READY', 'STATUS', 'RESTARTS', 'NODE', 'NOMINATED NODE'],
        ['kube-system', 'dns-1', '0/1', 'CrashLoopBackOff', '217 (3m ago)', 'w1', '<none>'],
        ['kube-system', 'helm-1', '0/1', 'Completed', '0', 'w1', '<none>'],
      ),
      'rke2/kubectl/events': table(
        ['NAMESPACE', 'LAST SEEN', 'TYPE', 'REASON', 'OBJECT', 'SUBOBJECT', 'SOURCE', 'MESSAGE', 'COUNT'],
        ['shop', '2m5s', 'Warning', 'BackOff', 'pod/web-0', '', 'kubelet, w1', 'Back-off restarting', '7'],
      ),
      'rke2/podlogs/kube-system-dns-1': klog(0, 2),
    }),
    lines: [
      ...NODE_LINES,
      EVENT_LINES[1],
      'W Unit rke2-server keeps restarting: auto-restart',
      'W APIService v1beta1.metrics.k8s.io is not Available: MissingEndpoints',
      'W Pod kube-system/dns-1 is waiting: CrashLoopBackOff; restarted 217 times',
      'I Pod kube-system/helm-1 has ended: Completed',
      'I Collected at 2026-05-09T12:30:00Z',
    ],
    hosts: { 'dns-1': 'w1' },
  },
  'Rancher with the apiserver down': {
    files: under('cp1-2026-05-09_14_30_00', {
      'collector-output.log': '2026-05-09 14:30:00: [!] Kube-apiserver is offline, collecting local pod logs only\n',
      'kubeadm/kubectl/nodes.json':
        'The connection to the server localhost:8080 was refused - did you specify the right host or port?\n',
    }),
    lines: [
      'W A command of the collector failed: Kube-apiserver is offline',
      'I A command of the collector had no kubeconfig: The connection to the server localhost:8080 was refused',
    ],
  },
  MicroK8s: {
    files: under('inspection-report', {
      'snap.microk8s.daemon-kubelite/systemctl.log':
        '× snap.microk8s.daemon-kubelite.service - Service\n     Loaded: loaded\n     Active: failed (Result: exit-code) since Sat 2026-05-09 12:00:00 UTC; 3min ago\n',
      'snap.microk8s.daemon-etcd/systemctl.log':
        '○ snap.microk8s.daemon-etcd.service - Service\n     Active: inactive (dead)\n',
      'k8s/version': `Client Version: v1.31.2\n${REFUSED} - did you specify the right host or port?\n`,
      'k8s/get-all': `${REFUSED} - did you specify the right host or port?\n`,
    }),
    lines: [
      'W Unit kubelite has failed: Result: exit-code',
      'I Unit etcd is inactive: dead',
      `W A command of the collector failed: ${REFUSED}`,
    ],
  },
  sosreport: {
    files: under('sosreport-cp1-2026-05-09-abcdefg/sos_commands', {
      'systemd/timedatectl':
        ' Universal time: Sat 2026-05-09 12:30:00 UTC\n      Time zone: Europe/Berlin (CEST, +0200)\n',
      'systemd/systemctl_list-units': '  kubelet.service loaded active running kubelet\n',
      'kubernetes/cluster-info/kubectl_get_-o_json_nodes': jsonOf(listOf('Node', NODES)),
      'kubernetes/cluster-info/shop/kubectl_get_-o_json_--namespace_shop_pods': jsonOf(listOf('Pod', PODS)),
    }),
    lines: [...NODE_LINES, POD_LINE, 'I Unit kubelet is active: running', 'I Collected at 2026-05-09T12:30:00Z'],
  },
  "sosreport's default tables": {
    files: under('sosreport-cp1-2026-05-09-abcdefg/sos_commands/kubernetes/cluster-info', {
      'kubectl_get_-o_json_nodes': jsonOf(listOf('Node', NODES)),
      'kubectl_--kubeconfig_.etc.kubernetes.admin.conf_get_--all-namespaces_true_pods':
        'NAMESPACE   NAME    READY   STATUS             RESTARTS   AGE\nshop        web-0   0/1     CrashLoopBackOff   9          2d\n',
    }),
    lines: [...NODE_LINES, 'W Pod shop/web-0 is waiting: CrashLoopBackOff; restarted 9 times'],
  },
  kind: {
    files: { 'kind-worker/kubernetes-version.txt': 'v1.30.0', 'kind-worker/kubelet.log': stamped(0, 1, 1, '') },
    lines: ['I Node kind-worker runs Kubernetes v1.30.0'],
    cluster: 'Kubernetes v1.30.0, 1 node, as of May 09 12:00',
  },
};

const eventsIn = ({ store }) => range(0, store.endRow).map((row) => store.event(row));
const linesOf = (load) =>
  eventsIn(load)
    .filter(({ format }) => format === 'event' || format === 'state')
    .map(({ severity, message }) => `${severity[0].toUpperCase()} ${message}`);

describe.each(Object.entries(BUNDLES))('%s', (_, { files, lines, cluster, hosts = {} }) => {
  test.each([
    ['a folder', (folder) => folder],
    ['an archive', (folder) => fileOf(execFileSync('tar', ['cz', '-C', folder, '.']), 'bundle.tar.gz')],
  ])('as %s gives its state once, and no Secret or setting', async (_, pack) => {
    const load = await loaded({ inputs: [pack(folderOf(files))] });
    const writerOf = writersOf(load.store);

    expect(linesOf(load).sort()).toEqual(lines.toSorted());
    expect(rawOf(load.store)).not.toMatch(/hunter2|May09/);
    expect(Object.keys(hosts).map((input) => writerOf(input).node)).toEqual(Object.values(hosts));
    if (cluster !== undefined) expect(describeCluster(clusterOf(load.store), 0)).toBe(cluster);
  });
});

test("a bundle's state comes after its logs, and does not lengthen them", async () => {
  const files = { ...dumpFolder('json', jsonOf), 'dump/shop/events.json': jsonOf(listOf('Event', [])) };
  const load = await loaded({ inputs: [folderOf(files)] });

  expect(
    eventsIn(load)
      .map(({ format }) => format)
      .join(' '),
  ).toBe('banner klog klog banner state state state');
  expect(load.store.timeSpan.end - load.store.timeSpan.start).toBe(1000);
  expect(labelsOf(load)).toEqual([]);
});

test("a host's journal has the zone that its bundle states, and a container's log does not", async () => {
  const files = under('cp1-2026-05-09_14_30_00', {
    'systeminfo/date': 'Sat 09 May 2026 08:30:00 PM +08\n',
    'journald/k3s': klog(0, 1),
    'k3s/podlogs/kube-system-dns-1': klog(1, 2),
  });
  const { inputs } = await loaded({ inputs: [folderOf(files)] });

  expect(inputs.slice(0, 2).map(({ origin }) => origin.zone)).toEqual([8 * HOUR, undefined]);
});

test.each([
  ['cut off', jsonOf(listOf('Pod', PODS)).slice(0, -40), /pods\.json.*cut off or damaged/],
  ['of the wrong shape', jsonOf(listOf('Pod', [{ status: { containerStatuses: 5 } }])), /pods\.json.*damaged/],
  ['too large', jsonOf(listOf('Pod', Array(2000).fill(PODS[0]))), /pods\.json.*memory limit/],
])('a list that is %s is named, and the rest is read', async (_, pods, notice) => {
  const folder = folderOf({ ...dumpFolder('json', jsonOf), 'dump/shop/pods.json': pods });
  const load = await loaded({ inputs: [folder], maxBytes: 20e6 });

  expect(linesOf(load)).toEqual([...EVENT_LINES, ...NODE_LINES]);
  expect(load.notices.map(({ text }) => text).join()).toMatch(notice);
});

test("a sosreport's commands and package history are not logs", async () => {
  const timed = 'Start-Date: 2026-05-09  12:00:00\n';
  const files = under('sosreport-cp1-2026-05-09-abcdefg', {
    'sos_commands/process/ps_-elfL': timed,
    'sos_commands/logs/journalctl_--no-pager': klog(0, 1),
    'sos_logs/sos.log': timed,
    'var/log/apt/history.log': timed,
  });

  expect((await loaded({ inputs: [folderOf(files)] })).inputNames).toEqual(['cp1/journalctl_--no-pager']);
});

test("two pods that log the same lines are not taken for each other's copies", async () => {
  const logs = ['a', 'b'].map((name) => [`cluster-resources/pods/logs/shop/${name}/web.log`, klog(0, 50)]);

  expect((await loaded({ inputs: [folderOf(Object.fromEntries(logs))] })).store.count).toBe(100);
});

describe.each([
  ['JSON', jsonOf],
  ['YAML', (value) => `---\n${sorted(value)}`],
  ['JSON that a terminal has stripped of its indents', (value) => jsonOf(value).replace(/^ +/gm, '')],
])('a dump in one file of %s', (_, print) => {
  const lists = [listOf('Node', NODES), listOf('Event', EVENTS), listOf('Pod', PODS)];
  const dump =
    klog(0, 1) +
    section('shop/job-0', 'job', '') +
    lists.map(print).join('') +
    section('shop/web-0', 'web', klog(1, 2));

  test('gives its state, and the node of each section', async () => {
    const load = await loaded({ inputs: [fileOf(dump)] });

    expect(linesOf(load)).toEqual([...NODE_LINES, ...EVENT_LINES, POD_LINE]);
    expect(writersOf(load.store)('shop/web-0/web')).toEqual({
      namespace: 'shop',
      pod: 'web-0',
      container: 'web',
      node: 'w1',
    });
  });

  test('gives the same when its raw export is opened', async () => {
    const first = await loaded({ inputs: [fileOf(dump)] });

    expect(linesOf(await loaded({ inputs: [fileOf(rawOf(first.store))] }))).toEqual(linesOf(first));
  });

  test('counts its Events and nodes once if it is there twice', async () => {
    const load = await loaded({ inputs: [fileOf(dump + dump)] });

    expect(linesOf(load).filter((line) => EVENT_LINES.includes(line))).toEqual(EVENT_LINES);
    expect(clusterOf(load.store)).toMatchObject({ nodes: 2, readyNodes: 1 });
  });
});

const NEWER_EVENT = {
  ...{ apiVersion: 'events.k8s.io/v1', kind: 'Event', type: 'Warning', reason: 'BackOff', note: 'Back-off restarting' },
  ...{ regarding: EVENTS[0].involvedObject, reportingController: 'kubelet', deprecatedSource: { host: 'w1' } },
  ...{ eventTime: at('11:00:00'), series: { count: 7, lastObservedTime: at('12:00:02.000000') } },
};
const listed = (items) => ({ apiVersion: 'v1', items, kind: 'List' });

test.each([
  ['-o json', jsonOf(listed(kinded('Event', [EVENTS[0]])))],
  ['-o yaml', sorted(listed(kinded('Event', [EVENTS[0]])))],
  ['--watch -o json', jsonOf(kinded('Event', EVENTS)[0])],
  ['--raw', JSON.stringify(listOf('Event', [EVENTS[0]]))],
  ['of events.k8s.io', jsonOf(listed([NEWER_EVENT]))],
])('kubectl get events %s opens by itself', async (_, text) => {
  const events = eventsIn(await loaded({ inputs: [fileOf(text)] }));

  expect(events).toMatchObject([
    {
      severity: 'warning',
      resource: 'pods',
      namespace: 'shop',
      name: 'web-0',
      time: Date.parse(at('12:00:02')) * 1000,
    },
  ]);
  expect(Object.fromEntries(events[0].fields)).toEqual({
    ...{ reason: 'BackOff', count: '7', object: 'Pod shop/web-0', pod: 'shop/web-0', container: 'web' },
    ...{ node: 'w1', from: 'kubelet', first: at('11:00:00') },
  });
});

test.each([
  ['is running', running, 'I Container web of pod shop/web-0 is running'],
  ['is not ready', { ...running, ready: false }, 'W Container web of pod shop/web-0 is running but not ready'],
  [
    'is being made',
    { state: { waiting: { reason: 'ContainerCreating' } } },
    'I Container web of pod shop/web-0 is waiting: ContainerCreating',
  ],
  [
    'has no image',
    { state: { waiting: { reason: 'ErrImagePull', message: 'not found' } } },
    'W Container web of pod shop/web-0 is waiting: ErrImagePull: not found',
  ],
  [
    'has completed',
    { state: { terminated: { reason: 'Completed', exitCode: 0 } } },
    'I Container web of pod shop/web-0 has ended: Completed; last exit 0 (Completed)',
  ],
])('the state of a container that %s', async (_, status, line) => {
  const text = jsonOf(listOf('Pod', [pod('shop/web-0', 'web', status)]));

  expect(linesOf(await loaded({ inputs: [fileOf(text)] }))).toEqual([line]);
});
