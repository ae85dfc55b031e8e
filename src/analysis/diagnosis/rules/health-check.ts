import { listNames } from '../wording';
import { klog } from './example-lines';
import { messageRule } from './message-rule';

export const healthCheck = messageRule({
  kind: 'health-check',
  summary: 'A health check fails on a server that is neither starting nor stopping.',
  examples: {
    firing: klog('I', 10, 'etcd check failed: readyz\n[-]etcd failed: context deadline exceeded'),
    quiet: klog(
      'I',
      10,
      'poststarthook/rbac/bootstrap-roles check failed: readyz\n[-]poststarthook/rbac/bootstrap-roles failed: not finished',
    ),
  },
  matches: /\[-\](?!shutdown )\S+ failed|z check \S+ failed/,
  followsStalls: true,
  isRoutineInTransition: true,
  severity: 'warning',
  label: 'health',
  title: (message) =>
    `Health check failed: ${
      listNames(
        [...message.matchAll(/\[-\](\S+) failed/g)].map(([, name]) => name!),
        2,
      ) || 'not named'
    }`,
  advice: 'Check what the failing check names. The kubelet restarts a server whose liveness check keeps failing.',
});
