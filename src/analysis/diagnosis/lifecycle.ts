import type { Traits } from '../../model/event';
import type { Row, Rows } from '../../model/rows';
import type { Task } from '../../model/task';
import { SECOND, type TimeSpan } from '../../model/time';
import type { EventStore } from '../../store/event-store';
import { findHits, remembering, type Hit } from './hits';
import type { PatternIndex } from '../patterns/patterns';
import { sortedBy, groupBy } from '../collections';
import { SpanIndex, spanOf } from '../spans';
import { announcedVersion } from '../summary';

const STARTED = /^Version: \*/;
const SERVING = /^Serving securely on/;
const STOPPING =
  /^(Shutting down kubernetes service endpoint reconciler|Received signal .*terminat|\[graceful-termination\] (shutdown event|apiserver is exiting))/i;
const EXITING = /apiserver is exiting/;

const isLandmark = remembering(
  ({ template, severity }) =>
    severity === 'fatal' || [STARTED, SERVING, STOPPING].some((landmark) => landmark.test(template)),
);

/** A start, a stop, or a stop and the start after it. */
export interface Transition {
  /** The lines of an orderly shutdown. */
  readonly stopping: readonly Hit[];
  readonly crash?: Hit;
  readonly started?: Hit;
  readonly version?: string;
  readonly previousVersion?: string;
  /** Whether the same server had been running earlier in the log. */
  readonly isRestart: boolean;
  serving?: Hit;
}

export interface Lifecycle {
  readonly transitions: readonly Transition[];
  /** The hits with any repeats of them in the same time, which no query could tell from them. */
  withRepeats(hits: readonly Hit[]): Hit[];
  /** Whether the event's server was starting or stopping, when failed probes and dropped watches are to be expected. */
  isInTransition(event: TimeSpan & { readonly traits: Traits }): boolean;
}

/** The usual shutdown delay behind a load balancer is 70 seconds. */
const LONGEST_SHUTDOWN_LULL = 90 * SECOND;
const START_UP = 20 * SECOND;
const WARM_UP = 5 * SECOND;

/** `rows` should be the whole log: a filter may hide the first start, and the second is still a restart. */
export function* readLifecycle(store: EventStore, patterns: PatternIndex, rows: Rows): Task<Lifecycle> {
  const landmarks = (yield* findHits(store, patterns, rows, [isLandmark])).get(isLandmark)!;
  const transitions: Transition[][] = [];
  const phases = new Map<string, SpanIndex<TimeSpan>>();
  for (const [server, hits] of groupBy(landmarks, ({ traits }) => serverOf(traits))) {
    transitions.push(yield* transitionsOf(store, hits));
    phases.set(
      server,
      new SpanIndex(
        transitions
          .at(-1)!
          .flatMap(phasesOf)
          .sort((a, b) => a.start - b.start),
      ),
    );
  }
  const byTime = new SpanIndex(yield* sortedBy(landmarks, ({ start }) => start));
  const isRepeatOf = (a: Hit, b: Hit): boolean => a.pattern.id === b.pattern.id && a.traits.input === b.traits.input;
  return {
    transitions: transitions.flat(),
    withRepeats: (hits) => [
      ...new Set([
        ...hits,
        ...byTime.touching(spanOf(hits)).filter((other) => hits.some((hit) => isRepeatOf(hit, other))),
      ]),
    ],
    isInTransition: ({ end, traits }) => (phases.get(serverOf(traits))?.touching({ start: end, end }).length ?? 0) > 0,
  };
}

/** Each input is a server of its own, except that the kubelet numbers and rotates the files of one container. */
function serverOf({ input }: Traits): string {
  return input.replace(/(^|\/)\d+\.log(\.[\w.-]+)?$/, '$1');
}

function* transitionsOf(store: EventStore, landmarks: readonly Hit[]): Task<Transition[]> {
  const transitions: Transition[] = [];
  let stopping: Hit[] = [];
  let crash: Hit | undefined;
  let running: Transition | undefined;
  for (const hit of landmarks) {
    const { template, severity } = hit.pattern;
    if (severity === 'fatal') crash = hit;
    else if (SERVING.test(template)) {
      if (running && stopping.length === 0) running.serving ??= hit;
    } else if (STOPPING.test(template)) {
      const last = stopping.at(-1);
      if (last && (EXITING.test(last.pattern.template) || hit.end - last.end > LONGEST_SHUTDOWN_LULL)) {
        transitions.push({ stopping, isRestart: false });
        stopping = [];
      }
      stopping.push(hit);
    } else {
      const version = announcedVersion(store.event(hit.row).message);
      if (!version || (running && isOtherProgram(running, hit, version))) continue;
      // klog writes a line to several files, and someone may have joined them.
      if (hit.end === running?.started!.end) continue;
      const isRestart =
        running !== undefined || crash !== undefined || stopping.length > 0 || wasServingBefore(store, hit);
      running = { stopping, crash, started: hit, version, previousVersion: running?.version, isRestart };
      transitions.push(running);
      [stopping, crash] = [[], undefined];
      yield;
    }
  }
  return stopping.length > 0 ? [...transitions, { stopping, isRestart: false }] : transitions;
}

/** k3s runs several programs in one process, and each announces the same version from its own line of code. */
function isOtherProgram({ started, version }: Transition, { traits }: Hit, announced: string): boolean {
  return traits.source !== started!.traits.source || (announced === version && traits.line !== started!.traits.line);
}

const MOST_ROWS_BACK = 2000;
const LONGEST_PREAMBLE = 10 * SECOND;

/** For a log that begins in mid-run: a starting server prints only its flags before its version. */
function wasServingBefore(store: EventStore, started: Hit): boolean {
  return earlierRowsOf(store, started).some((row) => {
    const { isRequest, isTrace, format, source } = store.traits(row);
    const isOld = started.end - store.time(row) > LONGEST_PREAMBLE;
    return isRequest || isTrace || (isOld && source !== '' && format === started.traits.format);
  });
}

function earlierRowsOf(store: EventStore, { row, traits }: Hit): Row[] {
  const first = Math.max(store.firstRow, row - MOST_ROWS_BACK);
  const server = serverOf(traits);
  return Array.from({ length: row - first }, (_, index) => first + index).filter(
    (other) => serverOf(store.traits(other)) === server,
  );
}

function phasesOf({ stopping, started, serving }: Transition): TimeSpan[] {
  const phases: TimeSpan[] = [];
  if (stopping.length > 0) {
    const { start, end } = spanOf(stopping);
    const hasExited = EXITING.test(stopping.at(-1)!.pattern.template);
    phases.push({
      start,
      end: Math.min(started?.end ?? Infinity, end + (hasExited ? WARM_UP : LONGEST_SHUTDOWN_LULL)),
    });
  }
  if (started) phases.push({ start: started.start, end: serving ? serving.end + WARM_UP : started.end + START_UP });
  return phases;
}
