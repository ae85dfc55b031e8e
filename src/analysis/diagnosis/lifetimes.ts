// When each process began and how it ended. An exit is claimed only where a lifetime ends.

import type { Row } from '../../model/rows';
import { isAtLeast } from '../../model/severity';
import type { Task } from '../../model/task';
import { MINUTE, SECOND, type Micros } from '../../model/time';
import { groupBy } from '../collections';
import { componentNamed } from '../knowledge';
import type { LandmarkLine, Landmarks } from './landmarks';
import { lineOf } from './line';
import { isApplication, type Place } from './places';
import type { Log } from './signals';
import { readUnits } from './units';

export interface Lifetime {
  readonly place: Place;
  /** Absent if it began before the log did, or died before it could say so. */
  start?: Row;
  version?: string;
  /** The lines that say it has got going. */
  readonly ready: Row[];
  end?: End;
}

export interface End {
  how: 'stopped' | 'signalled' | 'failed' | 'vanished';
  /** The lines that show it, in order. For a process that vanished, the next start. */
  readonly rows: Row[];
  /** The last error before a failure, in any wording. */
  lastWords?: Row;
  /** What it printed last, if that has no header and so is only the last line of the event `lastWords`. */
  printed?: string;
  /** Only the supervisor shows that it failed, so its last error may be no reason. */
  isUnannounced?: boolean;
  /** As the supervisor saw it: `code=exited, status=1/FAILURE`. */
  status?: string;
  /** The supervisor asked for it. */
  isOrdered?: boolean;
  /** It vanished or was ordered to stop, and its host booted before it started again. */
  isReboot?: boolean;
}

interface Step extends LandmarkLine {
  /** For systemd's line, the row after which it belongs among the process's own. */
  readonly after?: Row;
}

/** Last words that name no cause, which must then lie in what came before. */
export const VAGUE =
  /deadline exceeded|timed out|time allotted|context canceled|signal: killed|exited(: <nil>)?$|stopped|leader ?election lost/i;

/** The usual shutdown delay behind a load balancer is 70 seconds. */
export const LONGEST_SHUTDOWN_LULL = 90 * SECOND;
/** A starting program prints its flags and warnings for at most this long before its version. */
const LONGEST_PREAMBLE = 30 * SECOND;
/** A dying program's last lines, its stack and its supervisor's line all come within this time. */
const DYING = 5 * SECOND;
const LONGEST_BOOT = 10 * MINUTE;
const BOOT = /^-- (Boot|Reboot) |\bLinux version \d/;
const MOST_TRAILING_LINES = 3;
const CLEAN_EXIT = /status=(0|143|15)\//;

/** What rules see of a failure. Empty if it left no words. */
export function lastLineOf({ store }: Log, { printed, lastWords }: End): string {
  return printed ?? (lastWords === undefined ? '' : lineOf(store.event(lastWords)));
}

/** Those of each place follow each other, oldest first. */
export function* readLifetimes(log: Log, landmarks: Landmarks): Task<Map<Place, Lifetime[]>> {
  const steps: Step[] = ['start', 'ready', 'stop', 'fatal', 'error']
    .flatMap(landmarks)
    .filter(({ place: { component } }) => component !== 'event' && componentNamed(component)?.role !== 'tool')
    // systemd's "Starting containerd" is not its own start.
    .filter(({ landmark, place }) => landmark.type !== 'start' || place.component !== 'systemd')
    .concat(readUnits(log, landmarks));
  const lifetimes = new Map<Place, Lifetime[]>();
  for (const own of groupBy(steps, ({ place }) => place.name).values()) {
    const tracker = new Tracker(log, own[0]!.place);
    for (const [at, step] of withoutIdleErrors(log, inOrderOfRuns(log, own)).entries()) {
      tracker.take(step);
      if (at % 64 === 0) yield;
    }
    lifetimes.set(own[0]!.place, tracker.finish());
  }
  return lifetimes;
}

/** The log's own order is finer than a journal's times, but a tool can print a container's runs in any order. */
function inOrderOfRuns({ store }: Log, steps: Step[]): Step[] {
  const runs: Step[][] = [];
  for (const step of steps.sort((a, b) => (a.after ?? a.row) - (b.after ?? b.row))) {
    const last = runs.at(-1)?.at(-1);
    if (last && !(store.time(last.row) - store.time(step.row) > DYING)) runs.at(-1)!.push(step);
    else runs.push([step]);
  }
  return runs.sort(([a], [b]) => store.time(a!.row) - store.time(b!.row)).flat();
}

