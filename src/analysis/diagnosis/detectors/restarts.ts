// Programs that started again, or shut down.

import type { Row, Rows } from '../../../model/rows';
import type { Task } from '../../../model/task';
import { MINUTE, SECOND } from '../../../model/time';
import { serverOf } from '../../patterns/components';
import { announcedVersion } from '../../summary';
import { effectsOfAbsence } from '../catalogue/mechanisms';
import type { Mechanism } from '../catalogue/rule';
import type { Context } from '../context';
import { concatRows, stretchesOf, type Episode, type Standing, type Stretch, type Topic } from '../episode';
import { evidenceOfLines } from '../evidence';
import { shutdownsOf, type Server } from '../lifecycle';
import { formatTime, programAt, programOf, times } from '../wording';
import { errorBefore, EXIT_BREAK, exitsOf } from './exits';

type Manner = 'orderly' | 'crashed' | 'silent';

/** A restart in the middle of so many is no upgrade. */
const MANY_RESTARTS = 4;

/** Only these say when they are asked to stop, in every version. */
const LOG_THEIR_SHUTDOWN = ['apiserver', 'etcd', 'k3s'];

export function* findRestarts(context: Context): Task<Episode[]> {
  const { store, lines, lifecycle } = context;
  const episodes: Episode[] = [];
  for (const server of lifecycle.servers.filter(({ isBystander }) => !isBystander)) {
    const manners: Record<Manner, Row[]> = { orderly: [], crashed: [], silent: [] };
    for (const [at, row] of server.starts.entries()) {
      const manner = mannerOf(context, server, at);
      if (manner) manners[manner].push(row);
      if (at % 1024 === 1023) yield;
    }
    for (const [manner, starts] of Object.entries(manners) as [Manner, Row[]][]) {
      const topic = restartTopic(context, server, manner);
      for (const stretch of stretchesOf(store, lines.selected(Uint32Array.from(starts)), EXIT_BREAK)) {
        const standing = judgeRestart(context, server, stretch, manner);
        const start = store.time(stopsBefore(context, server, stretch.rows[0]!)[0] ?? stretch.rows[0]!);
        const severity = manner === 'orderly' ? 'warning' : 'error';
        const times = manner === 'orderly' ? { start } : { activeFrom: stretch.start - MINUTE };
        episodes.push({ ...stretch, ...times, topic, severity, standing });
      }
    }
    episodes.push(...lastShutdown(context, server));
  }
  return episodes;
}

/** How the run before a start ended. Undefined if there was none. */
function mannerOf(context: Context, server: Server, at: number): Manner | undefined {
  const { store, lifecycle } = context;
  const time = store.time(server.starts[at]!);
  const previous = at > 0 ? store.time(server.starts[at - 1]!) : -Infinity;
  // klog writes a line to several files, and someone may have joined them.
  if (!(time > previous)) return undefined;
  if (lifecycle.between(server.exits, previous, time - 1).length > 0) return 'crashed';
  if (lifecycle.between(server.stops, previous, time).length > 0) return 'orderly';
  return at > 0 || wasServingBefore(context, server.starts[at]!) ? 'silent' : undefined;
}

const MOST_ROWS_BACK = 2000;

/** For a log that begins in mid-run: a starting server prints only its flags before its version. */
function wasServingBefore({ store }: Context, start: Row): boolean {
  const { input, format } = store.traits(start);
  for (let row = start - 1; row >= Math.max(store.firstRow, start - MOST_ROWS_BACK); row--) {
    const other = store.traits(row);
    if (serverOf(other.input) !== serverOf(input)) continue;
    const isOld = store.time(start) - store.time(row) > 30 * SECOND;
    if (other.isRequest || other.isTrace || (isOld && other.source !== '' && other.format === format)) return true;
  }
  return false;
}

function judgeRestart(context: Context, server: Server, { rows }: Stretch, manner: Manner): Standing {
  if (manner === 'crashed') return 'weak';
  if (manner === 'orderly') return rows.length >= MANY_RESTARTS ? 'alarm' : 'routine';
  // kubeadm restarts the kubelet twice as it sets a node up.
  if (rows.length > (server.component === 'kubelet' ? 2 : 1)) return 'alarm';
  if (server.component === 'kube-proxy') return 'weak';
  // A tool that gathers logs keeps the end of each container's, and a host that reboots cuts a log short.
  const hasBanner = context.lines.groups.some(
    ({ format, input }) => format === 'banner' && (serverOf(input) === server.name || !input.includes('/')),
  );
  return LOG_THEIR_SHUTDOWN.includes(server.component || 'apiserver') && !hasBanner ? 'alarm' : 'brief';
}

