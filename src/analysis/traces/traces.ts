import type { LogEvent, Traits } from '../../model/event';
import type { Row, Rows } from '../../model/rows';
import type { Task } from '../../model/task';
import { MILLISECOND, type Micros } from '../../model/time';
import type { EventStore } from '../../store/event-store';
import type { Segment } from '../../store/segment';
import { segmentRuns } from '../segment-runs';
import { sortedOrder } from '../sorted-order';

/** Slowest first. A long-running request's duration is a lifetime, so those are left out unless asked for. */
export function slowestTraces(store: EventStore, rows: Rows, { includeLongRunning = false } = {}): Task<Rows> {
  return slowestOf(store, rows, (traits) => traits.isTrace && (includeLongRunning || !traits.isLongRunning));
}

/** The same for every record of a request: access lines and audit events too. */
export function slowestRequests(store: EventStore, rows: Rows, { includeLongRunning = false } = {}): Task<Rows> {
  return slowestOf(store, rows, (traits) => traits.isRequest && (includeLongRunning || !traits.isLongRunning));
}

function* slowestOf(store: EventStore, rows: Rows, wants: (traits: Traits) => boolean): Task<Rows> {
  const isWanted = store.allTraits.map(wants);
  const found: Row[] = [];
  const keys: number[] = [];
  for (const run of segmentRuns(store, rows)) {
    const { traitsIds, durations, firstRow } = run.segment;
    for (let at = 0; at < run.rows.length; at++) {
      const index = run.rows[at]! - firstRow;
      if (!isWanted[traitsIds[index]!]) continue;
      found.push(firstRow + index);
      keys.push(-(durations[index] || 0));
    }
    yield;
  }
  const order = yield* sortedOrder(keys);
  return order.map((index) => found[index]!).filter((row) => store.has(row));
}

/** The traces that overlap an event in time, by their start. If the event is a trace, it is among them. */
export function tracesInFlight(store: EventStore, row: Row): Rows {
  const [start, end] = [store.startTime(row), store.time(row)];
  const found: Row[] = store.traits(row).isTrace ? [row] : [];
  for (const segment of store.segments) {
    const traces = tracesOf(store, segment);
    if (traces.earliestStart > end || traces.latestEnd < start) continue;
    for (const other of traces.rows) {
      if (other !== row && store.startTime(other) <= end && store.time(other) >= start) found.push(other);
    }
  }
  return Uint32Array.from(found.sort((a, b) => store.startTime(a) - store.startTime(b) || a - b));
}

interface SegmentTraces {
  readonly timeRevision: number;
  readonly rows: Row[];
  scanned: number;
  earliestStart: Micros;
  latestEnd: Micros;
}

const tracesBySegment = new WeakMap<Segment, SegmentTraces>();

/** Logs are not reliably in time order, so each segment remembers the time that its traces cover. */
function tracesOf(store: EventStore, segment: Segment): SegmentTraces {
  let traces = tracesBySegment.get(segment);
  if (traces?.timeRevision !== store.timeRevision) {
    traces = { timeRevision: store.timeRevision, rows: [], scanned: 0, earliestStart: Infinity, latestEnd: -Infinity };
    tracesBySegment.set(segment, traces);
  }
  const { allTraits } = store;
  const { traitsIds, times, durations, count } = segment;
  for (let index = traces.scanned; index < count; index++) {
    if (!allTraits[traitsIds[index]!]!.isTrace) continue;
    const start = times[index]! - Math.ceil((durations[index] || 0) * MILLISECOND);
    traces.rows.push(segment.firstRow + index);
    if (start < traces.earliestStart) traces.earliestStart = start;
    if (times[index]! > traces.latestEnd) traces.latestEnd = times[index]!;
  }
  traces.scanned = count;
  return traces;
}

export interface RequestDescription {
  /** `Patch`. For a trace that is not a request, its operation: `GuaranteedUpdate etcd3`. */
  readonly verb: string;
  /** `pods/web-0/status`, or else a path, a storage key or a webhook's name. */
  readonly target: string;
  /** `kubelet/v1.28.13`, or else an address. */
  readonly client: string;
}

/** What is unknown is an empty string. */
export function describeRequest(event: LogEvent): RequestDescription {
  // Through Kubernetes 1.15 a trace's name ends in its URL or type.
  const [operation, detail] = (event.trace?.operation ?? '').split(/:? (?=[/*])/);
  return {
    verb: operation || event.verb.charAt(0).toUpperCase() + event.verb.slice(1),
    target: targetOf(event) ?? detail ?? '',
    client: productOf(event.agent) || (event.client ?? ''),
  };
}

/** The first word of a user agent: the program and its version. */
export function productOf(agent = ''): string {
  return agent.split(' ', 1)[0]!;
}

function targetOf({ resource, name, subresource, uri, fields }: LogEvent): string | undefined {
  if (fields.has('webhook')) return fields.get('webhook');
  if (resource) return [resource, name, subresource].filter(Boolean).join('/');
  return uri?.split('?', 1)[0] ?? fields.get('key') ?? fields.get('type') ?? fields.get('name');
}
