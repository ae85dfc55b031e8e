import { UserError } from '../model/errors';
import type { Notice } from '../model/notice';
import type { Row, Rows } from '../model/rows';
import { runToEnd } from '../model/task';
import { needsWholeLog, parseQuery } from '../query/syntax/parse';
import type { Searcher } from '../query/searcher';
import type { EventStore } from '../store/event-store';
import { BLOCK_ROWS } from '../store/block';
import type { Load, LoadOptions } from '../workspace/load';
import { createWorkspace } from '../workspace/workspace';
import type { Invocation } from './command';
import { inputsOf, noteCorrections, open, refuseOutputAsInput, whyEmpty } from './reading';

const LATE_TIMES =
  'The log stated its year or its first time only after some events had been written, so their times may be wrong. Use --year.';

/** The events that a query selects, with their context, from a log that need not fit in memory. */
export class MatchStream {
  private constructor(
    private readonly invocation: Invocation,
    private paced: PacedLoad,
  ) {}

  static async open(invocation: Invocation): Promise<MatchStream> {
    return new MatchStream(invocation, await openPaced(invocation));
  }

  get paths(): readonly string[] {
    return this.paced.load.paths;
  }

  /** A batch's rows are dropped once the next is asked for. None is empty. */
  async *batches(query = this.invocation.options.query): AsyncGenerator<{ store: EventStore; rows: Rows }> {
    const { options, out } = this.invocation;
    const { load } = this.paced;
    const { store } = load;
    const { searcher } = createWorkspace(store);
    const context = new Context(options.context);
    const told = new Set<Notice>();
    let from: Row = 0;
    let timeRevision = 0;
    let hasMatched = false;
    let emptiedBy: string | undefined;

    const pauses = this.paced.pauses();
    for await (const state of pauses) {
      if (from === 0 && state !== 'done' && !canStream(query, store)) {
        if (this.canReadTwice(load)) return yield* this.batches(await this.survey(query, searcher, pauses));
        // A pipe is held to its end. A follow has none, so what is there now stands for the whole.
        if (!load.following || state !== 'waiting' || store.count === 0) continue;
        query = this.settle(query, searcher);
      }
      // A followed folder gains files, and reading one's own output would never end.
      if (load.following) refuseOutputAsInput(load, out);
      for (const notice of load.notices) {
        if (!told.has(notice)) out.note(notice.text);
        told.add(notice);
      }
      if (store.firstRow > from) throw new UserError('Events were dropped at the memory limit. Raise --max-memory.');
      if (from > 0 && store.timeRevision > timeRevision) out.note(LATE_TIMES);
      timeRevision = store.timeRevision;

      const selection = runToEnd(searcher.select(query, { from }));
      if (from === 0) noteCorrections(selection, out);
      from = selection.endRow;
      hasMatched ||= selection.rows.length > 0;
      emptiedBy = laterTerm(query, emptiedBy, selection.emptiedBy);
      const rows = context.around(selection.rows, from);
      if (rows.length > 0) yield { store, rows };
      if (state !== 'done') store.dropBefore(from - options.context);
    }
    if (!hasMatched) out.note(whyEmpty(load, searcher, emptiedBy ?? query));
  }

  close(): void {
    this.paced.load.close();
  }

  private canReadTwice({ totalBytes, following }: Load): boolean {
    return totalBytes !== undefined && !following && !inputsOf(this.invocation).includes('-');
  }

  /** Reads the rest of the log for its words and its last time, and opens it again. Returns a query that streams. */
  private async survey(query: string, searcher: Searcher, pauses: AsyncGenerator): Promise<string> {
    const { store } = this.paced.load;
    do {
      runToEnd(searcher.survey());
      store.dropBefore(store.endRow);
    } while (!(await pauses.next()).done);
    const settled = this.settle(query, searcher);
    this.close();
    this.paced = await openPaced(this.invocation, 'Reading again');
    return settled;
  }

  private settle(query: string, searcher: Searcher): string {
    const settled = runToEnd(searcher.settle(query));
    if (settled !== query) this.invocation.out.note(`Searching for ${settled}`);
    return settled;
  }
}

