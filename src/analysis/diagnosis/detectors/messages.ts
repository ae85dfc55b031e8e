// Turns the signals of rules into episodes, and fills in their titles.

import type { Row, Rows } from '../../../model/rows';
import type { Task } from '../../../model/task';
import { HOUR, MINUTE, SECOND } from '../../../model/time';
import { formatCount, plural } from '../../../text/numbers';
import { groupBy, tallyOf } from '../../collections';
import { componentOfPod, GRAPH, RULES } from '../../knowledge';
import type { Rule } from '../../knowledge/schema';
import { messageWithCause } from '../../patterns/template';
import { spanOf } from '../../spans';
import type { Context } from '../context';
import { SIGNIFICANCES, stretchesOf } from '../episode';
import type { Description, Downtime, Episode, Stretch, Topic } from '../episode';
import { extentOf } from '../graph';
import { judge, successesOf } from '../judgement';
import { lineOf } from '../line';
import { candidatesOf, quotesMessage, readLine } from '../reading';
import { concatRows, indexAtTime, inTimeOrder, rowsDuring, spreadOf, startTimesOf } from '../../row-lists';
import { witnessAt, type Signal } from '../signals';
import { listCounts, listNames, LONGEST_TITLE_QUOTE, programsOf, quoteRow, reasonIn, times, wordsOf } from '../wording';
import type { Words } from '../wording';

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
    const shortestBreak = Math.max(8, Math.min((rule.lasts ?? 0) / 5, LONGEST_BACK_OFF)) * SECOND;
    const episodes: SignalEpisode[] = [];
    // Each subject must pass the thresholds by itself, and so must each host for what is a host's own.
    for (const alike of groupBy(own, ({ subject, place }) =>
      [subject, place.isWorkload, isLocal && place.machine].join(),
    ).values()) {
      const topic = quotesMessage(rule) ? topicOf(context, rule, `errors ${alike[0]!.subject}`) : shared;
      const rows = yield* inTimeOrder(context.store, concatRows(alike));
      const stretches = cutAtSuccesses(context, rule, alike[0]!.subject, rows).flatMap((run) =>
        stretchesOf(context.store, run, shortestBreak),
      );
      const recurs = stretches.length >= (rule.recurs ?? Infinity);
      for (const stretch of stretches) {
        episodes.push(episodeOf(context, topic, alike, stretch, recurs));
      }
      if (recurs && isDueAgain(context, stretches)) episodes.push({ ...episodes.pop()!, state: 'ongoing' });
      yield;
    }
    for (const episode of withUnnamedAdopted(episodes)) found.push(episode);
  }
  return found;
}

/** Trouble that has come back for hours is not over because the log ends between two episodes. */
function isDueAgain({ places }: Context, stretches: readonly Stretch[]): boolean {
  const { start, end } = spanOf(stretches);
  return end - start >= HOUR && places.watchedUntil(end) - end <= (end - start) / (stretches.length - 1);
}

/** A fault that has ended is not the same one when it comes back, however soon. */
function cutAtSuccesses(context: Context, { condition }: Rule, subject: string, rows: Rows): Rows[] {
  const cuts = successesOf(context, condition, [subject]).map((time) => indexAtTime(context.store, rows, time));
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
  const over = rule.stays ? successesOf(context, rule.condition, [subject]).find((it) => it >= stretch.end) : undefined;
  // A node that is back, or has been deleted, within a minute was restarted or scaled down.
  const isSoonOver = over !== undefined && over - stretch.start < MINUTE;
  const significance = judged === 'alarm' && isSoonOver ? 'brief' : judged;
  // What no rule knows cannot be called harmless or usual, so it stays unexplained.
  const isUntold = quotesMessage(rule) ? judged !== 'alarm' : judged === 'brief' && lasts === WORKLOAD_LASTS;
  const { host, alias } = rule.captures.length > 0 ? namesAt(context, rule, stretch.rows[0]!) : {};
  const downtime = rule.pod ? staticPodDown(subject, stretch) : undefined;
  return {
    ...stretch,
    // A state that is logged once explains what happens until it is over.
    end: (rule.background && over) || stretch.end,
    topic,
    signals,
    severity: isOutage(context, rule, stretch) ? 'error' : rule.severity,
    significance: isUntold ? 'minor' : significance,
    subjects: [...(subject ? [subject] : []), ...podsNamed(context, rule, stretch)],
    host,
    alias,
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

/** What keeps pods from starting, such as a registry, is linked to the pods that its lines name. */
function podsNamed(context: Context, rule: Rule, { rows }: Stretch): Set<string> {
  const probes = rule.condition === 'pod-failing' && !rule.pod ? spreadOf(rows, POD_PROBES) : [];
  return new Set(probes.flatMap((row) => namesAt(context, { ...rule, pod: true }, row).subject ?? []));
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
    return { ...episode, significance };
  });
}

