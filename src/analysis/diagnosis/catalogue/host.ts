// The host, systemd, and the programs that set a cluster up.

import { DEATHS, effectsOfAbsence, OF_SICK_MEMBER, OF_SICK_NODE } from './mechanisms';
import type { CatalogueEntry } from './rule';

const PLATFORM = String.raw`(?:\w*kube[\w-]*|etcd|k3s[\w-]*|rke2[\w-]*|k0s\w*|containerd|dockerd?|crio|snap\.microk8s[\w.-]*)`;
const OF_SICK_HOST = [...OF_SICK_MEMBER, ...OF_SICK_NODE, 'apiserver-unreachable', 'runtime-down', 'image-pull'];

const RULES_NOT_WRITTEN = /Failed to (execute iptables-restore|ensure (that )?\w* ?chain)|nftables sync failed/;

export const HOST: readonly CatalogueEntry[] = [
  {
    kind: 'out-of-memory',
    match: [
      new RegExp(String.raw`out of memory: Kill(?:ed)? process \d+ \((?<subject>${PLATFORM})\)`, 'i'),
      new RegExp(String.raw`^(?<subject>${PLATFORM})\.service: Failed with result 'oom-kill'`),
      /^fatal error: (runtime: )?out of memory/,
    ],
    component: 'host',
    severity: 'error',
    causes: [...OF_SICK_HOST, ...effectsOfAbsence('apiserver'), 'crash'],
    label: 'OOM kill',
    title: 'Out of memory[: the OOM killer ended {subject}]',
    advice:
      'Add memory, or raise its limit if the line names a cgroup. Large lists are the usual cause in an apiserver.',
    upstream: 'linux mm/oom_kill.c',
    examples: ['Out of memory: Killed process 900 (kube-apiserver) total-vm:6100200kB', 'oom_score_adj set to -999'],
  },
  {
    kind: 'out-of-memory',
    incident: 'workload-oom',
    match: [
      /out of memory: Kill(?:ed)? process \d+ \((?<subject>[^)]+)\)/i,
      /System OOM encountered, victim process: (?<subject>[^\s,]+)/,
    ],
    component: 'workload',
    severity: 'warning',
    causes: ['pod-crash-loop', 'probe-failing'],
    label: 'OOM kill',
    title: 'Out of memory: the OOM killer ended {subject}',
    advice: "Raise its pod's memory limit. If the line names no cgroup, the whole node was out of memory.",
    upstream: 'linux mm/oom_kill.c; kubernetes pkg/kubelet/oom/oom_watcher_linux.go',
    examples: ['Memory cgroup out of memory: Killed process 900 (java) total-vm:6100200kB', 'Starting OOM watcher'],
  },
  {
    kind: 'disk-full',
    match: [/^(?!.*inotify).*no space left on device/i],
    captures: [/(?:write|open|mkdir) (?<path>\/[^\s:]+): no space/],
    component: 'host',
    severity: 'error',
    causes: [...OF_SICK_HOST, 'node-pressure', 'audit-failing'],
    label: 'disk full',
    title: 'The disk is full: no space left on device[ for {path}]',
    advice:
      'Check df and df -i on the host, and remove old logs, images and snapshots. Under /sys/fs/cgroup, look for leaked cgroups.',
    upstream: 'golang syscall ENOSPC',
    examples: [
      'write /var/lib/etcd/member/wal/0.tmp: no space left on device',
      'Disk usage on image filesystem is 40%',
    ],
  },
  {
    kind: 'host-limit',
    incident: 'inotify',
    match: [
      /inotify.*(no space left on device|too many open files)|(fsnotify|creating|create) watcher.*too many open files/i,
    ],
    component: 'host',
    severity: 'error',
    causes: DEATHS,
    label: 'inotify',
    title: 'The host is out of inotify watches or instances (too many open files)',
    advice: 'Raise fs.inotify.max_user_watches and fs.inotify.max_user_instances with sysctl.',
    upstream: 'kubernetes/utils inotify/inotify_linux.go',
    examples: ['inotify_init: too many open files', 'inotify_add_watch /sys/fs/cgroup/a: no such file or directory'],
  },
  {
    kind: 'host-limit',
    match: [/too many open files|80% of (the )?file descriptors? (are|limit is) used/i],
    severity: 'error',
    causes: OF_SICK_HOST,
    label: 'open files',
    title: '{program} is short of file descriptors: too many open files',
    advice: 'Raise LimitNOFILE for it, and look in /proc/PID/fd for a client that leaks connections.',
    upstream: 'golang net/http/server.go; etcd server/etcdserver/metrics.go',
    examples: [
      'http: Accept error: accept tcp [::]:6443: accept4: too many open files; retrying in 1s',
      'open files limit is 1048576',
    ],
  },
  {
    kind: 'host-limit',
    incident: 'conntrack',
    match: [/nf_conntrack: (nf_conntrack: )?table full( in netns \d+)?, dropping packet/],
    component: 'host',
    severity: 'error',
    causes: OF_SICK_HOST,
    label: 'conntrack',
    title: "The kernel's conntrack table is full, so packets are dropped",
    advice: 'Raise net.netfilter.nf_conntrack_max, and find what opens so many connections.',
    upstream: 'linux net/netfilter/nf_conntrack_core.c',
    examples: ['nf_conntrack: table full, dropping packet', 'Setting nf_conntrack_max'],
  },
  {
    kind: 'disk-failing',
    match: [
      /(?<why>Remounting filesystem read-only|I\/O error, dev (?!loop|sr|fd)\w+|EXT4-fs error|task (etcd|jbd2)\S* blocked for more than \d+ seconds)/,
    ],
    in: ['kernel'],
    component: 'host',
    severity: 'error',
    // A virtual disk that is detached logs these too, all at once.
    lasts: 60,
    causes: [...OF_SICK_HOST, 'etcd-disk'],
    label: 'disk errors',
    title: 'The kernel reports disk trouble: {why}',
    advice: "Check the disk's health, or the storage behind the virtual machine.",
    upstream: 'linux block/blk-mq.c, fs/ext4/super.c, kernel/hung_task.c',
    examples: ['blk_update_request: I/O error, dev sda, sector 42', 'EXT4-fs (sda1): mounted filesystem'],
  },
  {
    kind: 'unit-failed',
    match: [
      new RegExp(
        String.raw`^(?<subject>${PLATFORM})\.service: main process exited, (?<how>code=\w+, status=(?!0/|143|15/)\S+)`,
        'i',
      ),
      new RegExp(
        String.raw`^(?<subject>${PLATFORM})\.service: (?<how>start operation timed out|Watchdog timeout|Failed at step \w+)`,
        'i',
      ),
      new RegExp(String.raw`start request repeated too quickly for (?<subject>${PLATFORM})\.service`, 'i'),
    ],
    in: ['systemd'],
    severity: 'error',
    grace: 10,
    isEcho: true,
    causes: ['restart', 'apiserver-unreachable'],
    label: 'unit failed',
    title: 'systemd saw {subject} exit {count} times[ ({how})]',
    advice: "Read the unit's own last lines before each exit: journalctl -u {subject}.",
    upstream: 'systemd src/core/unit.c, src/core/service.c',
    examples: [
      'kubelet.service: Main process exited, code=exited, status=1/FAILURE',
      'kubelet.service: Main process exited, code=exited, status=0/SUCCESS',
    ],
  },
  {
    kind: 'join-failed',
    match: [
      /(?<why>bootstrap data already found and encrypted with different token|token CA hash does not match)/,
      /(?<why>Node password rejected, duplicate hostname|critical configuration value mismatch)/,
      /(?<why>failed to get CA certs)(?!.*127\.0\.0\.1)/,
    ],
    severity: 'error',
    causes: DEATHS,
    label: 'cannot join',
    title: '{program} cannot join the cluster: {why}',
    advice:
      "Compare the server's address, the token and the flags with the first server's. A rebuilt node needs its old Node deleted.",
    upstream:
      'k3s pkg/cluster/storage.go, pkg/cluster/bootstrap.go, pkg/clientaccess/token.go, pkg/agent/config/config.go',
    examples: [
      'starting kubernetes: bootstrap data already found and encrypted with different token',
      'Reconciling bootstrap data between datastore and disk',
    ],
  },
  {
    kind: 'health-check',
    symptom: 'not-ready',
    incident: 'not-ready',
    match: [
      /^Waiting (for (?<subject>API server|etcd server|control-plane node)|to retrieve (?<what>agent|kube-proxy) configuration)/,
      /^Pod for (?<subject>etcd|kube-apiserver) not synced/,
    ],
    in: ['k3s'],
    severity: 'error',
    lasts: 400,
    grace: 400,
    label: 'not ready',
    title: '{program} is not ready: it keeps waiting[ for the {subject}][ for its {what} configuration][ ({cause})]',
    advice:
      "Read the errors between these lines. On RKE2, also the static pods' logs in /var/log/pods and the kubelet's.",
    upstream: 'k3s pkg/daemons/control/server.go, pkg/agent/config/config.go; rke2 pkg/executor/staticpod/spw.go',
    examples: ['Waiting for API server to become available', 'Kube API server is now running'],
  },
  {
    kind: 'proxy-failing',
    incident: 'proxy-ipv6',
    // A kernel without IPv6 tables fails for ever on those, which an IPv4 cluster does not need.
    match: [new RegExp(`^(?=.*(ip6tables|IPv6)).*(${RULES_NOT_WRITTEN.source})`)],
    component: 'kube-proxy',
    severity: 'info',
    minimum: 2,
    label: 'kube-proxy',
    title: 'kube-proxy cannot write its ip6tables rules, which matters only if the cluster has IPv6 Services',
    advice: 'For IPv6, load the ip6table_nat and ip6table_filter kernel modules.',
    upstream: 'kubernetes pkg/proxy/iptables/proxier.go',
    examples: [
      '"Failed to ensure chain exists" err="ip6tables v1.8.7: Table does not exist"',
      '"Failed to ensure chain exists" err="iptables v1.8.7: Table does not exist"',
    ],
  },
  {
    kind: 'proxy-failing',
    match: [RULES_NOT_WRITTEN],
    component: 'kube-proxy',
    severity: 'warning',
    lasts: 120,
    label: 'kube-proxy',
    title: 'kube-proxy cannot write its iptables or nftables rules, so Services go stale',
    advice:
      "Read the error: check the kernel's modules, and that the host and kube-proxy use the same iptables backend.",
    upstream: 'kubernetes pkg/proxy/iptables/proxier.go, pkg/proxy/nftables/proxier.go',
    examples: ['"Failed to execute iptables-restore" err="exit status 2"', 'Syncing iptables rules'],
  },
  {
    kind: 'start-failed',
    incident: 'minikube',
    symptom: 'exit',
    match: [/Exiting due to (?<subject>[A-Z][A-Z\d_]+): (?<why>.{1,160})/],
    in: ['minikube'],
    severity: 'warning',
    label: 'start failed',
    title: 'minikube gave up with {subject}: {why}',
    advice: "Read the kubelet's and the apiserver's sections for the reason, if they have started at all.",
    upstream: 'minikube pkg/minikube/exit/exit.go',
    examples: ['X Exiting due to GUEST_START: failed to start node', 'Done! kubectl is now configured'],
  },
];