async function openPaced(invocation: Invocation, activity?: string): Promise<PacedLoad> {
  const follow = invocation.options.has('follow');
  // With a window, a load over the limit would quietly lose the context of the matches.
  const paced = await PacedLoad.open((pacing) => open(invocation, { follow, window: undefined, ...pacing }));
  invocation.out.progress.watch(paced.load, activity);
  return paced;
}

function canStream(query: string, store: EventStore): boolean {
  const start = store.count > 0 ? { time: store.time(store.firstRow), zone: store.zoneOffset } : undefined;
  return !needsWholeLog(parseQuery(query), start);
}

/** Over the whole log, the term that leaves nothing is the last one that any batch got as far as. */
function laterTerm(query: string, a: string | undefined, b: string | undefined): string | undefined {
  if (a === undefined || b === undefined) return a ?? b;
  return query.lastIndexOf(b) > query.lastIndexOf(a) ? b : a;
}

/** Small enough that rows are dropped before the loader refuses the log as too large to hold. */
const BATCH_ROWS = 3 * BLOCK_ROWS;
const BATCH_BYTES = 8 * 1024 * 1024;
/** A live input that never falls silent is still passed on this often. */
const LIVE_BATCH_MS = 250;

/** A load that reads no further than its consumer has got. */
class PacedLoad {
  load!: Load;
  private lastPause = { rows: 0, bytes: 0, time: performance.now() };
  private hasNews = false;
  private wakeConsumer: (() => void) | undefined;
  private resumeLoader: (() => void) | undefined;

  static async open(open: (options: Partial<LoadOptions>) => Promise<Load>): Promise<PacedLoad> {
    const paced = new PacedLoad();
    paced.load = await open({ onSlice: (store) => paced.onSlice(store) });
    paced.load.subscribe(() => paced.load.state !== 'loading' && paced.announce());
    return paced;
  }

  /** Stops after each batch, when a live input is caught up, and at the end. Gives the load's state at each stop. */
  async *pauses(): AsyncGenerator<Load['state']> {
    for (;;) {
      if (!this.hasNews) await new Promise<void>((resolve) => (this.wakeConsumer = resolve));
      this.hasNews = false;
      const { state, error } = this.load;
      const { endRow } = this.load.store;
      if (error) throw error;
      const resume = this.resumeLoader;
      this.resumeLoader = undefined;
      yield resume ? 'loading' : state;
      if (state === 'done') return;
      this.lastPause = { rows: endRow, bytes: this.load.store.byteSize, time: performance.now() };
      resume?.();
    }
  }

  private onSlice({ endRow, byteSize }: EventStore): Promise<void> | undefined {
    const { rows, bytes, time } = this.lastPause;
    const isLive = this.load.following || this.load.totalBytes === undefined;
    const isOverdue = isLive && performance.now() > time + LIVE_BATCH_MS;
    if (endRow < rows + BATCH_ROWS && byteSize < bytes + BATCH_BYTES && !isOverdue) return undefined;
    this.announce();
    return new Promise((resolve) => (this.resumeLoader = resolve));
  }

  private announce(): void {
    this.hasNews = true;
    this.wakeConsumer?.();
  }
}

/** Widens matches by their neighbours, giving each row once, even when the matches come in batches. */
export class Context {
  private nextRow: Row = 0;
  /** The last match's context ends here, which may be in a later batch. */
  private contextEnd: Row = 0;

  constructor(private readonly size: number) {}

  /** `endRow` is how far the search has looked. */
  around(matches: Rows, endRow: Row): Rows {
    if (this.size === 0) return matches;
    const rows: Row[] = [];
    const addUpToContextEnd = (): void => {
      while (this.nextRow < Math.min(endRow, this.contextEnd)) rows.push(this.nextRow++);
    };
    addUpToContextEnd();
    for (const match of matches) {
      this.nextRow = Math.max(this.nextRow, match - this.size);
      this.contextEnd = match + this.size + 1;
      addUpToContextEnd();
    }
    return Uint32Array.from(rows);
  }
}