/** The lines of the shutdown that a start follows. */
function stopsBefore({ store }: Context, server: Server, start: Row): Rows {
  const shutdown = shutdownsOf(store, server).findLast(({ end }) => end <= store.time(start));
  const isJustBefore = shutdown && store.time(start) - shutdown.end <= 2 * EXIT_BREAK;
  return isJustBefore ? shutdown.rows : new Uint32Array(0);
}

const RESTART_WORDS: Readonly<Record<Manner, readonly [how: string, advice: string]>> = {
  orderly: [
    'after a clean shutdown',
    "If nobody meant to restart it, check the kubelet's log for a failed liveness probe or a changed manifest.",
  ],
  crashed: ['after a crash', 'Read the crash just before it.'],
  silent: [
    'with no shutdown logged',
    "Check the container's exit code, and the kernel's log for a reboot or an out-of-memory kill.",
  ],
};

/** When etcd is away, what its clients and peers say of it makes the better title. */
function mechanismOfAbsence({ component }: Server, manner: Manner): Mechanism {
  if (component === 'etcd') return { symptom: 'etcd-restart' };
  // Trouble gets a program stopped in order only through its liveness probe, and only the apiserver's tests storage.
  const symptom = manner === 'orderly' && component !== 'apiserver' ? 'asked to stop' : 'restart';
  return { symptom, causes: effectsOfAbsence(component).filter((kind) => kind !== 'exit' || component !== 'k3s') };
}

const STOPPED = 'was then asked to stop, as a failed liveness probe would do';

function restartTopic(context: Context, server: Server, manner: Manner): Topic {
  const { store, lines } = context;
  const versionAt = (row?: Row): string | undefined =>
    row === undefined ? row : announcedVersion(store.event(row).message);
  return {
    kind: 'restart',
    label: 'restart',
    incident: manner === 'orderly' ? 'restart' : exitsOf(server),
    isEcho: manner === 'crashed',
    ...(manner === 'crashed' ? { symptom: 'restarted' } : mechanismOfAbsence(server, manner)),
    describe(episodes) {
      const starts = concatRows(episodes);
      const [how, advice] = RESTART_WORDS[manner];
      const stops =
        manner === 'orderly' ? lines.selected(stopsBefore(context, server, starts[0]!)) : new Uint32Array(0);
      const [before, after] = [
        versionAt(server.starts[server.starts.indexOf(starts[0]!) - 1]),
        versionAt(starts.at(-1)),
      ];
      const away =
        starts.length === 1 && stops.length > 0 && formatTime(store.time(starts[0]!) - store.time(stops[0]!));
      const program = programAt(context, starts[0]!) || 'The server';
      return {
        title: `${program} restarted ${starts.length > 1 ? `${times(starts.length)} ` : ''}${how}${away ? `, ${away} later` : ''}`,
        effect: manner === 'orderly' ? `${program} ${STOPPED}` : undefined,
        details: [
          before && after && before !== after && `The version changed from ${before} to ${after}.`,
          manner === 'silent' && 'The process was killed, or the end of its log is missing.',
          manner === 'silent' && errorBefore(context, starts[0]!),
        ],
        advice,
        component: server.component,
        count: starts.length,
        evidence: () => evidenceOfLines(context, concatRows([{ rows: stops }, { rows: starts }])),
      };
    },
  };
}

/** How long a shutdown that nothing follows explains its clients' errors. */
const SHUTDOWN_EXPLAINS = 90 * SECOND;

function lastShutdown(context: Context, server: Server): Episode[] {
  const { store, lines, lifecycle, logs } = context;
  const last = shutdownsOf(store, server).at(-1);
  const rows = last && lines.selected(last.rows);
  const goesOn = logs.some((log) => log.server === server.name && log.end > (last?.end ?? NaN) + SHUTDOWN_EXPLAINS);
  if (!rows?.length || goesOn) return [];
  if (lifecycle.next(server.starts, last!.start) !== undefined) return [];
  const topic: Topic = {
    kind: 'shutdown',
    label: 'shutdown',
    incident: 'restart',
    ...mechanismOfAbsence(server, 'orderly'),
    describe: () => ({
      title: `${programOf(context, server.name, server.component) || 'The server'} shut down on request`,
      effect: `The apiserver ${STOPPED}`,
      details: [],
      advice: "If nobody meant to stop it, check the kubelet's log for a failed liveness probe or a changed manifest.",
      component: server.component,
      count: 1,
      evidence: () => evidenceOfLines(context, rows),
    }),
  };
  const { start, end } = last!;
  return [
    {
      start,
      end,
      rows,
      usualGap: 0,
      topic,
      severity: 'info',
      standing: 'routine',
      activeUntil: end + SHUTDOWN_EXPLAINS,
    },
  ];
}
