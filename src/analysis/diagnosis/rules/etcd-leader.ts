import { klog } from './example-lines';
import { messageRule } from './message-rule';

export const etcdLeader = messageRule({
  kind: 'etcd-leader',
  summary: "etcd's own log shows a lost or changed leader.",
  examples: {
    firing: klog('I', 10, 'raft.node: 8e9e05c52164694d lost leader 91bc3c398fb3c146 at term 8'),
    quiet: klog('I', 10, 'raft.node: 8e9e05c52164694d elected leader 8e9e05c52164694d at term 2'),
  },
  matches: /\* (lost leader|changed leader from) \*/,
  followsStalls: true,
  severity: 'warning',
  label: 'etcd leader',
  title: () => 'etcd lost or changed its leader',
  advice: 'Unless a member was being restarted, check disk latency and the network between the members.',
});
