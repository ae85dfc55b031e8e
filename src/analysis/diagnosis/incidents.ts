// Words a group of episodes as what a person would report.

import type { Row, Rows } from '../../model/rows';
import { SEVERITY_RANK, type Severity } from '../../model/severity';
import type { Task } from '../../model/task';
import { DAY, HOUR, SECOND, type TimeSpan } from '../../model/time';
import { SLOW_MS } from '../../model/trace';
import { plural } from '../../text/numbers';
import { groupBy } from '../collections';
import { idOf } from '../patterns/pattern-table';
import { concatRows, unionOf } from '../row-lists';
import { spanOf, splitAtGaps, totalLength } from '../spans';
import type { Context } from './context';
import type { Episode, State } from './episode';
import type { Selectors } from './evidence';
import { findingOf, type Finding } from './finding';
import { hasSuccessAfter, LONG_OVER, stateOf } from './judgement';
import { byTopic, storyOf } from './story';
import { describe } from './topic';
import { ROUTINE, type Member, type Tree } from './trees';
import { possibleCauses } from './unexplained';

/** One cause, with all its recurrences and effects. */
export interface Incident extends Omit<Finding, 'count' | 'query' | 'evidence'> {
  /** The same for the same kind of trouble in another log, and unique within one diagnosis. */
  readonly id: string;
  /** What followed from it, one line each. */
  readonly effects: readonly string[];
  /** Errors that no rule knows, and that began and ended with it. */
  readonly possibly: readonly string[];
  /** The hosts whose logs show the cause, where the log names them. */
  readonly hosts: readonly string[];
  /** When the cause was active. None in a log that has no times. */
  readonly episodes: readonly TimeSpan[];
  readonly state: State;
  /** Whether the state is `ongoing`. */
  readonly ongoing: boolean;
  /** Selects the evidence of the cause. */
  readonly query: string;
  /** Of the cause and its effects. */
  readonly evidence: Rows;
  /** The line that best proves the cause. */
  readonly firstRow: Row;
  /** An effect says why it follows from the cause. */
  readonly findings: readonly (Finding & Omit<Member, 'episode'>)[];
}

const MOST_LISTED = 5;

export function* incidentOf(
  context: Context,
  selectors: Selectors,
  key: string,
  trees: readonly Tree[],
): Task<Incident> {
  const { head, own, elsewhen, ...words } = storyOf(context, trees);
  const isAlarm = trees.some(({ alarms }) => alarms.length > 0);
  const possible = isAlarm ? yield* possibleCauses(context, own) : [];
  const findings: Incident['findings'][number][] = [];
  for (const { episodes, role, because } of simultaneous([...trees.flatMap(({ members }) => members), ...possible])) {
    findings.push({ ...findingOf(context.store, selectors, episodes), role, because });
    yield;
  }
  const timed = [...own, ...elsewhen].filter(({ start }) => !Number.isNaN(start)).sort((a, b) => a.start - b.start);
  const episodes = splitAtGaps(timed, SECOND).map(spanOf);
  const latest = stateOfAll(context, trees);
  const state = (isAlarm && latest !== 'ongoing' && stateBetweenEpisodes(context, own.at(-1)!, episodes)) || latest;
  const ofHead = findings.filter(({ role, kind }) => role === 'cause' && kind === head.kind);
  const hosts = own.flatMap(({ host, rows }) => host ?? context.places.of(rows).flatMap((place) => place.host ?? []));
  const incident: Incident = {
    id: idOf(key),
    kind: head.kind,
    severity: severityOf(context, trees, episodes, state),
    label: head.label,
    ...words,
    possibly: byTopic(possible.map(({ episode }) => episode))
      .slice(0, MOST_LISTED)
      .map((some) => describe(some).title),
    hosts: [...new Set(hosts)].sort(),
    inputs: [...new Set(findings.flatMap(({ inputs }) => inputs))],
    span: episodes.length > 0 ? spanOf(episodes) : undefined,
    episodes,
    state,
    ongoing: state === 'ongoing',
    query:
      ofHead.length <= MOST_LISTED ? ofHead.map(({ query }) => query).join(' | ') : selectors.evidenceOf(own).query,
    evidence: unionOf(findings.map((finding) => ({ rows: finding.evidence }))),
    firstRow: firstRowOf(context, own),
    findings,
  };
  return key === ROUTINE ? asRoutine(incident) : incident;
}

