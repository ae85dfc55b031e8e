import type { Rows } from '../model/rows';
import type { Severity } from '../model/severity';
import type { Task } from '../model/task';
import type { Micros } from '../model/time';
import type { EventStore } from '../store/event-store';
import { segmentRuns } from './segment-runs';
import { Tally } from './tally';

/** Name to count, largest first. */
export type Counts = ReadonlyMap<string, number>;

export interface Summary {
  readonly events: number;
  readonly severity: Readonly<Record<Severity, number>>;
  readonly sources: Counts;
  readonly resources: Counts;
  readonly inputs: Counts;
  readonly first?: Micros;
  readonly last?: Micros;
  /** Long-running traces are included. */
  readonly traces: { readonly count: number; readonly slowestMs?: number; readonly resources: Counts };
  /** Records of requests. One request can have a trace, an access line and an audit event. */
  readonly requests: number;
}

/** Reads columns only, so it works on a store that keeps no text. */
export function* summarize(store: EventStore, rows: Rows): Task<Summary> {
  const { allTraits } = store;
  const countsByTraits = new Uint32Array(allTraits.length);
  const isTrace = Uint8Array.from(allTraits, (traits) => Number(traits.isTrace));
  let first = Infinity;
  let last = -Infinity;
  let slowestMs = -Infinity;
  for (const run of segmentRuns(store, rows)) {
    const { times, durations, traitsIds, firstRow } = run.segment;
    for (let at = 0; at < run.rows.length; at++) {
      const index = run.rows[at]! - firstRow;
      const id = traitsIds[index]!;
      const time = times[index]!;
      countsByTraits[id]!++;
      if (time < first) first = time;
      if (time > last) last = time;
      if (isTrace[id] && durations[index]! > slowestMs) slowestMs = durations[index]!;
    }
    yield;
  }

  const severity = { info: 0, warning: 0, error: 0, fatal: 0 };
  const [sources, resources, inputs, traceResources] = [new Tally(), new Tally(), new Tally(), new Tally()];
  let [events, traces, requests] = [0, 0, 0];
  countsByTraits.forEach((count, id) => {
    const traits = allTraits[id]!;
    events += count;
    severity[traits.severity] += count;
    sources.add(traits.source, count);
    resources.add(traits.resource, count);
    inputs.add(traits.input, count);
    if (traits.isRequest) requests += count;
    if (traits.isTrace) {
      traces += count;
      traceResources.add(traits.resource, count);
    }
  });
  return {
    events,
    severity,
    sources: new Map(sources.ranked()),
    resources: new Map(resources.ranked()),
    inputs: new Map(inputs.ranked()),
    first: ifFinite(first),
    last: ifFinite(last),
    traces: { count: traces, slowestMs: ifFinite(slowestMs), resources: new Map(traceResources.ranked()) },
    requests,
  };
}

function ifFinite(value: number): number | undefined {
  return Number.isFinite(value) ? value : undefined;
}

/** A server states its version after its flags, of which it has about two hundred. */
const VERSION_WITHIN_ROWS = 500;

/** The version that a program announces as it starts. `currentVersion: 1.31` in mid-message is something else. */
export function announcedVersion(message: string): string | undefined {
  return /^Version: (v\d[\w.+$:%-]*)/.exec(message)?.[1];
}

export function serverVersion(store: EventStore): string | undefined {
  const segment = store.segments[0];
  if (!segment) return undefined;
  const { starts, bytes } = segment.text;
  const head = bytes.subarray(0, starts[Math.min(segment.count, VERSION_WITHIN_ROWS)]);
  for (let index = 0, at = head.indexOf('Version: v'); at >= 0; at = head.indexOf('Version: v', starts[index + 1])) {
    while (starts[index + 1]! <= at) index++;
    const version = announcedVersion(store.event(segment.firstRow + index).message);
    if (version) return version;
  }
  return undefined;
}
