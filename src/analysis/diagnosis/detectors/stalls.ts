// Times at which storage held up requests that have nothing else in common.

import type { Task } from '../../../model/task';
import { MILLISECOND, type TimeSpan } from '../../../model/time';
import type { EventStore } from '../../../store/event-store';
import { formatDuration } from '../../../text/duration';
import { formatCount, listNames, plural } from '../../../text/numbers';
import { sortedBy, tallyOf } from '../../collections';
import type { SlowRequest } from '../../requests/slow-requests';
import { overlapOf, spanOf, splitAtGaps, type SpanIndex } from '../../spans';
import type { Context } from '../context';
import { requestsOf, type Episode, type Topic } from '../episode';
import { hasWrite, isExcerpt, stateByRhythm } from '../judgement';
import { topicOf } from '../topic';
import { fewer, stretchOfRequests, whoWaited, worstOf } from './requests';

/** By default a leader gives up after failing to renew for 10 s, and each attempt times out after half of that. */
const TIMEOUTS_BEGIN_MS = 5000;
/** A stall is brief if no request waited this long, and all together waited less than `TIMEOUTS_BEGIN_MS`. */
const NOTICED_MS = 2000;

export function* findStalls(context: Context): Task<Episode[]> {
  const topic = stallTopic('storage-stall');
  const stalls = yield* locateStalls(context.store, context.slow);
  return fewer(stalls.map(({ requests }) => requests)).map((requests) => {
    const stretch = stretchOfRequests(requests);
    const worstMs = worstOf(requests).durationMs;
    const waitedMs = requests.reduce((sum, { durationMs }) => sum + durationMs, 0);
    const isBrief = worstMs < NOTICED_MS && waitedMs < TIMEOUTS_BEGIN_MS && !isExcerpt(context, stretch);
    const severity = worstMs >= TIMEOUTS_BEGIN_MS ? 'error' : 'warning';
    // A request is logged when it ends, so each stall that can be seen has let its requests go, unless they timed out.
    const isReleased = worstMs < TIMEOUTS_BEGIN_MS && stateByRhythm(context, stretch) === 'ongoing';
    return {
      ...stretch,
      topic,
      severity,
      significance: isBrief ? 'brief' : 'alarm',
      state: isReleased ? 'unknown' : undefined,
    };
  });
}

export function stallTopic(name: string): Topic {
  return topicOf(name, (episodes) => {
    const all = requestsOf(episodes);
    const served = all.filter(({ traits }) => traits.isRequest);
    const requests = served.length > 0 ? served : all;
    const shown = requests.filter(({ storageWait }) => storageWait === 'shown').length;
    const failed = requests.filter(({ traits }) => traits.status >= 500).length;
    const [[resource, most] = ['', 0], [, next] = ['', 0]] = tallyOf(requests, ({ traits }) => traits.resource);
    const clients = tallyOf(requests, ({ client }) => client).map(([name]) => name);
    return {
      values: {
        stalled: plural(requests.length, served.length > 0 ? 'request' : 'etcd call'),
        worst: formatDuration(worstOf(requests).durationMs),
        most: most > next && formatCount(most),
        resource,
        who: listNames(clients, 2),
        shown: shown > 0 && formatCount(shown),
        isInferred: shown === 0,
      },
      details: [
        leaseWarning(requests),
        failed > 0 && `${plural(failed, 'request')} ended with a server error.`,
        ...whoWaited(requests),
      ],
      count: requests.length,
    };
  });
}

function leaseWarning(requests: readonly SlowRequest[]): string | false {
  const isRenewal = ({ traits, namespace, name }: SlowRequest): boolean =>
    traits.resource === 'leases' && name !== '' && namespace !== 'kube-node-lease' && !/^(kube-)?apiserver-/.test(name);
  const held = requests.filter((request) => isRenewal(request) && request.durationMs >= TIMEOUTS_BEGIN_MS * 0.99);
  const names = listNames([...new Set(held.map(({ name }) => name))]);
  return held.length > 0 && `It held up the leader leases of ${names}. A leader exits if that lasts for 10s.`;
}

