// Calls to admission webhooks that fail.

import type { Task } from '../../../model/task';
import { SECOND } from '../../../model/time';
import { formatCount, listCounts, listNames, plural } from '../../../text/numbers';
import { groupBy } from '../../collections';
import { concatRows, inTimeOrder } from '../../row-lists';
import type { Context } from '../context';
import type { Episode, Facts, Significance } from '../episode';
import { selectorFor } from '../evidence';
import { stateByRhythm } from '../judgement';
import { PODS_START } from '../phases';
import type { Signal } from '../signals';
import { stretchesOf, type Stretch } from '../stretches';
import { topicOf } from '../topic';
import { programsOf, quoteRow } from '../wording';
import { linesBy, namesAt } from './message-wording';
import { signalsDuring, type SignalEpisode } from './messages';

/** Callers that wait out a webhook's timeout, of up to 30 s, fail in waves with nothing logged in between. */
const LONGEST_CALL = 31 * SECOND;
/** Fewer calls than this that fail open need nobody, once they are over or if an install explains them. */
const FEW_CALLS = 5;

interface WebhookEpisode extends SignalEpisode {
  readonly isInstall: boolean;
}

export function* findFailingWebhooks(context: Context, all: readonly Signal[]): Task<Episode[]> {
  const { store } = context;
  const episodes: WebhookEpisode[] = [];
  for (const [name, own] of groupBy(all, ({ subject }) => subject)) {
    const topic = topicOf<WebhookEpisode>('webhook-failing', (some) => factsOf(context, name, some), name);
    const timesOut = own.some(({ error }) => error?.name.endsWith('timeout'));
    const { service } = namesAt(context, own[0]!.rule, own[0]!.rows[0]!);
    const rows = yield* inTimeOrder(store, concatRows(own));
    for (const stretch of stretchesOf(store, rows, timesOut ? LONGEST_CALL : undefined)) {
      const signals = signalsDuring(context, own, stretch);
      const isPodAbsent = service !== undefined && signals.every(({ error }) => error?.starting);
      const isInstall = isPodAbsent && isBeingInstalled(context, service, stretch);
      episodes.push({
        ...stretch,
        topic,
        signals,
        selector: selectorFor(own[0]!.rule.name, name),
        isInstall,
        delay: timesOut ? LONGEST_CALL : 0,
        subjects: service ? [name, `${service}.svc`] : [name],
        severity: policyOf(signals) === 'open' ? 'warning' : 'error',
        significance: significanceOf(context, stretch, signals, isPodAbsent, isInstall),
        // The next call of an install may well succeed.
        state: isInstall && stateByRhythm(context, stretch) === 'ongoing' ? 'unknown' : undefined,
      });
    }
    yield;
  }
  return episodes;
}

/** Its Service was created while it failed or just before, and it failed for no longer than a pod takes to start. */
function isBeingInstalled({ store, landmarks }: Context, service: string, { start, end }: Stretch): boolean {
  return landmarks('service-created').some(({ row, names: { name, namespace } }) => {
    const created = store.time(row);
    return `${name}.${namespace}` === service && Math.max(created - start, end - created) <= PODS_START;
  });
}

function significanceOf(
  context: Context,
  stretch: Stretch,
  signals: readonly Signal[],
  isPodAbsent: boolean,
  isInstall: boolean,
): Significance {
  if (signals.every(({ error }) => error?.name === 'canceled')) return 'minor';
  const isOver = stateByRhythm(context, stretch) === 'recovered';
  const isStart = isPodAbsent && context.phases.during(stretch, signals[0]!.place, PODS_START) !== undefined;
  if (isStart && isOver) return 'routine';
  // Whoever is refused during an install tries again. What went ahead without the webhook stays so.
  if (policyOf(signals) !== 'open') return isInstall && isOver ? 'brief' : 'alarm';
  return concatRows(callsIn(signals)).length < FEW_CALLS && (isOver || isInstall) ? 'brief' : 'alarm';
}

/** Only a rejected request carries the error to a client. */
function policyOf(signals: readonly Signal[]): 'open' | 'closed' | undefined {
  const says = (words: RegExp): boolean => signals.some(({ why }) => words.test(why));
  return says(/closed|Internal error/i) ? 'closed' : says(/open/i) ? 'open' : undefined;
}

/** One call can leave a warning, an error, an audit event and a line in its client's log. Only one kind is counted. */
function callsIn(signals: readonly Signal[]): readonly Signal[] {
  const warned = signals.filter(({ record, why }) => record === 'message' && /^(open|closed)$/i.test(why));
  return [warned, signals.filter(({ record }) => record === 'audit'), signals].find(({ length }) => length > 0)!;
}

function factsOf(context: Context, name: string, episodes: readonly WebhookEpisode[]): Facts {
  const signals = episodes.flatMap((episode) => episode.signals);
  const calls = callsIn(signals);
  const count = concatRows(calls).length;
  const policy = policyOf(signals);
  const passed = policy === 'closed' ? concatRows(calls.filter(({ why }) => /open/i.test(why))).length : 0;
  const causes = linesBy(calls, ({ error }) => error?.words);
  const errors = causes.map(([words]) => words);
  const typical = calls.find(({ error }) => error?.words === errors[0])!;
  const isInstall = episodes.every((episode) => episode.isInstall);
  const callers = signals.filter(({ place }) => /^(controller-manager|scheduler|kubelet)$/.test(place.component));
  const clients = [
    ...linesBy(signals, ({ client }) => client).map(([client]) => client),
    ...programsOf(context, concatRows(callers)),
  ];
  return {
    variant: isInstall ? 'webhook-being-installed' : undefined,
    values: {
      name: name || '(many others)',
      policy,
      isClosed: policy === 'closed',
      isOpen: policy === 'open',
      isInstall,
      calls: (passed > 0 ? `${formatCount(count - passed)} of ` : '') + plural(count, 'call'),
      passed: passed > 0 && plural(passed, 'call'),
      cause: listNames(errors, 2),
      causes: causes.length > 2 && listCounts(causes),
      clients: listNames(clients),
      message: typical.record === 'message' && quoteRow(context, typical.rows[0]!),
      check: typical.error?.check,
    },
    subjects: name ? [name] : [],
    count,
  };
}
