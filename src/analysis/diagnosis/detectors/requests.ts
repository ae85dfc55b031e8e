// Slow requests that are in no stall: slow webhooks, list storms, and the rest.

import type { Task } from '../../../model/task';
import { MILLISECOND, MINUTE, SECOND } from '../../../model/time';
import { formatDuration } from '../../../text/duration';
import { listCounts, listNames, plural } from '../../../text/numbers';
import { groupBy, tallyOf } from '../../collections';
import type { SlowRequest } from '../../requests/slow-requests';
import { lengthOf, spanOf, splitAtGaps, totalLength } from '../../spans';
import { attribute } from '../../traces/attribution';
import type { Context } from '../context';
import { requestsOf, type Episode, type Facts, type Significance, type Topic } from '../episode';
import { isExcerpt } from '../judgement';
import { breakFor, MAX_EPISODES, type Stretch } from '../stretches';
import { topicOf } from '../topic';

export function stretchOfRequests(requests: readonly SlowRequest[]): Stretch & { requests: readonly SlowRequest[] } {
  const { start, end } = spanOf(requests);
  const rows = new Uint32Array(requests.map(({ row }) => row));
  return { start, end, rows, requests, usualGap: requests.length > 2 ? (end - start) / requests.length : 0 };
}

/** Joins the groups that are nearest in time until few enough are left to read. */
export function fewer(groups: readonly (readonly SlowRequest[])[]): (readonly SlowRequest[])[] {
  if (groups.length <= MAX_EPISODES) return [...groups];
  const spans = groups.map((requests) => ({ ...spanOf(requests), requests }));
  const gaps = Float64Array.from(spans.slice(1), ({ start }, at) => start - spans[at]!.end).sort();
  return splitAtGaps(spans, gaps.at(-MAX_EPISODES)!).map((near) => near.flatMap(({ requests }) => requests));
}

/** The requests must be sorted by start. */
function episodesOf(requests: readonly SlowRequest[]): SlowRequest[][] {
  const gaps = Float64Array.from(requests.slice(1), ({ start }, at) => start - requests[at]!.start);
  return splitAtGaps(requests, breakFor(gaps).longestGap);
}

export function worstOf(requests: readonly SlowRequest[]): SlowRequest {
  return requests.reduce((a, b) => (b.durationMs > a.durationMs ? b : a));
}

function medianOf(values: readonly number[]): number {
  return new Float64Array(values).sort()[Math.ceil(values.length / 2) - 1]!;
}

export function whoWaited(requests: readonly SlowRequest[]): (string | false)[] {
  const resources = tallyOf(requests, ({ traits }) => traits.resource);
  const clients = tallyOf(requests, ({ client }) => client);
  return [
    resources.length > 0 && `Resources: ${listCounts(resources)}.`,
    clients.length > 0 && `Clients: ${listCounts(clients)}.`,
  ];
}

export function* findSlowEpisodes(context: Context, stalls: readonly Episode[]): Task<Episode[]> {
  const served = context.slow.all.filter(({ traits }) => traits.isRequest);
  yield;
  const found = [...slowWebhooks(context), ...listStorms(context, served)];
  for (const find of [hiddenWebhooks, unexplained]) {
    yield;
    const explained = new Set(requestsOf([...stalls, ...found]));
    const left = served.filter((request) => !explained.has(request));
    found.push(...find(context, left));
  }
  return found;
}

/** Its details say who waited, unless the facts give others. */
function requestTopic(
  name: string,
  factsOf: (requests: readonly SlowRequest[], episodes: readonly Episode[]) => Facts,
  about?: string,
): Topic {
  const withDetails = (episodes: readonly Episode[]): Facts => {
    const requests = requestsOf(episodes);
    return { details: whoWaited(requests), ...factsOf(requests, episodes) };
  };
  return topicOf(name, withDetails, about);
}

function resourcesOf(requests: readonly SlowRequest[]): string {
  const resources = tallyOf(requests, ({ traits }) => traits.resource).map(([resource]) => resource);
  return listNames(resources, 2);
}

/** A webhook's default timeout. */
const TIMEOUT_MS = 10_000;
const AUDIT_BACKEND = '(Audit Events)';

function slowWebhooks(context: Context): Episode[] {
  const callers = new Map<string, SlowRequest[]>();
  for (const request of context.slow.all) {
    for (const name of new Set(request.webhooks.map((call) => call.name))) {
      if (!callers.get(name)?.push(request)) callers.set(name, [request]);
    }
  }
  return [...callers].flatMap(([name, all]) => {
    const timesOf = (requests: readonly SlowRequest[]): number[] =>
      requests.flatMap(({ webhooks }) => webhooks.flatMap((call) => (call.name === name ? call.ms : [])));
    const longest = (times: readonly number[]): number => times.reduce((a, b) => Math.max(a, b));
    const isAudit = name === AUDIT_BACKEND;
    const factsOf = (requests: readonly SlowRequest[], episodes: readonly Episode[]): Facts => {
      const times = timesOf(requests);
      const figures = `${plural(times.length, 'call')}, typically ${formatDuration(medianOf(times))}, worst ${formatDuration(longest(times))}`;
      const values = { name, figures, changed: name === '' && changeBefore(context, episodes) };
      return { values, subjects: name === '' || isAudit ? [] : [name], count: times.length };
    };
    const entry = isAudit ? 'audit-slow' : name ? 'webhook-slow' : 'unnamed-webhook-slow';
    const topic = requestTopic(entry, factsOf, name);
    return episodesOf(all).map((requests): Episode => {
      const stretch = stretchOfRequests(requests);
      const worstMs = longest(timesOf(requests));
      const isBrief = requests.length < 3 && worstMs < 2000 && !isExcerpt(context, stretch);
      const severity = worstMs >= TIMEOUT_MS * 0.99 && !isAudit ? 'error' : 'warning';
      return { ...stretch, topic, severity, subjects: [name], significance: isBrief ? 'brief' : 'alarm' };
    });
  });
}