interface Stall extends TimeSpan {
  readonly requests: readonly SlowRequest[];
}

/** When storage answers again, the requests that were waiting for it all end within this time. */
const RELEASE = 100 * MILLISECOND;
/** A second wave of waiting requests this soon after the first is the same stall. */
const SAME_STALL = 300 * MILLISECOND;
/** Requests that pass a slow webhook together also started together. */
const DIFFERENT_STARTS = 150 * MILLISECOND;

function* locateStalls(store: EventStore, slow: SpanIndex<SlowRequest>): Task<readonly Stall[]> {
  const witnesses = slow.all.filter(
    ({ storageWait, traits, isProbe }) => storageWait !== 'no' && (traits.resource !== '' || isProbe),
  );
  const shown = witnesses.filter(({ storageWait }) => storageWait === 'shown');
  const cores = splitAtGaps(shown, 0)
    .filter((group) => group.length >= 3 || resourceCount(group) >= 2)
    .map(spanOf);
  yield;
  for (const group of endingTogether(yield* sortedBy(witnesses, ({ end }) => end))) {
    if (wasReleasedByStorage(store, group)) cores.push(spanOf(group.filter(isSingle)));
    yield;
  }

  const stalls: Stall[] = [];
  const taken = new Set<SlowRequest>();
  for (const core of splitAtGaps(yield* sortedBy(cores, ({ start }) => start), SAME_STALL).map(spanOf)) {
    const requests = slow.touching(core).filter((request) => !taken.has(request) && waitedIn(request, core));
    for (const request of requests) taken.add(request);
    if (requests.length > 0) stalls.push({ ...spanOf(requests), requests });
    yield;
  }
  return yield* sortedBy(stalls, ({ start }) => start);
}

function waitedIn(request: SlowRequest, core: TimeSpan): boolean {
  return request.storageWait !== 'no' && overlapOf(request, core) >= (request.end - request.start) / 2;
}

function* endingTogether(byEnd: readonly SlowRequest[]): Generator<SlowRequest[], void, void> {
  for (let from = 0, to = 0; from < byEnd.length; from = to) {
    while (to < byEnd.length && byEnd[to]!.end - byEnd[from]!.end <= RELEASE) to++;
    if (to - from > 1) yield byEnd.slice(from, to);
  }
}

/** On a busy server, this many lines are still well inside the half second before a slow request ended. */
const MOST_ROWS_BACK = 2000;

/** Most such requests never mention etcd, so this reasons from what else could have held them all. */
function wasReleasedByStorage(store: EventStore, group: readonly SlowRequest[]): boolean {
  const singles = group.filter(isSingle);
  if (resourceCount(group) < 2 || singles.length === 0) return false;
  if (group.some(({ storageWait }) => storageWait === 'shown')) return true;
  const latestStart = group.reduce((latest, { start }) => Math.max(latest, start), -Infinity);
  const startedApart = latestStart - spanOf(group).start >= DIFFERENT_STARTS;
  // No webhook is called for a read.
  const hasRead = singles.some(({ traits }) => traits.verb === 'get');
  const isSuspect = hasRead || (singles.length >= 3 && startedApart);
  const { row, end } = group[0]!;
  return isSuspect && !hasWrite(store, { start: latestStart, end: end - RELEASE }, row, MOST_ROWS_BACK);
}

/** About one object. A request for a whole collection can be slow for its size. */
function isSingle({ traits }: SlowRequest): boolean {
  return traits.isRequest && traits.verb !== 'list' && traits.verb !== 'deletecollection';
}

function resourceCount(requests: readonly SlowRequest[]): number {
  return new Set(requests.map(({ traits }) => traits.resource).filter(Boolean)).size;
}
