// When each program started and stopped. Much that is alarming in mid-run is routine at those times.

import type { Row, Rows } from '../../model/rows';
import type { Task } from '../../model/task';
import { MINUTE, SECOND, type Micros, type TimeSpan } from '../../model/time';
import type { EventStore } from '../../store/event-store';
import { groupBy } from '../collections';
import { serverOf } from '../patterns/components';
import type { Pattern } from '../patterns/patterns';
import { SpanIndex } from '../spans';
import { concatRows } from './episode';
import { inTimeOrder, type LineGroup } from './lines';

/** Printed once for each start, with the program that it gives away. */
const STARTS: readonly (readonly [words: RegExp, program?: string, source?: string])[] = [
  [/^Starting (k3s|rke2) \*/, 'k3s'],
  [/^Version: \*/],
  [/^Starting Kubernetes Scheduler/, 'scheduler'],
  [/^Starting$/, 'controller-manager', 'controllermanager.go'],
  [/^Kubelet version$/, 'kubelet'],
  [/^Version info$/],
  [/^starting an etcd server$|^(etcdmain: )?etcd Version: /, 'etcd'],
];

/** Printed in a program's first moments. They tell of a start whose first line was cut off. */
const WARMING =
  /^(Serving securely on|Generated self-signed cert|Started kubelet|Starting kubelet main sync loop|Successfully registered node|Client rotation is on|successfully acquired lease|(embed: )?ready to serve client requests|Caches are synced for (node_authorizer|autoregister|client-ca|RequestHeaderAuth)|Starting DynamicServingCertificateController|Started (kubelet|Kubernetes|Lightweight Kubernetes)|Initializing eviction metric for zone|Linux version )/i;

const STOPPING =
  /^(Shutting down (kubernetes service endpoint reconciler|DynamicServingCertificateController)|(\S+ )?Received (signal|SIGTERM|terminated signal|interrupt signal)|\[graceful-termination\] (shutdown event|apiserver is exiting)|Stopped listening on \*|Requested to terminate|Shutdown request received|shutdown check failed|command failed: finished without leader elect)/i;

/** systemd logs these for the programs of its host. */
const ASKED_BY_SYSTEMD = /^(Stopping |System is (rebooting|powering down))/;
const NAMES_A_UNIT = /Stopping (?!libcontainer).*(kube|k3s|rke2|k0s|etcd)|System is /i;

const UNITS = ['apiserver', 'controller-manager', 'scheduler', 'etcd', 'kubelet', 'k3s'];

export function isLandmark({ template }: Pattern): boolean {
  return (
    STARTS.some(([start]) => start.test(template)) ||
    [WARMING, STOPPING, ASKED_BY_SYSTEMD].some((words) => words.test(template))
  );
}

/** One program on one host, over all its runs. Its rows are in order of time. */
export interface Server {
  readonly name: string;
  readonly component: string;
  readonly isBystander: boolean;
  readonly starts: Rows;
  readonly stops: Rows;
  readonly exits: Rows;
}

/** From an orderly stop to the next start, or a start by itself. */
interface Phase extends TimeSpan {
  readonly server: Server;
  readonly endsInStart: boolean;
}

/** The usual shutdown delay behind a load balancer is 70 seconds. */
const LONGEST_SHUTDOWN_LULL = 90 * SECOND;
const LONGEST_RESTART = 10 * MINUTE;
/** Trouble with a grace this long waits for pods, and begins later too. */
export const PODS_START = 2 * MINUTE;
const LEAD = 2 * SECOND;
/** Errors of a start come before the lines that say it has gone well. */
const WARMING_LEAD = 10 * SECOND;
/** A program that lives for less than this has not really started, and its errors get no excuse. */
const SHORTEST_RUN = 30 * SECOND;

/** When one of these starts or stops, every other program notices. */
const FELT_BY_ALL = ['apiserver', 'k3s', 'kubelet', 'systemd', 'kernel'];

export class Lifecycle {
  private readonly phases: SpanIndex<Phase>;
  private readonly byName: ReadonlyMap<string, Server>;

  constructor(
    private readonly store: EventStore,
    readonly servers: readonly Server[],
    phases: Phase[],
  ) {
    this.byName = new Map(servers.map((server) => [server.name, server]));
    this.phases = new SpanIndex(phases.filter(({ start }) => !Number.isNaN(start)).sort((a, b) => a.start - b.start));
  }

  get hasLandmarks(): boolean {
    return this.phases.all.length > 0;
  }

  serverAt(row: Row): Server | undefined {
    return this.byName.get(serverOf(this.store.traits(row).input));
  }

  /**
   * Whether trouble lies within a shutdown or a start: of the program that logged `row`, of the component that it
   * blames, or of one that all depend on. After a start it must begin early and end within the grace.
   */
  excuses({ start, end }: TimeSpan, row: Row, grace: Micros, component?: string): 'start' | 'stop' | undefined {
    const own = this.serverAt(row);
    const onset = grace >= PODS_START ? grace / 3 : 8 * SECOND;
    const phase = this.phases.touching({ start: start - onset, end: start }).find((phase) => {
      const { server, endsInStart } = phase;
      const isFelt = server === own || server.component === component || FELT_BY_ALL.includes(server.component);
      return isFelt && end <= phase.end + (endsInStart ? grace : 0);
    });
    return phase && (phase.endsInStart ? 'start' : 'stop');
  }

