// Tells an apiserver that was frozen or short of CPU from slow storage.

import { MILLISECOND, MINUTE, SECOND, type TimeSpan } from '../../../model/time';
import type { EventStore } from '../../../store/event-store';
import { serverOf } from '../../patterns/components';
import { SLOW_MS } from '../../requests/slow-requests';
import { SpanIndex, splitAtGaps } from '../../spans';
import { OF_NO_API, OF_SLOW_API } from '../catalogue/mechanisms';
import { type Context } from '../context';
import { concatRows, type Episode, type Topic } from '../episode';
import { symptomOf } from '../nesting';
import { evidenceOfLines } from '../evidence';
import { formatTime, programAt } from '../wording';

/** A running etcd logs a compaction every five minutes. */
const LONGEST_ETCD_SILENCE = 6 * MINUTE;
const NEAR = 10 * SECOND;
const STUTTERS = 4;
const SHORT_WAIT_MS = 5000;
/** etcd's slow requests confirm a stall, but only these say why it was slow. */
const EXPLANATIONS = ['etcd-disk', 'etcd-overloaded', 'etcd-leader'];

/**
 * A stall that etcd's own log knows nothing of is kept apart from those that it explains. Many short ones point to the
 * apiserver: an etcd that was slow so often would have caught itself at it.
 */
export function weighEtcdSilence(context: Context, episodes: readonly Episode[]): Episode[] {
  const { store, patterns, logs, lines } = context;
  const isFromEtcd = ({ rows, standing, topic }: Episode): boolean =>
    patterns.componentAt(rows[0]!) === 'etcd' && (standing !== 'weak' || topic.kind === 'etcd-slow');
  const complaints = new SpanIndex(episodes.filter(isFromEtcd).sort((a, b) => a.start - b.start));
  // A tool that gathers logs keeps only the end of each container's.
  if (lines.groups.some(({ format, pattern }) => format === 'banner' && pattern.template.startsWith('==>')))
    return [...episodes];
  const isUnconfirmed = ({ start, end }: TimeSpan): boolean =>
    logs.some((log) => log.component === 'etcd' && log.start <= start && end <= log.end + LONGEST_ETCD_SILENCE) &&
    complaints.touching({ start: start - NEAR / 2, end: end + NEAR / 2 }).length === 0;
  const ofStorage = episodes.filter(({ topic }) => topic.incident === 'storage');
  const unconfirmed = ofStorage.filter(isUnconfirmed);
  const isAnyExplained = ofStorage.some(({ topic }) => EXPLANATIONS.includes(symptomOf(topic)));
  const when = isAnyExplained || unconfirmed.length === ofStorage.length ? 'then' : 'for some of them';
  for (const episode of unconfirmed) {
    if (isAnyExplained) episode.incident = 'unconfirmed storage';
    episode.note = `etcd's own log shows nothing slow ${when}: etcd was frozen or cut off, or the apiserver paused or starved.`;
  }
  const short = unconfirmed.filter(
    ({ topic, rows }) => topic.kind === 'storage-stall' && rows.every((row) => store.durationMs(row) < SHORT_WAIT_MS),
  );
  const stutters = splitAtGaps(short, NEAR * 0.6).filter((stalls) => releasesIn(store, stalls) >= STUTTERS);
  const topic = stutters[0] && starvedTopic(stutters[0][0]!.topic);
  const starved = new Set(stutters.flat());
  return episodes.map((episode) =>
    starved.has(episode)
      ? { ...episode, topic: topic!, standing: 'alarm', incident: undefined, note: undefined }
      : episode,
  );
}

/** How often waiting requests were let go. Stalls that follow each other closely look like one. */
function releasesIn(store: EventStore, stalls: readonly Episode[]): number {
  const ends = Float64Array.from(concatRows(stalls), (row) => store.time(row)).sort();
  return ends.filter((end, at) => !(end - ends[at - 1]! < SLOW_MS * MILLISECOND)).length;
}

function starvedTopic(stall: Topic): Topic {
  return {
    ...stall,
    incident: 'starved',
    label: 'stalls',
    describe(episodes) {
      const described = stall.describe(episodes);
      return {
        ...described,
        title: described.title.replace('Storage stalled', 'The apiserver stalled, probably short of CPU'),
        details: [
          "It stalled again and again while etcd's own log shows nothing slow. The network to etcd can do the same.",
          ...described.details.slice(2),
        ],
        advice: "Check the apiserver's CPU limit and throttling, and the load and steal time of its host.",
        component: 'apiserver',
      };
    },
  };
}

const SHORTEST_FREEZE = 4 * SECOND;
const MOST_ROWS_BACK = 500;
const BUSY_LINES = 30;

/**
 * A server that waits for storage times its requests out when they are due. One that was frozen does so all at once,
 * after its clients have given up.
 */
export function findFreezes(context: Context, episodes: readonly Episode[]): Episode[] {
  const { store, patterns } = context;

  const givenUp = episodes.filter((episode) =>
    ['leader-election', 'apiserver-timeout'].includes(symptomOf(episode.topic)),
  );
  const topic: Topic = {
    kind: 'apiserver-frozen',
    label: 'frozen',
    causes: [...OF_SLOW_API, ...OF_NO_API, 'storage-stall', 'etcd-errors'],
    describe(some) {
      const rows = concatRows(some);
      const longest = Math.max(...some.map(({ start, end }) => end - start));
      return {
        title: `${programAt(context, rows[0]!) || 'apiserver'} froze: silent for ${formatTime(longest)}, then it timed requests out all at once`,
        details: ['Had it been waiting for etcd, it would have timed each request out when that was due.'],
        advice: 'Look for a paused or migrated virtual machine, swapping, or a CPU limit on the apiserver.',
        component: 'apiserver',
        count: some.length,
        evidence: () => evidenceOfLines(context, rows),
      };
    },
  };
  return episodes.flatMap((burst): Episode[] => {
    if (burst.topic.kind !== 'handler-timeout') return [];
    const first = burst.rows.find((row) => patterns.componentAt(row) === 'apiserver');
    if (first === undefined || burst.end - store.time(first) > SECOND / 2) return [];
    const thaw = store.time(first) - SECOND / 4;
    const server = serverOf(store.traits(first).input);
    let [start, lastBefore] = [thaw, first];
    for (let row = first; row >= Math.max(store.firstRow, first - MOST_ROWS_BACK) && start >= thaw; row--) {
      if (serverOf(store.traits(row).input) === server || patterns.componentAt(row) === 'audit')
        [start, lastBefore] = [store.time(row), row];
    }
    const gaveUp = givenUp.find(
      (client) => client.start > start && client.start < thaw && thaw - client.start < MINUTE,
    );
    // A log with a line for every request needs no witness. A stall would not have silenced it.
    const wasBusy =
      burst.rows.every((row) => !(store.durationMs(row) >= SHORTEST_FREEZE / MILLISECOND)) &&
      lastBefore - BUSY_LINES >= store.firstRow &&
      start - store.time(lastBefore - BUSY_LINES) < SHORTEST_FREEZE;
    if (!(gaveUp || wasBusy) || thaw - start < SHORTEST_FREEZE) return [];
    // A quiet log was silent for longer than the server was frozen. Clients wait about five seconds.
    return [
      {
        ...burst,
        start: gaveUp ? Math.max(start, gaveUp.start - 6 * SECOND) : start,
        topic,
        severity: 'error',
        standing: 'alarm',
      },
    ];
  });
}
