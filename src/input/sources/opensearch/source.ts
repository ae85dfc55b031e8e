import { UserError } from '../../../model/errors';
import { MILLISECOND } from '../../../model/time';
import { formatCount, plural } from '../../../text/numbers';
import type { Source, SourceContext, SourceInput } from '../../input';
import { originOf } from '../../layouts';
import { DEFAULT_WINDOW_MINUTES, LATE_DOCUMENT_MINUTES, MAX_DOCUMENTS } from '../../limits';
import { noticeOf, Outage, percentDone, sourceFailed } from '../../messages';
import { FetchedLog } from '../fetched-log';
import { OpenSearchClient, Unavailable, type Hit } from './client';
import { isUnorderedTrace, toLine, toLogText, type Line } from './documents';

const TIME_FIELD = '@timestamp';
const PAGE_SIZE = 2000;
const MINUTE_MS = 60_000;
const LATE_MS = LATE_DOCUMENT_MINUTES * MINUTE_MS;
/** Lines are held back until this much later ones have come, so that a page's end does not part a trace. */
const SETTLE_MS = 10;

/** A window of an OpenSearch index, as one input for each container. Times here are in milliseconds. */
export class OpenSearchSource implements Source {
  private readonly client: OpenSearchClient;
  private readonly since: number;
  private readonly until: number | undefined;
  private readonly logs = new Map<string, FetchedLog>();
  /** Those that are not yet inputs. */
  private readonly added: FetchedLog[] = [];
  /** The ids read in each recent second. When following, they show which documents were indexed late. */
  private readonly recent = new Map<number, Set<string>>();
  private newest: number;
  private documentsRead = 0;
  /** Up to here, the index has been checked for documents that came too late to be read. */
  private checkedUntil: number;
  private readonly outage: Outage;

  constructor(
    spelling: string,
    private readonly context: SourceContext,
  ) {
    this.client = new OpenSearchClient(spelling, context);
    this.outage = new Outage(this.client.index, context);
    const { since, until } = context.options.period ?? {};
    this.until = until === undefined ? undefined : Math.floor(until / MILLISECOND);
    this.since =
      since === undefined
        ? (this.until ?? Date.now()) - DEFAULT_WINDOW_MINUTES * MINUTE_MS
        : Math.floor(since / MILLISECOND);
    this.newest = this.checkedUntil = this.since;
  }

  async open(): Promise<SourceInput[]> {
    const { client, context } = this;
    const window = `from ${new Date(this.since).toISOString()} to ${this.until === undefined ? 'now' : new Date(this.until).toISOString()}`;
    context.progress(`Counting documents in ${client.index}`);
    const total = await this.count(this.until);
    if (total === 0 && !context.isFollowing()) {
      const where = context.options.where === undefined ? '' : ' that match --where';
      throw new UserError(
        `${client.name} has no documents${where} with a ${TIME_FIELD} ${window}. Go further back with --since, and give --tz if your times are not UTC.`,
      );
    }
    if (total > MAX_DOCUMENTS) {
      throw new UserError(
        `${client.name} has ${formatCount(total)} documents ${window}, and the limit is ${formatCount(MAX_DOCUMENTS)}. Narrow it with --since, --until or --where.`,
      );
    }
    const task = `Reading ${plural(total, 'document')} from ${client.index}`;
    const show = (): void => context.progress(percentDone(task, this.documentsRead, total));
    show();
    await this.read(this.since, show);
    const count = this.documentsRead;
    if (count < total) {
      const text = `${client.name} counted ${plural(total, 'document')} and gave ${formatCount(count)}. Open it again.`;
      context.notice(sourceFailed(text));
    }
    const text = `Read ${plural(count, 'document')} of ${client.name}, ${window}.`;
    if (context.options.period?.since === undefined) {
      const wayOut = 'Choose another window with --since and --until.';
      context.notice(noticeOf('window-assumed', `${text} ${wayOut}`, `${DEFAULT_WINDOW_MINUTES} minutes only`));
    } else context.notice(noticeOf('window-only', text, plural(count, 'document')));
    return this.added.splice(0).map((log) => log.toInput());
  }

  /** Asks for the number of documents in each recent second, and reads on from the first second that has gained some. */
  async poll(): Promise<SourceInput[]> {
    if ([...this.logs.values()].some(({ live }) => live.writableNeedDrain)) return [];
    try {
      const from = Math.max(this.since, this.oldestRecentSecond);
      if (from >= this.checkedUntil + MINUTE_MS) await this.checkForMissed(from);
      const seconds = { date_histogram: { field: TIME_FIELD, fixed_interval: '1s', min_doc_count: 1 } };
      const { aggregations } = await this.client.search({ query: this.query(from), size: 0, aggs: { seconds } });
      const grown = aggregations?.seconds.buckets.find(
        ({ key, doc_count }) => doc_count > (this.recent.get(key)?.size ?? 0),
      );
      if (grown) await this.read(Math.max(from, grown.key));
      this.outage.end();
    } catch (error) {
      if (!(error instanceof Unavailable)) throw error;
      this.outage.begin(error.message.slice(0, -1));
    }
    return this.added.splice(0).map((log) => log.toInput());
  }

