import { klog } from './example-lines';
import { messageRule } from './message-rule';

export const etcdQuota = messageRule({
  kind: 'etcd-quota',
  summary: 'etcd has reached its size quota or raised an alarm.',
  examples: {
    firing: klog(
      'E',
      10,
      'apiserver received an error that is not an metav1.Status: etcdserver: mvcc: database space exceeded',
    ),
    quiet: klog('I', 10, 'compacted etcd at revision 4211'),
  },
  matches: /database space exceeded|alarm.*(NOSPACE|CORRUPT)/i,
  severity: 'error',
  label: 'etcd full',
  title: (message) =>
    /CORRUPT/.test(message) ? 'etcd raised a corruption alarm' : 'etcd is out of space and refuses writes',
  advice: "List etcd's alarms. For space: compact, defragment, disarm the alarm, and find what filled it.",
});
