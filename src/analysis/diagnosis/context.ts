// What is worked out once for all detectors.

import { includesRow, type Row, type Rows } from '../../model/rows';
import type { Task } from '../../model/task';
import type { EventStore } from '../../store/event-store';
import { findMisbehaviour, surveysOf } from '../clients';
import type { Misbehaviour } from '../clients/misbehaviour';
import { groupBy } from '../collections';
import type { Rule } from '../knowledge/schema';
import type { PatternIndex } from '../patterns/patterns';
import { findSlowRequests, type SlowRequest } from '../requests/slow-requests';
import type { SpanIndex } from '../spans';
import { landmarksOf, nameMembers, type LandmarkLine, type Landmarks } from './landmarks';
import { readLifetimes, type Lifetime } from './lifetimes';
import { readLines } from './line-reader';
import { Phases } from './phases';
import { readPlaces, type Place } from './places';
import type { Lines, Log } from './signals';

export interface Context extends Log, Lines {
  /** Those that the query selects. */
  readonly rows: Rows;
  readonly ownRules: readonly Rule[];
  readonly misbehaviour: readonly Misbehaviour[];
  readonly lifetimes: ReadonlyMap<Place, readonly Lifetime[]>;
  readonly phases: Phases;
  readonly slow: SpanIndex<SlowRequest>;
  readonly landmarks: Landmarks;
  /** The lines that say that something works again, by their subject. */
  readonly successes: ReadonlyMap<string, readonly LandmarkLine[]>;
  /** An etcd member's name for its id or address. Any other subject stays as it is. */
  memberName(subject: string): string;
  isSelected(row: Row): boolean;
}

export function* gatherContext(
  store: EventStore,
  patterns: PatternIndex,
  rows: Rows,
  ownRules: readonly Rule[],
): Task<Context> {
  const log = { store, patterns, places: yield* readPlaces(store, patterns) };
  const surveys = surveysOf(store, rows);
  const lines = yield* readLines(log, rows, ownRules, surveys);
  const misbehaviour = yield* findMisbehaviour(surveys);
  // The rest of the diagnosis can use their memory.
  surveys.clear();
  const landmarks = landmarksOf(log, lines.marks);
  const lifetimes = yield* readLifetimes(log, landmarks);
  const members = nameMembers(landmarks('etcd-member'));
  return {
    ...log,
    ...lines,
    rows,
    ownRules,
    misbehaviour,
    lifetimes,
    phases: new Phases(store, lifetimes),
    slow: yield* findSlowRequests(store, rows),
    landmarks,
    successes: groupBy(landmarks('success'), ({ names }) => names.subject ?? ''),
    memberName: (subject) => members.get(subject) ?? subject,
    isSelected: (row) => rows.length === store.count || includesRow(rows, row),
  };
}
