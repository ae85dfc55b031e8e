import type { Task } from '../../model/task';
import { MILLISECOND } from '../../model/time';
import type { SlowRequest } from '../requests/slow-requests';
import { episodesOf, spanOf } from '../spans';
import type { Stall } from './stalls';

/** Slow requests that were in no stall and name no webhook. */
export interface Unexplained {
  /** Episodes of writes that look like the work of a slow webhook. */
  readonly evenlyDelayed: readonly (readonly SlowRequest[])[];
  readonly others: readonly SlowRequest[];
}

const WRITES = ['create', 'update', 'patch', 'delete'];
const FEWEST_WRITES = 3;
const EVEN_WITHIN = 0.1;

export function* findUnexplained(slow: readonly SlowRequest[], stalls: readonly Stall[]): Task<Unexplained> {
  const stalled = new Set<SlowRequest>();
  for (const stall of stalls) {
    for (const request of stall.requests) stalled.add(request);
    yield;
  }
  const left = slow.filter(
    (request) => request.traits.isRequest && request.webhooks.length === 0 && !stalled.has(request),
  );
  const episodes = yield* episodesOf(left.filter(couldHideWebhook));
  const evenlyDelayed = episodes.map(evenPartOf).filter((writes) => writes.length > 0);
  const delayed = new Set(evenlyDelayed.flat());
  return { evenlyDelayed, others: left.filter((request) => !delayed.has(request)) };
}

/** A trace would have named the webhook. */
function couldHideWebhook({ traits, storageWait, records }: SlowRequest): boolean {
  return storageWait === 'possible' && WRITES.includes(traits.verb) && !records.some((record) => record.traits.isTrace);
}

/** A stall releases its requests at one moment, whenever they began. A webhook delays each by the same amount. */
function evenPartOf(writes: readonly SlowRequest[]): SlowRequest[] {
  const typicalMs = medianOf(writes.map(({ durationMs }) => durationMs));
  const even = writes.filter(({ durationMs }) => Math.abs(durationMs - typicalMs) <= typicalMs * EVEN_WITHIN);
  if (even.length < FEWEST_WRITES || even.length < writes.length * 0.7) return [];
  const { start, end } = spanOf(even);
  return end - start >= 1.5 * typicalMs * MILLISECOND ? even : [];
}

export function medianOf(values: readonly number[]): number {
  return new Float64Array(values).sort()[Math.ceil(values.length / 2) - 1]!;
}
