import { klog, repeated } from './example-lines';
import { messageRule } from './message-rule';

export const watchChurn = messageRule({
  kind: 'watch-churn',
  summary: 'Watches fall behind or are dropped, twenty times or more.',
  examples: {
    firing: repeated(20, (second) =>
      klog('W', second, 'watch chan error: etcdserver: mvcc: required revision has been compacted'),
    ),
    quiet: repeated(2, (second) =>
      klog('W', second, 'watch chan error: etcdserver: mvcc: required revision has been compacted'),
    ),
  },
  matches:
    /required revision has been compacted|too old resource version|^Terminating all watchers from cacher|unexpected ListAndWatch error|watcher close due to unresponsiveness/i,
  minimum: 20,
  followsStalls: true,
  isRoutineInTransition: true,
  severity: 'warning',
  label: 'watches',
  title: () => 'Watches were dropped, so clients must list again',
  advice: 'A few are routine. For many, check for slow watchers, CRDs that keep changing, and lag in etcd.',
});
