import type { Task } from '../../model/task';
import { MILLISECOND, type TimeSpan } from '../../model/time';
import type { EventStore } from '../../store/event-store';
import type { SlowRequest } from '../requests/slow-requests';
import { sortedBy } from '../collections';
import { overlapOf, SpanIndex, spanOf, splitAtGaps } from '../spans';

export interface Stall extends TimeSpan {
  readonly requests: readonly SlowRequest[];
}

/** When storage answers again, the requests that were waiting for it all end within this time. */
const RELEASE = 100 * MILLISECOND;
/** A second wave of waiting requests this soon after the first is the same stall. */
const SAME_STALL = 300 * MILLISECOND;
/** Requests that pass a slow webhook together also started together. */
const DIFFERENT_STARTS = 150 * MILLISECOND;

/** The times at which storage held up requests that have nothing else in common. */
export function* findStalls(store: EventStore, slow: SpanIndex<SlowRequest>): Task<SpanIndex<Stall>> {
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
  return new SpanIndex(yield* sortedBy(stalls, ({ start }) => start));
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
  return isSuspect && !sawWriteSucceed(store, group[0]!, { start: latestStart, end: group[0]!.end - RELEASE });
}

/** On a busy server, this many lines are still well inside the half second before a slow request ended. */
const MOST_ROWS_BACK = 2000;

/** An update that began and succeeded while the others were waiting shows that storage was working. */
function sawWriteSucceed(store: EventStore, { row }: SlowRequest, { start, end }: TimeSpan): boolean {
  for (
    let other = row - 1;
    other >= Math.max(row - MOST_ROWS_BACK, store.firstRow) && store.time(other) >= start;
    other--
  ) {
    const { verb, status, isRequest } = store.traits(other);
    const isWrite = isRequest && (verb === 'update' || verb === 'patch') && status === 200;
    if (isWrite && store.startTime(other) >= start && store.time(other) <= end) return true;
  }
  return false;
}

/** About one object. A request for a whole collection can be slow for its size. */
function isSingle({ traits }: SlowRequest): boolean {
  return traits.isRequest && traits.verb !== 'list' && traits.verb !== 'deletecollection';
}

function resourceCount(requests: readonly SlowRequest[]): number {
  return new Set(requests.map(({ traits }) => traits.resource).filter(Boolean)).size;
}