  close(): void {
    this.client.close();
  }

  /** It is capped by the present, so that a node whose clock is ahead cannot move it. */
  private get oldestRecentSecond(): number {
    return secondOf(Math.min(this.newest, Date.now()) - LATE_MS);
  }

  /** A shipper that was down sends its backlog long after a follow has moved on. */
  private async checkForMissed(before: number): Promise<void> {
    let read = this.documentsRead;
    for (const [second, ids] of this.recent) if (second >= before) read -= ids.size;
    if ((await this.count(before - 1)) > read) {
      const text = `Some documents reached ${this.client.name} over ${LATE_DOCUMENT_MINUTES} minutes late, and are not shown. Open it again.`;
      this.context.notice(sourceFailed(text));
    }
    this.checkedUntil = before;
  }

  private async count(until: number | undefined): Promise<number> {
    const { hits } = await this.client.search({
      query: this.query(this.since, until),
      size: 0,
      track_total_hits: true,
    });
    return hits.total!.value;
  }

  private query(from: number, until = this.until): object {
    const { where } = this.context.options;
    const range = { range: { [TIME_FIELD]: { gte: from, lte: until, format: 'epoch_millis' } } };
    return { bool: { filter: where === undefined ? [range] : [range, { query_string: { query: where } }] } };
  }

  /**
   * Pages by time and sequence number, which needs no state on the server and is safe to retry. Two shards can give
   * one pair to two documents, so each page starts just before the last one's end, and repeats are dropped by their id.
   */
  private async read(from: number, onPage?: () => void): Promise<void> {
    const sort = [{ [TIME_FIELD]: { order: 'asc', numeric_type: 'date', unmapped_type: 'date' } }, { _seq_no: 'asc' }];
    let held: Line[] = [];
    try {
      for (let after: number[] | undefined; ;) {
        const body = { query: this.query(from), sort, size: PAGE_SIZE, search_after: after, track_total_hits: false };
        const { hits } = (await this.client.search(body)).hits;
        const lines = hits.filter((hit) => this.remember(hit)).map(toLine);
        held = held.concat(lines);
        this.documentsRead += lines.length;
        onPage?.();
        if (hits.length < PAGE_SIZE) return;
        const [millis, sequence] = hits.at(-1)!.sort;
        after = [millis, sequence - 1];
        this.write(held.splice(0, settledCount(held)));
        this.forgetBefore(secondOf(millis));
      }
    } finally {
      this.write(held);
      this.forgetBefore(Infinity);
    }
  }

  private forgetBefore(limit: number): void {
    const oldest = Math.min(limit, this.oldestRecentSecond);
    for (const second of this.recent.keys()) if (second < oldest) this.recent.delete(second);
  }

  /** Returns whether the document is new. */
  private remember({ _index, _id, sort: [millis] }: Hit): boolean {
    const ids = this.recent.get(secondOf(millis)) ?? new Set();
    const { size } = ids;
    this.recent.set(secondOf(millis), ids.add(`${_index}/${_id}`));
    this.newest = Math.max(this.newest, millis);
    return ids.size > size;
  }

  private write(lines: readonly Line[]): void {
    if (lines.some(isUnorderedTrace)) {
      const text = `${this.client.index} does not order the lines of one millisecond. A trace's steps are put in order by their clocks, and other messages of several lines may be split. Have the shipper keep log.offset or the runtime's time.`;
      this.context.notice(noticeOf('order-inferred', text, 'line order inferred'));
    }
    const byLog = new Map<FetchedLog, Line[]>();
    for (const line of lines) {
      const log = this.logOf(line);
      if (!byLog.has(log)) byLog.set(log, []);
      byLog.get(log)!.push(line);
    }
    for (const [log, own] of byLog) log.write(Buffer.from(toLogText(own)));
  }

  private logOf({ writer }: Line): FetchedLog {
    const { index } = this.client;
    const path = `${index}/${Object.values(writer).join('/')}`;
    if (!this.logs.has(path)) {
      const origin = originOf((writer.pod ?? writer.container ?? writer.unit) ? writer : { ...writer, unit: index });
      this.logs.set(path, new FetchedLog(path, origin, this.context.spool));
      this.added.push(this.logs.get(path)!);
    }
    return this.logs.get(path)!;
  }
}

function secondOf(millis: number): number {
  return Math.floor(millis / 1000) * 1000;
}

/** How many of the lines come before the last gap in time or, with no gap, before the last moment. */
function settledCount(lines: readonly Line[]): number {
  const gap = lines.findLastIndex((line, index) => index > 0 && line.millis - lines[index - 1]!.millis > SETTLE_MS);
  return gap > 0 ? gap : lines.findIndex(({ millis }) => millis >= lines.at(-1)!.millis - SETTLE_MS);
}
