import { klog } from './example-lines';
import { messageRule } from './message-rule';

export const auditFailing = messageRule({
  kind: 'audit-failing',
  summary: 'Audit events cannot be written.',
  examples: {
    firing: klog('E', 10, "Error in audit plugin 'log' affecting 1 audit events: no space left on device"),
    quiet: klog('I', 10, 'Using audit backend: log'),
  },
  matches: /Error in audit plugin/,
  severity: 'warning',
  label: 'audit',
  title: () => 'Audit events were lost',
  advice: 'Check the audit webhook, or the disk that holds the audit log.',
});
