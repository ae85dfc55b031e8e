// What etcd's own log says of its speed.

import type { Row, Rows } from '../../../model/rows';
import type { Task } from '../../../model/task';
import { SECOND } from '../../../model/time';
import { formatDuration, parseDuration } from '../../../text/duration';
import { formatBytes, listCounts, listNames, plural } from '../../../text/numbers';
import { tallyOf } from '../../collections';
import { RULES } from '../../knowledge';
import { concatRows, inTimeOrder, spreadOf } from '../../row-lists';
import type { Context } from '../context';
import type { Episode, Significance, Topic } from '../episode';
import { isExcerpt } from '../judgement';
import { clientOf } from '../line';
import type { Signal } from '../signals';
import { stretchesOf } from '../stretches';
import { topicOf } from '../topic';
import { programOf } from '../wording';

/** etcd complains from 100 ms, which a busy but healthy one passes now and then. */
const SLOW_MS = 1000;
const VERY_SLOW_MS = 5000;
const MANY_SLOW = 10;
const LARGE_RESPONSE = 5e6;
/** Enough lines to tell what is usual. No figure that is printed rests on these alone. */
const PROBES = 12;

function msAt({ store }: Context, row: Row): number {
  return store.durationMs(row) || parseDuration(/total time: ([^)]+)\)/.exec(store.text(row))?.[1] ?? '') || 0;
}

export function* findSlowEtcd(context: Context, signals: readonly Signal[]): Task<Episode[]> {
  const { store } = context;
  const rowsOf = (name: string): Task<Rows> =>
    inTimeOrder(store, concatRows(signals.filter(({ rule }) => rule.name === name)));
  const syncs = yield* rowsOf('slow-sync');
  const worstOf = (rows: Rows): string => formatDuration(mostOf(rows, (row) => msAt(context, row)));
  const disk = topicOf('slow-sync', (_, rows) => {
    const subjects = membersOf(context, rows);
    const values = { members: listNames(subjects, 2), syncs: plural(rows.length, 'WAL sync'), worst: worstOf(rows) };
    return { values, subjects };
  });
  const episodes = stretchesOf(store, syncs, 30 * SECOND).map((stretch): Episode => {
    const worstMs = mostOf(stretch.rows, (row) => msAt(context, row));
    const significance = syncs.length > 1 || worstMs >= 2 * SLOW_MS || isExcerpt(context, stretch) ? 'alarm' : 'brief';
    return { ...stretch, topic: disk, significance, severity: worstMs >= VERY_SLOW_MS ? 'error' : 'warning' };
  });
  yield;

  const [slow, large] = [requestsTopic(context, false), requestsTopic(context, true)];
  const sql = topicOf('slow-sql', (_, rows) => ({
    values: { requests: plural(rows.length, 'slow request'), worst: worstOf(rows) },
  }));
  const ofSql = stretchesOf(store, yield* rowsOf('slow-sql'));
  for (const stretch of [...stretchesOf(store, yield* rowsOf('etcd-slow')), ...ofSql]) {
    const times = Float64Array.from(requestLines(context, stretch.rows), (row) => msAt(context, row)).sort();
    const [worstMs, slowCount] = [times.at(-1)!, times.filter((ms) => ms >= SLOW_MS).length];
    const isLarge = times.length >= 5 && areLargeReads(context, stretch.rows);
    const isSlow = worstMs >= VERY_SLOW_MS || slowCount >= MANY_SLOW || (slowCount >= 3 && worstMs >= 2 * SLOW_MS);
    const isAlarm = isSlow || isLarge || (slowCount > 0 && isExcerpt(context, stretch));
    const logged = { ...stretch, start: store.time(stretch.rows[0]!) };
    const isRoutine = context.phases.during(logged, context.places.at(stretch.rows[0]!), 20 * SECOND);
    const significance: Significance = isAlarm ? (isRoutine ? 'routine' : 'alarm') : slowCount > 0 ? 'brief' : 'minor';
    const severity = worstMs >= VERY_SLOW_MS && slowCount >= MANY_SLOW ? 'error' : 'warning';
    const topic = ofSql.includes(stretch) ? sql : isLarge ? large : slow;
    episodes.push({ ...stretch, topic, significance, severity });
    yield;
  }
  return episodes;
}

