import { formatDuration } from '../../../text/duration';
import { plural } from '../../../text/numbers';
import { evidenceOfRequests } from '../evidence';
import type { SlowRequest } from '../../requests/slow-requests';
import { episodesOf } from '../../spans';
import { groupBy, tallyOf } from '../../collections';
import { medianOf } from '../unexplained';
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
      request.webhooks.map(({ name, ms }) => ({ name, ms, start: request.start, end: request.end, request })),
    );
    for (const [name, ofWebhook] of groupBy(calls, (call) => call.name)) {
      for (const episode of yield* episodesOf(ofWebhook)) {
        const requests = [...new Set(episode.map(({ request }) => request))];
        const times = episode.map(({ ms }) => ms);
        const worstMs = times.reduce((a, b) => Math.max(a, b));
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
    for (const requests of context.unexplained.evenlyDelayed) {
      const delay = formatDuration(medianOf(requests.map(({ durationMs }) => durationMs)));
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