  /** The first of the rows, which are in order of time, at or after a time. */
  next(rows: Rows, time: Micros): Row | undefined {
    return rows[indexAtTime(this.store, rows, time)];
  }

  /** Those of the rows from one time to another. */
  between(rows: Rows, start: Micros, end: Micros): Rows {
    return rows.subarray(indexAtTime(this.store, rows, start), indexAtTime(this.store, rows, end + 1));
  }
}

export function indexAtTime(store: EventStore, rows: Rows, time: Micros): number {
  let [low, high] = [0, rows.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (store.time(rows[middle]!) >= time) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** The groups cover the whole log: a filter may hide the first start, and the second is still a restart. */
export function* readLifecycle(store: EventStore, groups: readonly LineGroup[]): Task<Lifecycle> {
  const rowsOf = (some: readonly LineGroup[]): Task<Rows> => inTimeOrder(store, concatRows(some));
  const saying = (some: readonly LineGroup[], words: RegExp): LineGroup[] =>
    some.filter(({ pattern }) => words.test(pattern.template));
  const ofSystemd = saying(groups, ASKED_BY_SYSTEMD)
    .filter(({ component }) => component === 'systemd')
    .map((group) => ({ ...group, rows: group.rows.filter((row) => NAMES_A_UNIT.test(store.text(row))) }));
  const servers: Server[] = [];
  const phases: Phase[] = [];
  for (const [name, own] of groupBy(groups, ({ input }) => serverOf(input))) {
    if (own[0]!.component === 'minikube') continue;
    const { component, starts } = startsOf(store, own);
    const host = name.replace(/[^/]*$/, '');
    const asked = UNITS.includes(component) ? ofSystemd.filter(({ input }) => input.startsWith(host)) : [];
    const server: Server = {
      name,
      component,
      isBystander: own[0]!.isBystander,
      starts: yield* rowsOf(starts),
      stops: yield* rowsOf([...saying(own, STOPPING), ...asked]),
      exits: yield* rowsOf(own.filter(({ isExit, pattern }) => isExit && !STOPPING.test(pattern.template))),
    };
    servers.push(server);
    addPhases(store, server, yield* rowsOf(saying(own, WARMING)), phases);
    yield;
  }
  return new Lifecycle(store, servers, phases);
}

/** k3s runs several programs in one process, and each announces itself. Only one of them is counted. */
function startsOf(store: EventStore, groups: readonly LineGroup[]): { component: string; starts: LineGroup[] } {
  const components = new Set(groups.map(({ component }) => component));
  const component = components.has('k3s') ? 'k3s' : components.size === 1 ? groups[0]!.component : '';
  for (const [words, program, source] of STARTS) {
    const starts = groups
      .filter(({ pattern }) => words.test(pattern.template))
      .map((group) =>
        source ? { ...group, rows: group.rows.filter((row) => store.traits(row).source === source) } : group,
      )
      .filter(({ rows }) => rows.length > 0);
    const first = starts.find((group) => group.component === 'apiserver') ?? starts[0];
    if (!first) continue;
    return {
      component: component || first.component || (program ?? ''),
      starts: starts.filter((group) => group.component === first.component),
    };
  }
  return { component, starts: [] };
}

function addPhases(store: EventStore, server: Server, warming: Rows, phases: Phase[]): void {
  const { starts, exits } = server;
  const nextTime = (rows: Rows, time: Micros): Micros => {
    const row = rows[indexAtTime(store, rows, time)];
    return row === undefined ? Infinity : store.time(row);
  };
  const addStarts = (rows: Rows, lead: Micros): void => {
    for (const row of rows) {
      const time = store.time(row);
      const lives = Math.min(nextTime(starts, time + SECOND), nextTime(exits, time)) - time;
      // What came before a death is no part of the start after it.
      const death = exits[indexAtTime(store, exits, time) - 1];
      const start = Math.max(time - lead, death === undefined ? -Infinity : store.time(death) + 1);
      if (lives >= SHORTEST_RUN) phases.push({ server, start, end: time, endsInStart: true });
    }
  };
  addStarts(starts, LEAD);
  addStarts(warming, WARMING_LEAD);
  for (const { start, end } of shutdownsOf(store, server)) {
    const back = Math.min(nextTime(starts, end), nextTime(warming, end));
    const endsInStart = back - end <= LONGEST_RESTART;
    // A program that dies of an error also prints that it stops listening.
    if (nextTime(exits, start - LEAD) <= start) continue;
    phases.push({ server, start: start - LEAD, end: endsInStart ? back : end + LONGEST_SHUTDOWN_LULL, endsInStart });
  }
}

/** The lines of each orderly stop. */
export function shutdownsOf(store: EventStore, { starts, stops }: Server): (TimeSpan & { rows: Rows })[] {
  const shutdowns = [];
  for (let from = 0, to = 1; from < stops.length; from = to++) {
    const start = store.time(stops[from]!);
    const next = starts[indexAtTime(store, starts, start)];
    const limit = next === undefined ? Infinity : store.time(next);
    const goesOn = (at: number): boolean =>
      store.time(stops[at]!) < limit && store.time(stops[at]!) - store.time(stops[at - 1]!) <= LONGEST_SHUTDOWN_LULL;
    while (to < stops.length && goesOn(to)) to++;
    shutdowns.push({ start, end: store.time(stops[to - 1]!), rows: stops.subarray(from, to) });
  }
  return shutdowns;
}
