// Clients that misbehave with fast requests, and what their load can explain.

import type { Task } from '../../../model/task';
import { MINUTE, SECOND, type Micros } from '../../../model/time';
import { plural } from '../../../text/numbers';
import { factsOf } from '../../clients/facts';
import { keyOf, type Misbehaviour } from '../../clients/misbehaviour';
import { groupBy } from '../../collections';
import { inTimeOrder } from '../../row-lists';
import type { Context } from '../context';
import type { Episode, Topic } from '../episode';
import { selectorFor } from '../evidence';
import { stretchAt } from '../stretches';
import { topicOf } from '../topic';

interface ClientEpisode extends Episode {
  readonly fact: Misbehaviour;
}

/** A client that is a small part of the load, and only for a while, is named but raises no alarm. */
const SLIGHT = { share: 0.01, time: 10 * MINUTE };

/** `others` are the episodes that the clients might explain. */
export function* findClients(context: Context, others: readonly Episode[]): Task<Episode[]> {
  const { store, misbehaviour: facts } = context;
  const episodes: Episode[] = [];
  for (const alike of groupBy(facts, (fact) => `${keyOf(fact)} ${conditionOf(fact, others)}`).values()) {
    const first = alike[0]!;
    const { kind } = first;
    const subject = kind === 'deprecated-api' ? first.resources[0]! : first.clients[0]!.split(':').at(-1)!;
    const topic: Topic<ClientEpisode> = {
      ...topicOf<ClientEpisode>(kind, (some) => factsOf(some.map(({ fact }) => fact))),
      condition: conditionOf(first, others),
      // The same client's slow lists are a list storm.
      incident: kind === 'list-flood' ? `lists ${first.program}` : keyOf(first),
      order: 1,
    };
    for (const fact of alike) {
      const { start, end } = fact;
      const isRepeated = !['mass-delete', 'admission-refused', 'deprecated-api'].includes(kind);
      const episode: ClientEpisode = {
        fact,
        topic,
        selector: selectorFor(kind, subject),
        start,
        end,
        rows: yield* inTimeOrder(store, fact.rows),
        usualGap: Math.max(SECOND, (end - start) / fact.rows.length),
        subjects: fact.aliases.length > 0 ? fact.aliases : fact.clients,
        severity: kind === 'deprecated-api' ? 'info' : 'warning',
        significance: isRepeated && shareOf(fact) < SLIGHT.share && end - start < SLIGHT.time ? 'brief' : 'alarm',
      };
      episodes.push(episode, ...aftermathOf(context, fact));
    }
  }
  return episodes;
}

function shareOf({ rows, allRequests }: Misbehaviour): number {
  return rows.length / allRequests;
}

/** A client must be this much of all requests to explain anything, and this fast to fill a priority level or slow etcd. */
const LOAD = { share: 0.25, busyPerSecond: 10, heavyPerSecond: 50 };

/** Storage that has borne a load for longer than this, and then slows, has some other reason. */
const SOON = 2 * MINUTE;

/** AKS advises against more objects of one type than this. */
const TOO_MANY_OBJECTS = 10_000;

/** A chain in the graph holds without its middle, so a client gets a grave condition only where the log shows the harm. */
function conditionOf(fact: Misbehaviour, others: readonly Episode[]): string | undefined {
  const { kind, start, end, rows } = fact;
  if (kind === 'mass-delete' || kind === 'admission-refused') return kind;
  const begins = (condition: string, latest: Micros): boolean =>
    others.some((it) => it.topic.condition === condition && it.start >= start && it.start <= latest);
  const perSecond =
    shareOf(fact) < LOAD.share || kind === 'deprecated-api' ? 0 : (rows.length * SECOND) / (end - start);
  const isBusy = perSecond >= LOAD.busyPerSecond;
  const isWriter = ['write-loop', 'controller-fight', 'object-leak'].includes(kind);
  const takesRoom = (isWriter && isBusy) || (kind === 'object-leak' && rows.length >= TOO_MANY_OBJECTS);
  const isHeavy = (isWriter || kind === 'list-flood') && perSecond >= LOAD.heavyPerSecond;
  if (takesRoom && begins('etcd-full', end + MINUTE)) return 'writes-exhausting-etcd';
  if (isHeavy && begins('storage-slow', start + SOON)) return 'heavy-client';
  if (takesRoom && begins('etcd-filling', end)) return 'writes-growing-etcd';
  return isBusy ? 'busy-client' : kind === 'watch-storm' ? kind : undefined;
}

/** What others did because of it. Its first row alone ties it to its cause, since a clean-up can take minutes. */
function aftermathOf(context: Context, { kind, aftermath: rows, clients: subjects }: Misbehaviour): Episode[] {
  if (!rows?.length) return [];
  const name = kind === 'mass-delete' ? 'clean-up' : 'watches-broken';
  const topic = topicOf(name, () => ({
    values: { objects: plural(rows.length, 'more object'), often: plural(rows.length, 'time') },
    count: rows.length,
  }));
  const stretch = { ...stretchAt(context.store, rows), rows: rows.subarray(0, 1), evidence: rows };
  return [{ ...stretch, topic, subjects, severity: 'info', significance: 'minor' }];
}
