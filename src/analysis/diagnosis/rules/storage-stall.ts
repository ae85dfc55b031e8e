import { MILLISECOND, SECOND, type TimeSpan } from '../../../model/time';
import { formatDuration } from '../../../text/duration';
import { formatCount, plural } from '../../../text/numbers';
import { evidenceOfRequests } from '../evidence';
import type { Hit } from '../hits';
import type { SlowRequest } from '../../requests/slow-requests';
import { sortedBy, groupBy, tallyOf } from '../../collections';
import { SpanIndex, spanOf } from '../../spans';
import { listCounts, listNames } from '../wording';
import { etcdLeader } from './etcd-leader';
import { etcdSlow } from './etcd-slow';
import { accessLine } from './example-lines';
import type { Rule } from './rule';

/** By default a leader gives up after failing to renew for 10 s, and each attempt times out after half of that. */
const RENEW_DEADLINE = 10 * SECOND;
const TIMEOUTS_BEGIN_MS = 5000;

export const storageStall: Rule = {
  kind: 'storage-stall',
  summary: 'Slow requests on unrelated resources end together, or wait for etcd at the same time.',
  examples: {
    firing:
      accessLine(12, 'GET', 'pods/a', 1900) +
      accessLine(12.01, 'PUT', 'configmaps/b', 1200) +
      accessLine(12.02, 'POST', 'secrets', 600),
    quiet:
      accessLine(12, 'POST', 'pods', 1200) +
      accessLine(12.01, 'PUT', 'configmaps/b', 1205) +
      accessLine(12.02, 'POST', 'secrets', 1210),
  },
  *find({ store, stalls, slow, hitsOf }) {
    const etcdLines = new SpanIndex(
      yield* sortedBy([...hitsOf(etcdSlow.reads), ...hitsOf(etcdLeader.reads)], ({ start }) => start),
    );
    for (const stall of stalls.all) {
      const served = stall.requests.filter(({ traits }) => traits.isRequest);
      const requests = served.length > 0 ? served : stall.requests;
      const worstMs = requests.reduce((worst, { durationMs }) => Math.max(worst, durationMs), 0);
      const shown = requests.filter(({ storageWait }) => storageWait === 'shown').length;
      const resources = tallyOf(requests, ({ traits }) => traits.resource);
      const clients = tallyOf(requests, ({ client }) => client);
      const failed = requests.filter(({ traits }) => traits.status >= 500).length;
      const leases = leaseWarning(requests);
      const stalled = plural(requests.length, served.length > 0 ? 'request' : 'etcd call');
      yield {
        severity: worstMs >= TIMEOUTS_BEGIN_MS ? 'error' : 'warning',
        label: 'etcd slow',
        title: `${stalled} stalled, worst ${formatDuration(worstMs)}, ${leases ? 'leases at risk' : whoWasHit(resources)}`,
        details: [
          shown > 0
            ? `The log shows ${shown} of them waiting for storage.`
            : 'Inferred from unrelated requests that ended together; the log does not show where they waited.',
          leases,
          failed > 0 && `${plural(failed, 'request')} ended with a server error.`,
          resources.length > 0 && `Resources: ${listCounts(resources)}.`,
          clients.length > 0 && `Clients: ${listCounts(clients)}.`,
          etcdRemark(etcdLines, stall),
        ],
        count: requests.length,
        weight: worstMs,
        evidence: evidenceOfRequests(store, stall.requests, slow),
        advice: "Check etcd's disk latency, CPU and network at this time; the apiserver's log cannot tell them apart.",
      };
    }
  },
};

function whoWasHit(resources: readonly (readonly [string, number])[]): string {
  const [name, count] = resources[0] ?? ['', 0];
  return count > (resources[1]?.[1] ?? 0)
    ? `${formatCount(count)} on ${name}`
    : `on ${plural(resources.length, 'resource')}`;
}

function leaseWarning(requests: readonly SlowRequest[]): string | undefined {
  const renewals = requests.filter(
    ({ traits, namespace, name }) =>
      traits.resource === 'leases' &&
      name !== '' &&
      namespace !== 'kube-node-lease' &&
      !/^(kube-)?apiserver-/.test(name),
  );
  const held = [...groupBy(renewals, ({ name }) => name)]
    .map(([name, attempts]) => ({ name, time: spanOf(attempts).end - spanOf(attempts).start }))
    .filter(({ time }) => time >= RENEW_DEADLINE / 2)
    .sort((a, b) => b.time - a.time);
  if (!held[0]) return undefined;
  const wait = `as long as ${formatDuration(held[0].time / MILLISECOND)}`;
  return `Leader-election leases were held up for ${wait}, against a default renew deadline of 10s: ${listNames(held.map(({ name }) => name))}.`;
}

function etcdRemark(etcdLines: SpanIndex<Hit>, { start, end }: TimeSpan): string | undefined {
  const lines = etcdLines.touching({ start: start - SECOND, end: end + SECOND });
  if (lines.length === 0) return undefined;
  return `etcd's own log at this time: ${listCounts(tallyOf(lines, ({ pattern }) => pattern.template.slice(0, 70)))}.`;
}
