// The controller manager and the scheduler.

import type { CatalogueEntry } from './rule';

export const CONTROLLER_MANAGER: readonly CatalogueEntry[] = [
  {
    kind: 'addresses-exhausted',
    match: [/no remaining CIDRs left to allocate|reason=CIDRNotAvailable/],
    captures: [/Node (?<subject>\S+) status is now/],
    component: 'controller-manager',
    severity: 'error',
    label: 'no addresses',
    title: 'The cluster CIDR has no pod range left for new nodes[: {subject}]',
    advice: 'Widen --cluster-cidr, raise --node-cidr-mask-size, or delete Node objects that are gone.',
    upstream: 'kubernetes pkg/controller/nodeipam/ipam/cidrset/cidr_set.go',
    examples: [
      'CIDR allocation failed; there are no remaining CIDRs left to allocate in the accepted range',
      'Set node PodCIDR',
    ],
  },
  {
    kind: 'node-not-ready',
    match: [
      /Node (?<subject>\S+) status is now: NodeNotReady/,
      // Not "Node is NotReady", which is also said of every new node until its network is up.
      /^(Node is unresponsive|Recording status change event .*status=NodeNotReady).*? node=(?<subject>\S+)/,
      /^Node became not ready(?!.*(not have completed yet|CSINode is not yet|NetworkPluginNotReady))/,
    ],
    component: 'kubelet',
    severity: 'warning',
    grace: 180,
    label: 'node down',
    title: 'Node[ {subject}] became NotReady',
    advice: "Read that node's kubelet log, and check that it is up and can reach the apiserver.",
    upstream: 'kubernetes pkg/controller/util/node/controller_utils.go',
    examples: ['Node worker-1 status is now: NodeNotReady', 'Node worker-1 status is now: NodeReady'],
  },
  {
    kind: 'node-not-ready',
    match: [/Controller detected that all Nodes are not-Ready/],
    // One node of a small cluster is all of them, and it is NotReady as it starts.
    fades: 1,
    component: 'kubelet',
    severity: 'warning',
    grace: 300,
    label: 'node down',
    title: 'All nodes are NotReady, so evictions are suspended',
    advice: 'Check the path from the kubelets to the apiserver, and their certificates.',
    upstream: 'kubernetes pkg/controller/nodelifecycle/node_lifecycle_controller.go',
    examples: [
      'Controller detected that all Nodes are not-Ready. Entering master disruption mode',
      'Controller detected that some Nodes are Ready. Exiting master disruption mode',
    ],
  },
  {
    kind: 'pods-rejected',
    match: [
      /pods "(?<subject>[^"]+?)(-\w{5}|-)?" is forbidden: (?<why>exceeded quota|failed quota|violates PodSecurity|unable to validate against any|error looking up service account)/,
      /admission webhook "(?<subject>[^"]+)" (?<why>denied the request)/,
    ],
    in: ['controller-manager'],
    component: 'workload',
    severity: 'warning',
    minimum: 3,
    lasts: 60,
    label: 'rejected',
    title: 'A controller cannot create pods: {why} ({subject})',
    advice: "Describe the ReplicaSet or Job, and change it or the namespace's quota, policy or service account.",
    upstream: 'kubernetes/apiserver pkg/admission/plugin/resourcequota/controller.go',
    examples: ['sync "shop/web" failed with pods "web-" is forbidden: exceeded quota: cpu', 'Created pod: web-1'],
  },
  {
    kind: 'metrics-missing',
    match: [/failed to compute desired number of replicas based on listed metrics for (?<subject>[^\s:]+)/],
    component: 'workload',
    severity: 'warning',
    lasts: 300,
    label: 'autoscaler',
    title: 'The autoscaler gets no metrics for {subject}',
    advice: 'Check that metrics-server is installed and available, and that the pods have resource requests.',
    upstream: 'kubernetes pkg/controller/podautoscaler/horizontal.go',
    examples: [
      'failed to compute desired number of replicas based on listed metrics for Deployment/shop/web: invalid metrics',
      'Successful rescale of web',
    ],
  },
  {
    kind: 'volume-failing',
    incident: 'volume-attach',
    match: [
      /(?<why>Multi-Attach error|AttachVolume\.Attach failed|DetachVolume\.Detach failed) for volume "(?<subject>[^"]+)"/,
      /(?<why>storageclass\.storage\.k8s\.io "(?<subject>[^"]+)" not found)/,
    ],
    component: 'workload',
    severity: 'warning',
    lasts: 180,
    label: 'volume',
    title: 'A volume cannot be provisioned or attached: {why} ({subject})',
    advice: "Describe the claim, and check its StorageClass, its VolumeAttachment and the CSI driver's pods.",
    upstream:
      'kubernetes pkg/volume/util/operationexecutor/operation_generator.go, pkg/controller/volume/attachdetach/reconciler/reconciler.go',
    examples: [
      'AttachVolume.Attach failed for volume "data" : timed out',
      'AttachVolume.Attach succeeded for volume "data"',
    ],
  },
];

export const SCHEDULER: readonly CatalogueEntry[] = [
  {
    kind: 'pod-unschedulable',
    match: [
      /^(Unable to schedule|Error scheduling|error selecting node).*?(?<why>\d+\/\d+ nodes are available: ([^.]|\.(?=\w)){1,160}|no nodes (available to schedule pods|are registered to the cluster)|pod has unbound immediate PersistentVolumeClaims)/,
    ],
    captures: [/ pod=(?<subject>\S+)/, /^(?:Error scheduling|Unable to schedule) (?<subject>[^\s:]+\/[^\s:]+)/],
    component: 'workload',
    severity: 'warning',
    lasts: 480,
    label: 'pending',
    title: 'Pod[ {subject}] cannot be scheduled: {why}',
    advice: 'Describe the pod, and compare its requests, tolerations and claims with the nodes.',
    upstream: 'kubernetes pkg/scheduler/schedule_one.go',
    examples: [
      '"Unable to schedule pod; no fit; waiting" pod="shop/web" err="0/3 nodes are available: 3 Insufficient cpu."',
      '"Successfully bound pod to node" pod="shop/web"',
    ],
  },
];
