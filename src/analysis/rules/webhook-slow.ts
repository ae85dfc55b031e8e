import type { Task } from '../../model/task';
import { MILLISECOND } from '../../model/time';
import { formatDuration } from '../../text/duration';
import { plural } from '../../text/numbers';
import { evidenceOfRequests } from '../evidence';
import type { SlowRequest } from '../slow-requests';
import { episodesOf, spanOf } from '../spans';
import { groupBy, tallyOf } from '../tally';
import { listCounts, listNames } from '../wording';
import { accessLine, repeated, trace } from './example-lines';
import type { Context, Draft, Rule } from './rule';

/** A webhook's default timeout. */
const TIMEOUT_MS = 10_000;

export const webhookSlow: Rule = {
  kind: 'webhook-slow',
  summary:
    'A webhook takes about half a second or more. With only access lines: writes are all late by the same amount.',
  examples: {
    firing: trace(12, '"Call mutating webhook" configuration:a,webhook:inject.example.com', 'Request completed', 1200),
    quiet: repeated(6, (second) => accessLine(second, 'LIST', 'pods', 1200)),
  },
  *find(context) {
    const calls = context.slow.all.flatMap((request) =>
      request.webhooks.map((call) => ({ ...call, ...spanOf([request]), request })),
    );
    for (const [name, ofWebhook] of groupBy(calls, (call) => call.name)) {
      for (const episode of yield* episodesOf(ofWebhook)) {
        const requests = [...new Set(episode.map(({ request }) => request))];
        const times = Float64Array.from(episode, ({ ms }) => ms).sort();
        const worstMs = times.at(-1)!;
        yield {
          ...common(
            context,
            requests,
            name === '' && 'The log times the webhooks together and does not name the slow one.',
          ),
          severity: worstMs >= TIMEOUT_MS * 0.99 ? 'error' : 'warning',
          title: `${name || 'A webhook'} is slow: ${plural(times.length, 'call')}, typically ${formatDuration(medianOf(times))}, worst ${formatDuration(worstMs)}`,
          count: times.length,
          advice:
            "Check the webhook's pods for CPU limits and slow dependencies, and narrow the requests that it is called for.",
        };
      }
    }
    for (const requests of yield* evenlyDelayedWrites(context)) {
      const delay = formatDuration(medianOf(Float64Array.from(requests, ({ durationMs }) => durationMs).sort()));
      const resources = tallyOf(requests, ({ traits }) => traits.resource).map(([resource]) => resource);
      yield {
        ...common(
          context,
          requests,
          'Inferred from writes that took the same time and ended apart; the log names no webhook.',
        ),
        severity: 'warning',
        title: `Probably a slow webhook: ${plural(requests.length, 'write')} to ${listNames(resources, 2)} took about ${delay} each`,
        count: requests.length,
        advice:
          "See which webhooks match these resources. The apiserver's traces name the slow one; from 1.31 they need -v=2.",
      };
    }
  },
};

function common(
  { store, slow }: Context,
  requests: readonly SlowRequest[],
  remark: string | false,
): Pick<Draft, 'label' | 'details' | 'evidence'> {
  const resources = tallyOf(requests, ({ traits }) => traits.resource);
  const clients = tallyOf(requests, ({ client }) => client);
  return {
    label: 'webhook slow',
    details: [
      remark,
      resources.length > 0 && `Resources: ${listCounts(resources)}.`,
      clients.length > 0 && `Clients: ${listCounts(clients)}.`,
    ],
    evidence: evidenceOfRequests(store, requests, slow),
  };
}

const WRITES = ['create', 'update', 'patch', 'delete'];
const FEWEST_WRITES = 3;
const EVEN_WITHIN = 0.1;

/** A stall releases its requests at one moment, whenever they began. A webhook delays each by the same amount. */
export function* evenlyDelayedWrites({ slow, stalls }: Context): Task<SlowRequest[][]> {
  const stalled = new Set(stalls.all.flatMap(({ requests }) => requests));
  const unexplained = slow.all.filter(
    (request) => request.storageWait === 'possible' && request.webhooks.length === 0 && !stalled.has(request),
  );
  // A trace would have named the webhook.
  const writes = unexplained.filter(
    ({ traits, records }) => WRITES.includes(traits.verb) && !records.some((record) => record.traits.isTrace),
  );
  return (yield* episodesOf(writes)).flatMap((episode) => {
    const typicalMs = medianOf(Float64Array.from(episode, ({ durationMs }) => durationMs).sort());
    const even = episode.filter(({ durationMs }) => Math.abs(durationMs - typicalMs) <= typicalMs * EVEN_WITHIN);
    if (even.length < FEWEST_WRITES || even.length < episode.length * 0.7) return [];
    const { start, end } = spanOf(even);
    return end - start >= 1.5 * typicalMs * MILLISECOND ? [even] : [];
  });
}

function medianOf(sorted: Float64Array): number {
  return sorted[Math.ceil(sorted.length / 2) - 1]!;
}
