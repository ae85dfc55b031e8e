// Joins episodes into what a person would report, and ranks that by harm.

import type { Row, Rows } from '../../model/rows';
import { SEVERITY_RANK, type Severity } from '../../model/severity';
import type { Task } from '../../model/task';
import { DAY, MINUTE, SECOND, type TimeSpan } from '../../model/time';
import { plural } from '../../text/numbers';
import { groupBy } from '../collections';
import { serverOf } from '../patterns/components';
import { idOf } from '../patterns/pattern-table';
import { SLOW_MS } from '../requests/slow-requests';
import type { Pattern } from '../patterns/patterns';
import { spanOf, splitAtGaps } from '../spans';
import { isOngoing, LONG_OVER, type Context } from './context';
import { concatRows, sampleOf, type Episode, type Topic } from './episode';
import { findingOf, sentencesOf, type Finding } from './finding';
import { nest, reachOf, symptomOf } from './nesting';
import { formatTime, listNames, SAMPLE, typicalRow } from './wording';

/** One cause, with all its recurrences and effects. */
export interface Incident extends Omit<Finding, 'count' | 'details' | 'query' | 'evidence'> {
  /** The same for the same kind of trouble in another log, and unique within one diagnosis. */
  readonly id: string;
  /** What followed from it, one line each. */
  readonly effects: readonly string[];
  /** Whole sentences, without the effects. */
  readonly details: readonly string[];
  /** When the cause was active. None in a log that has no times. */
  readonly episodes: readonly TimeSpan[];
  /** The log ends before it does. */
  readonly ongoing: boolean;
  /** Selects the evidence of the cause. */
  readonly query: string;
  /** Of the cause and its effects. */
  readonly evidence: Rows;
  /** The line that best proves the cause. */
  readonly firstRow: Row;
  readonly findings: readonly (Finding & { readonly role: 'cause' | 'effect' })[];
}

/** An episode that nothing else explains, with all that it explains. */
interface Tree {
  readonly root: Episode;
  readonly members: readonly Episode[];
}

/** Most harmful first. */
export function* buildIncidents(context: Context, episodes: readonly Episode[]): Task<Incident[]> {
  const parents = yield* nest(context.store, episodes);
  const rootOf = (episode: Episode): Episode => (parents.has(episode) ? rootOf(parents.get(episode)!) : episode);
  const byRoot = new Map<Episode, Episode[]>();
  for (const episode of episodes)
    if (!byRoot.get(rootOf(episode))?.push(episode)) byRoot.set(rootOf(episode), [episode]);
  const trees = [...byRoot]
    .map(([root, members]) => ({ root, members }))
    .filter((tree) => isWorthTelling(context, tree));

  const ranked: { incident: Incident; harm: number }[] = [];
  for (const [key, alike] of groupBy(trees, (tree) => keyOf(context, tree))) {
    const joined = yield* incidentOf(context, key, alike);
    const incident = key === ROUTINE ? asRoutine(joined) : joined;
    ranked.push({ incident, harm: harmOf(incident, alike) });
  }
  const rank = ({ severity }: Incident): number => SEVERITY_RANK[severity];
  return ranked.sort((a, b) => rank(b.incident) - rank(a.incident) || b.harm - a.harm).map(({ incident }) => incident);
}

function alarmsOf({ root, members }: Tree): Episode[] {
  return members.filter((member) => member.standing === 'alarm' && (member === root || !member.topic.isEcho));
}

const ROUTINE = 'routine';
const STORAGE = /storage|etcd-unreachable/;

/** What was routine at a start is not an early episode of a later fault. All of that makes one incident. */
function keyOf(context: Context, tree: Tree): string {
  const { incident, topic, standing } = tree.root;
  const key = incident ?? topic.incident ?? topic.kind;
  const isGrave = alarmsOf(tree).some(({ severity }) => severity === 'error');
  const sick = isGrave && STORAGE.test(key) && sickServer(context, [tree]);
  if (standing !== 'routine') return sick ? `${key} of ${sick.name}` : key;
  if (alarmsOf(tree).length > 0) return key === 'restart' ? 'harmful restart' : key;
  return key === 'restart' ? key : ROUTINE;
}