/** `Error: …` or `[ALERT]` ends a process only if nothing follows but another attempt or a new start. */
function withoutIdleErrors({ store, places }: Log, steps: readonly Step[]): Step[] {
  // kubeadm and others quote the fatal lines of tools that they run, which write logfmt.
  const isDoubtful = (step?: Step): boolean =>
    step?.landmark.type === 'error' || (step?.landmark.type === 'fatal' && store.traits(step.row).format === 'logfmt');
  const kept: Step[] = [];
  for (const [at, step] of [...steps.entries()].reverse()) {
    // sshd and databases log such lines all day. A unit's exit is systemd's to tell, and a container's log holds one run.
    if (isDoubtful(step) && isApplication(step.place) && (!step.place.pod || isDoubtful(steps[at + 1]))) continue;
    const next = kept.at(-1);
    let [isLast, trailing] = [true, 0];
    for (const row of isDoubtful(step) ? places.walk(step.place, step.row, 1) : []) {
      const isNextStart =
        /start|ready/.test(next?.landmark.type ?? '') && store.time(next!.row) - store.time(row) < DYING;
      if ((next && row >= next.row) || isNextStart) break;
      isLast = ++trailing <= MOST_TRAILING_LINES && !(store.time(row) - store.time(step.row) > SECOND);
      if (!isLast) break;
    }
    if (isLast && next?.row !== step.row) kept.push(step);
  }
  return kept.reverse();
}

/** Follows one place through its steps. */
class Tracker {
  private readonly lifetimes: Lifetime[] = [];
  /** The lines of code that have announced the present start. Programs in one process each announce their own. */
  private announced = new Set<string>();

  constructor(
    private readonly log: Log,
    private readonly place: Place,
  ) {
    this.begin();
  }

  private get current(): Lifetime {
    return this.lifetimes.at(-1)!;
  }

  take(step: Step): void {
    const { row, landmark } = step;
    this.seeWhetherBack(row);
    if (landmark.type === 'start') this.start(step);
    else if (landmark.type === 'ready') (this.current.end ? this.begin() : this.current).ready.push(row);
    else if (landmark.type.endsWith('stop')) this.stop(step);
    else if (landmark.type === 'unit-exit') this.exit(step);
    else this.fail(row);
  }

  finish(): Lifetime[] {
    const { end } = this.current;
    // Its later lines may stand anywhere in the file.
    if (end && this.isBackBy(this.place.end, end)) this.begin();
    return this.lifetimes;
  }

  private begin(): Lifetime {
    this.announced = new Set();
    this.lifetimes.push({ place: this.place, ready: [] });
    return this.current;
  }

  private timeOf(row: Row): Micros {
    return this.log.store.time(row);
  }

  private start({ row, landmark, names: { version } }: Step): void {
    const { start, end, version: known } = this.current;
    const { source, line } = this.log.store.traits(row);
    const site = `${landmark.match} ${source}:${line}`;
    // klog writes a line to several files, and someone may have joined them.
    if (start !== undefined && this.timeOf(row) === this.timeOf(start)) return;
    const isInner = componentNamed(this.place.component)?.hosts && landmark.component !== this.place.component;
    // k3s starts its etcd twice, the first time only to read from it.
    if (isInner && landmark.component === 'etcd') return;
    const isAgain = this.announced.has(site) || (!isInner && known && version && known !== version);
    if (!end && (isAgain || (start === undefined && !isInner && this.wasServingBefore(row)))) {
      this.current.end = { how: 'vanished', rows: [row], isReboot: this.hasBootBefore(row) };
    }
    if (end?.isOrdered) end.isReboot = this.hasBootBefore(row);
    if (this.current.end) this.begin();
    this.announced.add(site);
    this.current.start ??= row;
    this.current.version ??= version;
    this.place.component ||= landmark.component ?? '';
  }

  /** For a log that begins in mid-run. */
  private wasServingBefore(start: Row): boolean {
    const { store, places } = this.log;
    const previousEnd = this.lifetimes.at(-2)?.end!.rows.at(-1) ?? -1;
    for (const row of places.walk(this.place, start, -1)) {
      if (row <= previousEnd || this.timeOf(row) > this.timeOf(start)) break;
      const { isRequest, source, format } = store.traits(row);
      const isOld = this.timeOf(start) - this.timeOf(row) > LONGEST_PREAMBLE;
      if (isRequest || (isOld && source !== '' && format === store.traits(start).format)) return true;
    }
    return false;
  }

