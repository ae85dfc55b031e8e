import { DEATHS, OF_SICK_NODE } from './mechanisms';
import type { CatalogueEntry } from './rule';

const ON_NODE = { in: ['kubelet'], component: 'kubelet', severity: 'warning' } as const;

/** From 1.21 the pod is a key; before, it is `name_namespace(uid)` in the text. */
const OF_POD = {
  ...ON_NODE,
  component: 'workload',
  captures: [
    / pod=(?<subject>[\w.-]+\/[\w.-]+)/,
    /(?<=["( ])(?<!in pod )(?<subject>[a-z\d][a-z\d.-]*_[a-z\d-]+)\([\da-f-]{20,}\)/,
  ],
} as const;

const CRASH_LOOP = {
  ...OF_POD,
  kind: 'pod-crash-loop',
  causes: ['probe-failing'],
  label: 'crash loop',
  title: 'CrashLoopBackOff: {subject}',
  effect: 'Pods kept crashing: {subject}',
  advice: 'The kubelet does not say why: read kubectl logs --previous for each.',
  upstream: 'kubernetes pkg/kubelet/kuberuntime/kuberuntime_manager.go',
} as const;

const backOff = (pod: string, time: string): string =>
  `"Error syncing pod, skipping" err="failed to StartContainer with CrashLoopBackOff: back-off ${time} restarting failed container" pod="${pod}"`;

export const KUBELET: readonly CatalogueEntry[] = [
  {
    ...CRASH_LOOP,
    incident: 'control-plane-crash-loop',
    symptom: 'exit',
    match: [
      /CrashLoopBackOff.*container=(?<container>etcd|kube-apiserver|kube-controller-manager|kube-scheduler) pod=[\w.-]+_(kube-system|openshift-)/,
    ],
    component: 'kubelet',
    severity: 'error',
    lasts: 40,
    causes: ['apiserver-unreachable', 'apiserver-timeout', 'probe-failing', 'node-not-ready', 'cni-not-ready'],
    title: 'The control plane keeps crashing: {subject} in CrashLoopBackOff',
    advice: "Read its last container's log: crictl ps -a, then crictl logs, or the files in /var/log/pods.",
    examples: [
      backOff('kube-system/etcd-a', '10s').replace('container"', 'container=etcd pod=etcd-a_kube-system"'),
      backOff('shop/etcd-0', '10s').replace('container"', 'container=etcd pod=etcd-0_shop"'),
    ],
  },
  {
    ...CRASH_LOOP,
    // The wait doubles with each crash, so this is at least the fifth in a row.
    match: [/CrashLoopBackOff.*back-off (2m40s|5m0s)/i],
    examples: [backOff('shop/web', '5m0s'), 'Container web started'],
  },
  {
    ...CRASH_LOOP,
    match: [/with CrashLoopBackOff/],
    lasts: 120,
    examples: [backOff('shop/web', '10s'), 'Container web started'],
  },
  {
    ...OF_POD,
    kind: 'pod-config',
    match: [
      /(with|\):) (CreateContainerConfigError|CreateContainerError|RunContainerError|InvalidImageName|PostStartHookError)/,
    ],
    captures: [
      ...OF_POD.captures,
      /ConfigError: "?(?<why>.{1,160}?)"?( pod=|$)/,
      /(?<why>InvalidImageName).*?image (tag|name) "(?<image>[^"]+)"/,
      /: (?<why>(exec: "[^"]+": )?[^:]{1,120}?)(: unknown)?"?( pod=|$)/,
    ],
    lasts: 40,
    label: 'pod config',
    title: 'A container cannot start: {why}[ {image}][, in {subject}]',
    advice: "Create what the pod refers to, or correct the pod's spec.",
    upstream: 'kubernetes pkg/kubelet/kuberuntime/kuberuntime_container.go',
    examples: [
      '"Error syncing pod, skipping" err="failed to StartContainer with CreateContainerConfigError: secret db not found" pod="shop/web"',
      'Created container web',
    ],
  },
  {
    ...OF_POD,
    kind: 'image-pull',
    in: ['kubelet', 'runtime'],
    match: [
      // Not Docker's "Attempting next endpoint": a pull that a mirror cannot serve may still succeed.
      /^(Not continuing with pull|Handler for POST \S+\/images\/create returned error|PullImage "\S+" failed)/,
      /(with|:) (ImagePullBackOff|ErrImagePull|ErrImageNeverPull)|^PullImage .*from image service failed|^(Failed to pull|Pull) image/,
    ],
    captures: [
      ...OF_POD.captures,
      /(?:pulling image|Container image|unpack image|pull access denied for|manifest for) "?(?<image>[^\s",@]+)/,
      /(?<why>pull access denied|manifest unknown|not found|toomanyrequests|unauthorized|no such host|not present with pull policy of Never|x509: [a-z ]+)/,
    ],
    lasts: 30,
    label: 'image pull',
    title: 'ImagePullBackOff: cannot pull[ image {image}][ for {subject}][ ({why})]',
    advice: "Check the image's name and tag, the pull secret, and that the node can reach the registry.",
    upstream: 'kubernetes pkg/kubelet/images/image_manager.go',
    examples: [
      '"Error syncing pod, skipping" err="failed to StartContainer with ImagePullBackOff: Back-off pulling image web:9" pod="shop/web"',
      'Pulling image web:9',
    ],
  },
  {
    ...ON_NODE,
    kind: 'cni-not-ready',
    match: [
      /Container runtime network not ready|network is not ready: .*NetworkReady=false|Unable to update cni config/,
    ],
    captures: [
      /(?<why>cni (plugin not initialized|config uninitialized)|no CNI configuration file in \S+\/|no networks found in \S+)/i,
    ],
    severity: 'error',
    lasts: 240,
    grace: 480,
    causes: OF_SICK_NODE,
    label: 'no CNI',
    title: 'The node has no working CNI network plugin[: {why}]',
    advice:
      'Install a network plugin, or read the log of its pod on this node. It writes its config to /etc/cni/net.d.',
    upstream: 'kubernetes pkg/kubelet/kubelet.go',
    examples: [
      '"Container runtime network not ready" networkReady="NetworkReady=false"',
      'Updating runtime config through cri with podcidr',
    ],
  },
  {
    ...ON_NODE,
    kind: 'pod-sandbox',
    match: [
      /with (CreatePodSandboxError|KillPodSandboxError)|^(Run|Stop)PodSandbox .*failed|^(Failed to (create|stop) sandbox|CreatePodSandbox for pod)/i,
    ],
    captures: [
      /(?:failed \((?:add|delete)\): |network: |(?=failed to (?:get sandbox|pull) image))(?<why>.{8,140}?)(?:"? pod=|"?$|: (?=failed to))/,
      /: (?<why>[^:]{8,140}?)"?( pod=|$)/,
    ],
    minimum: 3,
    lasts: 120,
    grace: 120,
    label: 'pod network',
    title: 'Pod sandboxes cannot be set up or removed[: {why}]',
    advice: "Read the error: it is usually the CNI plugin's, an address pool that is full, or the pause image.",
    upstream: 'kubernetes pkg/kubelet/kuberuntime/kuberuntime_sandbox.go',
    examples: [
      'Error syncing pod, skipping: failed to CreatePodSandbox with CreatePodSandboxError: no IP addresses available',
      'No sandbox for pod can be found',
    ],
  },
  {
    ...ON_NODE,
    kind: 'volume-failing',
    match: [
      /MountVolume\.\w+ failed for volume "(?<subject>[^"]+)"/,
      /^Error preparing data for projected volume (?<subject>\S+)/,
      /Unable to (attach or )?mount volumes.*?unmounted volumes=\[(?<subject>[^\] ]+)/,
    ],
    captures: [/(?<why>(secret|configmap) "[^"]+" not found|mount failed: exit status \d+|driver name \S+ not found)/],
    component: 'workload',
    lasts: 240,
    label: 'volume',
    title: 'Volume {subject} cannot be mounted[: {why}]',
    advice: 'Describe the pod. Create the Secret or ConfigMap that it names, or check the storage and its CSI driver.',
    upstream: 'kubernetes pkg/volume/util/operationexecutor/operation_generator.go',
    examples: [
      'MountVolume.SetUp failed for volume "tls" : secret "web-tls" not found',
      'MountVolume.SetUp succeeded for volume "tls"',
    ],
  },
  {
    ...ON_NODE,
    kind: 'runtime-down',
    match: [
      /(?<why>PLEG is not healthy(?=: pleg was last seen active)|container runtime is down)/,
      /^(?<why>(ListPodSandbox|ListContainers|Status|Version)\b.* from runtime service failed)/,
      /dial unix \S*(?<why>(containerd|crio|docker|dockerd|dockershim)\.sock: connect: [a-z ]+)/,
    ],
    component: 'runtime',
    severity: 'error',
    minimum: 3,
    grace: 30,
    causes: [...OF_SICK_NODE, 'kubelet-slow'],
    label: 'runtime',
    title: 'The container runtime does not answer the kubelet: {why}',
    advice: "Check containerd, CRI-O or Docker, and the node's load and disk.",
    upstream: 'kubernetes pkg/kubelet/pleg/generic.go',
    examples: [
      '"Skipping pod synchronization" err="PLEG is not healthy: pleg was last seen active 3m ago"',
      'PLEG is not healthy: pleg has yet to be successful',
    ],
  },
  {
    ...ON_NODE,
    kind: 'node-pressure',
    match: [
      /eviction manager: (attempting to reclaim|must evict pod\(s\) to reclaim):? (resourceName=)?(?<subject>[\w-]+)/i,
      /eviction manager: (cannot evict a critical pod|unable to evict any pods|eviction thresholds have been met)/i,
      /status is now: NodeHas(?<subject>DiskPressure|InsufficientMemory|InsufficientPID)/,
      /(?<subject>Image garbage collection) failed.*(failed to garbage collect required amount|wanted to free \d|Insufficient free disk space)/i,
    ],
    severity: 'error',
    causes: [...OF_SICK_NODE, 'image-pull'],
    label: 'pressure',
    title: 'The node is under disk or memory pressure and evicts pods or images[: {subject}]',
    advice: 'Free disk space or memory on the node, and give the pods that use most of it limits.',
    upstream: 'kubernetes pkg/kubelet/eviction/eviction_manager.go',
    examples: [
      '"Eviction manager: attempting to reclaim" resourceName="memory"',
      'Eviction manager: starting control loop',
    ],
  },
  {
    ...OF_POD,
    kind: 'probe-failing',
    match: [/^Probe failed.*probeType=(?<probe>\w+)/, /^(?<probe>Readiness|Liveness|Startup) probe for "[^"]+" failed/],
    minimum: 3,
    lasts: 240,
    label: 'probe',
    title: '{probe} probe keeps failing for {subject}',
    advice: 'Describe the pod, and read its log for why it does not answer.',
    upstream: 'kubernetes pkg/kubelet/prober/prober.go',
    examples: [
      '"Probe failed" probeType="Readiness" pod="shop/web"',
      '"Probe succeeded" probeType="Readiness" pod="shop/web"',
    ],
  },
  {
    ...ON_NODE,
    kind: 'node-unregistered',
    symptom: 'node-not-ready',
    match: [
      /^(Error getting node: |Error updating node status.*|Eviction manager: failed to get summary stats.*)?nodes? "(?<subject>[^"]+)" not found/i,
    ],
    minimum: 3,
    lasts: 120,
    grace: 120,
    label: 'no node',
    title: 'Node {subject} is not registered with the apiserver',
    advice:
      "Read the kubelet's other errors: it cannot reach the apiserver, is refused by it, or has changed its name.",
    upstream: 'kubernetes pkg/kubelet/kubelet.go, pkg/kubelet/kubelet_node_status.go',
    examples: ['node "worker-1" not found', 'Successfully registered node worker-1'],
  },
  {
    ...ON_NODE,
    kind: 'certificate',
    incident: 'certificate-expired',
    match: [
      /existing bootstrap client certificate (in \S+ )?is expired|currently active client certificate has expired/i,
      /^(?!.*kubelet-serving).*Current certificate is expired/,
    ],
    // From 1.33 the message is the same for the client and the serving certificate.
    captures: [/\b(?<which>client)\b/],
    severity: 'error',
    causes: ['unauthorized', 'forbidden', 'node-not-ready', 'no-kubeconfig', ...DEATHS],
    label: 'certificate',
    title: "The kubelet's [{which} ]certificate has expired",
    advice:
      'For the client certificate, write a new kubelet.conf with kubeadm or join the node again. To learn why ' +
      'rotation failed, see kubectl get csr.',
    upstream: 'kubernetes pkg/kubelet/certificate/bootstrap/bootstrap.go, pkg/kubelet/certificate/transport.go',
    examples: [
      'part of the existing bootstrap client certificate is expired: 2026-01-01',
      'Certificate expiration is 2030-01-01',
    ],
  },
  {
    ...ON_NODE,
    kind: 'certificate',
    incident: 'kubelet-serving',
    match: [/no serving certificate available for the kubelet/],
    lasts: 240,
    causes: ['kubelet-unreachable'],
    label: 'certificate',
    title: 'The kubelet has no serving certificate, so logs, exec and metrics fail',
    advice: 'Its request waits for approval: see kubectl get csr.',
    upstream: 'kubernetes pkg/kubelet/kubelet.go',
    examples: [
      'http: TLS handshake error from 10.0.0.1:4000: no serving certificate available for the kubelet',
      'Rotating certificates',
    ],
  },
  {
    ...ON_NODE,
    kind: 'kubelet-slow',
    match: [/Housekeeping took longer than/],
    minimum: 3,
    lasts: 120,
    label: 'slow node',
    title: "The kubelet's housekeeping is slow",
    advice: "Check the node's CPU and disk load, and how fast the container runtime answers.",
    upstream: 'kubernetes pkg/kubelet/kubelet.go',
    examples: ['"Housekeeping took longer than expected" err="housekeeping took too long"', 'SyncLoop (housekeeping)'],
  },
];