function topicOf(context: Context, rule: Rule, incident: string): Topic<SignalEpisode> {
  const { kind, label, condition, causes, stays, isOwn } = rule;
  const topic: Topic<SignalEpisode> = {
    ...{ kind, label, condition, causes, stays, incident, order: RULES.indexOf(rule) + 1, keepsSeverity: isOwn },
    describe: (episodes, others = []) =>
      describe(
        context,
        rule,
        episodes.flatMap(({ signals }) => signals),
        others,
      ),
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

export function namesAt(context: Context, rule: Rule, row: number): Readonly<Record<string, string | undefined>> {
  return readLine(lineOf(context.store.event(row)), witnessAt(context, row), candidatesOf(rule))?.names ?? {};
}

export function linesBy(
  signals: readonly Signal[],
  nameOf: (signal: Signal) => string | undefined,
): [string, number][] {
  return tallyOf(signals, nameOf, ({ rows }) => rows.length);
}

/** One request can leave an audit event, an access line and a line in its client's log. Only one of them is counted. */
function requestsIn(signals: readonly Signal[]): Signal[] {
  const record = ['audit', 'access', 'message'].find((it) => signals.some((signal) => signal.record === it));
  return signals.filter((signal) => signal.record === record);
}

const MOST_OTHER_CAUSES = 3;

function describe(context: Context, rule: Rule, all: readonly Signal[], others: readonly string[]): Description {
  const signals = rule.title.includes('{requests}') ? requestsIn(all) : all;
  const rows = concatRows(signals);
  // Subjects that fail for different reasons get different sentences.
  const causeOf = ({ error, why }: Signal): string =>
    [rule.title.includes('{cause}') && error?.words, why].filter(Boolean).join();
  const named = [...groupBy(signals, ({ subject }) => subject)].filter(([subject]) => subject !== '');
  const [main = [], ...rest] = [...groupBy(named, ([, own]) => linesBy(own, causeOf)[0]?.[0] ?? '').values()]
    .map((group) => group.flatMap(([, own]) => own))
    .sort((a, b) => concatRows(b).length - concatRows(a).length || (a[0]!.subject < b[0]!.subject ? -1 : 1));
  const unnamed = signals.filter(({ subject }) => subject === '');
  const words = wordsFor(context, rule, [...main, ...unnamed], others);
  const subjects = quotesMessage(rule) ? [] : linesBy(signals, ({ subject }) => context.memberName(subject));
  const errors = linesBy(signals, ({ error }) => error?.words);
  const clients = linesBy(signals, ({ client, subject }) => (client === subject ? '' : client));
  const namelessLines = concatRows(signals.filter(({ hasLostNames }) => hasLostNames)).length;
  const programs = listNames(programsOf(context, rows));
  const where = programs === 'audit' ? ' in the audit log' : programs && ` by ${programs}`;
  const names = (subjects.length > 0 ? subjects : rule.component === 'client' ? clients : []).map(([name]) => name);
  return {
    ...words,
    details: [
      ...rest.slice(0, MOST_OTHER_CAUSES).map((own) => `Also: ${wordsFor(context, rule, own, others).title}.`),
      ...words.details,
      subjects.length > 1 && `Lines for each: ${listCounts(subjects, 8)}.`,
      namelessLines > 0 && `Others, too many to name, have ${plural(namelessLines, 'line')}.`,
      errors.length > 1 && `Errors: ${listCounts(errors)}.`,
      clients.length > 0 && `Clients: ${listCounts(clients)}.`,
      `Logged ${times(rows.length)}${where}: ${quoteRow(context, words.row)}`,
    ],
    component: rule.component ?? (context.patterns.componentAt(words.row) || context.places.at(words.row).component),
    subjects: names.length > 0 ? names : others,
    count: rows.length,
    evidence: () =>
      context.selectors.evidenceOf(rule.name, concatRows(all), [...new Set(all.map(({ subject }) => subject))]),
  };
}

/** A title names one subject, and not two, if they are longer than this together. */
const LONGEST_PAIR = 100;

const MOST_SUBJECTS_READ = 20;

/** The largest signal of the commonest kind of error. */
function typicalOf(signals: readonly Signal[]): Signal {
  const kindOf = ({ error, why }: Signal): string => [error?.name, why].filter(Boolean).join();
  const [kind] = linesBy(signals, kindOf)[0] ?? [''];
  return signals.filter((it) => kindOf(it) === kind).reduce((a, b) => (b.rows.length > a.rows.length ? b : a));
}

/** Each subject's captures, side by side where they differ: one pod's image must not be claimed for all. */
function capturesOf(context: Context, typical: readonly Signal[]): Record<string, string> {
  const all = typical.flatMap(({ rule, rows }) => {
    const latest = namesAt(context, rule, rows.at(-1)!);
    // The first line tells what went wrong, but a figure such as a clock's drift can have grown since.
    return Object.entries({ ...latest, ...namesAt(context, rule, rows[0]!) }).map(
      ([name, value]) => [name, /^[\d.]+[a-z]*$/.test(value ?? '') ? (latest[name] ?? value) : value] as const,
    );
  });
  return Object.fromEntries(
    [...groupBy(all, ([name]) => name)].map(([name, own]) => {
      const values = [...new Set(own.flatMap(([, value]) => value ?? []))];
      if (values.length < 2) return [name, values[0]!];
      return [name, listNames([values[0]!, values.length > 2 ? 'others' : values[1]!])];
    }),
  );
}

function wordsFor(
  context: Context,
  rule: Rule,
  signals: readonly Signal[],
  others: readonly string[],
): Words & { row: Row } {
  const ranked = linesBy(signals, ({ subject }) => subject).map(([subject]) => subject);
  const typical = (ranked.length > 0 ? ranked.slice(0, MOST_SUBJECTS_READ) : ['']).map((subject) =>
    typicalOf(signals.filter((it) => it.subject === subject)),
  );
  const { rows: own, error } = typical[0]!;
  const rows: Rows = concatRows(signals);
  const subjects = ranked.map((subject) => {
    const name = context.memberName(subject);
    // An address is what one checks, so it stays beside the name.
    return name !== subject && subject.includes(':') ? `${subject} (${name})` : name;
  });
  const values: Record<string, string | undefined> = {
    host: listNames([...new Set(signals.flatMap(({ place }) => place.host ?? []))].sort(), 2) || undefined,
    program: listNames(programsOf(context, rows), 2) || 'the program',
    count: formatCount(rows.length),
    requests: plural(rows.length, 'request'),
    others: listNames(others, 3) || undefined,
    cause: error?.words,
    check: error?.check,
    message: quoteRow(context, own[0]!, LONGEST_TITLE_QUOTE),
    innermost: reasonIn(messageWithCause(context.store.event(own[0]!))),
    ...capturesOf(context, typical),
    subject: signals.some(({ hasLostNames }) => hasLostNames)
      ? listNames([...subjects.slice(0, 1), 'many others'])
      : listNames(subjects, subjects.slice(0, 2).join().length > LONGEST_PAIR ? 1 : 2) || undefined,
  };
  return { ...wordsOf(rule, values, ranked[0]), row: own[0]! };
}
