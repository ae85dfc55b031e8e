import type { Traits } from '../../model/event';
import type { Row, Rows } from '../../model/rows';
import type { Task } from '../../model/task';
import { MILLISECOND, type Micros } from '../../model/time';
import { hashOf } from '../../query/columns';
import { BLOCK_ROWS, type Block } from '../../store/block';
import { derivedColumn } from '../../store/block-cache';
import type { EventStore } from '../../store/event-store';
import { sortedBy } from '../collections';
import { isAudit } from '../patterns/template';

/** The ways in which a log records a request, best first: an access line covers the whole request, a trace only a part. */
const RECORD_KINDS = ['access', 'audit', 'trace'] as const;

type RecordKind = (typeof RECORD_KINDS)[number];

export function recordKindOf(traits: Traits): RecordKind {
  return traits.isTrace ? 'trace' : isAudit(traits) ? 'audit' : 'access';
}

/** The records of one request are written within this time of each other. */
const SAME_END = 250 * MILLISECOND;
const ROWS_PER_PAUSE = 512;

interface RequestRecord {
  readonly row: Row;
  readonly traits: Traits;
  readonly rank: number;
  readonly end: Micros;
  readonly durationMs: number;
  /** A hash of the audit id; 0 if the record has none. */
  readonly id: number;
  /** One bit for each rank of record that has been joined to this one. */
  joined: number;
}

/**
 * Maps each record of a request to the best record of the same request, where there is a better one among `rows`.
 * Records are matched by audit id, or, as before Kubernetes 1.22, by verb, resource and time if one of them has no id.
 */
export function* findRepeats(store: EventStore, rows: Rows): Task<Map<Row, Row>> {
  const repeats = new Map<Row, Row>();
  const byRank = yield* readRecords(store, rows);
  for (let rank = 1; rank < byRank.length; rank++) {
    let unmatched = byRank[rank]!;
    for (const better of byRank.slice(0, rank)) {
      if (unmatched.length === 0 || better.length === 0) continue;
      const open = better.filter((record) => !repeats.has(record.row));
      unmatched = yield* joinByTime(yield* joinById(unmatched, open, repeats), open, repeats);
    }
  }
  return repeats;
}

function* readRecords(store: EventStore, rows: Rows): Task<RequestRecord[][]> {
  const byRank = RECORD_KINDS.map((): RequestRecord[] => []);
  const ranks = store.allTraits.map((traits) => RECORD_KINDS.indexOf(recordKindOf(traits)));
  const shortestMs = RECORD_KINDS.map(() => Infinity);
  for (const run of store.scan(rows)) {
    const { traitsIds, durations, firstRow } = run.block;
    for (let at = 0; at < run.rows.length; at++) {
      const index = run.rows[at]! - firstRow;
      const rank = ranks[traitsIds[index]!]!;
      shortestMs[rank] = Math.min(shortestMs[rank]!, durations[index]! || 0);
    }
    yield;
  }
  const [, ...lesser] = shortestMs.filter(Number.isFinite);
  if (lesser.length === 0) return byRank;
  // Beside traces, which are all slow, this spares reading nearly every access line.
  const tooFastMs = Math.min(...lesser) - SAME_END / MILLISECOND;
  for (const { block, rows: some } of store.scan(rows)) {
    for (const row of some) {
      const index = row - block.firstRow;
      if (block.durations[index]! < tooFastMs) continue;
      const traitsId = block.traitsIds[index]!;
      const rank = ranks[traitsId]!;
      const [end, durationMs] = [block.times[index]!, block.durations[index]!];
      byRank[rank]!.push({
        row,
        traits: store.allTraits[traitsId]!,
        rank,
        end,
        durationMs,
        id: auditIdHash(store, block, row),
        joined: 0,
      });
      if (byRank[rank]!.length % ROWS_PER_PAUSE === 0) yield;
    }
    yield;
  }
  return byRank;
}

/** As an access line, a JSON record, a trace and the legacy audit format spell it. */
const AUDIT_ID = /(?:[ ",]audit-?ID"?[=:] ?"?|AUDIT: id=")([^"\s,]*)/i;
const auditIdHashes = derivedColumn(Float64Array, NaN);

/** Read from the text, at a fifth of the cost of parsing it. */
function auditIdHash(store: EventStore, block: Block, row: Row): number {
  const hashes = auditIdHashes.of(block);
  const index = row - block.firstRow;
  if (Number.isNaN(hashes[index])) hashes[index] = hashOf(AUDIT_ID.exec(store.textBytes(row))?.[1] ?? '');
  return hashes[index]!;
}

function join(record: RequestRecord, better: RequestRecord, repeats: Map<Row, Row>): void {
  better.joined |= 1 << record.rank;
  repeats.set(record.row, better.row);
}

/** A client may use one id twice, so each better record takes at most one of each other kind. Returns the rest. */
function* joinById(records: RequestRecord[], better: RequestRecord[], repeats: Map<Row, Row>): Task<RequestRecord[]> {
  const waiting = new Map<number, RequestRecord[]>();
  for (const [index, record] of records.entries()) {
    if (record.id !== 0 && !waiting.get(record.id)?.push(record)) waiting.set(record.id, [record]);
    if (index % BLOCK_ROWS === 0) yield;
  }
  for (const [index, candidate] of better.entries()) {
    const record = waiting.get(candidate.id)?.shift();
    if (record) join(record, candidate, repeats);
    if (index % BLOCK_ROWS === 0) yield;
  }
  return records.filter((record) => !repeats.has(record.row));
}

function* joinByTime(records: RequestRecord[], better: RequestRecord[], repeats: Map<Row, Row>): Task<RequestRecord[]> {
  if (records.length === 0) return records;
  const isAnyWithoutId = records.some((record) => record.id === 0);
  const candidates = yield* sortedBy(isAnyWithoutId ? better : better.filter(({ id }) => id === 0), ({ end }) => end);
  let from = 0;
  for (const [count, record] of (yield* sortedBy(records, ({ end }) => end)).entries()) {
    while (from < candidates.length && candidates[from]!.end < record.end - SAME_END) from++;
    const misfit = (other: RequestRecord): number =>
      Math.abs(other.end - record.end) + Math.abs(other.durationMs - record.durationMs) * MILLISECOND;
    let best: RequestRecord | undefined;
    for (let at = from; at < candidates.length && candidates[at]!.end <= record.end + SAME_END; at++) {
      const other = candidates[at]!;
      if (couldBeSame(record, other) && (!best || misfit(other) < misfit(best))) best = other;
    }
    if (best) join(record, best, repeats);
    if (count % ROWS_PER_PAUSE === 0) yield;
  }
  return records.filter((record) => !repeats.has(record.row));
}

function couldBeSame(record: RequestRecord, better: RequestRecord): boolean {
  return (
    (record.id === 0 || better.id === 0) &&
    (better.joined & (1 << record.rank)) === 0 &&
    record.traits.resource === better.traits.resource &&
    record.traits.verb === better.traits.verb &&
    (record.durationMs - better.durationMs) * MILLISECOND <= SAME_END
  );
}
