import { formatDuration } from '../../../text/duration';
import { plural } from '../../../text/numbers';
import { attribute } from '../../traces/attribution';
import { evidenceOfRequests } from '../evidence';
import { episodesOf } from '../../spans';
import { tallyOf } from '../../collections';
import { listCounts } from '../wording';
import { accessLine } from './example-lines';
import type { Rule } from './rule';

const VERY_SLOW_MS = 5000;
const MANY = 10;

export const slowRequests: Rule = {
  kind: 'slow-requests',
  summary: `Slow requests that no stall or webhook explains: ${MANY} close together, or one of ${VERY_SLOW_MS / 1000} s or more.`,
  examples: {
    firing: accessLine(20, 'LIST', 'pods', 9000),
    quiet: accessLine(20, 'LIST', 'pods', 900) + accessLine(50, 'WATCH', 'pods?watch=true', 45_000),
  },
  *find({ store, slow, unexplained, lifecycle }) {
    for (const requests of yield* episodesOf(
      unexplained.others.filter((request) => !lifecycle.isInTransition(request)),
    )) {
      const worst = requests.reduce((a, b) => (b.durationMs > a.durationMs ? b : a));
      if (worst.durationMs < VERY_SLOW_MS && requests.length < MANY) continue;
      const traced = worst.records.find(({ traits }) => traits.isTrace && traits.isRequest);
      const trace = traced && store.event(traced.row).trace;
      const clients = tallyOf(requests, ({ client }) => client);
      const what = `${worst.traits.verb} ${worst.traits.resource}`.trim();
      yield {
        severity: 'warning',
        label: 'slow',
        title: `${plural(requests.length, 'slow request')}, worst ${formatDuration(worst.durationMs)} (${what})`,
        details: [
          trace && `The worst: ${attribute(trace).verdict}`,
          clients.length > 0 && `Clients: ${listCounts(clients)}.`,
        ],
        count: requests.length,
        weight: worst.durationMs,
        evidence: evidenceOfRequests(store, requests, slow),
        advice: 'Open the slowest one. Look for lists without a limit, slow clients, and time spent in the queue.',
      };
    }
  },
};
