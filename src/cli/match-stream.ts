import { UserError } from '../model/errors';
import type { Notice } from '../model/notice';
import type { Row, Rows } from '../model/rows';
import { runToEnd } from '../model/task';
import { needsWholeLog, parseQuery } from '../query/parse-query';
import type { Searcher } from '../query/searcher';
import type { EventStore } from '../store/event-store';
import type { Load } from '../workspace/load';
import { createWorkspace } from '../workspace/workspace';
import type { Invocation } from './command';
import { Context } from './context';
import { noteCorrections, whyEmpty } from './hints';
import { PacedLoad } from './paced-load';
import { inputsOf, open, refuseOutputAsInput } from './reading';

const LATE_TIMES =
  'The log gave away its year or its first time only after some events had been passed, so their times may be wrong. Use --year.';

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
