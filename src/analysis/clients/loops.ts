// A client that makes the same request again and again.

import type { LogEvent } from '../../model/event';
import { includesRow, type Rows } from '../../model/rows';
import type { Task } from '../../model/task';
import { SECOND, type TimeSpan } from '../../model/time';
import { rowsWith } from '../../query/grouping';
import { rowsHolding } from '../../query/holding';
import type { EventStore } from '../../store/event-store';
import { inTimeOrder, spreadOf, unionOf } from '../row-lists';
import { refusalOf, type MisbehaviourKind, type Sighting } from './misbehaviour';
import { burstsOf, fewestOf, pairOf, repeatsOf, withFewAlike, type Burst, type Pace } from './repeats';
import { groupByUri, type Family, type Survey } from './requests';

interface Loop {
  readonly kind: MisbehaviourKind;
  readonly family: Family;
  readonly fast: Pace;
  readonly slow: Pace;
}

// In real Helm installs, the busiest minute has 38 writes to one object, 18 conflicts, and 112 lists of different things.
// Leader election on a ConfigMap writes every 2 seconds, and `watch kubectl get` lists as often.
const LOOPS: readonly Loop[] = [
  { kind: 'write-loop', family: 'write', fast: { count: 50, perSecond: 1.5 }, slow: { count: 200, perSecond: 0.75 } },
  {
    kind: 'conflict-storm',
    family: 'conflict',
    fast: { count: 40, perSecond: 0.5 },
    slow: { count: 100, perSecond: 0.05 },
  },
  {
    kind: 'invalid-writes',
    family: 'invalid',
    fast: { count: 20, perSecond: 0.5 },
    slow: { count: 50, perSecond: 0.015 },
  },
  { kind: 'list-flood', family: 'list', fast: { count: 90, perSecond: 2 }, slow: { count: 600, perSecond: 0.75 } },
  { kind: 'watch-storm', family: 'watch', fast: { count: 40, perSecond: 1 }, slow: { count: 200, perSecond: 0.25 } },
];

/** A script or a retry that is over sooner has harmed nobody. */
const SHORTEST = 8 * SECOND;

/** Leaves out the loops whose requests are among the `explained`. */
export function* findLoops(survey: Survey, explained: Rows): Task<Sighting[]> {
  const { store } = survey;
  const found: Sighting[] = [];
  for (const loop of LOOPS) {
    for (const burst of yield* futileRepeats(survey, loop)) {
      const { rows } = burst;
      const first = store.event(rows[0]!);
      if (includesRow(explained, rows[rows.length >> 1]!) || (loop.family === 'write' && isLock(first, burst)))
        continue;
      const names = namesOf(store, first, rows);
      found.push({ kind: loop.kind, rows, names, subresource: first.subresource, message: refusalOf(first) });
    }
  }
  return found;
}

/** Each is one client's repeats of one request. */
function* futileRepeats(survey: Survey, { family, fast, slow }: Loop): Task<Burst[]> {
  const { store, clientAt, pathAt, resourceAt } = survey;
  const lasting = (rows: Rows): Burst[] =>
    burstsOf(store, rows, [fast, slow]).filter(({ start, end }) => end - start >= SHORTEST);
  let bursts = (yield* repeatsOf(survey, family, fewestOf([fast, slow]))).flatMap(lasting);
  if (family === 'write' || bursts.length === 0) return bursts;
  if (family !== 'watch') {
    // A client that is refused only now and then, or that lists what it has just changed, is getting somewhere.
    const keyAt = pairOf(clientAt, family === 'list' ? resourceAt : pathAt);
    bursts = yield* withFewAlike(survey, bursts, { others: ['write', 'create', 'delete'], keyAt, share: 0.25 });
  }
  return family === 'list' || family === 'watch'
    ? (yield* byQuestion(survey, unionOf(bursts))).flatMap(lasting)
    : bursts;
}

/** Parameters that differ between reads which ask for the same thing. */
const INCIDENTAL = /(?<=[?&])(?:resourceVersion\w*|timeout\w*)=[^&]*&?/g;

/** A watch that asks to end at once is a poll, and lasts as long as it should. */
const BRIEF_TIMEOUT = /[?&]timeoutSeconds=1(?:&|$)/;

/** Lists of one path can differ in their selectors, and the pages of one list in where they continue. */
function* byQuestion({ store, clientAt, pathAt }: Survey, rows: Rows): Task<Rows[]> {
  const questions = yield* groupByUri(store, rows, (uri, row) =>
    uri.includes('continue=') || BRIEF_TIMEOUT.test(uri)
      ? ''
      : `${clientAt(row) - pathAt(row)} ${uri.replace(INCIDENTAL, '')}`,
  );
  const found: Rows[] = [];
  for (const [question, own] of questions) if (question !== '') found.push(yield* inTimeOrder(store, own));
  return found;
}

/** Before leases, a leader held its lock by rewriting a ConfigMap or an Endpoints object, some every second. */
function isLock({ name = '' }: LogEvent, { rows, start, end }: Burst): boolean {
  return rows.length < (1.5 * (end - start)) / SECOND && /leader|lock|election/.test(name);
}

const NAMES_COMPARED = 20;

/** The path of a create is that of the collection, so its repeats may be about several objects. */
function namesOf(store: EventStore, { name, verb }: LogEvent, rows: Rows): string[] {
  const others = verb === 'create' ? spreadOf(rows, NAMES_COMPARED) : [];
  return name && others.every((row) => store.details(row).name === name) ? [name] : [];
}

/** The apiserver's errors about a storm's watches, which it logs without the client's name. */
export function* brokenWatches({ store, rows }: Survey, { start, end }: TimeSpan): Task<Rows> {
  const errors = yield* rowsWith(store, rows, ({ source, severity }) => source === 'watch.go' && severity === 'error');
  const during = errors.filter((row) => store.time(row) >= start && store.time(row) <= end + SECOND);
  return yield* rowsHolding(store, during, 'broken pipe', 'connection reset', 'stream closed');
}
