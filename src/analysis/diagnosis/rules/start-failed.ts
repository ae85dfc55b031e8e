import { klog } from './example-lines';
import { messageRule } from './message-rule';

export const startFailed = messageRule({
  kind: 'start-failed',
  summary: 'A program gives up with `command failed`.',
  examples: {
    firing: klog('E', 10, '"command failed" err="failed to listen on 0.0.0.0:6443: address already in use"'),
    quiet: klog('I', 10, 'Serving securely on [::]:6443'),
  },
  matches: /^command failed/,
  severity: 'error',
  label: 'start failed',
  title: (message) => `Exited with an error: ${message.replace(/^command failed:? ?/, '')}`,
  advice: 'Read the error: it usually names a flag, a file or a port.',
});
