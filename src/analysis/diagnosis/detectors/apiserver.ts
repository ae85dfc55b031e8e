// Tells an apiserver that was frozen, short of CPU or cut off from slow storage. In its own log they look alike.

import { bisect } from '../../../model/bisect';
import type { Task } from '../../../model/task';
import { MILLISECOND, MINUTE, SECOND, type Micros, type TimeSpan } from '../../../model/time';
import { SLOW_MS } from '../../../model/trace';
import { rowsWith } from '../../../query/grouping';
import type { EventStore } from '../../../store/event-store';
import { listNames } from '../../../text/numbers';
import { serverOf } from '../../patterns/components';
import { concatRows, timesOf } from '../../row-lists';
import { SpanIndex, spanOf, splitAtGaps } from '../../spans';
import type { Context } from '../context';
import type { Episode, Topic } from '../episode';
import { depthOf } from '../graph';
import type { Place } from '../places';
import { recast, topicOf } from '../topic';
import { formatTime, programOf } from '../wording';
import { stallTopic } from './stalls';

export function* blameApiserver(context: Context, episodes: readonly Episode[]): Task<Episode[]> {
  return [...(yield* weighEtcdSilence(context, findCutOff(context, episodes))), ...findFreezes(context, episodes)];
}

const isOfStorage = ({ topic }: Episode): boolean => /^(storage-slow|etcd-unreachable)$/.test(topic.condition ?? '');

/** At the default verbosity, a healthy server can log nothing for minutes. */
const LONGEST_QUIET = 2 * MINUTE;
const NEAR = 10 * SECOND;

/** With several apiservers on one etcd, grave trouble with storage that only one of them has is that one's own. */
function findCutOff(context: Context, episodes: readonly Episode[]): readonly Episode[] {
  const { places } = context;
  const servers = places.all.filter(({ component }) => component === 'apiserver');
  if (servers.length < 2) return episodes;
  const troubles = episodes.filter((it) => isOfStorage(it) || places.at(it.rows[0]!).component === 'etcd');
  const replaced = new Map<Episode, Episode>();
  const topics = new Map<string, Topic>();
  for (const together of splitAtGaps(
    troubles.sort((a, b) => a.start - b.start),
    SECOND,
  )) {
    const [sick, other] = places
      .of(concatRows(together))
      .filter(({ component }) => /^(apiserver|etcd)$/.test(component));
    const head = together.find(({ severity, significance }) => severity === 'error' && significance === 'alarm');
    if (other || sick?.component !== 'apiserver' || !head) continue;
    const span = spanOf(together);
    const since = Math.max(span.end - LONGEST_QUIET, sick.start);
    const well = servers.filter((it) => it !== sick && it.start <= span.start && it.end >= since);
    if (well.length === 0 || well.some((server) => gaveUpOnEtcd(context, server, span))) continue;
    const key = `${sick.name} ${head.topic.kind}`;
    if (!topics.has(key)) topics.set(key, cutOffTopic(head.topic, sick, well));
    replaced.set(head, { ...head, start: span.start, topic: topics.get(key)! });
  }
  return episodes.map((episode) => replaced.get(episode) ?? episode);
}

/** A server with few clients shows a stall only by the calls that its probes abandon, which are noise at other times. */
function gaveUpOnEtcd({ store, landmarks }: Context, server: Place, { start, end }: TimeSpan): boolean {
  return landmarks('etcd-call-abandoned').some(
    ({ place, row }) => place === server && store.time(row) >= start && store.time(row) <= end,
  );
}

function cutOffTopic(seen: Topic, sick: Place, well: readonly Place[]): Topic {
  return recast(seen, 'apiserver-cut-off', sick, ({ title, effect = title, details }) => ({
    values: { server: sick.name, trouble: effect, others: listNames(well.map(({ name }) => name)) },
    details,
    subjects: [sick.name],
  }));
}

/** A running etcd logs a compaction every five minutes. */
const LONGEST_ETCD_SILENCE = 6 * MINUTE;
const STUTTERS = 4;
const SHORT_WAIT_MS = 5000;

/**
 * A stall that etcd's own log knows nothing of is kept apart from those that it explains. Many short ones point to the
 * apiserver: an etcd that was slow so often would have caught itself at it.
 */
