// Which program wrote an event. The traits say enough: the format, the source file and the name of the input.

import type { Traits } from '../../model/event';
import { groupBy, tallyOf } from '../collections';
import { isAudit } from './template';

/** Source files that only one program logs from. `server.go` and `reflector.go` are in all of them. */
const SOURCES: Readonly<Record<string, string>> = {
  apiserver: `cacher dispatcher storage_rbac storage_scheduling storage_flowcontrol genericapiserver_hooks instance alloc
    available_controller remote_available_controller local_available_controller apiservice_controller handler_proxy
    autoregister_controller crdregistration_controller crd_finalizer naming_controller establishing_controller aggregator
    customresource_discovery_controller cluster_authentication_trust_controller apf_controller handler_discovery
    nonstructuralschema_controller apiapproval_controller system_namespaces_controller cidrallocator finisher`,
  'controller-manager': `controllermanager garbagecollector graph_builder replica_set deployment_controller job_controller
    node_lifecycle_controller resource_quota_controller resource_quota_monitor namespace_controller range_allocator
    endpointslice_controller endpoints_controller attach_detach_controller pv_controller pv_controller_base horizontal
    daemon_controller stateful_set cronjob_controllerv2 taint_eviction tokens_controller certificate_controller`,
  scheduler: 'schedule_one scheduler scheduling_queue generic_scheduler eventhandlers default_binder',
  kubelet: `kubelet kubelet_node_status pod_workers kuberuntime_manager kuberuntime_container kuberuntime_sandbox
    remote_runtime remote_image eviction_manager reconciler_common operation_generator nestedpendingoperations prober
    status_manager cpu_manager topology_manager container_manager_linux kubelet_volumes kubelet_pods volume_manager
    pod_container_deletor pod_startup_latency_tracker image_gc_manager desired_state_of_world_populator`,
  'kube-proxy': 'proxier server_others server_linux conntrack',
  etcd: `zap_raft v3_server kvstore kvstore_compaction probing_status peer_status cluster_util wal raft etcd
    config_logging corrupt`,
  minikube: 'ssh_runner cli_runner sshutil',
};

const BY_SOURCE = new Map(
  Object.entries(SOURCES).flatMap(([component, names]) => names.split(/\s+/).map((name) => [`${name}.go`, component])),
);

/** For a file, a container or a journal's program. Operators and sidecars are named after what they look after. */
const BY_NAME: readonly (readonly [RegExp, string])[] = [
  [/operator|exporter|guard|backup|insecure|check-endpoints|cert-|ccm|cloud-controller|openshift-(api|contr)/, ''],
  [/^(kube-?)?api-?server|kube-apiserver/, 'apiserver'],
  [/^(kube-)?controller-manager|kube-controller-manager/, 'controller-manager'],
  [/^(kube-)?scheduler|kube-scheduler/, 'scheduler'],
  [/^etcd(?!ctl)/, 'etcd'],
  [/kubelet|kubenswrapper|^hyperkube/, 'kubelet'],
  [/kube-proxy/, 'kube-proxy'],
  [/^(k3s|rke2|k0s)|kubelite/, 'k3s'],
  [/^systemd(\.log)?$/, 'systemd'],
  [/^(kernel|dmesg)/, 'kernel'],
  [/^(containerd|dockerd|cri-dockerd|cri-?o)\b/, 'runtime'],
  [/^last start$/, 'minikube'],
];

/** The components that are Kubernetes itself or its host, as opposed to what runs on it. */
export function isPlatform(component: string): boolean {
  return component !== '' && component !== 'minikube';
}

/** Beside these, the logs of other programs are a workload's. */
export function isKubernetes(component: string): boolean {
  return isPlatform(component) && !['systemd', 'kernel', 'runtime'].includes(component);
}

/** The kubelet numbers and rotates the files of one container. */
export function serverOf(input: string): string {
  return input.replace(/(^|\/)\d+\.log(\.[\w.-]+)?$/, '');
}

/** The component of each of the traits. An input that holds one program is wholly that program's. */
export function componentsOf(allTraits: readonly Traits[]): string[] {
  const ofInputs = new Map(
    [...groupBy(allTraits, ({ input }) => input)].map(([input, own]) => [input, inputComponent(input, own)]),
  );
  return allTraits.map((traits) => {
    const { component, isMixed } = ofInputs.get(traits.input)!;
    return isAudit(traits) ? 'audit' : (isMixed && ownComponent(traits)) || component;
  });
}

function ownComponent(traits: Traits): string {
  if (isAudit(traits)) return 'audit';
  if (traits.format === 'etcd-text') return 'etcd';
  if (traits.isRequest && traits.resource !== '') return 'apiserver';
  const component = BY_SOURCE.get(traits.source) ?? '';
  // etcd never uses klog, and the apiserver has an etcd.go of its own.
  return component === 'etcd' && traits.format.startsWith('klog') ? '' : component;
}

function inputComponent(input: string, own: readonly Traits[]): { component: string; isMixed: boolean } {
  const name = serverOf(input).toLowerCase().split('/').at(-1)!;
  const isKlog = own.every(({ format }) => format.startsWith('klog'));
  const named = BY_NAME.find(([words, component]) => words.test(name) && !(component === 'etcd' && isKlog))?.[1];
  if (named === 'k3s') return { component: named, isMixed: true };
  const votes = tallyOf(own, ownComponent).filter(([component]) => component !== 'audit');
  const [[first, most] = ['', 0], [, next] = ['', 0]] = votes;
  if (next >= 2 && next * 8 >= most) return { component: '', isMixed: true };
  // Another program can have a source file of the same name, but not many of them.
  const isSure = most >= own.length / 8 && (named === undefined || most >= 4);
  return { component: isSure && named !== '' ? first : (named ?? ''), isMixed: false };
}
