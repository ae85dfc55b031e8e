import { klog } from './example-lines';
import { messageRule } from './message-rule';

export const authentication = messageRule({
  kind: 'authentication',
  summary: 'Requests cannot be authenticated, or an authentication or authorization webhook is down.',
  examples: {
    firing: klog(
      'E',
      10,
      '"Unable to authenticate the request" err="[invalid bearer token, service account token has expired]"',
    ),
    quiet: klog('I', 10, '"Forbidden" URI="/api/v1/secrets" reason=""'),
  },
  matches:
    /^(?!.*x509).*(Unable to authenticate the request|Failed to make webhook (authorizer|authenticator) request)/i,
  severity: 'warning',
  label: 'auth',
  title: (message) =>
    /Failed to make webhook/i.test(message)
      ? 'Calls to the authentication or authorization webhook failed'
      : `Authentication failed: ${message.replace(/^.*?the request(?: due to an error)?:? ?/i, '') || 'no reason given'}`,
  advice:
    'The caller is not named here: look for 401s in the audit log. Check for stale tokens and changed signing keys.',
});
