import { klog, repeated } from './example-lines';
import { anyHitSays, messageRule } from './message-rule';

export const etcdSlow = messageRule({
  kind: 'etcd-slow',
  summary: "etcd's own log reports slow requests, disk syncs or heartbeats, three times or more.",
  examples: {
    firing: repeated(3, (second) => klog('W', second, 'slow fdatasync')),
    quiet: repeated(3, (second) => klog('I', second, 'finished scheduled compaction')),
  },
  matches:
    /took too long|^slow fdatasync|sync duration of|failed to send out heartbeat on time|server is likely overloaded|^Slow SQL/,
  minimum: 3,
  followsStalls: true,
  severity: 'warning',
  label: 'etcd slow',
  title: (_, hits) =>
    anyHitSays(hits, /fdatasync|sync duration/)
      ? 'etcd reports slow disk syncs'
      : anyHitSays(hits, /heartbeat/)
        ? 'etcd reports late heartbeats'
        : 'The datastore reports slow requests',
  advice:
    'Slow syncs mean the disk. Late heartbeats mean the disk or a starved CPU. Slow reads alone can be large lists.',
});
