// All that is kept of a log once it has been diagnosed. It holds no events, so hundreds of them fit in memory.

import type { Rows } from '../../model/rows';
import type { Severity } from '../../model/severity';
import type { Task } from '../../model/task';
import { MILLISECOND, type TimeSpan, type Zone } from '../../model/time';
import { withoutWindow } from '../../query/edit';
import type { EventStore } from '../../store/event-store';
import { formatCount } from '../../text/numbers';
import { groupBy } from '../collections';
import type { Diagnosis } from '../diagnosis/diagnose';
import type { Incident } from '../diagnosis/incidents';
import { unionOf } from '../row-lists';
import { countPatterns, type PatternIndex } from '../patterns/patterns';
import { recordKindOf } from '../requests/request-records';
import { serverVersion } from '../summary';
import { timeSpanOf } from '../timeline';
import { findMilestones, type Milestone } from './milestones';
import { marksOf, stableName, titleWithoutFigures } from './names';

/** One boot or one CI job. */
export interface Run {
  readonly name: string;
  /** Those that it was read from, where it was read by itself. */
  readonly files: readonly string[];
  /** Part of it could not be read, so that it may have lasted longer than it seems. */
  readonly isPartial?: boolean;
  readonly events: number;
  readonly span?: TimeSpan;
  readonly durationMs: number;
  readonly zone: Zone;
  /** The apiserver, if it is among them. */
  readonly component: string;
  readonly version?: string;
  readonly hasAccessLines: boolean;
  readonly slow: { readonly count: number; readonly worstMs: number };
  readonly incidents: readonly RunIncident[];
  readonly patterns: readonly RunPattern[];
  /** The first of each kind and name, in order of time. The key is the same in any run. */
  readonly milestones: ReadonlyMap<string, Milestone>;
}

/** An incident or a pattern, as one run has it. */
export interface Trouble {
  /** The same for the same trouble in another run. */
  readonly key: string;
  readonly id: string;
  readonly severity: Severity;
  readonly title: string;
  /** The title without this run's figures. */
  readonly commonTitle: string;
  readonly count: number;
  /** None in a log that has no times. */
  readonly episodes: readonly TimeSpan[];
  /** Selects its events within the episodes, also where other runs are merged with them. */
  readonly terms: string;
}

export interface RunIncident extends Trouble, Pick<Incident, 'kind' | 'subjects' | 'ongoing'> {
  readonly marks: readonly string[];
  /** What `count` counts, if the title says: `requests`. */
  readonly unit?: string;
}

export interface RunPattern extends Trouble {
  readonly isNoise: boolean;
  /** The diagnosis accounts for all its events. */
  readonly isExplained: boolean;
  /** It goes on through most of the run. */
  readonly isSteady: boolean;
}

interface Log {
  readonly store: EventStore;
  readonly patterns: PatternIndex;
  readonly rows: Rows;
  readonly query: string;
  readonly title: string;
}

export function* summarizeRun(log: Log, diagnosis: Diagnosis): Task<Run> {
  const { store, patterns, rows, title } = log;
  const { incidents, unexplainedRows, slowRequests } = diagnosis;
  const span = yield* spanOfRun(log);
  const slow = slowRequests.filter(({ traits }) => traits.isRequest);
  const counts = yield* countPatterns(store, patterns, rows);
  const unexplained = new Set((yield* countPatterns(store, patterns, unexplainedRows)).map(({ id }) => id));
  const evidence = yield* countPatterns(store, patterns, unionOf(incidents.map(({ evidence: rows }) => ({ rows }))));
  const explained = new Map(evidence.map(({ id, count }) => [id, count]));
  const reached = (yield* findMilestones(store, patterns)).filter(
    ({ time }) => span && time >= span.start && time <= span.end,
  );
  const milestones = groupBy(reached, ({ kind, name }) => `${kind} ${name}`);
  const components = patterns.components.filter(Boolean).sort();
  return {
    name: title,
    files: [],
    events: rows.length,
    span,
    durationMs: lengthMs(span),
    zone: store.zone,
    component: components.includes('apiserver') ? 'apiserver' : (components[0] ?? ''),
    version: serverVersion(store),
    hasAccessLines: store.allTraits.some((traits) => traits.isRequest && recordKindOf(traits) === 'access'),
    slow: { count: slow.length, worstMs: slow.reduce((worst, { durationMs }) => Math.max(worst, durationMs), 0) },
    incidents: incidents.map((incident) => ({ ...keptOf(incident), terms: termsOf(store, patterns, incident) })),
    patterns: counts.map(({ id, template, severity, isNoise, count, first, last, histogram }) => ({
      key: stableName(template).toLowerCase(),
      id,
      severity,
      title: template,
      commonTitle: template,
      count,
      episodes: first === undefined ? [] : [{ start: first, end: last! }],
      terms: `pattern:${id}`,
      isNoise: isNoise || (severity !== 'info' && !unexplained.has(id) && !explained.has(id)),
      isExplained: severity === 'info' ? explained.get(id) === count : !unexplained.has(id),
      // The histogram covers only the time of the selected events.
      isSteady:
        histogram.filter(Boolean).length >= histogram.length / 2 &&
        (last! - first!) / MILLISECOND >= lengthMs(span) / 3,
    })),
    milestones: new Map([...milestones].map(([key, [first]]) => [key, first!])),
  };
}

/** Only a time window shortens a run. Measured by what another filter leaves, any trouble would fill its whole run. */
export function* spanOfRun({ store, rows, query }: Log): Task<TimeSpan | undefined> {
  return withoutWindow(query) === query.trim() ? store.timeSpan : yield* timeSpanOf(store, rows);
}

export function lengthMs(span: TimeSpan | undefined): number {
  return span ? (span.end - span.start) / MILLISECOND : 0;
}

export function keptOf(incident: Incident): Omit<RunIncident, 'terms'> {
  const { id, kind, severity, title, subjects, episodes, ongoing, findings } = incident;
  const count = findings.reduce((sum, finding) => sum + (finding.role === 'cause' ? finding.count : 0), 0);
  const marks = marksOf(incident);
  const unit = new RegExp(`(?<![\\d,.])${formatCount(count)} ([a-z]+s)\\b`).exec(title)?.[1];
  const [key, commonTitle] = [[kind, ...marks].join('\n'), titleWithoutFigures(incident)];
  return { key, id, kind, severity, title, commonTitle, subjects, marks, count, unit, episodes, ongoing };
}

/** An incident's own query holds only in the log that was diagnosed. */
function termsOf(store: EventStore, patterns: PatternIndex, { findings }: Incident): string {
  const ids = new Set<string>();
  let shortestMs = Infinity;
  for (const { role, evidence } of findings) {
    for (const row of role === 'cause' ? evidence : []) {
      ids.add(patterns.patternIdAt(row));
      shortestMs = Math.min(shortestMs, store.durationMs(row) || 0);
    }
  }
  return `pattern:${[...ids].join()}${shortestMs >= 1 ? ` duration>=${Math.floor(shortestMs)}ms` : ''}`;
}
