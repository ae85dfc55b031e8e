import type { Diff } from '../../analysis/diff';
import { findFindings, type Finding } from '../../analysis/diagnosis/findings';
import { countPatterns, type PatternCount } from '../../analysis/patterns/patterns';
import { groupRequests, type RequestGroup } from '../../analysis/requests/requests';
import type { Timeline } from '../../analysis/timeline';
import { indexAtOrAfter, NO_ROWS, rowRange, type Rows } from '../../model/rows';
import type { Task } from '../../model/task';
import type { Selection } from '../../query/searcher';
import { hasEnded } from '../../workspace/load';
import { createWorkspace, type Workspace } from '../../workspace/workspace';
import { memoizeLast } from '../memoize';
import type { Launch } from '../scene';
import type { State, ViewName } from '../state/state';
import { topScreen } from '../state/transitions';
import { showsTopFindings, timelineBuckets } from '../views/events-layout';
import { Derived, type Wish } from './derived';
import { planExport, type ExportPlan } from './export-plan';
import { foldRepeats, type Folded } from './fold-repeats';
import { diffOf, patternIdsOf, slowestOf, timelineOf } from './overviews';

/** Everything that the screens show which takes time to work out, kept in step with the state and the log. */
export class Results {
  readonly selection = new Derived<Selection>();
  readonly exportPlan = new Derived<ExportPlan>();
  readonly slowest = new Derived<Rows>();
  readonly timeline = new Derived<Timeline | undefined>();
  readonly findings = new Derived<Finding[]>();
  readonly patterns = new Derived<PatternCount[]>();
  readonly requests = new Derived<{ groups: RequestGroup[]; caveat?: string }>();
  readonly diff = new Derived<Diff>();
  readonly baselinePatterns = new Derived<ReadonlySet<string>>();
  private readonly folded = new Derived<Folded>();
  private readonly vocabulary = new Derived<void>();
  readonly byUrgency: readonly Derived<unknown>[] = [
    this.selection,
    this.folded,
    this.exportPlan,
    this.slowest,
    this.timeline,
    this.patterns,
    this.requests,
    this.diff,
    this.findings,
    this.baselinePatterns,
    this.vocabulary,
  ];
  private readonly baseline: Workspace | undefined;
  private firstHits: { readonly query: string; readonly rows: Rows } | undefined;
  private readonly allRows = memoizeLast(rowRange);

  constructor(
    private readonly launch: Launch,
    private readonly workspace: Workspace,
    private readonly onFirstHits: () => void,
  ) {
    this.baseline = launch.baseline && createWorkspace(launch.baseline.store);
  }

  /** The rows that the query matches, or the first of them while a slow search runs. */
  matches({ query }: State): Rows {
    const early = this.selection.isPending && this.firstHits?.query === query ? this.firstHits.rows : undefined;
    const rows = early ?? this.selection.value?.rows ?? NO_ROWS;
    const { firstRow } = this.workspace.store;
    return firstRow === 0 ? rows : rows.subarray(indexAtOrAfter(rows, firstRow));
  }

  /** The runs that the list shows in place of its events, if it is folded. */
  folds({ showsContext }: State): Folded | undefined {
    const folded = showsContext ? undefined : this.folded.current;
    const dropped = folded ? indexAtOrAfter(folded.rows, this.workspace.store.firstRow) : 0;
    return dropped === 0 ? folded : { rows: folded!.rows.subarray(dropped), counts: folded!.counts.subarray(dropped) };
  }

  /** The rows of the event list. */
  listed(state: State): Rows {
    const { firstRow, endRow } = this.workspace.store;
    if (state.showsContext) return this.allRows(firstRow, this.selection.value?.endRow ?? endRow);
    return this.folds(state)?.rows ?? this.matches(state);
  }

  /** Whether a key pressed now would act on what the keys before it asked for. */
  isSettled(state: State): boolean {
    const { view } = topScreen(state);
    if (this.selection.isPending) return view === 'events' && this.firstHits?.query === state.query;
    const { slowest, findings, patterns, requests, diff } = this;
    const events = state.focus === 'timeline' ? this.timeline : this.folded;
    const shown: Partial<Record<ViewName, Derived<unknown>>> = { events, slowest, findings, patterns, requests, diff };
    return !shown[view]?.isPending;
  }

  /** Asks for what the state shows, and for nothing else. */
  update(state: State, columns: number): void {
    const { workspace } = this;
    const { store, searcher, patterns } = workspace;
    const { load } = this.launch;
    const { query } = state;
    const isUrgent = hasEnded(load) || this.selection.value?.endRow === 0;
    const source = `${store.firstRow} ${store.endRow} ${store.timeRevision}`;
    const onPartial = (rows: Rows): void => {
      this.firstHits = { query, rows };
      this.onFirstHits();
    };
    if (this.firstHits?.query !== query) this.firstHits = undefined;
    this.selection.want({ question: query, source, isUrgent, compute: () => searcher.select(query, { onPartial }) });

    const selection = this.selection.current;
    const ofSelection = <Value>(
      isWanted: boolean,
      compute: (rows: Rows) => Task<Value>,
      options = '',
    ): Wish<Value> | undefined =>
      isWanted && selection
        ? {
            question: `${options} ${selection.text}`,
            source: selection,
            isUrgent,
            compute: () => compute(selection.rows),
          }
        : undefined;
    const shows = (view: ViewName): boolean => topScreen(state).view === view;
    const isOpen = (view: ViewName): boolean => state.screens.some((screen) => screen.view === view);
    // Reading every event's text would slow down a load that is about to end anyway.
    const hasCaughtUp = load.state !== 'loading' || load.totalBytes === undefined || load.bytesRead >= load.totalBytes;
    const buckets = timelineBuckets(columns);

    this.folded.want(ofSelection(state.foldsRepeats, (rows) => foldRepeats(store, patterns, rows)));
    this.exportPlan.want(ofSelection(state.prompt?.kind === 'export', () => planExport(workspace, query)));
    this.slowest.want(ofSelection(isOpen('slowest') || shows('event'), (rows) => slowestOf(store, rows, query)));
    this.timeline.want(
      ofSelection(
        shows('events'),
        () => timelineOf(workspace, selection!, buckets, state.isZoomed),
        `${buckets} ${state.isZoomed}`,
      ),
    );
    this.findings.want(
      ofSelection(shows('findings') || (hasCaughtUp && showsTopFindings(state, this.launch.query)), (rows) =>
        findFindings(store, patterns, rows),
      ),
    );
    this.patterns.want(ofSelection(shows('patterns'), (rows) => countPatterns(store, patterns, rows)));
    this.requests.want(
      ofSelection(shows('requests'), (rows) => groupRequests(store, rows, [state.requestsBy]), state.requestsBy),
    );
    this.vocabulary.want(
      hasCaughtUp ? { question: '', source, isUrgent, compute: () => searcher.buildVocabulary() } : undefined,
    );

    const baseline = this.launch.baseline && hasEnded(this.launch.baseline) ? this.baseline : undefined;
    this.baselinePatterns.want(
      baseline && { question: '', source: baseline, isUrgent, compute: () => patternIdsOf(baseline) },
    );
    this.diff.want(
      ofSelection(shows('diff') && baseline !== undefined, () => diffOf(baseline!, workspace, selection!)),
    );
  }
}
