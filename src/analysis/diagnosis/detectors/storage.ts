// What etcd's own log says of its speed.

import type { Row, Rows } from '../../../model/rows';
import type { Task } from '../../../model/task';
import { SECOND } from '../../../model/time';
import { formatDuration, parseDuration } from '../../../text/duration';
import { formatBytes, plural } from '../../../text/numbers';
import { tallyOf } from '../../collections';
import { OF_SICK_MEMBER, OF_SLOW_API } from '../catalogue/mechanisms';
import type { MessageRule } from '../catalogue/rule';
import { isExcerpt, type Context } from '../context';
import { concatRows, sampleOf, stretchesOf, type Episode, type Standing, type Topic } from '../episode';
import { evidenceOfLines } from '../evidence';
import { clientOf, lineOf } from '../rule-input';
import { inTimeOrder, type Sighting } from '../lines';
import { listCounts, listNames, programsOf, SAMPLE } from '../wording';

const READ_BY_CODE = {
  kind: 'etcd-slow',
  in: ['etcd'],
  severity: 'warning',
  label: '',
  title: '',
  advice: '',
} as const;

export const SLOW_SYNC: MessageRule = { ...READ_BY_CODE, match: [/^slow fdatasync|^wal: sync duration of/] };

export const SLOW_REQUEST: MessageRule = {
  ...READ_BY_CODE,
  match: [
    /^apply request took too long|^etcdserver: .* took too long \(|^(traceutil: )?trace\[\d+\] |^Slow SQL/,
    /^waiting for ReadIndex response took too long|timed out waiting for read index response/,
  ],
};

/** etcd complains from 100 ms, which a busy but healthy one passes now and then. */
const SLOW_MS = 1000;
const VERY_SLOW_MS = 5000;
const MANY_SLOW = 10;
const LARGE_RESPONSE = 5e6;

function msAt({ store }: Context, row: Row): number {
  return store.durationMs(row) || parseDuration(/total time: ([^)]+)\)/.exec(store.text(row))?.[1] ?? '') || 0;
}

function worstRow(context: Context, rows: Rows): Row {
  return rows.reduce((worst, row) =>
    context.store.durationMs(row) > (context.store.durationMs(worst) || 0) ? row : worst,
  );
}

export function* findSlowEtcd(context: Context, sightings: readonly Sighting[]): Task<Episode[]> {
  const { store } = context;
  const rowsOf = (rule: MessageRule): Task<Rows> =>
    inTimeOrder(store, concatRows(sightings.filter((sighting) => sighting.rule === rule && !sighting.isBystander)));
  const syncs = yield* rowsOf(SLOW_SYNC);
  const disk = diskTopic(context);
  const episodes = stretchesOf(store, syncs, 30 * SECOND).map((stretch): Episode => {
    const worstMs = msAt(context, worstRow(context, stretch.rows));
    const standing = syncs.length > 1 || worstMs >= 2 * SLOW_MS || isExcerpt(context, stretch) ? 'alarm' : 'brief';
    return { ...stretch, topic: disk, standing, severity: worstMs >= VERY_SLOW_MS ? 'error' : 'warning' };
  });
  yield;

  const [slow, large] = [requestsTopic(context, false), requestsTopic(context, true)];
  for (const stretch of stretchesOf(store, yield* rowsOf(SLOW_REQUEST))) {
    const times = Float64Array.from(requestLines(context, stretch.rows), (row) => msAt(context, row)).sort();
    const [worstMs, slowCount] = [times.at(-1)!, times.filter((ms) => ms >= SLOW_MS).length];
    const isLarge = times.length >= 5 && largeReads(context, stretch.rows).share > 0.5;
    const isSlow = worstMs >= VERY_SLOW_MS || slowCount >= MANY_SLOW || (slowCount >= 3 && worstMs >= 2 * SLOW_MS);
    const isAlarm = isSlow || isLarge || (slowCount > 0 && isExcerpt(context, stretch));
    const isRoutine = context.lifecycle.excuses(
      { ...stretch, start: store.time(stretch.rows[0]!) },
      stretch.rows[0]!,
      20 * SECOND,
    );
    const standing: Standing = isAlarm ? (isRoutine ? 'routine' : 'alarm') : slowCount > 0 ? 'brief' : 'weak';
    const severity = worstMs >= VERY_SLOW_MS && slowCount >= MANY_SLOW ? 'error' : 'warning';
    episodes.push({ ...stretch, topic: isLarge ? large : slow, standing, severity });
    yield;
  }
  return episodes;
}

/** etcd logs a warning and a trace for one slow request. */
function requestLines({ patterns }: Context, rows: Rows): Rows {
  const warnings = rows.filter((row) => /request.* took too long|^Slow SQL/.test(patterns.patternAt(row).template));
  return warnings.length > 0 ? warnings : rows;
}