  /** By the journal's banner or the kernel's first line. */
  private hasBootBefore(start: Row): boolean {
    const { store, places } = this.log;
    for (let row = start - 1; row > (this.current.start ?? store.firstRow); row--) {
      const isOwn =
        store.traits(row).format === 'banner'
          ? store.pathOf(store.traitsId(row)) === store.pathOf(store.traitsId(start))
          : places.at(row).component === 'kernel' && places.at(row).machine === this.place.machine;
      if (isOwn && BOOT.test(store.raw(row))) return true;
      if (this.timeOf(start) - this.timeOf(row) > LONGEST_BOOT) break;
    }
    return false;
  }

  private stop({ row, landmark, names }: Step): void {
    // A program that dies of an error also prints that it stops listening.
    if (this.current.end?.how === 'failed') return;
    const end = (this.current.end ??= { how: 'stopped', rows: [] });
    end.rows.push(row);
    if (landmark.type === 'unit-stop') end.isOrdered = true;
    else if (names.signal) end.how = 'signalled';
  }

  /** A program that logs long after it stopped has started again, though the log has lost that line. */
  private isBackBy(time: Micros, { how, rows }: End): boolean {
    const longest = how === 'failed' ? DYING : LONGEST_SHUTDOWN_LULL;
    return this.log.places.all.includes(this.place) && time - this.timeOf(rows.at(-1)!) > longest;
  }

  private seeWhetherBack(next: Row): void {
    const { end } = this.current;
    if (!end || !this.isBackBy(this.timeOf(next), end)) return;
    for (const row of this.log.places.walk(this.place, end.rows.at(-1)!, 1)) {
      if (row >= next || this.timeOf(next) - this.timeOf(row) < LONGEST_PREAMBLE) return;
      if (this.isBackBy(this.timeOf(row), end)) return void this.begin();
    }
  }

  private fail(row: Row): void {
    const { end } = this.current;
    if (end && !end.status && this.isPartOf(end, row)) end.rows.push(row);
    else (end ? this.begin() : this.current).end = { how: 'failed', rows: [row], lastWords: row };
  }

  private isPartOf({ how, rows }: End, fatal: Row): boolean {
    const { store, patterns } = this.log;
    // A leader that is asked to stop gives up its lease, and says so in a fatal line.
    if (how !== 'failed') return VAGUE.test(lineOf(store.event(fatal)));
    // A panic is logged and then dumped, and klog repeats a fatal line. Only a line with no time of its own is a new attempt.
    const since = this.timeOf(fatal) - this.timeOf(rows.at(-1)!);
    const isRepeat = rows.some((row) => patterns.patternIdAt(row) === patterns.patternIdAt(fatal));
    return isRepeat ? since === 0 && !store.traits(fatal).isUndated : !(since > DYING);
  }

  private exit({ row, after, names: { status } }: Step): void {
    const { end } = this.current;
    if (end && (!end.status || /timed out|timeout/.test(end.status))) {
      end.rows.push(row);
      end.status = end.status?.startsWith('Watchdog') ? end.status : status;
    } else if (CLEAN_EXIT.test(status!)) {
      if (!end) this.current.end = { how: 'stopped', rows: [row], status };
    } else {
      const words = this.wordsBefore(row, after!, Math.max(-1, ...(end?.rows ?? [])));
      const rows = words.lastWords === undefined ? [row] : [words.lastWords, row];
      (end ? this.begin() : this.current).end = { how: 'failed', rows, status, ...words };
    }
  }

  /** Text that is in no log format is what a program prints as it gives up. */
  private wordsBefore(exit: Row, after: Row, previousEnd: Row): Pick<End, 'lastWords' | 'printed' | 'isUnannounced'> {
    const { store, patterns, places } = this.log;
    let isLastLine = true;
    for (const row of places.walk(this.place, after + 1, -1)) {
      if (row <= previousEnd || this.timeOf(exit) - this.timeOf(row) > DYING) break;
      const { severity, format } = store.traits(row);
      const printed = isLastLine ? /(?:^|\n)(\S.*)$/.exec(store.event(row).message) : null;
      if (printed && (format === 'plain' || printed.index > 0)) return { lastWords: row, printed: printed[1] };
      if (isAtLeast(severity, 'error') && !patterns.isNoise(row)) return { lastWords: row, isUnannounced: true };
      isLastLine = false;
    }
    return {};
  }
}
