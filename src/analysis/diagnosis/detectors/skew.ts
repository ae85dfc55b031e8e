// Components whose version Kubernetes' skew policy does not allow beside the apiserver's.

import { componentNamed } from '../../knowledge';
import type { Context } from '../context';
import type { Episode } from '../episode';
import type { Lifetime } from '../lifetimes';
import { stretchAt } from '../stretches';
import { topicOf } from '../topic';
import { programOf } from '../wording';

const minorOf = ({ version = '' }: Lifetime): number => Number(/^v1\.(\d+)/.exec(version)?.[1]);

export function findSkew(context: Context): Episode[] {
  // An upgrade passes through any mix of versions, so only what still runs when the log ends counts.
  const running = [...context.lifetimes.values()].map((own) => own.at(-1)!).filter((it) => !it.end && minorOf(it) > 0);
  const servers = running.filter(({ place }) => place.component === 'apiserver');
  return running.flatMap((client) => {
    const most = componentNamed(client.place.component)?.mostBehind;
    const near = servers.filter(({ place }) => place.start <= client.place.end && client.place.start <= place.end);
    const isAllowed = (server: Lifetime): boolean =>
      minorOf(client) <= minorOf(server) && minorOf(server) - minorOf(client) <= most!;
    if (most === undefined || near.length === 0 || near.some(isAllowed) || !context.isSelected(client.start!))
      return [];
    const { place, version } = client;
    const values = { program: programOf(context, place), version, serverVersion: near[0]!.version, most: String(most) };
    const topic = topicOf('version-skew', () => ({ values, component: place.component }), place.name);
    const stretch = stretchAt(context.store, Uint32Array.of(client.start!));
    return { ...stretch, topic, severity: 'warning', significance: 'alarm', state: 'ongoing' };
  });
}
