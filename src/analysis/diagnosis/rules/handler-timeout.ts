import { klog } from './example-lines';
import { anyHitSays, messageRule } from './message-rule';

export const handlerTimeout = messageRule({
  kind: 'handler-timeout',
  summary: 'Requests time out or their clients give up. One request logs several lines.',
  examples: {
    firing: klog('E', 10, 'apiserver was unable to write a JSON response: http: Handler timeout'),
    quiet:
      klog('I', 10, 'Shutting down kubernetes service endpoint reconciler') +
      klog('E', 11, 'timeout or abort while handling: GET "/api/v1/pods"'),
  },
  matches:
    /http: Handler timeout|timeout or abort while handling|post-timeout activity|killing connection\/stream|^apiserver received an error .*context deadline exceeded|^(HTTP|Audit) (?!watch ).* 504$/i,
  followsStalls: true,
  isRoutineInTransition: true,
  // A request that times out logs three lines or more; fewer come from a client that hung up.
  severity: (hits) => (hits.length >= 3 || anyHitSays(hits, / 504$/) ? 'warning' : 'info'),
  label: 'timeouts',
  title: () => 'Requests timed out or were abandoned',
  advice: 'Open the slow requests that ended at the same time to see what they were waiting for.',
});
