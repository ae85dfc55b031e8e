// Sorts linked episodes into the groups that make one incident each.

import { MINUTE } from '../../model/time';
import { groupBy } from '../collections';
import type { Context } from './context';
import type { Episode } from './episode';
import type { Link } from './links';

export interface Member {
  readonly episode: Episode;
  /** `cause` for the root and its signs. */
  readonly role: 'cause' | 'effect' | 'possible';
  readonly because?: string;
}

/** An episode that nothing else explains, with all that it explains. */
export interface Tree {
  readonly root: Episode;
  readonly members: readonly Member[];
  /** Those of its episodes that are alarms. */
  readonly alarms: readonly Episode[];
}

/** The key of the one incident that all the usual errors of starts and shutdowns make. */
export const ROUTINE = 'routine';

/** By a key that is the same for the same kind of trouble in another log. */
export function groupTrees(
  context: Context,
  episodes: readonly Episode[],
  links: ReadonlyMap<Episode, Link>,
): Map<string, Tree[]> {
  const byRoot = new Map<Episode, Member[]>();
  for (const episode of episodes) {
    let [root, because] = [episode, undefined as string | undefined];
    for (let link = links.get(root); link; link = links.get(root))
      [root, because] = [link.parent, because ?? link.because];
    // A sign is no effect if it was there before the cause, nor is a process that was away one of what others saw.
    const isApart = root.start - episode.start > MINUTE + (root.delay ?? 0) || episode.downtime?.isExplained === false;
    if (isApart && links.get(episode)?.because === undefined) because = undefined;
    const member: Member = { episode, role: because === undefined ? 'cause' : 'effect', because };
    if (!byRoot.get(root)?.push(member)) byRoot.set(root, [member]);
  }
  const all = [...byRoot].map(([root, members]): Tree => {
    const alarms = members.flatMap(({ episode }) => (episode.significance === 'alarm' ? episode : []));
    return { root, members, alarms };
  });
  // A line or two in which a program says just what it said in an alarm are more of that.
  const sayingOf = ({ selector, rows }: Episode): string => `${selector} ${context.places.at(rows[0]!).name}`;
  const alarmed = new Set(
    all.flatMap(({ root }) => (root.significance === 'alarm' && root.selector ? sayingOf(root) : [])),
  );
  const trees = all.filter((tree) => isWorthTelling(context, tree) || alarmed.has(sayingOf(tree.root)));

  // What was brief joins an alarm only if it is about the same, so that it adds no name to the title.
  const alarming = new Set(
    trees.flatMap(({ root, alarms }) =>
      alarms.length > 0 ? [keyOf(root), ...(root.subjects ?? []).map((it) => keyOf(root) + it)] : [],
    ),
  );
  return groupBy(trees, ({ root, alarms }) => {
    const key = keyOf(root);
    if (alarms.length > 0) return key === 'restart' ? `harmful restart ${root.downtime!.component}` : key;
    if (root.significance === 'routine') return key === 'restart' ? key : ROUTINE;
    return alarming.has(key) && root.subjects?.some((it) => !alarming.has(key + it)) ? `${key} brief` : key;
  });
}

function keyOf({ incident, topic }: Episode): string {
  return incident ?? topic.incident;
}

function isWorthTelling({ patterns }: Context, { root, members, alarms }: Tree): boolean {
  if (alarms.length > 0) return true;
  if (root.significance === 'background') return members.some(({ episode }) => episode.significance === 'brief');
  return root.significance !== 'minor' && !root.rows.every((row) => patterns.isNoise(row));
}
