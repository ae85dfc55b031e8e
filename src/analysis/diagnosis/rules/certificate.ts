import { klog } from './example-lines';
import { anyHitSays, messageRule } from './message-rule';

export const certificate = messageRule({
  kind: 'certificate',
  summary: "A certificate has expired or is not trusted. A webhook's is reported with the webhook.",
  examples: {
    firing: klog(
      'E',
      10,
      '"Unable to authenticate the request" err="x509: certificate has expired or is not yet valid"',
    ),
    quiet: klog('I', 10, 'http: TLS handshake error from 10.0.0.9:4000: EOF'),
  },
  matches: /^(?!.*failed calling webhook).*(x509: |tls: (bad|expired|unknown) certificate)/i,
  severity: (hits) => (anyHitSays(hits, /has expired/) ? 'error' : 'warning'),
  label: 'certificate',
  title: (message) =>
    `Certificate problem: ${/(?:x509|tls): (?!failed to verify)([^:,("\]]*[^:,("\] ])/.exec(message)?.[1] ?? 'rejected'}`,
  advice: "Check the certificate's dates against the node's clock, and the CA bundle after a rotation.",
});