/** What makes one finding each: the episodes of one topic, role and significance at one time. In order of time. */
function simultaneous(members: readonly Member[]): (Omit<Member, 'episode'> & { episodes: Episode[] })[] {
  const timed = members.map((member) => ({ ...member, ...spanOf([member.episode]) })).sort((a, b) => a.start - b.start);
  return [...groupBy(timed, ({ episode }) => episode.topic).values()]
    .flatMap((own) => [...groupBy(own, ({ episode, role }) => `${role} ${episode.significance}`).values()])
    .flatMap((alike) => splitAtGaps(alike, 0))
    .map((together) => ({ ...together[0]!, episodes: together.map(({ episode }) => episode) }))
    .sort((a, b) => a.start - b.start);
}

function asRoutine(incident: Incident): Incident {
  const { findings } = incident;
  return {
    ...incident,
    kind: 'routine',
    label: 'routine',
    title: `The usual errors of a start or a shutdown (${plural(incident.evidence.length, 'line')})`,
    effects: [],
    details: [...new Set(findings.map(({ title }) => `For a moment: ${title}.`))].slice(0, MOST_LISTED),
    advice: 'Nothing, unless they come back.',
    component: '',
    subjects: [],
    query: findings
      .slice(0, MOST_LISTED)
      .map(({ query }) => query)
      .join(' | '),
  };
}

/** That of the cause. Where its own lines cannot tell, an effect that goes on shows that it does too. */
function stateOfAll(context: Context, trees: readonly Tree[]): State {
  const states = trees.map(({ root, members, alarms }): State => {
    const causes = members.filter(
      ({ role, episode }) => episode === root || (role === 'cause' && alarms.includes(episode)),
    );
    const own = causes.map(({ episode }) => stateOf(context, episode));
    if (root.significance === 'routine' && alarms.length === 0) return own[0] === 'recovered' ? 'recovered' : 'unknown';
    // A success outweighs the rhythm of earlier lines, but not after a death: each new run has successes of its own.
    const hasDied = alarms.some(({ downtime }) => downtime);
    if (!hasDied && hasSuccessAfter(context, root, spanOf([root, ...alarms]).end)) return 'recovered';
    if (own.includes('ongoing')) return 'ongoing';
    if (!alarms.some((alarm) => stateOf(context, alarm) === 'ongoing'))
      return own.includes('unknown') ? 'unknown' : 'recovered';
    // A program that died of the cause logs no more of it.
    const isDead = alarms.some((alarm) => alarm.downtime && stateOf(context, alarm) === 'unknown');
    return own.includes('unknown') || isDead ? 'ongoing' : 'unknown';
  });
  return (['ongoing', 'unknown'] as const).find((state) => states.includes(state)) ?? 'recovered';
}

/** For a log that ends before the next episode is due. A request or a process shows for itself that it got through. */
function stateBetweenEpisodes(context: Context, last: Episode, spans: readonly TimeSpan[]): State | undefined {
  if (spans.length < 3 || last.requests || last.downtime || hasSuccessAfter(context, last, last.end)) return undefined;
  const { start, end } = spanOf(spans);
  if (context.places.watchedUntil(end) - end > (end - start - totalLength(spans)) / (spans.length - 1))
    return undefined;
  return last.topic.recurs && end - start >= HOUR ? 'ongoing' : 'unknown';
}

function firstRowOf({ store }: Context, episodes: readonly Episode[]): Row {
  const slow = concatRows(episodes).filter(
    (row) => store.durationMs(row) >= SLOW_MS && !store.traits(row).isLongRunning,
  );
  if (slow.length > 0) return slow.reduce((a, b) => (store.durationMs(b) > store.durationMs(a) ? b : a));
  return (episodes.find(({ significance }) => significance === 'alarm') ?? episodes[0]!).rows[0]!;
}

const BLIP = 30 * SECOND;

/** An incident is fatal only if the process has not come back, and a short error that is long over is a warning. */
function severityOf(context: Context, trees: readonly Tree[], episodes: readonly TimeSpan[], state: State): Severity {
  const alarms = trees.flatMap((tree) => tree.alarms);
  const worst = alarms.reduce<Severity>(
    (a, { severity }) => (SEVERITY_RANK[severity] > SEVERITY_RANK[a] ? severity : a),
    'info',
  );
  const isKept = alarms.some(({ topic }) => topic.isOwn);
  if (state !== 'recovered' || isKept || SEVERITY_RANK[worst] < SEVERITY_RANK.error) return worst;
  const end = episodes.at(-1)?.end ?? NaN;
  const age = context.places.watchedUntil(end) - end;
  return totalLength(episodes) < BLIP && age > (alarms.some(({ downtime }) => downtime) ? DAY : LONG_OVER)
    ? 'warning'
    : 'error';
}