function largeReads(context: Context, rows: Rows): { share: number; bytes: number } {
  const sizes = sampleOf(requestLines(context, rows), SAMPLE / 4).map((row) =>
    Number(/range_response_count:\d+ size:(\d+)/.exec(context.store.text(row))?.[1] ?? 0),
  );
  return { share: sizes.filter((size) => size >= LARGE_RESPONSE).length / sizes.length, bytes: Math.max(...sizes) };
}

/** Only worth saying where the log has several members. */
function membersOf(context: Context, rows: Rows): string[] {
  return programsOf(context, rows).flatMap((program) => /\((.*)\)/.exec(program)?.[1] ?? []);
}

function diskTopic(context: Context): Topic {
  return {
    kind: 'etcd-slow',
    symptom: 'etcd-disk',
    incident: 'storage',
    label: 'slow disk',
    causes: [...OF_SICK_MEMBER.filter((kind) => kind !== 'etcd-unreachable'), 'etcd-no-leader', 'etcd-large-reads'],
    describe(episodes) {
      const rows = concatRows(episodes);
      const members = membersOf(context, rows);
      const worst = formatDuration(msAt(context, worstRow(context, rows)));
      return {
        title: `etcd's disk is slow${members.length > 0 ? ` on ${listNames(members, 2)}` : ''}: ${plural(rows.length, 'WAL sync')} over 1s, worst ${worst}`,
        details: ['Every write waits for this fdatasync, which should take under 10ms.'],
        advice:
          'Find what else used that disk at these times, such as a backup, or move etcd to a faster one of its own.',
        component: 'etcd',
        subjects: members,
        count: rows.length,
        evidence: () => evidenceOfLines(context, rows),
      };
    },
  };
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
    tallyOf(sampleOf(traces, SAMPLE), (row) => {
      const steps = [...store.text(row).matchAll(/'([^']+)' .*?\(duration: ([^)]+)\)/g)];
      return steps.sort((a, b) => parseDuration(b[2]!) - parseDuration(a[2]!))[0]?.[1];
    })[0] ?? [];
  const meaning = step && STEP_MEANINGS.find(([words]) => words.test(step))?.[1];
  return step && `In etcd's traces the time goes mostly to "${step}"${meaning ? `: ${meaning}` : ''}.`;
}

const MOST_ROWS_AROUND = 20_000;

/** etcd does not know for whom it reads, but an access line or an audit event of the same time does. */
function listersOf({ store }: Context, reads: Rows, resource = ''): [string, number][] {
  const lists: Row[] = [];
  for (let row = reads[0]!; row < Math.min(reads.at(-1)!, reads[0]! + MOST_ROWS_AROUND); row++) {
    const traits = store.traits(row);
    if (traits.isRequest && traits.verb === 'list' && traits.resource === resource) lists.push(row);
  }
  return tallyOf(lists.slice(0, 4 * SAMPLE), (row) => clientOf(store.event(row)));
}

function requestsTopic(context: Context, isLarge: boolean): Topic {
  const { store } = context;
  return {
    kind: 'etcd-slow',
    symptom: isLarge ? 'etcd-large-reads' : 'etcd-slow',
    incident: isLarge ? 'large reads' : 'storage',
    label: 'etcd slow',
    causes: isLarge ? ['storage-stall', ...OF_SLOW_API] : [...OF_SLOW_API, 'list-storm'],
    describe(episodes) {
      const rows = concatRows(episodes);
      const requests = requestLines(context, rows);
      const worstMs = sampleOf(requests, 8 * SAMPLE).reduce(
        (ms, row) => Math.max(ms, msAt(context, row)),
        msAt(context, worstRow(context, requests)),
      );
      const resources = tallyOf(sampleOf(requests, 8 * SAMPLE), (row) => store.traits(row).resource).map(
        ([name]) => name,
      );
      const listers = isLarge ? listersOf(context, requests, resources[0]) : [];
      const who = lineOf(store.event(requests[0]!)).startsWith('Slow SQL') ? 'The datastore' : 'etcd';
      const figures = `${plural(requests.length, isLarge ? 'slow read' : 'slow request')}${worstMs ? `, worst ${formatDuration(worstMs)}` : ''}`;
      return {
        title: isLarge
          ? `Large lists of ${listNames(resources, 2)} slowed etcd: ${figures}, up to ${formatBytes(largeReads(context, rows).bytes)} each`
          : `${who} was slow: ${figures}`,
        effect: `${who} logged ${figures}`,
        details: [
          listers.length > 0 && `Listed meanwhile by ${listCounts(listers)}.`,
          slowestStep(context, rows),
          !isLarge && resources.length > 0 && `Mostly on ${listNames(resources)}.`,
        ],
        advice: isLarge
          ? "Find the client that lists them, in the audit log or the apiserver's traces, and have it watch or page."
          : 'With no slow sync logged, suspect a starved CPU or a busy host as much as the disk.',
        component: 'etcd',
        subjects: isLarge ? listers.slice(0, 1).map(([client]) => client) : membersOf(context, rows),
        count: requests.length,
        evidence: () => evidenceOfLines(context, rows),
      };
    },
  };
}