function isWorthTelling({ patterns }: Context, tree: Tree): boolean {
  const { standing, rows } = tree.root;
  if (alarmsOf(tree).length > 0) return true;
  return standing !== 'weak' && !sampleOf(rows, SAMPLE).every((row) => patterns.isNoise(row));
}

const MOST_EFFECTS = 6;
const MOST_JOINED_QUERIES = 5;

function* incidentOf(context: Context, key: string, trees: readonly Tree[]): Task<Incident> {
  const roots = trees.map(({ root }) => root).sort((a, b) => a.start - b.start);
  const members = trees.flatMap((tree) => tree.members).sort((a, b) => a.start - b.start);
  const head = headOf(trees);
  const isCause = ({ topic }: Episode): boolean =>
    topic === head ||
    (head.includes?.includes(symptomOf(topic)) ?? false) ||
    (topic.kind === head.kind && symptomOf(topic) === symptomOf(head));
  const findings: Incident['findings'][number][] = [];
  for (const member of members) {
    findings.push({ ...findingOf(context.store, member), role: isCause(member) ? 'cause' : 'effect' });
    yield;
  }

  const own = members.filter(({ topic }) => topic === head);
  const described = head.describe(own, includedSubjects(head, members));
  const { title, details, advice, component, subjects = [], evidence } = described;
  const [effects, alongside]: [string[], string[]] = [[], []];
  const told = new Set<string>();
  const implied = new Set(members.flatMap(({ topic }) => topic.implies ?? []));
  for (const some of byTopic(members.filter(({ topic }) => topic !== head))) {
    const { topic } = some[0]!;
    const isAlongside = isCause(some[0]!) || (key === 'restart' && some.some((episode) => roots.includes(episode)));
    // The most serious of a kind speaks for it.
    if (!isAlongside && (told.has(topic.kind) || implied.has(symptomOf(topic)))) continue;
    const other = topic.describe(some);
    if (isAlongside) alongside.push(`${other.title}.`);
    else effects.push(other.effect ?? other.title);
    told.add(topic.kind);
    yield;
  }

  const timed = roots.filter(({ start }) => !Number.isNaN(start));
  const episodes = splitAtGaps(timed, SECOND).map(spanOf);
  const ongoing = roots.some(
    (root) =>
      isOngoing(context, { ...root, end: (root.standing === 'alarm' && root.activeUntil) || root.end }) &&
      root.standing !== 'routine',
  );
  const severity = severityOf(context, trees, episodes, ongoing);
  const ownQueries = findings.filter((_, at) => members[at]!.topic === head).map(({ query }) => query);
  const sick = STORAGE.test(key) ? sickServer(context, trees) : undefined;
  return {
    id: idOf(key),
    kind: head.kind,
    severity,
    label: head.label,
    title: `${sick ? `${sick.name} alone lost etcd: ${described.effect ?? title}` : title}${severity === 'info' ? whyHarmless(head, roots, episodes, ongoing) : ''}`,
    effects: [...new Set(effects)].slice(0, MOST_EFFECTS),
    details: [
      ...new Set(sentencesOf([sick?.detail, ...alongside, ...(sick ? [] : roots.map(({ note }) => note)), ...details])),
    ],
    advice: sick ? `Check the network from ${sick.name} to etcd, and that host's CPU: the others were served.` : advice,
    component: sick ? 'apiserver' : component,
    subjects: sick ? [sick.name] : subjects,
    inputs: [...new Set(findings.flatMap(({ inputs }) => inputs))],
    span: episodes.length > 0 ? spanOf(episodes) : undefined,
    episodes,
    ongoing,
    query: ownQueries.length <= MOST_JOINED_QUERIES ? ownQueries.join(' | ') : evidence().query,
    evidence: unionOf(findings.map((finding) => finding.evidence)),
    firstRow: firstRowOf(context, own),
    findings,
  };
}

