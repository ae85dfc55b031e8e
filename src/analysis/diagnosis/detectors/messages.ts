// Turns the signals of rules into episodes.

import type { Rows } from '../../../model/rows';
import type { Task } from '../../../model/task';
import { MINUTE, SECOND } from '../../../model/time';
import { groupBy } from '../../collections';
import { componentOfPod, GRAPH, RULES } from '../../knowledge';
import type { Rule } from '../../knowledge/schema';
import { messageWithCause } from '../../patterns/template';
import { concatRows, indexAtTime, inTimeOrder, rowsDuring, spreadOf, startTimesOf } from '../../row-lists';
import { overlapOf } from '../../spans';
import type { Context } from '../context';
import { SIGNIFICANCES, type Downtime, type Episode, type Topic } from '../episode';
import { selectorFor } from '../evidence';
import { extentOf } from '../graph';
import { judge, successesOf } from '../judgement';
import { quotesMessage, type Reading } from '../reading';
import type { Signal } from '../signals';
import { stretchesOf, type Stretch } from '../stretches';
import { factsOfSignals, namesAt } from './message-wording';

export interface SignalEpisode extends Episode {
  /** Its signals, each with only the rows of this episode. */
  readonly signals: readonly Signal[];
}

/** Retries back off, so trouble that must last to count can be quiet for this many seconds. */
const LONGEST_BACK_OFF = 45;
/** A workload's complaints must go on for this many seconds to count, and an add-on's of the control plane for this many. */
const WORKLOAD_LASTS = 600;
const WITNESS_LASTS = 150;
/** Lines that name nobody belong to whomever the lines within this time name. */
const NEAR = 20 * SECOND;

export function* findMessages(context: Context, signals: readonly Signal[]): Task<Episode[]> {
  const found: SignalEpisode[] = [];
  for (const rule of new Set(signals.map((signal) => signal.rule))) {
    const own = signals.filter((signal) => signal.rule === rule);
    const isLocal = extentOf(rule.condition) === 'host';
    const shared = topicOf(context, rule, rule.incident ?? GRAPH[rule.condition ?? '']?.incident ?? rule.name);
    const shortestBreak = Math.max(8, Math.min((rule.lasts ?? 0) / 5, LONGEST_BACK_OFF), rule.lingers ?? 0) * SECOND;
    const episodes: SignalEpisode[] = [];
    // Each subject must pass the thresholds by itself, and so must each host for what is a host's own.
    for (const alike of groupBy(own, ({ subject, place }) =>
      [subject, place.isWorkload, Number.isNaN(place.start), isLocal && place.machine].join(),
    ).values()) {
      const topic = quotesMessage(rule) ? topicOf(context, rule, `errors ${alike[0]!.subject}`) : shared;
      const rows = yield* inTimeOrder(context.store, concatRows(alike));
      const stretches = cutAtSuccesses(context, alike[0]!, rows).flatMap((run) =>
        stretchesOf(context.store, run, shortestBreak),
      );
      const recurs = stretches.length >= (rule.recurs ?? Infinity);
      for (const stretch of stretches) episodes.push(episodeOf(context, topic, alike, stretch, recurs));
      yield;
    }
    for (const episode of withUnnamedAdopted(episodes)) found.push(episode);
  }
  return withoutEchoes(context, found);
}

/** So much of a message's end tells one error from another. */
const ENDING = 60;

/** A program often logs one error twice. If a rule knows one wording, the other is no second alarm. */
function withoutEchoes({ store }: Context, episodes: readonly Episode[]): Episode[] {
  const endingOf = ({ rows }: Episode): string => messageWithCause(store.event(rows[0]!)).slice(-ENDING);
  const known = episodes.filter(({ topic, significance }) => significance === 'alarm' && !quotesMessage(topic));
  const isEcho = (unknown: Episode): boolean => {
    const ending = endingOf(unknown);
    return known.some((it) => overlapOf(unknown, it) > 0 && endingOf(it) === ending);
  };
  return episodes.filter((it) => !(it.significance === 'alarm' && quotesMessage(it.topic) && isEcho(it)));
}

/** A fault that has ended is not the same one when it comes back, however soon. */
function cutAtSuccesses(context: Context, { rule, place, subject }: Signal, rows: Rows): Rows[] {
  const cuts = successesOf(context, rule, place, subject).map((time) => indexAtTime(context.store, rows, time));
  return [0, ...cuts].map((from, at) => rows.subarray(from, cuts[at])).filter(({ length }) => length > 0);
}

/** The signals, each cut to a stretch. */
export function signalsDuring({ store }: Context, signals: readonly Signal[], { rows, end }: Stretch): Signal[] {
  const span = { start: store.time(rows[0]!), end };
  return signals.map((it) => ({ ...it, rows: rowsDuring(store, it.rows, span) })).filter((it) => it.rows.length > 0);
}

