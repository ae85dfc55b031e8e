import { rowRange, type Rows } from '../../model/rows';
import { SEVERITY_RANK, type Severity } from '../../model/severity';
import type { Task } from '../../model/task';
import type { TimeSpan } from '../../model/time';
import type { EventStore } from '../../store/event-store';
import { findHits } from './hits';
import { readLifecycle } from './lifecycle';
import type { PatternIndex } from '../patterns/patterns';
import { RULES } from './rules';
import type { Context, Draft } from './rules/rule';
import { findSlowRequests } from '../requests/slow-requests';
import { findStalls } from './stalls';
import { findUnexplained } from './unexplained';

export interface Finding {
  readonly kind: string;
  readonly severity: Severity;
  /** At most 12 cells: `etcd slow`. */
  readonly label: string;
  /** Stands by itself, with the key facts first. */
  readonly title: string;
  /** Whole sentences. */
  readonly details: readonly string[];
  /** Absent in a log that has no times. */
  readonly span?: TimeSpan;
  readonly start: number;
  readonly end: number;
  /** Of what the title counts: requests, calls or lines. */
  readonly count: number;
  /** Among the rows that were searched, it selects exactly `evidence`. */
  readonly query: string;
  readonly evidence: Rows;
  readonly advice: string;
}

/** Most serious first: by severity, then causes before their symptoms, then by size. */
export function* findFindings(store: EventStore, patterns: PatternIndex, rows: Rows): Task<Finding[]> {
  const context = yield* gatherContext(store, patterns, rows);
  const ranked: { finding: Finding; rank: number; weight: number }[] = [];
  for (const [rank, rule] of RULES.entries()) {
    for (const draft of rule.find(context)) {
      if (draft) ranked.push({ finding: finish(rule.kind, draft), rank, weight: draft.weight ?? draft.count });
      yield;
    }
  }
  const seriousness = (finding: Finding): number => SEVERITY_RANK[finding.severity];
  return ranked
    .sort((a, b) => seriousness(b.finding) - seriousness(a.finding) || a.rank - b.rank || b.weight - a.weight)
    .map(({ finding }) => finding);
}

function* gatherContext(store: EventStore, patterns: PatternIndex, rows: Rows): Task<Context> {
  const everyRow = rows.length === store.count ? rows : rowRange(store.firstRow, store.endRow);
  yield* patterns.update(store);
  const hits = yield* findHits(
    store,
    patterns,
    rows,
    RULES.flatMap((rule) => rule.reads ?? []),
  );
  const lifecycle = yield* readLifecycle(store, patterns, everyRow);
  const slow = yield* findSlowRequests(store, rows);
  const stalls = yield* findStalls(store, slow);
  const unexplained = yield* findUnexplained(slow.all, stalls.all);
  return { store, rows, lifecycle, slow, stalls, unexplained, hitsOf: (test) => hits.get(test)! };
}

function finish(kind: string, { evidence, severity, label, title, details, count, advice }: Draft): Finding {
  return {
    kind,
    severity,
    label,
    title,
    details: details.filter((detail) => typeof detail === 'string'),
    span: Number.isNaN(evidence.start) ? undefined : { start: evidence.start, end: evidence.end },
    start: evidence.start || 0,
    end: evidence.end || 0,
    count,
    query: evidence.query,
    evidence: Uint32Array.from(evidence.rows).sort(),
    advice,
  };
}
