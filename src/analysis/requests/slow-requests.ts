import type { Traits } from '../../model/event';
import type { Row, Rows } from '../../model/rows';
import type { Task } from '../../model/task';
import { MILLISECOND, type TimeSpan } from '../../model/time';
import type { EventStore } from '../../store/event-store';
import type { Segment } from '../../store/segment';
import { findRepeats } from './request-records';
import { segmentRuns } from '../segment-runs';
import { readSlowRecord, type SlowRecord, type StorageWait, type WebhookCall } from './slow-record';
import { sortedBy } from '../sorted-order';
import { SpanIndex, spanOf } from '../spans';

/** The apiserver's own threshold for printing a trace. */
export const SLOW_MS = 500;

export function hasLatency({ isTrace, isRequest, isLongRunning }: Traits): boolean {
  return (isTrace || isRequest) && !isLongRunning;
}

/** Selects the events that `findSlowRequests` reads. */
export const SLOW_TERMS = `is:request,trace -is:long-running duration>=${SLOW_MS}ms`;

/** A slow request, or a slow trace that belongs to none, with all the records that the log has of it. */
export interface SlowRequest extends Omit<SlowRecord, 'auditId' | 'traceId'> {
  readonly records: readonly SlowRecord[];
}

const DECODED_PER_PAUSE = 16;
const recordsBySegment = new WeakMap<Segment, { timeRevision: number; known: Map<Row, SlowRecord> }>();

export function* findSlowRequests(store: EventStore, rows: Rows): Task<SpanIndex<SlowRequest>> {
  const records = yield* readSlowRecords(store, rows);
  const requestRows = Uint32Array.from(records.filter(({ traits }) => traits.isRequest).map(({ row }) => row));
  const repeats = yield* findRepeats(store, requestRows);
  yield* linkPartsToRequests(records, repeats);
  const groups = new Map<Row, SlowRecord[]>();
  for (const [index, record] of records.entries()) {
    let row = record.row;
    while (repeats.has(row)) row = repeats.get(row)!;
    if (!groups.has(row)) groups.set(row, []);
    groups.get(row)![row === record.row ? 'unshift' : 'push'](record);
    if (index % 4096 === 0) yield;
  }
  const requests: SlowRequest[] = [];
  for (const group of groups.values()) if (requests.push(merge(group)) % 512 === 0) yield;
  return new SpanIndex(yield* sortedBy(requests, ({ start }) => start));
}

function* readSlowRecords(store: EventStore, rows: Rows): Task<SlowRecord[]> {
  const isWanted = store.allTraits.map(hasLatency);
  const records: SlowRecord[] = [];
  for (const run of segmentRuns(store, rows)) {
    const { durations, traitsIds, times, firstRow } = run.segment;
    const known = recordsOf(store, run.segment);
    for (let at = 0; at < run.rows.length; at++) {
      const row = run.rows[at]!;
      const index = row - firstRow;
      if (!(durations[index]! >= SLOW_MS) || !isWanted[traitsIds[index]!] || Number.isNaN(times[index])) continue;
      if (!known.has(row)) {
        if (known.size % DECODED_PER_PAUSE === 0) yield;
        if (!store.has(row)) break;
        known.set(row, readSlowRecord(store, row));
      }
      records.push(known.get(row)!);
    }
    yield;
  }
  return records;
}

function recordsOf({ timeRevision }: EventStore, segment: Segment): Map<Row, SlowRecord> {
  if (recordsBySegment.get(segment)?.timeRevision !== timeRevision)
    recordsBySegment.set(segment, { timeRevision, known: new Map() });
  return recordsBySegment.get(segment)!.known;
}

/** The etcd or webhook trace of a request is printed this many slow records before it, at most. */
const MOST_RECORDS_BETWEEN = 200;

/** Before Kubernetes 1.26, the etcd and webhook parts of a request are traces of their own. */
function* linkPartsToRequests(records: readonly SlowRecord[], repeats: Map<Row, Row>): Task<void> {
  for (const [index, part] of records.entries()) {
    if (part.traits.isRequest) continue;
    const request = requestAround(part, records.slice(index + 1, index + MOST_RECORDS_BETWEEN));
    if (request) repeats.set(part.row, request.row);
    if (index % 64 === 0) yield;
  }
}

export type LinkedTrace = TimeSpan & Pick<SlowRecord, 'traits' | 'auditId'>;

/** Start times are worked out from totals that can be cut to whole milliseconds. */
const CLOCK_SLACK = 5 * MILLISECOND;

/** The request trace that a separate etcd or webhook trace is a part of: the one that encloses it most tightly. */
export function requestAround<Request extends LinkedTrace>(
  part: LinkedTrace,
  traces: readonly Request[],
): Request | undefined {
  const isSame = (a: string, b: string): boolean => a === '' || b === '' || a === b;
  // The type in an etcd trace of a custom resource does not say which resource it is.
  const resource = part.traits.resource.startsWith('unstructured') ? '' : part.traits.resource;
  let best: Request | undefined;
  for (const trace of traces) {
    const { isRequest, isTrace, input } = trace.traits;
    if (!isRequest || !isTrace || input !== part.traits.input) continue;
    if (trace.start > part.start + CLOCK_SLACK || trace.end < part.end - CLOCK_SLACK) continue;
    if (part.auditId !== '' && trace.auditId === part.auditId) return trace;
    if (!isSame(part.auditId, trace.auditId) || !isSame(resource, trace.traits.resource)) continue;
    if (!best || trace.end - trace.start < best.end - best.start) best = trace;
  }
  return best;
}

/** `records` starts with the best record. The others may know better where the time went. */
function merge(records: readonly SlowRecord[]): SlowRequest {
  const waits = records.map((record) => record.storageWait);
  const storageWait: StorageWait = waits.includes('shown') ? 'shown' : waits.includes('no') ? 'no' : 'possible';
  const traced = records.filter(({ traits }) => traits.isTrace).flatMap((record) => record.webhooks);
  const webhooks: readonly WebhookCall[] = traced.length > 0 ? traced : records.flatMap((record) => record.webhooks);
  const { row, traits, durationMs, namespace, name, client, isProbe } = records[0]!;
  const { start, end } = spanOf(records);
  return { start, end, row, traits, durationMs, namespace, name, client, isProbe, storageWait, webhooks, records };
}
