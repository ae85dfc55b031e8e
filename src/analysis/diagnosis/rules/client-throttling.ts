import { klog, repeated } from './example-lines';
import { messageRule } from './message-rule';

export const clientThrottling = messageRule({
  kind: 'client-throttling',
  summary: 'A client waits for its own rate limiter, five times or more.',
  examples: {
    firing: repeated(5, (second) =>
      klog(
        'I',
        second,
        'Waited for 1.2s due to client-side throttling, not priority and fairness, request: GET:https://10.0.0.1/apis',
      ),
    ),
    quiet: klog(
      'I',
      10,
      'Waited for 1.2s due to client-side throttling, not priority and fairness, request: GET:https://10.0.0.1/apis',
    ),
  },
  matches: /client-side throttling|^Throttling request took/,
  minimum: 5,
  severity: 'info',
  label: 'client limit',
  title: () => "A client's own rate limit delayed its requests",
  advice: "This is not the apiserver's doing: raise the client's QPS and burst if the waits matter.",
});
