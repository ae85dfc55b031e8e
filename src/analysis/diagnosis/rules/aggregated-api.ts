import { klog } from './example-lines';
import { messageRule } from './message-rule';

/** `v1beta1.metrics.k8s.io` or `metrics.k8s.io/v1beta1`. */
const API_NAME = /\bv\d\w*(?:\.[a-z][\w-]*){2,9}|(?:[a-z][\w-]*\.){1,9}[a-z]+\/v\d\w*/;

export const aggregatedApi = messageRule({
  kind: 'aggregated-api',
  summary: 'An aggregated API, such as metrics, does not answer.',
  examples: {
    firing: klog(
      'E',
      10,
      'v1beta1.metrics.k8s.io failed with: failing or missing response from https://10.0.0.7:443/apis/metrics.k8s.io/v1beta1: EOF',
    ),
    quiet: klog('I', 10, 'Adding GroupVersion metrics.k8s.io v1beta1 to ResourceManager'),
  },
  matches:
    /failing or missing response from|loading OpenAPI spec for .* failed|Error updating APIService|failed to download \*|unable to retrieve the complete list of server APIs|stale GroupVersion discovery/i,
  isRoutineInTransition: true,
  severity: 'warning',
  label: 'API down',
  title: (message) => `Aggregated API unavailable: ${API_NAME.exec(message)?.[0] ?? 'not named'}`,
  advice: 'Run kubectl get apiservices, then check the pods behind it and the network path from the control plane.',
});
