// Tells one etcd member that is cut off from a cluster that has lost its quorum. In its own log they look alike.

import { listNames } from '../../../text/numbers';
import { rowsDuring } from '../../row-lists';
import type { Context } from '../context';
import type { Episode, Topic } from '../episode';
import type { Place } from '../places';
import { recast } from '../topic';
import { programOf } from '../wording';

/** Any member without a leader calls elections. So one that is running, and only misses a peer, still has a leader. */
export function blameCutOffMember(context: Context, episodes: readonly Episode[]): Episode[] {
  const { store, places } = context;
  const topics = new Map<Place, Topic>();
  const ofPeers = episodes.filter(({ topic }) => topic.condition === 'etcd-member-down');
  return episodes.map((episode) => {
    const { topic, rows, start, end } = episode;
    if (topic.condition !== 'etcd-no-quorum') return episode;
    const [alone, another] = places.of(rows).filter(({ component }) => component === 'etcd');
    // A member that was killed also misses its peers, as it dies and as it comes back.
    const middle = { start: start + (end - start) / 3, end: end - (end - start) / 3 };
    const running = new Set(ofPeers.flatMap((it) => places.of(rowsDuring(store, it.rows, middle))));
    const well = [...running].filter((place) => place !== alone && place.component === 'etcd');
    if (!alone || another || well.length === 0) return episode;
    if (!topics.has(alone)) topics.set(alone, cutOffTopic(context, topic, alone, well));
    return { ...episode, topic: topics.get(alone)! };
  });
}

function cutOffTopic(context: Context, seen: Topic, alone: Place, well: readonly Place[]): Topic {
  const member = programOf(context, alone);
  const values = { member, others: listNames(well.map((place) => programOf(context, place))) };
  return recast(seen, 'member-cut-off', alone, () => ({ values, subjects: [member] }));
}
