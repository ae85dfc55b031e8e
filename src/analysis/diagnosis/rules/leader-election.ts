import { klog } from './example-lines';
import { anyHitSays, messageRule } from './message-rule';

const LOST = /leader ?election lost|failed to renew lease/i;

export const leaderElection = messageRule({
  kind: 'leader-election',
  summary: 'A component fails to renew its lease, or loses it.',
  examples: {
    firing: klog('I', 10, 'failed to renew lease kube-system/kube-scheduler: timed out waiting for the condition'),
    quiet: klog('I', 10, 'successfully acquired lease kube-system/kube-scheduler'),
  },
  matches:
    /leader ?election lost|failed to renew lease|error retrieving (resource|lease) lock|^Failed to update (lock|lease)\b/i,
  followsStalls: true,
  severity: (hits) => (anyHitSays(hits, LOST) ? 'error' : 'warning'),
  label: 'leadership',
  title: (_, hits) => (anyHitSays(hits, LOST) ? 'Leadership lost' : 'Leader-election calls failed'),
  advice: 'Check the apiserver and etcd just before this: a component that cannot renew its lease exits.',
});