/** A member without quorum turns its own host's clients away, so its address does not say who is missing. */
const OWN_MEMBER = /^(127\.0\.0\.1|localhost|\[::1\]):2379$/;

/** The names from the first kind that a cause includes and the log shows. */
function includedSubjects({ includes = [] }: Topic, members: readonly Episode[]): readonly string[] {
  for (const symptom of includes) {
    const [some] = byTopic(
      members.filter(({ topic, standing }) => symptomOf(topic) === symptom && standing !== 'weak'),
    );
    const subjects = some?.[0]!.topic.describe(some).subjects ?? [];
    if (subjects.some((subject) => !OWN_MEMBER.test(subject))) return subjects;
  }
  return [];
}

function asRoutine(incident: Incident): Incident {
  const { findings } = incident;

  return {
    ...incident,
    kind: 'routine',
    label: 'routine',
    title: `The usual errors of a start or a shutdown (${plural(incident.evidence.length, 'line')})`,
    effects: [],
    details: [...new Set(findings.map(({ title }) => `For a moment: ${title}.`))].slice(0, MOST_EFFECTS),
    advice: 'Nothing, unless they come back.',
    component: '',
    subjects: [],
    query: findings
      .slice(0, MOST_JOINED_QUERIES)
      .map(({ query }) => query)
      .join(' | '),
  };
}

/** The deepest of the causes that did harm. */
function headOf(trees: readonly Tree[]): Topic {
  const harmful = trees.filter((tree) => alarmsOf(tree).length > 0);
  const weightOf = ({ root }: Tree): number => reachOf(root.topic) + root.rows.length / (root.rows.length + 1);
  return (harmful.length > 0 ? harmful : trees).reduce((a, b) => (weightOf(b) > weightOf(a) ? b : a)).root.topic;
}

/** Most serious first, then in order of time. */
function byTopic(episodes: readonly Episode[]): Episode[][] {
  const weightOf = (some: readonly Episode[]): number =>
    Math.max(...some.map(({ standing, severity }) => (standing === 'alarm' ? SEVERITY_RANK[severity] : 0)));
  const topics = [...new Set(episodes.map(({ topic }) => topic))];
  return topics.map((own) => episodes.filter(({ topic }) => topic === own)).sort((a, b) => weightOf(b) - weightOf(a));
}

function firstRowOf(context: Context, episodes: readonly Episode[]): Row {
  const { store } = context;
  const msOf = (row: Row): number => (store.traits(row).isLongRunning ? 0 : store.durationMs(row) || 0);
  const slowest = concatRows(episodes).reduce((a, b) => (msOf(b) > msOf(a) ? b : a));
  if (msOf(slowest) >= SLOW_MS) return slowest;
  return typicalRow(context, (episodes.find(({ standing }) => standing === 'alarm') ?? episodes[0]!).rows);
}

function unionOf(lists: readonly Rows[]): Rows {
  if (lists.length === 1) return lists[0]!;
  const all = concatRows(lists.map((rows) => ({ rows }))).sort();
  let count = 0;
  for (const row of all) if (count === 0 || row !== all[count - 1]) all[count++] = row;
  return all.subarray(0, count);
}

function activeTime(episodes: readonly TimeSpan[]): number {
  return episodes.reduce((sum, { start, end }) => sum + end - start, 0);
}

const BLIP = 30 * SECOND;

function severityOf(
  context: Context,
  trees: readonly Tree[],
  episodes: readonly TimeSpan[],
  ongoing: boolean,
): Severity {
  const alarms = trees.flatMap(alarmsOf);
  const worst = alarms.reduce<Severity>(
    (a, { severity }) => (SEVERITY_RANK[severity] > SEVERITY_RANK[a] ? severity : a),
    'info',
  );
  if (ongoing || alarms.some(({ topic }) => topic.keepsSeverity) || SEVERITY_RANK[worst] < SEVERITY_RANK.error)
    return worst;
  const hasDeath = alarms.some(({ activeUntil }) => activeUntil !== undefined);
  const age = context.end - (episodes.at(-1)?.end ?? Infinity);
  return activeTime(episodes) < BLIP && age > (hasDeath ? DAY : LONG_OVER) ? 'warning' : 'error';
}

