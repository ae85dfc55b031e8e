import { klog } from './example-lines';
import { messageRule } from './message-rule';

export const panic = messageRule({
  kind: 'panic',
  summary: 'The server catches a panic and carries on.',
  examples: {
    firing: klog('E', 10, 'Observed a panic: runtime error: invalid memory address or nil pointer dereference'),
    quiet: klog('E', 10, 'Observed a panic: killing connection/stream because serving request timed out'),
  },
  matches: /^(?!.*(killing connection\/stream|abort Handler)).*(apiserver panic'd|Observed a panic)/i,
  severity: 'error',
  label: 'panic',
  title: () => 'A panic was caught',
  advice: 'Read the top frames of the stack; this is a bug in the server.',
});
