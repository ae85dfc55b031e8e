import { klog } from './example-lines';
import { messageRule } from './message-rule';

export const encryption = messageRule({
  kind: 'encryption',
  summary: 'Stored data cannot be decrypted.',
  examples: {
    firing: klog(
      'E',
      10,
      'failed to list *core.Secret: unable to transform key "/registry/secrets/a/b": no matching prefix found',
    ),
    quiet: klog('I', 10, 'Loaded encryption configuration'),
  },
  matches: /unable to transform key|failed to decrypt/i,
  severity: 'error',
  label: 'encryption',
  title: () => 'Stored data cannot be decrypted',
  advice: 'Check that the encryption configuration still has the old keys, and that the KMS plugin answers.',
});
