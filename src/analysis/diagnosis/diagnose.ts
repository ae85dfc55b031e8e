// The diagnosis: read lines into signals, cut those into episodes, link effects to causes, and account for the rest.

import type { Rows } from '../../model/rows';
import { SEVERITY_RANK } from '../../model/severity';
import type { Task } from '../../model/task';
import type { EventStore } from '../../store/event-store';
import type { Rule } from '../knowledge/schema';
import type { PatternIndex } from '../patterns/patterns';
import { unionOf } from '../row-lists';
import { gatherContext, type Context } from './context';
import { coverageOf, type Coverage } from './coverage';
import { blameApiserver } from './detectors/apiserver';
import { findClients } from './detectors/clients';
import { findEmptiedEtcd } from './detectors/etcd-emptied';
import { findEtcdSize } from './detectors/etcd-size';
import { findExits, readExits, withoutLastWords } from './detectors/exits';
import { findMessages } from './detectors/messages';
import { findPauses } from './detectors/pauses';
import { blameCutOffMember } from './detectors/quorum';
import { findSlowEpisodes } from './detectors/requests';
import { foldRollouts } from './detectors/rollouts';
import { findSkew } from './detectors/skew';
import { findStalls } from './detectors/stalls';
import { isBorneOut, withState } from './detectors/state';
import { findSlowEtcd } from './detectors/storage';
import { findFailingWebhooks } from './detectors/webhooks';
import type { Episode } from './episode';
import { Selectors } from './evidence';
import type { Finding } from './finding';
import { incidentOf, type Incident } from './incidents';
import { isInPhase, stateOf } from './judgement';
import { cutBetweenCauses, link } from './links';
import { rank, type Ranked } from './ranking';
import { Scopes } from './scopes';
import type { Signal } from './signals';
import { groupTrees } from './trees';
import { account, type Accounts } from './unexplained';

export interface Diagnosis extends Accounts {
  /** Most urgent first. */
  readonly incidents: readonly Incident[];
  /** By severity, then as their incidents are ordered, causes before their effects. */
  readonly findings: readonly Finding[];
  readonly coverage: Coverage;
  /** Trouble has not yet lasted long enough for an alarm, and is still going on where the log ends. */
  readonly isTooSoon: boolean;
  readonly slowRequests: Context['slow']['all'];
  /** What `finding:NAME` selects. */
  rowsOfFinding(name: string): Rows;
}

export interface DiagnosisOptions {
  readonly extraRules?: readonly Rule[];
}

export function* diagnose(
  store: EventStore,
  patterns: PatternIndex,
  rows: Rows,
  { extraRules = [] }: DiagnosisOptions = {},
): Task<Diagnosis> {
  const context = yield* gatherContext(store, patterns, rows, extraRules);
  const scopes = new Scopes(context);
  const [timed, undated] = byDating(context, yield* findEpisodes(context));
  const logged = yield* cutBetweenCauses(store, scopes, timed);
  const dated = yield* withState(context, yield* foldRollouts(context, logged));
  const episodes = [...dated, ...undated];
  const selectors = new Selectors(context, [...logged, ...episodes]);
  const ranked: Ranked[] = [];
  for (const [key, trees] of groupTrees(context, episodes, yield* link(store, scopes, dated))) {
    ranked.push({ incident: yield* incidentOf(context, selectors, key, trees), trees });
  }
  const incidents = rank(context, scopes, ranked);
  const findings = incidents
    .flatMap((incident) =>
      incident.findings.toSorted((a, b) => Number(b.role === 'cause') - Number(a.role === 'cause')),
    )
    .sort((a, b) => SEVERITY_RANK[b.severity] - SEVERITY_RANK[a.severity]);
  const routine = episodes.filter((it) => it.topic.kind !== 'error-burst' && isInPhase(context, it));
  const accounts = yield* account(context, incidents, unionOf(routine));
  return {
    incidents,
    findings,
    coverage: coverageOf(context),
    isTooSoon: episodes.some(
      (it) => it.significance === 'brief' && it.severity !== 'info' && stateOf(context, it) === 'ongoing',
    ),
    slowRequests: context.slow.all,
    ...accounts,
    rowsOfFinding: (name) => selectors.rowsOf(name),
  };
}

/** A new detector goes into this list. */
function* findEpisodes(context: Context): Task<Episode[]> {
  const exits = (yield* readExits(context)).filter((exit) => isBorneOut(context, exit));
  const signals = withoutLastWords(context.signals, exits);
  const signalsFor = (detector?: string): Signal[] => signals.filter(({ rule }) => rule.detector === detector);

  const stalls = yield* findStalls(context);
  const episodes = [
    ...stalls,
    ...(yield* findSlowEpisodes(context, stalls)),
    ...(yield* findSlowEtcd(context, signalsFor('storage'))),
    ...(yield* findFailingWebhooks(context, signalsFor('webhooks'))),
    ...(yield* findMessages(context, signalsFor())),
    ...(yield* findExits(context, exits)),
    ...findEmptiedEtcd(context),
    ...findSkew(context),
  ];
  episodes.push(...findEtcdSize(context, episodes));
  episodes.push(...(yield* findClients(context, episodes)));
  const blamed = yield* blameApiserver(context, blameCutOffMember(context, episodes));
  return [...blamed, ...findPauses(context, episodes)];
}

/** Among logs with times, one without them cannot say what came first. Only a dead program is known to stay dead. */
function byDating({ places }: Context, episodes: readonly Episode[]): [dated: Episode[], undated: Episode[]] {
  const isUndated = ({ start, downtime, rows }: Episode): boolean =>
    !Number.isNaN(start) && !downtime && Number.isNaN(places.at(rows[0]!).start);
  const undated = episodes.filter(isUndated).map((it): Episode => {
    const significance = it.significance === 'routine' ? 'minor' : it.significance;
    return { ...it, significance, start: NaN, end: NaN, state: 'unknown' };
  });
  return [episodes.filter((it) => !isUndated(it)), undated];
}
