import { networkCause } from '../wording';
import { klog } from './example-lines';
import { anyHitSays, messageRule } from './message-rule';

export const etcdErrors = messageRule({
  kind: 'etcd-errors',
  summary: 'Calls to etcd time out or are refused.',
  examples: {
    firing: klog('E', 10, 'apiserver received an error that is not an metav1.Status: etcdserver: request timed out'),
    quiet: klog('W', 10, 'retrying of unary invoker failed: rpc error: code = Canceled desc = context canceled'),
  },
  matches:
    /etcdserver: (request timed out|too many requests|request is too large|no leader|leader changed)|^retrying of unary invoker failed/,
  followsStalls: true,
  severity: (hits) => (anyHitSays(hits, /etcdserver: /) ? 'error' : 'warning'),
  label: 'etcd errors',
  title: (message) =>
    `etcd calls failed: ${/etcdserver: ([a-z ]*[a-z])/.exec(message)?.[1] ?? networkCause(message) ?? 'error from the client'}`,
  advice:
    "Check the health of etcd's members and their disk latency. A write that timed out may still have been applied.",
});
