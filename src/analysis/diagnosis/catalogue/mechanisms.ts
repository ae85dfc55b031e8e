// What follows from what. An effect is nested under a cause only if it is listed here and the times agree too.

/** A program that died of something vague, such as a deadline, and a restart. */
export const DEATHS = ['exit', 'restart', 'unit-failed'];

/** When clients cannot get an answer from the apiserver. */
export const OF_NO_API = [
  'leader-election',
  'lease-lost',
  'node-not-ready',
  'cache-sync',
  'probe-failing',
  'pod-crash-loop',
  'exit',
];

/** When the apiserver answers late. */
export const OF_SLOW_API = [
  ...OF_NO_API,
  ...['handler-timeout', 'slow-requests', 'server-errors', 'health-check', 'not-ready', 'apiserver-timeout'],
  ...['throttling', 'cache-not-ready', 'watch-churn', 'restart', 'unit-failed'],
];

/** When storage answers late or not at all. */
export const OF_SLOW_STORAGE = [...OF_SLOW_API, 'storage-stall', 'etcd-errors', 'etcd-slow', 'etcd-compaction'];

/** When a member is missing, cut off or too slow to lead. */
export const OF_SICK_MEMBER = [...OF_SLOW_STORAGE, 'etcd-unreachable', 'etcd-leader', 'etcd-overloaded'];

/** When a node cannot run pods. */
export const OF_SICK_NODE = ['node-not-ready', 'pod-sandbox', 'pod-crash-loop', 'probe-failing', 'pod-unschedulable'];

const OF_DEAD_API = [...OF_NO_API, 'apiserver-unreachable', 'apiserver-timeout', 'forbidden', 'health-check'];

/** What follows when a component is not running. */
export function effectsOfAbsence(component: string): string[] {
  if (component === 'etcd') return [...OF_SICK_MEMBER, 'etcd-peer', 'etcd-no-leader'];
  return component === 'apiserver' || component === 'k3s' ? OF_DEAD_API : [];
}
