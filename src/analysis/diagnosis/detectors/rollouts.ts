// An install or an upgrade restarts everything. If it finished, the trouble that ended with it needs nobody.

import type { Task } from '../../../model/task';
import { MINUTE, type TimeSpan } from '../../../model/time';
import { listNames } from '../../../text/numbers';
import { statesOf, timeIn } from '../../cluster/states';
import { groupBy } from '../../collections';
import { isKubernetes } from '../../patterns/components';
import { inTimeOrder, unionOf } from '../../row-lists';
import { spanOf, splitAtGaps } from '../../spans';
import type { Context } from '../context';
import type { Episode, Topic } from '../episode';
import { stateOf } from '../judgement';
import { stretchAt } from '../stretches';
import { describe, topicOf } from '../topic';
import { programOf } from '../wording';

interface Rollout extends TimeSpan {
  readonly title: string;
}

/** The last static pods are still being replaced when OpenShift calls a rollout complete. */
const SETTLING = 5 * MINUTE;
/** Replacing one program disturbs the others for at most this long before and after. */
const REPLACING = 2 * MINUTE;
const MOST_LISTED = 5;

/** Makes one episode of all that began and ended within each finished rollout. */
export function* foldRollouts(context: Context, all: readonly Episode[]): Task<readonly Episode[]> {
  let episodes = all;
  for (const { start, end, title } of [...statedRollouts(context), ...changesOfVersion(context)]) {
    const isOwn = (it: Episode): boolean =>
      it.start >= start && it.end <= end && !it.topic.isOwn && stateOf(context, it) !== 'ongoing';
    const folded = new Set(episodes.filter((it) => isOwn(it) && it.topic.kind !== 'rollout'));
    if (folded.size === 0) continue;
    const rows = yield* inTimeOrder(context.store, unionOf([...folded]));
    const topic = rolloutTopic(title, [...folded]);
    const stretch = { ...stretchAt(context.store, rows), ...spanOf([...folded]), topic };
    episodes = [
      ...episodes.filter((it) => !folded.has(it)),
      { ...stretch, severity: 'warning', significance: 'brief', state: 'recovered' },
    ];
  }
  return episodes;
}

function statedRollouts({ store }: Context): Rollout[] {
  return statesOf(store)
    .filter(({ fields }) => fields.get('state') === 'rollout')
    .map((rollout) => ({
      title: rollout.message,
      // The hosts of a new cluster boot before it has an API in which to record the install.
      start: rollout.message.startsWith('Install') ? -Infinity : timeIn(rollout, 'started'),
      end: timeIn(rollout, 'finished') + SETTLING,
    }));
}

/** A step back, or a version that failed on either side of the change, is no finished upgrade. */
function changesOfVersion(context: Context): Rollout[] {
  const changes = [...context.lifetimes.values()].flatMap((own) =>
    own.flatMap(({ place, version, start, end }, at) => {
      const previous = own[at - 1];
      const isChange = isKubernetes(place.component) && isNewer(version, previous?.version);
      if (!isChange || [previous!.end, end].some((it) => it?.how === 'failed')) return [];
      const time = context.store.time(start!);
      return { start: time - REPLACING, end: time + REPLACING, what: `${programOf(context, place)} to ${version}` };
    }),
  );
  changes.sort((a, b) => a.start - b.start);
  return splitAtGaps(changes, 0).map((near) => ({
    ...spanOf(near),
    title: `Change of version: ${listNames([...new Set(near.map(({ what }) => what))], 2)}`,
  }));
}

function isNewer(version?: string, than?: string): boolean {
  return version !== undefined && than !== undefined && version.localeCompare(than, 'en', { numeric: true }) > 0;
}

function rolloutTopic(what: string, folded: readonly Episode[]): Topic {
  const alarms = folded.filter(({ significance }) => significance === 'alarm');
  alarms.sort((a, b) => b.rows.length - a.rows.length);
  const details = [...groupBy(alarms, ({ topic }) => topic).values()]
    .slice(0, MOST_LISTED)
    .map((own) => `Meanwhile: ${describe(own).title}.`);
  return topicOf('rollout', () => ({ values: { what, isTroubled: alarms.length > 0 }, details }), what);
}