/** etcd logs up to three lines for one slow request. The kind that shows most slow ones is counted. */
function requestLines(context: Context, rows: Rows): Rows {
  const kinds = [/request.* took too long/, /^request stats/]
    .map((words) => rows.filter((row) => words.test(context.patterns.patternAt(row).template)))
    .filter(({ length }) => length > 0);
  const slowIn = (some: Rows): number => some.filter((row) => msAt(context, row) >= SLOW_MS).length;
  return kinds.sort((a, b) => slowIn(b) - slowIn(a))[0] ?? rows;
}

function bytesAt({ store }: Context, row: Row): number {
  return Number(/(?:range_response_count:\d+ size:|"response size": ?)(\d+)/.exec(store.textBytes(row))?.[1] ?? 0);
}

function areLargeReads(context: Context, rows: Rows): boolean {
  const probes = spreadOf(requestLines(context, rows), PROBES);
  return probes.filter((row) => bytesAt(context, row) >= LARGE_RESPONSE).length > probes.length / 2;
}

function mostOf(rows: Rows, valueAt: (row: Row) => number): number {
  return rows.reduce((most, row) => Math.max(most, valueAt(row)), 0);
}

/** Only worth saying where the log has several members. */
function membersOf(context: Context, rows: Rows): string[] {
  return context.places.of(rows).flatMap((place) => /(?: on | \()([^)]+)/.exec(programOf(context, place))?.[1] ?? []);
}

/** What a step of etcd's own traces points to. */
const STEP_MEANINGS: readonly (readonly [RegExp, string])[] = [
  [/agreement among raft nodes|read index received|applied index/, 'waiting for earlier writes or for the leader'],
  [/process raft request/, 'committing the write, which needs the disk and the peers'],
  [
    /range keys from|count revisions|assemble the response|filter and sort/,
    'reading the keys, which needs CPU and memory',
  ],
];

/** The step that most often took longest in etcd's traces. */
function slowestStep({ store, patterns }: Context, rows: Rows): string | undefined {
  const traces = rows.filter((row) => patterns.patternAt(row).template.includes('trace['));
  const [step] =
    tallyOf(spreadOf(traces, 4 * PROBES), (row) => {
      const steps = [...store.text(row).matchAll(/'([^']+)' .*?\(duration: ([^)]+)\)/g)];
      return steps.sort((a, b) => parseDuration(b[2]!) - parseDuration(a[2]!))[0]?.[1];
    })[0] ?? [];
  const meaning = step && STEP_MEANINGS.find(([words]) => words.test(step))?.[1];
  return step && `"${step}"${meaning ? `: ${meaning}` : ''}`;
}

/** etcd does not know for whom it reads, but an access line or an audit event of the same time does. */
function listersOf({ store }: Context, reads: Rows, resource = ''): [string, number][] {
  const lists: Row[] = [];
  for (let row = reads[0]!; row < reads.at(-1)!; row++) {
    const traits = store.traits(row);
    if (traits.isRequest && traits.verb === 'list' && traits.resource === resource) lists.push(row);
  }
  return tallyOf(lists, (row) => clientOf(store.event(row)));
}

function requestsTopic(context: Context, isLarge: boolean): Topic {
  const topic = topicOf(isLarge ? 'large-reads' : 'etcd-slow', (_, rows) => {
    const requests = requestLines(context, rows);
    const worstMs = mostOf(requests, (row) => msAt(context, row));
    const resources = tallyOf([...requests], (row) => context.store.traits(row).resource).map(([name]) => name);
    const listers = isLarge ? listersOf(context, requests, resources[0]) : [];
    return {
      values: {
        requests: plural(requests.length, isLarge ? 'slow read' : 'slow request'),
        worst: worstMs > 0 && formatDuration(worstMs),
        resources: listNames(resources, 2),
        largest: isLarge && formatBytes(mostOf(requests, (row) => bytesAt(context, row))),
        listers: listCounts(listers),
        step: slowestStep(context, rows),
      },
      subjects: isLarge ? listers.slice(0, 1).map(([client]) => client) : membersOf(context, rows),
      count: requests.length,
    };
  });
  // What the apiserver and its clients felt tells more.
  return { ...topic, name: 'etcd-slow', order: RULES.length + 1 };
}
