import { execFileSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { eventsByInput, fileOf, folderOf, klog, labelsOf, loaded, range, rawOf, stamped } from '../support/inputs';

const ID = 'ab'.repeat(32);
const timestamped = (first, end) => stamped(first, end, 1, '');
const dumped = (pod, container, log) =>
  ['START', 'END']
    .map((edge) => `==== ${edge} logs for container ${container} of pod kube-system/${pod} ====\n`)
    .join(log);
const gathered = (namespace, pod, container) =>
  `must-gather.local.1/image/namespaces/${namespace}/pods/${pod}/${container}/${container}/logs`;
const APISERVER = gathered('openshift-kube-apiserver', 'kube-apiserver-master-0', 'kube-apiserver');
const SOS = 'sosreport-cp1-2026-05-09-abcdefg';
const RANCHER = 'cp1-2026-05-09_12_30_00';

/** `events` is in the order in which the inputs are listed. */
const BUNDLES = {
  '/var/log/pods': {
    files: {
      'pods/default_web-0_1f/nginx/0.log': stamped(20, 21),
      'pods/kube-system_etcd-cp1_2e/etcd/0.log': stamped(10, 12),
      // An edit of the manifest starts a new folder, whose name may sort first.
      'pods/kube-system_kube-apiserver-cp1_3d/kube-apiserver/0.log': stamped(8, 10),
      'pods/kube-system_kube-apiserver-cp1_4c/kube-apiserver/10.log': stamped(6, 8),
      'pods/kube-system_kube-apiserver-cp1_4c/kube-apiserver/9.log': stamped(3, 6),
      'pods/kube-system_kube-apiserver-cp1_4c/kube-apiserver/9.log.20260509-120000.gz': gzipSync(stamped(0, 3)),
    },
    events: { 'cp1/apiserver': range(0, 10), 'cp1/etcd': [10, 11], 'web-0/nginx': [20] },
  },
  kind: {
    files: {
      '.git/logs/old.log': klog(90, 91),
      'kind-control-plane/serial.log': 'Welcome to Debian!\n',
      'kind-version.txt': 'kind v0.23.0\n',
      'docker-info.txt': 'Client:\n Version: 27.0.0\n',
      'kind-control-plane/inspect.json': '[\n    {\n        "Created": "2026-05-09T11:00:00Z"\n    }\n]\n',
      'kind-control-plane/images.log': 'IMAGE   TAG   IMAGE ID   SIZE\n',
      'kind-control-plane/kubernetes/kube-apiserver-audit.log': klog(8, 9),
      'kind-control-plane/kubernetes-version.txt': 'v1.30.0\n',
      'kind-control-plane/kubelet.log': klog(9, 10),
      'kind-control-plane/pods/kube-system_kube-apiserver-kind-control-plane_3d/kube-apiserver/0.log': stamped(0, 3),
      [`kind-control-plane/containers/kube-apiserver-kind-control-plane_kube-system_kube-apiserver-${ID}.log`]: stamped(
        0,
        4,
      ),
      'kind-control-plane/pods/kube-system_kube-scheduler-kind-control-plane_3d/kube-scheduler/0.log': stamped(4, 8),
      [`kind-control-plane/containers/kube-scheduler-kind-control-plane_kube-system_kube-scheduler-${ID}.log`]: stamped(
        4,
        6,
      ),
    },
    events: {
      'kind-control-plane/apiserver': range(0, 4),
      'kind-control-plane/scheduler': range(4, 8),
      'kind-control-plane/audit': [8],
      'kind-control-plane/kubelet': [9],
      state: [NaN],
    },
    hasCopies: true,
  },
  'must-gather': {
    files: {
      [`${APISERVER}/current.log`]: timestamped(6, 8),
      [`${APISERVER}/previous.log`]: timestamped(0, 3),
      [`${APISERVER}/rotated/1.log.20260509-120000.gz`]: gzipSync(stamped(3, 6)),
      // This one was rotated after current.log had been fetched.
      [`${APISERVER}/rotated/1.log.20260509-120001`]: stamped(6, 9),
      [`${gathered('openshift-kube-apiserver', 'kube-apiserver-guard-master-0', 'guard')}/current.log`]: timestamped(
        20,
        21,
      ),
      [`${gathered('openshift-etcd', 'etcd-master-0', 'etcd')}/current.log`]: timestamped(10, 11),
      [`${gathered('openshift-etcd', 'etcd-master-0', 'etcd')}/previous.log`]: '',
      [`${gathered('openshift-etcd', 'etcd-master-0', 'etcd-metrics')}/current.log`]: timestamped(21, 22),
      'must-gather.local.1/image/audit_logs/kube-apiserver/master-0-audit.log.gz': gzipSync(klog(13, 14)),
      'must-gather.local.1/image/audit_logs/kube-apiserver/master-0-audit-2026-05-09T11-00-00.000.log.gz': gzipSync(
        klog(12, 13),
      ),
      'must-gather.local.1/image/host_service_logs/masters/kubelet_service.log': klog(14, 15),
      'must-gather.local.1/image/nodes/worker-0/worker-0_logs_kubelet.gz': gzipSync(klog(15, 16)),
      'must-gather.local.1/image/static-pods/kube-apiserver/master-0-termination.log.gz': gzipSync(klog(22, 23)),
      // None of these is a log of the cluster's, though all have times.
      'must-gather.local.1/must-gather.logs': '[must-gather-x] POD 2026-05-09T12:30:00Z Gathering data\n',
      'must-gather.local.1/image/gather.logs': '2026-05-09T12:30:00Z Gathering data\n',
      'must-gather.local.1/timestamp': '2026-05-09 12:30:00.1 +0000 UTC m=+0.38\n',
      'must-gather.local.1/image/timestamp': '2026-05-09 12:30:00.1 +0000 UTC m=+0.38\n',
      'must-gather.local.1/image/monitoring/prometheus/prometheus-k8s-0/status/runtimeinfo.json':
        '{"data":{"startTime":"2026-05-09T11:00:00Z"}}',
      [`${dirname(APISERVER)}/api_priority_and_fairness/requests`]:
        'PriorityLevelName, ArriveTime\nsystem, 2026-05-09T12:30:00Z\n',
    },
    events: {
      'master-0/apiserver': range(0, 9),
      'master-0/etcd': [10],
      'master-0/audit': [12, 13],
      kubelet: [14],
      'worker-0/kubelet': [15],
      'master-0/etcd-metrics': [21],
      'kube-apiserver-guard-master-0/guard': [20],
      'master-0/kube-apiserver-termination': [22],
      state: [NaN],
    },
    hasCopies: true,
  },
  'cluster-info dump': {
    files: {
      'dump/nodes.json': '{\n  "kind": "NodeList"\n}\n',
      'dump/kube-system/coredns-1/logs.txt': dumped('coredns-1', 'coredns', klog(2, 3)),
      'dump/kube-system/kube-controller-manager-cp1/logs.txt': dumped(
        'kube-controller-manager-cp1',
        'manager',
        klog(0, 2),
      ),
    },
    // The banners, which are events too, name each container's stream.
    events: {
      'kube-system/kube-controller-manager-cp1/manager': [NaN, 0, 1, NaN],
      'kube-system/coredns-1/coredns': [NaN, 2, NaN],
    },
    names: ['cp1/controller-manager', 'coredns-1'],
  },
  'cluster-info dump -o yaml': {
    files: {
      'dump/nodes.yaml': 'apiVersion: v1\nitems: []\nkind: NodeList\n',
      'dump/kube-system/etcd-cp1/logs.txt': dumped('etcd-cp1', 'etcd', klog(0, 1)),
    },
    events: { 'kube-system/etcd-cp1/etcd': [NaN, 0, NaN] },
    names: ['cp1/etcd'],
  },
  Talos: {
    files: {
      '10.5.0.2/service-logs/etcd.log': klog(4, 5),
      '10.5.0.2/service-logs/etcd.state': 'ID etcd\nSTATE Running\n',
      '10.5.0.2/kubernetes-logs/kube-system/kube-apiserver.log': klog(2, 4),
      '10.5.0.2/kubernetes-logs/kube-system/kube-apiserver-exited.log': klog(0, 2),
      '10.5.0.2/dmesg.log': klog(5, 6),
    },
    events: { '10.5.0.2/apiserver': range(0, 4), '10.5.0.2/etcd': [4], '10.5.0.2/dmesg.log': [5], state: [NaN] },
  },
  Rancher: {
    files: {
      [`${RANCHER}/journald/rke2-server`]: klog(6, 7),
      [`${RANCHER}/journald/k3s`]: '-- No entries --\n',
      [`${RANCHER}/rke2/podlogs/kube-system-kube-apiserver-cp2`]: klog(2, 4),
      [`${RANCHER}/rke2/podlogs/kube-system-kube-apiserver-cp2-previous`]: klog(0, 2),
      [`${RANCHER}/rke2/podlogs/kube-system-etcd-cp1`]: klog(4, 5),
      [`${RANCHER}/rke2/podlogs/kube-system-etcd-cp1-previous`]:
        'Error from server (BadRequest): previous terminated container "etcd" in pod "etcd-cp1" not found\n',
      [`${RANCHER}/rke2/server-logs/audit.log`]: klog(5, 6),
    },
    events: { 'cp2/apiserver': range(0, 4), 'cp1/etcd': [4], 'cp1/audit': [5], 'cp1/rke2-server': [6] },
  },
  'Rancher with the apiserver down': {
    files: {
      [`${RANCHER}/systeminfo/hostname`]: 'cp1\n',
      [`${RANCHER}/rke2/podlogs/kube-system_etcd-cp1_2e/etcd/0.log`]: stamped(0, 1),
    },
    events: { 'cp1/etcd': [0] },
  },
  'Rancher on RKE1': {
    files: { [`${RANCHER}/rke/containerlogs/kube-apiserver`]: timestamped(0, 1) },
    events: { 'cp1/apiserver': [0] },
  },
  kops: {
    files: {
      'cluster-info/kube-system/kube-scheduler-cp1/kube-scheduler.previous.log': klog(0, 1),
      'cluster-info/kube-system/kube-scheduler-cp1/kube-scheduler.log': klog(1, 2),
      'cluster-info/kube-system/configmaps.json':
        '{"apiVersion":"v1","items":[{"metadata":{"creationTimestamp":"2026-05-09T11:00:00Z"}}]}\n',
      'cp1/kube-apiserver.log.1.gz': gzipSync(klog(2, 3)),
      'cp1/kube-apiserver.log': klog(3, 4),
      'cp1/etcd-events.log': klog(4, 5),
      'cp1/kops-configuration.log': klog(5, 6),
      'cp1/iptables-nat.log': '-P PREROUTING ACCEPT\n',
    },
    events: {
      'cp1/apiserver': [2, 3],
      'cp1/etcd-events': [4],
      'cp1/scheduler': [0, 1],
      'cp1/kops-configuration.log': [5],
    },
  },
  'MicroK8s under strict confinement': {
    files: {
      'inspection-report/microk8s.daemon-kubelite/journal.log': klog(0, 1),
      'inspection-report/microk8s.daemon-kubelite/snapctl.log': 'Service  Startup  Current  Notes\n',
    },
    events: { kubelite: [0] },
  },
  'MicroK8s before kubelite': {
    files: {
      'inspection-report/snap.microk8s.daemon-containerd/journal.log': klog(2, 3),
      'inspection-report/snap.microk8s.daemon-scheduler/journal.log': klog(1, 2),
      'inspection-report/snap.microk8s.daemon-apiserver/journal.log': klog(0, 1),
    },
    events: { apiserver: [0], scheduler: [1], containerd: [2] },
  },
  sosreport: {
    files: {
      [`${SOS}/var/log/pods/kube-system_etcd-cp1.example.com_2e/etcd/0.log`]: stamped(1, 2),
      [`${SOS}/sos_commands/kubernetes/journalctl_--no-pager_--unit_kubelet`]: klog(2, 3),
      [`${SOS}/sos_commands/kubernetes/cluster-info/kube-system/podlogs/kube-apiserver-cp2/kubectl_--kubeconfig_.etc.kubernetes.admin.conf_--namespace_kube-system_logs_kube-apiserver-cp2_-c_kube-apiserver`]:
        klog(0, 1),
    },
    events: { 'cp2/apiserver': [0], 'cp1/etcd': [1], 'cp1/kubelet': [2] },
  },
  'sosreport with snaps': {
    files: {
      [`${SOS}/sos_commands/microk8s/journalctl_--no-pager_--unit_snap.microk8s.daemon-kubelite`]: klog(0, 1),
      [`${SOS}/sos_commands/kubernetes/journalctl_--no-pager_--unit_snap.k8s.etcd.service`]: klog(1, 2),
      [`${SOS}/sos_commands/kubernetes/journalctl_--no-pager_--unit_snap.kubelet.daemon`]: klog(2, 3),
      [`${SOS}/sos_commands/kubernetes/journalctl_--unit_etcd_--unit_kubelet`]: klog(3, 4),
      [`${SOS}/sos_commands/logs/ls_-alZRs_.var.log`]: 'total 12\n',
    },
    events: {
      'cp1/kubelite': [0],
      'cp1/etcd': [1],
      'cp1/kubelet': [2],
      'cp1/journalctl_--unit_etcd_--unit_kubelet': [3],
    },
  },
  'sosreport with a label': {
    files: {
      'sosreport-cp1-outage-0123456-2026-05-09-abcdefg/var/log/pods/kube-system_kube-apiserver-cp1_2e/kube-apiserver/0.log':
        stamped(0, 1),
      'sosreport-cp1-outage-0123456-2026-05-09-abcdefg/sos_commands/kubernetes/journalctl_--unit_kubelet': klog(1, 2),
    },
    events: { 'cp1/apiserver': [0], 'cp1/kubelet': [1] },
  },
  'must-gather with a rotation while it ran': {
    files: {
      [`${APISERVER}/rotated/0.log.20260509-120000.gz`]: gzipSync(stamped(0, 6)),
      [`${APISERVER}/current.log`]: timestamped(3, 9),
    },
    events: { 'master-0/apiserver': range(0, 9) },
  },
  MicroK8s: {
    files: {
      'inspection-report/snap.microk8s.daemon-containerd/journal.log': klog(2, 3),
      'inspection-report/snap.microk8s.daemon-k8s-dqlite/journal.log': klog(1, 2),
      'inspection-report/snap.microk8s.daemon-kubelite/journal.log': klog(0, 1),
    },
    events: { kubelite: [0], 'k8s-dqlite': [1], containerd: [2] },
  },
  Replicated: {
    files: {
      'support-bundle/cluster-resources/pods/logs/kube-system/kube-scheduler-cp1/kube-scheduler.log': klog(1, 2),
      'support-bundle/cluster-resources/pods/logs/kube-system/kube-scheduler-cp1/kube-scheduler-previous.log': klog(
        0,
        1,
      ),
    },
    events: { 'cp1/scheduler': [0, 1] },
  },
};

describe.each(Object.entries(BUNDLES))('%s', (_, { files, events, names = Object.keys(events), hasCopies = false }) => {
  test.each([
    ['a folder', (folder) => folder],
    ['an archive', (folder) => fileOf(execFileSync('tar', ['cz', '-C', folder, '.']), 'bundle.tar.gz')],
  ])('as %s has each log once, named by component and node, the control plane first', async (_, pack) => {
    const path = pack(folderOf(files));
    const load = await loaded({ inputs: [path] });

    expect(eventsByInput(load)).toEqual(events);
    expect(load.inputs.map(({ name }) => name)).toEqual(names);
    expect(labelsOf(load).includes('copies skipped')).toBe(hasCopies);
  });
});

test.each([
  ['dump/kube-system/etcd-cp1/logs.txt', dumped('etcd-cp1', 'etcd', 'Request log error: unknown (get pods)\n')],
  ['dump/kube-system/etcd-cp1/logs.txt', dumped('etcd-cp1', 'etcd', 'unable to retrieve container logs for 4f1c')],
  ['cluster-resources/pods/logs/kube-system/etcd-cp1/etcd-logs-errors.log', 'failed to get log stream: timeout'],
])("%s with only a collector's error is a lost log, unless it is a workload's (%#)", async (path, error) => {
  const labelsWith = async (path, content) =>
    labelsOf(await loaded({ inputs: [folderOf({ 'api.log': klog(0, 1), 'dump/nodes.json': '', [path]: content })] }));

  expect(await labelsWith(path, error)).toEqual(['logs missing']);
  expect(await labelsWith(path.replaceAll('etcd', 'web'), error.replaceAll('etcd', 'web'))).toEqual([]);
});

test('a log after a long run of empty sections is read', async () => {
  const dump = dumped('web-0', 'web', '').repeat(100) + dumped('etcd-cp1', 'etcd', klog(0, 1));

  expect(rawOf((await loaded({ inputs: [folderOf({ dump })] })).store)).toBe(dump);
});

test('two bundles of one cluster stay apart', async () => {
  const path = 'pods/kube-system_etcd-cp1_2e/etcd/0.log';
  const folder = folderOf({ [`monday/${path}`]: stamped(0, 2), [`tuesday/${path}`]: stamped(2, 4) });

  expect(eventsByInput(await loaded({ inputs: [folder] }))).toEqual({ 'cp1/etcd': [0, 1], 'cp1/etcd#2': [2, 3] });
});

test('a file that is named keeps its own name', async () => {
  const path = 'pods/kube-system_etcd-cp1_2e/etcd/0.log';
  const load = await loaded({ inputs: [join(folderOf({ [path]: stamped(0, 1) }), path)] });

  expect(eventsByInput(load)).toEqual({ '0.log': [0] });
});