const MOST_ROWS_BACK = 5000;

/** A webhook that the log does not name is likely the one whose configuration was changed just before. */
function changeBefore({ store }: Context, episodes: readonly Episode[]): string | undefined {
  for (const { rows, start } of episodes) {
    const farthest = Math.max(store.firstRow, rows[0]! - MOST_ROWS_BACK);
    for (let row = rows[0]!; row >= farthest && start - store.time(row) < MINUTE / 2; row--) {
      const { resource, verb } = store.traits(row);
      const isChange = resource.endsWith('webhookconfigurations') && /^(create|update|patch)$/.test(verb);
      if (isChange) return store.event(row).name;
    }
  }
  return undefined;
}

const WRITES = ['create', 'update', 'patch', 'delete'];
const FEWEST_WRITES = 3;
const EVEN_WITHIN = 0.1;

/** A stall releases its requests at one moment, whenever they began. A webhook delays each by the same amount. */
function hiddenWebhooks(context: Context, left: readonly SlowRequest[]): Episode[] {
  const topic = requestTopic('even-writes', (requests, episodes) => ({
    values: {
      writes: plural(requests.length, 'write'),
      resources: resourcesOf(requests),
      delay: formatDuration(medianOf(requests.map(({ durationMs }) => durationMs))),
      changed: changeBefore(context, episodes),
    },
  }));
  // A trace would have named the webhook.
  const suspects = left.filter(
    ({ traits, storageWait, records }) =>
      storageWait === 'possible' && WRITES.includes(traits.verb) && !records.some((record) => record.traits.isTrace),
  );
  return episodesOf(suspects).flatMap((writes): Episode[] => {
    const typicalMs = medianOf(writes.map(({ durationMs }) => durationMs));
    const even = writes.filter(({ durationMs }) => Math.abs(durationMs - typicalMs) <= typicalMs * EVEN_WITHIN);
    if (even.length < FEWEST_WRITES || even.length < writes.length * 0.7) return [];
    const stretch = stretchOfRequests(even);
    const endsApart = stretch.end - stretch.start >= 1.5 * typicalMs * MILLISECOND;
    return endsApart ? [{ ...stretch, topic, severity: 'warning', significance: 'alarm' }] : [];
  });
}

const MANY = 10;
const VERY_SLOW_MS = 5000;
/** If storage were slow for all, one client's lists would be a small part of the slow requests. */
const STORM_SHARE = 0.6;

const FEWEST_LISTS = 5;

/** A client that waits for its lists less than this share of the time only polls. */
const BUSY_SHARE = 0.05;

function isHeavy(lists: readonly SlowRequest[]): boolean {
  const isBusy = totalLength(lists) >= BUSY_SHARE * lengthOf(spanOf(lists));
  return (
    (lists.length >= MANY && isBusy) || (lists.length >= FEWEST_LISTS && worstOf(lists).durationMs >= VERY_SLOW_MS)
  );
}

function listStorms(context: Context, served: readonly SlowRequest[]): Episode[] {
  const lists = served.filter(({ traits, client }) => traits.verb === 'list' && client !== '');
  return [...groupBy(lists, ({ client }) => client)].flatMap(([client, all]) => {
    const factsOf = (requests: readonly SlowRequest[]): Facts => {
      const worst = worstOf(requests);
      const { uri = '', text } = context.store.event(worst.row);
      const values = {
        client,
        isAll: worst.namespace === '',
        resources: resourcesOf(requests),
        often: plural(requests.length, 'time'),
        isUnpaged: worst.traits.isTrace ? /\blimit:0\b/.test(text) : !uri.includes('limit='),
        worst: formatDuration(worst.durationMs),
      };
      return { values, details: [], subjects: [client] };
    };
    const topic = requestTopic('list-storm', factsOf, client);
    return episodesOf(all)
      .map(stretchOfRequests)
      .filter(
        ({ requests, ...span }) =>
          isHeavy(requests) && requests.length >= STORM_SHARE * context.slow.touching(span).length,
      )
      .map((stretch): Episode => ({ ...stretch, topic, severity: 'warning', significance: 'alarm' }));
  });
}

function unexplained(context: Context, left: readonly SlowRequest[]): Episode[] {
  const { store, phases, places } = context;
  const topic = requestTopic('slow-requests', (requests) => {
    const worst = worstOf(requests);
    const [trace] = worst.records.flatMap(({ row }) => store.event(row).trace ?? []);
    const values = {
      requests: plural(requests.length, 'slow request'),
      worst: formatDuration(worst.durationMs),
      what: `${worst.traits.verb} ${worst.traits.resource}`.trim(),
      verdict: trace && attribute(trace).verdict,
    };
    return { values, variant: worst.storageWait === 'shown' ? 'slow-in-storage' : undefined };
  });
  return episodesOf(left).map((requests) => {
    const stretch = stretchOfRequests(requests);
    const isDense = requests.slice(MANY - 1).some(({ start }, at) => start - requests[at]!.start <= MINUTE);
    const isNotable = isDense || worstOf(requests).durationMs >= VERY_SLOW_MS;
    const isRoutine = phases.during(stretch, places.at(stretch.rows[0]!), 10 * SECOND);
    const significance: Significance = !isNotable ? 'minor' : isRoutine ? 'routine' : 'alarm';
    return { ...stretch, topic, severity: 'warning', significance };
  });
}