/** The more that depends on a component, the more its trouble harms. Others weigh 1. */
const WEIGHTS: Readonly<Record<string, number>> = {
  etcd: 4,
  host: 4,
  apiserver: 2,
  workload: 0.5,
  client: 0.5,
  'aggregated-api': 0.5,
};

/** How long, how many, and whether it still goes on. Roots and logarithms keep any one of these from outweighing the others. */
function harmOf({ episodes, findings, ongoing, component, kind, effects }: Incident, trees: readonly Tree[]): number {
  const weight = kind === 'error-burst' ? 1 / 16 : (WEIGHTS[component] ?? 1);
  const hasDeath = trees.flatMap(alarmsOf).some(({ activeUntil }) => activeUntil !== undefined);
  const isBlip = !ongoing && activeTime(episodes) < BLIP;
  const howLong = Math.sqrt(activeTime(episodes) / SECOND + 5) * (isBlip ? 0.5 : 1);
  const howMany = Math.log2(findings.reduce((sum, { count }) => sum + count, 1)) * Math.sqrt(1 + effects.length);
  return weight * howLong * howMany * (hasDeath ? 2 : 1) * (ongoing ? 1.5 : 1);
}

function whyHarmless(
  { kind }: Topic,
  roots: readonly Episode[],
  episodes: readonly TimeSpan[],
  ongoing: boolean,
): string {
  if (kind === 'restart' || kind === 'shutdown') return '';
  if (roots.every(({ standing }) => standing === 'alarm')) return '';
  const time = activeTime(episodes);
  return ongoing || !(time >= SECOND) ? ' (brief)' : ` (for ${formatTime(time)}, and not since)`;
}

/** At the default verbosity, a healthy server can log nothing for minutes. */
const LONGEST_QUIET = 2 * MINUTE;

/** With several apiservers on one etcd, trouble with storage that only one of them has is that one's own. */
function sickServer(context: Context, trees: readonly Tree[]): { name: string; detail: string } | undefined {
  const { store, patterns, logs } = context;
  const servers = logs.filter((log) => log.component === 'apiserver');
  if (servers.length < 2) return undefined;
  const shownBy = new Set<string>();
  for (const { root, members } of trees) {
    for (const row of concatRows(members)) {
      const from = patterns.componentAt(row);
      const isMeanwhile = store.time(row) >= root.start && store.time(row) <= root.end;
      if (isMeanwhile && (from === 'apiserver' || from === 'etcd')) shownBy.add(serverOf(store.traits(row).input));
    }
  }
  const [name] = shownBy;
  if (shownBy.size > 1 || !servers.some(({ server }) => server === name)) return undefined;
  const { start, end } = spanOf(trees.map(({ root }) => root));
  const since = Math.max(end - LONGEST_QUIET, servers.find(({ server }) => server === name)!.start);
  const others = servers.filter((log) => log.server !== name && log.start <= start && log.end >= since);
  if (others.length === 0 || others.some(({ server }) => gaveUpOnEtcd(context, server, trees))) return undefined;
  return {
    name: name!,
    detail: `${listNames(others.map(({ server }) => server))} showed no trouble with etcd meanwhile.`,
  };
}

/** A server with few clients shows a stall only by the calls that its probes abandon, which are noise at other times. */
function gaveUpOnEtcd({ lines, lifecycle }: Context, server: string, trees: readonly Tree[]): boolean {
  return lines.groups.some(
    ({ input, pattern, rows }) =>
      serverOf(input) === server &&
      isAbandonedEtcdCall(pattern) &&
      trees.some(({ root }) => lifecycle.between(rows, root.start, root.end).length > 0),
  );
}

export function isAbandonedEtcdCall({ template }: Pattern): boolean {
  return template.startsWith('retrying of unary invoker failed');
}