function* weighEtcdSilence(context: Context, episodes: readonly Episode[]): Task<readonly Episode[]> {
  const { store, patterns } = context;
  const ofStorage = episodes.filter(({ topic }) => topic.incident === 'storage');
  if (ofStorage.length === 0) return episodes;
  const wasLoggingAt = yield* whenEtcdLogged(context);
  const isFromEtcd = ({ rows }: Episode): boolean => patterns.componentAt(rows[0]!) === 'etcd';
  const complaints = new SpanIndex(episodes.filter(isFromEtcd).sort((a, b) => a.start - b.start));
  const isUnconfirmed = ({ start, end }: TimeSpan): boolean =>
    wasLoggingAt(start) && complaints.touching({ start: start - NEAR / 2, end: end + NEAR / 2 }).length === 0;
  const unconfirmed = new Set(ofStorage.filter(isUnconfirmed));
  // etcd's slow requests confirm a stall, but only something deeper says why it was slow.
  const isAnyExplained = ofStorage.some(({ topic }) => depthOf(topic.condition) > depthOf('storage-slow'));
  const when = isAnyExplained || unconfirmed.size === ofStorage.length ? 'then' : 'for some of them';
  const note = `etcd's own log shows nothing slow ${when}: etcd was frozen or cut off, or the apiserver paused or starved.`;
  const short = [...unconfirmed].filter(
    ({ topic, rows }) => topic.kind === 'storage-stall' && rows.every((row) => store.durationMs(row) < SHORT_WAIT_MS),
  );
  const starved = new Set(
    splitAtGaps(short, NEAR * 0.6)
      .filter((stalls) => releasesIn(store, stalls) >= STUTTERS)
      .flat(),
  );
  const topic = stallTopic('starved');
  return episodes.map((episode) => {
    if (starved.has(episode)) return { ...episode, topic, significance: 'alarm' };
    return unconfirmed.has(episode)
      ? { ...episode, note, incident: isAnyExplained ? 'unconfirmed storage' : undefined }
      : episode;
  });
}

/** A tool keeps only the end of each container's log, so etcd's can have gaps. */
function* whenEtcdLogged({ store, places }: Context): Task<(time: Micros) => boolean> {
  const names = new Set(places.all.flatMap(({ component, name }) => (component === 'etcd' ? name : [])));
  const rows = yield* rowsWith(
    store,
    store.rows,
    ({ input, format }) => format !== 'banner' && names.has(serverOf(input)),
  );
  const times = timesOf(store, rows).sort();
  return (time) => time - times[bisect(times.length, (at) => times[at]! <= time) - 1]! <= LONGEST_ETCD_SILENCE;
}

/** How often waiting requests were let go. Stalls that follow each other closely look like one. */
function releasesIn(store: EventStore, stalls: readonly Episode[]): number {
  const ends = Float64Array.from(concatRows(stalls), (row) => store.time(row)).sort();
  return ends.filter((end, at) => !(end - ends[at - 1]! < SLOW_MS * MILLISECOND)).length;
}

const SHORTEST_FREEZE = 4 * SECOND;
const MOST_ROWS_BACK = 500;
const BUSY_LINES = 30;

/**
 * A server that waits for storage times its requests out when they are due. One that was frozen does so all at once,
 * after its clients have given up.
 */
function findFreezes(context: Context, episodes: readonly Episode[]): Episode[] {
  const { store, patterns, places } = context;
  const givenUp = episodes.filter(
    ({ topic }) => topic.kind === 'leader-election' || topic.incident === 'apiserver-timeout',
  );
  const topic = topicOf('apiserver-frozen', (freezes, rows) => ({
    values: {
      program: programOf(context, places.at(rows[0]!)) || 'apiserver',
      longest: formatTime(Math.max(...freezes.map(({ start, end }) => end - start))),
    },
    count: freezes.length,
  }));
  return episodes.flatMap((burst): Episode[] => {
    if (burst.topic.kind !== 'handler-timeout') return [];
    const first = burst.rows.find((row) => patterns.componentAt(row) === 'apiserver');
    if (first === undefined || burst.end - store.time(first) > SECOND / 2) return [];
    const thaw = store.time(first) - SECOND / 4;
    let [start, lastBefore] = [thaw, first];
    for (let row = first; row >= Math.max(store.firstRow, first - MOST_ROWS_BACK) && start >= thaw; row--) {
      if (places.at(row) === places.at(first) || patterns.componentAt(row) === 'audit')
        [start, lastBefore] = [store.time(row), row];
    }
    const gaveUp = givenUp.find(
      (client) => client.start > start && client.start < thaw && thaw - client.start < MINUTE,
    );
    // A log with a line for every request needs no witness. A stall would not have silenced it.
    const wasBusy =
      burst.rows.every((row) => !(store.durationMs(row) >= SHORTEST_FREEZE / MILLISECOND)) &&
      lastBefore - BUSY_LINES >= store.firstRow &&
      Math.abs(start - store.time(lastBefore - BUSY_LINES)) < SHORTEST_FREEZE;
    if (!(gaveUp || wasBusy) || thaw - start < SHORTEST_FREEZE) return [];
    // A quiet log was silent for longer than the server was frozen. Clients wait about five seconds.
    const from = gaveUp ? Math.max(start, gaveUp.start - 6 * SECOND) : start;
    return [{ ...burst, start: from, topic, severity: 'error', significance: 'alarm' }];
  });
}
