// Why a program refuses to start. These apply only to its last words, and in any component.

import type { CatalogueEntry } from './rule';

const START_FAILED = { kind: 'start-failed', onExit: true, severity: 'error', label: 'start failed' } as const;

export const STARTUP: readonly CatalogueEntry[] = [
  {
    ...START_FAILED,
    incident: 'bad-flag',
    match: [/unknown flag: (?<subject>--[\w.-]+)/, /flag provided but not defined: (?<subject>-[\w.-]+)/],
    title: '{program} cannot start: unknown flag {subject}',
    advice: 'Remove {subject} from its manifest or unit: it is misspelt, or this version has dropped it.',
    upstream: 'spf13/pflag flag.go',
    examples: ['Error: unknown flag: --old-option', 'Flag --old-option has been deprecated'],
  },
  {
    ...START_FAILED,
    incident: 'bad-flag',
    match: [
      /invalid argument "[^"]*" for "(?<subject>--[\w.-]+)" flag: (?<why>.{1,120})/,
      /(?<why>unrecognized feature gate: (?<subject>\w+))/,
    ],
    title: '{program} cannot start: bad value for {subject} ({why})',
    advice: 'Correct the value in its manifest or unit. A feature gate is removed some releases after it becomes GA.',
    upstream: 'spf13/pflag flag.go',
    examples: [
      'Error: invalid argument "Old=true" for "--feature-gates" flag: unrecognized feature gate: Old',
      'Flag --feature-gates has been deprecated',
    ],
  },
  {
    ...START_FAILED,
    incident: 'kubelet-unconfigured',
    match: [
      /(?:failed to load kubelet config file|unable to load client CA file \/etc\/kubernetes).*open (?<subject>\/\S+): no such file or directory/i,
    ],
    component: 'kubelet',
    lasts: 240,
    fades: Infinity,
    title: 'The kubelet cannot start: {subject} is missing',
    advice: 'It waits so until kubeadm init or kubeadm join writes the file. Run one, or see why it failed.',
    upstream: 'kubernetes cmd/kubelet/app/server.go',
    examples: [
      '"command failed" err="failed to load kubelet config file, error: open /var/lib/kubelet/config.yaml: no such file or directory"',
      'Using kubelet config file /var/lib/kubelet/config.yaml',
    ],
  },
  {
    ...START_FAILED,
    incident: 'no-kubeconfig',
    symptom: 'no-kubeconfig',
    match: [/unable to load bootstrap kubeconfig: stat (?<subject>[^\s:]+): no such file or directory/],
    component: 'kubelet',
    title: 'The kubelet cannot start: its kubeconfig is absent or expired, and {subject} is missing',
    advice: 'kubeadm deletes the bootstrap file after use. Check the certificate in kubelet.conf, or join again.',
    upstream: 'kubernetes pkg/kubelet/certificate/bootstrap/bootstrap.go',
    examples: [
      'Error: unable to load bootstrap kubeconfig: stat /etc/kubernetes/bootstrap-kubelet.conf: no such file or directory',
      'Using bootstrap kubeconfig to generate TLS client cert, key and kubeconfig file',
    ],
  },
  {
    ...START_FAILED,
    incident: 'missing-file',
    match: [
      /^(?!.*failed to purge).*\b(open|stat) (?<subject>[^\s:]+): (?<why>no such file or directory|permission denied)/,
    ],
    title: '{program} cannot start: {subject}: {why}',
    advice: 'Restore the file or correct the flag that names it. A static pod sees only the paths that it mounts.',
    upstream: 'kubernetes/component-base cli/run.go',
    examples: [
      '"command failed" err="open /etc/kubernetes/pki/sa.pub: no such file or directory"',
      'failed to purge snap file: open /var/lib/etcd/member/snap: no such file or directory',
    ],
  },
  {
    ...START_FAILED,
    incident: 'port-in-use',
    match: [/listen tcp\d? (?<subject>\S+): bind: (?<why>address already in use|cannot assign requested address)/],
    title: '{program} cannot start: cannot listen on {subject}, {why}',
    advice: "Find what holds the port with ss -ltnp. If the address cannot be assigned, the host's IP has changed.",
    upstream: 'kubernetes/apiserver pkg/server/options/serving.go',
    examples: [
      '"command failed" err="failed to create listener: listen tcp 0.0.0.0:6443: bind: address already in use"',
      'Serving securely on [::]:6443',
    ],
  },
  {
    ...START_FAILED,
    incident: 'swap',
    match: [/running with swap on is not supported/i],
    component: 'kubelet',
    title: 'The kubelet cannot start: swap is on',
    advice: 'Run swapoff -a and take swap out of /etc/fstab, or set failSwapOn: false.',
    upstream: 'kubernetes pkg/kubelet/cm/container_manager_linux.go',
    examples: [
      '"command failed" err="failed to run Kubelet: running with swap on is not supported, please disable swap"',
      'Swap is on',
    ],
  },
  {
    ...START_FAILED,
    incident: 'cgroups',
    match: [
      /(?<why>kubelet is configured to not run on a host using cgroup v1)/,
      /misconfiguration: (?<why>kubelet cgroup driver: "\w+" is different from docker cgroup driver: "\w+")/,
      /(?<why>failed to find (memory|cpuset|cpu) cgroup( \(v2\))?)/,
    ],
    title: '{program} cannot start: {why}',
    advice: "Boot the host with cgroup v2 and its controllers on, and give the kubelet the runtime's cgroup driver.",
    upstream: 'kubernetes pkg/kubelet/apis/config/validation/validation_linux.go; k3s pkg/cgroups/cgroups_linux.go',
    examples: [
      '"command failed" err="kubelet is configured to not run on a host using cgroup v1. cgroup v1 support is unsupported"',
      'cgroup v1 support is in maintenance mode, please migrate to cgroup v2',
    ],
  },
  {
    ...START_FAILED,
    incident: 'no-runtime',
    match: [
      /validate CRI v1 (runtime|image) API for endpoint "(?<subject>[^"]*)"/,
      /unknown service runtime\.v1\w*\.RuntimeService|Cannot connect to the Docker daemon/,
    ],
    component: 'runtime',
    title: 'The kubelet cannot start: the container runtime[ at {subject}] does not serve CRI',
    advice: "Check that the runtime is running, and that containerd's config does not list cri in disabled_plugins.",
    upstream: 'kubernetes/cri-client pkg/remote_runtime.go',
    examples: [
      '"command failed" err="validate service connection: validate CRI v1 runtime API for endpoint \\"unix:///run/containerd/containerd.sock\\": rpc error"',
      'Validated CRI v1 runtime API',
    ],
  },
  {
    ...START_FAILED,
    kind: 'certificate',
    incident: 'certificate-expired',
    match: [/unable to load bootstrap kubeconfig/],
    component: 'kubelet',
    title: 'The kubelet cannot start: it has no valid client certificate and no bootstrap kubeconfig',
    advice: 'Its certificate has probably expired. Write a new kubelet.conf with kubeadm, or join the node again.',
    upstream: 'kubernetes pkg/kubelet/certificate/bootstrap/bootstrap.go',
    examples: [
      '"command failed" err="failed to run Kubelet: unable to load bootstrap kubeconfig: invalid configuration"',
      'Client rotation is on, will bootstrap in background',
    ],
  },
  {
    kind: 'leader-election',
    symptom: 'lease-lost',
    onExit: true,
    match: [/leader ?election lost|^lost master$/i],
    severity: 'error',
    grace: 30,
    label: 'leadership',
    title: '{program} lost the leader lease and exited',
    advice: 'A leader exits when it cannot renew its lease for 10s. Check the apiserver and etcd just before this.',
    upstream: 'kubernetes cmd/kube-controller-manager/app/controllermanager.go',
    examples: ['"leaderelection lost"', 'successfully acquired lease kube-system/kube-scheduler'],
  },
];
