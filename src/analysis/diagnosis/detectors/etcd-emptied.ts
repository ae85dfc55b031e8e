// An etcd that has served, and then starts as a new cluster. It logs no error, and its clients hardly any.

import { listNames } from '../../../text/numbers';
import type { Context } from '../context';
import type { Episode } from '../episode';
import { stretchAt } from '../stretches';
import { topicOf } from '../topic';
import { programsOf } from '../wording';

export function findEmptiedEtcd(context: Context): Episode[] {
  const { store } = context;
  const topic = topicOf('etcd-emptied', (_, rows) => ({
    values: { program: listNames(programsOf(context, rows), 2) },
  }));
  return context.landmarks('etcd-new-cluster').flatMap(({ row }) => {
    const lifetimes = context.lifetimes.get(context.places.at(row)) ?? [];
    const at = lifetimes.findLastIndex(({ start }) => start !== undefined && store.time(start) <= store.time(row));
    // A first start can take several tries, and a member that its peers remember is refused before it serves.
    const hasServed = lifetimes.slice(0, at).some(({ start, ready }) => start === undefined || ready.length > 0);
    if (at < 1 || !hasServed || lifetimes[at]!.ready.length === 0 || !context.isSelected(row)) return [];
    const stretch = stretchAt(store, Uint32Array.of(row));
    const severity = context.places.at(row).isWorkload ? 'warning' : 'error';
    return { ...stretch, topic, severity, significance: 'alarm', state: 'unknown' };
  });
}
