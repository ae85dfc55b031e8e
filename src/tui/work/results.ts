import { summarize, type Summary } from '../../analysis/summary';
import { slowestTraces } from '../../analysis/traces';
import { indexAtOrAfter, NO_ROWS, rowRange, type Rows } from '../../model/rows';
import type { Task } from '../../model/task';
import type { Selection } from '../../query/searcher';
import type { Load } from '../../workspace/load';
import type { Workspace } from '../../workspace/workspace';
import { memoizeLast } from '../memoize';
import type { State } from '../state/state';
import { Derived, type Wish } from './derived';
import { planExport, type ExportPlan } from './export-plan';

/** Everything that the screens show which takes time to work out, kept in step with the state and the log. */
export class Results {
  readonly selection = new Derived<Selection>();
  readonly exportPlan = new Derived<ExportPlan>();
  readonly slowest = new Derived<Rows>();
  readonly summary = new Derived<Summary>();
  private readonly vocabulary = new Derived<void>();
  readonly byUrgency: readonly Derived<unknown>[] = [
    this.selection,
    this.exportPlan,
    this.slowest,
    this.summary,
    this.vocabulary,
  ];
  private firstHits: { readonly query: string; readonly rows: Rows } | undefined;
  private readonly allRows = memoizeLast(rowRange);

  constructor(
    private readonly load: Load,
    private readonly workspace: Workspace,
    private readonly onFirstHits: () => void,
  ) {}

  /** The rows that the query matches, or the first of them while a slow search runs. */
  matches({ query }: State): Rows {
    const early = this.selection.isPending && this.firstHits?.query === query ? this.firstHits.rows : undefined;
    const rows = early ?? this.selection.value?.rows ?? NO_ROWS;
    const { firstRow } = this.load.store;
    return firstRow === 0 ? rows : rows.subarray(indexAtOrAfter(rows, firstRow));
  }

  /** The rows of the event list. */
  listed(state: State): Rows {
    const { firstRow, endRow } = this.load.store;
    return state.showsContext ? this.allRows(firstRow, this.selection.value?.endRow ?? endRow) : this.matches(state);
  }

  /** Whether a key pressed now would act on what the keys before it asked for. */
  isSettled(state: State): boolean {
    const { view } = state.screens.at(-1)!;
    if (this.selection.isPending) return view === 'events' && this.firstHits?.query === state.query;
    return !(view === 'slowest' && this.slowest.isPending);
  }

  update(state: State): void {
    const { store, searcher } = this.workspace;
    const { query, prompt } = state;
    const isFinal = this.load.state === 'done' || this.load.state === 'failed';
    const source = `${store.firstRow} ${store.endRow} ${store.timeRevision}`;
    const onPartial = (rows: Rows): void => {
      this.firstHits = { query, rows };
      this.onFirstHits();
    };
    if (this.firstHits?.query !== query) this.firstHits = undefined;
    this.selection.want({ question: query, source, isFinal, compute: () => searcher.select(query, { onPartial }) });

    const selection = this.selection.current;
    const ofSelection = <Value>(compute: (rows: Rows) => Task<Value>, options = ''): Wish<Value> | undefined =>
      selection && {
        question: `${options} ${selection.text}`,
        source: selection,
        isFinal,
        compute: () => compute(selection.rows),
      };

    this.slowest.want(ofSelection((rows) => this.slowestOf(rows, query)));
    this.summary.want(ofSelection((rows) => summarize(store, rows)));
    this.exportPlan.want(prompt?.kind === 'export' ? ofSelection(() => planExport(this.workspace, query)) : undefined);
    this.vocabulary.want(
      this.load.state === 'loading'
        ? undefined
        : { question: '', source, isFinal, compute: () => searcher.buildVocabulary() },
    );
  }

  /** A watch's length says nothing about slowness, so watches appear only when the query is after them. */
  private *slowestOf(rows: Rows, query: string): Task<Rows> {
    const { store } = this.workspace;
    const asksForThem = /(?<![-!])\b(is:\S*long-running|verb:\S*(watch|connect))/i.test(query);
    return yield* slowestTraces(store, rows, { includeLongRunning: asksForThem });
  }
}