function episodeOf(
  context: Context,
  topic: Topic,
  all: readonly Signal[],
  stretch: Stretch,
  recurs = false,
): SignalEpisode {
  const signals = signalsDuring(context, all, stretch);
  const { rule, subject, place } = all[0]!;
  const ofWitness = recurs ? 0 : WITNESS_LASTS;
  const lasts = place.isWorkload && !rule.isOwn ? (rule.witnesses ? ofWitness : WORKLOAD_LASTS) : 0;
  const limits = { ...rule, minimum: recurs ? 1 : rule.minimum, lasts: Math.max(lasts, rule.lasts ?? 0) };
  const judged = judge(context, stretch, limits, rule.component);
  const over = rule.stays ? successesOf(context, rule, place, subject).find((it) => it >= stretch.end) : undefined;
  // A node that is back, or has been deleted, within a minute was restarted or scaled down.
  const isSoonOver = over !== undefined && over - stretch.start < MINUTE;
  const significance = judged === 'alarm' && isSoonOver ? 'brief' : judged;
  // What no rule knows cannot be called harmless or usual, so it stays unexplained.
  const isUntold = quotesMessage(rule) ? judged !== 'alarm' : judged === 'brief' && lasts === WORKLOAD_LASTS;
  const names = namesIn(context, rule, stretch);
  const downtime = rule.pod ? staticPodDown(subject, stretch) : undefined;
  return {
    ...stretch,
    // A state that is logged once explains what happens until it is over.
    end: (rule.background && over) || stretch.end,
    topic,
    signals,
    selector: selectorFor(rule.name, subject),
    severity: isOutage(context, rule, stretch) ? 'error' : rule.severity,
    significance: isUntold ? 'minor' : significance,
    subjects: [...new Set([subject, ...names.map(({ pod }) => pod ?? '')])].filter(Boolean),
    aliases: [...new Set(names.flatMap(({ alias }) => alias ?? []))],
    host: names[0]?.host,
    isMistake: names.length > 0 && names.every(({ mistake }) => mistake),
    delay: Math.max(rule.delay ?? 0, ...signals.map(({ error }) => error?.delay ?? 0)) * SECOND,
    lingers: rule.lingers && rule.lingers * SECOND,
    downtime: rule.condition === 'pod-unready' ? undefined : downtime,
  };
}

/** Server errors are an outage once they are this many, for this long, and this share of the answers meanwhile. */
const OUTAGE = { count: 20, time: 20 * SECOND, share: 0.25 };

function isOutage({ store }: Context, { condition = '' }: Rule, { rows, start, end }: Stretch): boolean {
  if (!/^(requests-failing|apiserver-slow)$/.test(condition) || end - start < OUTAGE.time) return false;
  const ends = [rows[0]!, rows.at(-1)!];
  let [answered, failed] = [0, 0];
  for (let row = Math.min(...ends), last = Math.max(...ends); row <= last; row++) {
    const { status } = store.traits(row);
    if (status > 0) answered++;
    if (status >= 500) failed++;
  }
  return failed >= Math.max(OUTAGE.count, answered * OUTAGE.share);
}

const POD_PROBES = 50;

/** What keeps pods from starting, such as a registry or a volume, is linked to all the pods that its lines name. */
function namesIn(context: Context, rule: Rule, { rows }: Stretch): Reading['names'][] {
  const isOfPods = !rule.pod && extentOf(rule.condition) === 'workload';
  return spreadOf(rows, isOfPods ? POD_PROBES : Math.min(rule.captures.length, 1)).map((row) => {
    const { subject, ...names } = namesAt(context, isOfPods ? { ...rule, pod: true } : rule, row);
    return isOfPods ? { ...names, pod: subject } : { ...names, pod: undefined };
  });
}

/** The kubelet backs off only after a second crash, which can come this long after the first. */
const BEFORE_BACK_OFF = 2 * MINUTE;

/** While a control-plane pod cannot start, its component is not running. */
function staticPodDown(pod: string, { start, end }: Stretch): Downtime | undefined {
  const component = componentOfPod(pod);
  if (!component) return undefined;
  const { name, absence } = component;
  return { start: start - BEFORE_BACK_OFF, end, component: name, condition: absence, isExplained: true };
}

function withUnnamedAdopted(episodes: readonly SignalEpisode[]): SignalEpisode[] {
  const named = episodes.filter(({ subjects }) => subjects!.length > 0);
  return episodes.map((episode) => {
    if (episode.subjects!.length > 0) return episode;
    const near = named.filter(({ start, end }) => start <= episode.end + NEAR && end >= episode.start - NEAR);
    const significance = SIGNIFICANCES.find((it) => [episode, ...near].some((one) => one.significance === it))!;
    return { ...episode, significance, aliases: near.flatMap(({ subjects }) => subjects!) };
  });
}

function topicOf(context: Context, rule: Rule, incident: string): Topic<SignalEpisode> {
  const topic: Topic<SignalEpisode> = {
    ...rule,
    incident,
    order: RULES.indexOf(rule) + 1,
    factsOf: (episodes, _, others) => factsOfSignals(context, episodes, others),
    partOf(whole, rows) {
      const stretch = {
        ...whole,
        rows,
        start: startTimesOf(context.store, rows.subarray(0, 1))[0]!,
        end: context.store.time(rows.at(-1)!),
      };
      return episodeOf(context, topic, whole.signals, stretch);
    },
  };
  return topic;
}
