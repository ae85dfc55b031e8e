import { networkCause, typicalHit } from '../wording';
import { klog, repeated } from './example-lines';
import { messageRule } from './message-rule';

export const apiserverUnreachable = messageRule({
  kind: 'apiserver-unreachable',
  summary: "A client's informers fail to reach the apiserver, five times or more.",
  examples: {
    firing: repeated(5, (second) =>
      klog(
        'W',
        second,
        'failed to list *v1.Pod: Get "https://10.0.0.1:6443/api/v1/pods": dial tcp 10.0.0.1:6443: connect: connection refused',
      ),
    ),
    quiet: repeated(5, (second) => klog('W', second, 'failed to list *v1.Pod: pods is forbidden')),
  },
  matches:
    /(failed to (list|watch)|watch of \*).*(connection refused|i\/o timeout|connection lost|no route to host|handshake timeout)/i,
  minimum: 5,
  severity: 'warning',
  label: 'no apiserver',
  title: (_, hits) => `Cannot reach the apiserver: ${networkCause(typicalHit(hits).pattern.template)}`,
  advice: 'Check whether the apiserver was running at this time, then the load balancer in front of it.',
});
