import { attribute } from '../../analysis/traces/attribution';
import type { Row } from '../../model/rows';
import { hasTerm, toggleTerm } from '../../query/edit';
import type { Key } from '../../terminal/keys';
import type { Terminal } from '../../terminal/terminal';
import { ASCII_GLYPHS, UNICODE_GLYPHS } from '../../text/glyphs';
import { hasEnded } from '../../workspace/load';
import { createWorkspace, type Workspace } from '../../workspace/workspace';
import { Results } from '../computation';
import { pinsFrom } from '../features/fields/pins';
import { startOnEvidence } from '../features/incidents/state';
import { locateMarksJob, watchCaseFile } from '../features/marks/case-file';
import { watchLoad } from '../features/notices/state';
import { watchRuns } from '../features/runs/state';
import { HIDE_CONFIGURED, mistakeIn, namedQueries, selectionJob, vocabularyJob } from '../features/search/state';
import { areaOf, matchingRows, type Context, type Launch, type Scene, type ShownEvent, type Watcher } from '../scene';
import {
  AT_END,
  initialState,
  refuse,
  STAY_AT_END,
  topScreen,
  type Change,
  type Message,
  type Shell,
  type State,
} from '../state';
import { baselinePatternsJob } from '../widgets/event-row';
import { bottomRows, type Frame } from './app';
import { KeyQueue } from './key-queue';
import { bindingFor, handleKey, KEY_SECTIONS, KEYS_WITHOUT_RESULTS, promptOf, viewOf } from './keymap';

/** While a log streams in, a frame that no key asked for waits this long, and so covers many changes. */
const STREAMING_FRAME_MS = 250;

/** Several tall screens' worth. */
const CACHED_EVENTS = 400;

type Display = Pick<Terminal, 'columns' | 'rows' | 'unicode'> & Shell['display'];

function startingState({ query: given, config, caseFile, load }: Launch): State {
  // Only a case file's query can have a mistake that the command has not refused.
  const mistake = mistakeIn(given);
  const query = mistake ? '' : given;
  const hides = config.hide.length > 0 && !hasTerm(query, HIDE_CONFIGURED);
  return {
    ...initialState(hides ? toggleTerm(query, HIDE_CONFIGURED) : query),
    ...(caseFile && { pinned: pinsFrom(caseFile.contents) }),
    ...(load.following && STAY_AT_END),
    ...(mistake && refuse(`The query ${given} is not applied. ${mistake.message}`)),
  };
}

/** Joins the state, the log and the display: keys in, frames out. */
export class Explorer implements Shell {
  /** Resolves, with the state's exit message, when the user has quit and any export has been written. */
  readonly finished: Promise<Message | undefined>;
  private state: State;
  private readonly workspace: Workspace;
  private readonly baseline: Workspace | undefined;
  private readonly watchers: readonly Watcher[];
  private readonly results = new Results<Context>(() => this.refresh());
  private readonly queue = new KeyQueue({
    isReady: (key) => this.isReadyFor(key),
    handle: (key) => this.handle(key),
    afterKeys: () => this.paint(),
  });
  /** The events on screen, decoded once rather than in every frame. */
  private readonly events = new Map<Row, ShownEvent>();
  private eventsRevision = '';
  private later: Promise<unknown> | undefined;
  private work: { readonly done: Promise<void>; readonly controller: AbortController } | undefined;
  private frameTimer: NodeJS.Timeout | undefined;
  private hasShownEvents = false;
  private hasHadKey = false;
  private hasQuit = false;
  private onQuit!: () => void;

  constructor(
    private readonly launch: Launch,
    readonly display: Display,
    private readonly show: (frame: Frame) => void,
  ) {
    const { load, baseline, config, caseFile } = launch;
    this.state = startingState(launch);
    const options = { queries: namedQueries(config), rules: config.rules };
    this.workspace = createWorkspace(load.store, { ...options, autoFuzzy: true });
    this.baseline = baseline && createWorkspace(baseline.store, options);
    this.watchers = [watchLoad(), watchRuns(), startOnEvidence, ...(caseFile ? [watchCaseFile(caseFile)] : [])];
    const subscriptions = [load, baseline].map((each) => each?.subscribe(() => this.onNews()));
    this.finished = new Promise<void>((resolve) => (this.onQuit = resolve)).then(async () => {
      await this.work?.done;
      await this.later;
      this.hasQuit = true;
      for (const unsubscribe of subscriptions) unsubscribe?.();
      this.results.stop();
      this.queue.clear();
      clearTimeout(this.frameTimer);
      return this.state.exitMessage;
    });
    this.apply({});
    this.onNews();
  }

  /** No key is waiting, and nothing is being worked out or written. */
  get isIdle(): boolean {
    return this.queue.isEmpty && !this.work && this.results.dueAt === Infinity;
  }

  press(keys: readonly Key[]): void {
    this.hasHadKey = true;
    this.queue.add(keys);
  }

  resize(): void {
    this.apply({});
    this.paint();
  }

  frame(): Frame {
    // Neither the selected event nor the bottom rows depend on the body's height, which they decide.
    const draft = this.draftScene();
    const chosen = { ...draft, selected: draft.view.selected?.(draft) };
    const bottom = bottomRows(chosen);
    return { scene: { ...chosen, bodyHeight: Math.max(0, draft.rows - 1 - bottom.length) }, bottom };
  }

  apply(change: Change): void {
    this.change(change);
    this.update();
    // A quick result makes it into this key's frame. Work that the key did not ask for waits until after it.
    if (this.isSettled()) this.results.schedule();
    else this.results.work();
  }

  applyLater(change: Promise<Change>): void {
    const done = change.then((later) => {
      this.change(later);
      this.onNews();
    });
    this.later = Promise.all([this.later, done]);
  }

  startWork(work: (signal: AbortSignal) => Promise<Change>): void {
    const controller = new AbortController();
    const done = work(controller.signal).then((change) => {
      this.work = undefined;
      this.apply(change);
      this.refresh();
    });
    this.work = { done, controller };
  }

  cancelWork(): void {
    this.work?.controller.abort();
  }

  quit(): void {
    this.queue.clear();
    this.onQuit();
  }

  private change({ effect, ...change }: Change): void {
    const leavesEnd = this.state.cursor === AT_END && (change.cursor ?? AT_END) !== AT_END;
    const paused = leavesEnd && { pausedAt: this.results.of(selectionJob).value?.endRow };
    this.state = { ...this.state, ...change, ...paused };
    effect?.(this);
  }

  private draftScene(): Scene {
    const { state, launch, workspace, baseline, results, eventAt } = this;
    const { columns, rows, unicode } = this.display;
    return {
      state,
      launch,
      workspace,
      baseline,
      results,
      eventAt,
      columns,
      rows,
      load: launch.load,
      view: viewOf(state),
      store: workspace.store,
      selection: results.of(selectionJob),
      keySections: KEY_SECTIONS,
      glyphs: unicode ? UNICODE_GLYPHS : ASCII_GLYPHS,
      isBusy: this.work !== undefined,
      bodyHeight: rows,
      selected: undefined,
    };
  }

  private readonly eventAt = (row: Row): ShownEvent => {
    const { store } = this.workspace;
    // An event changes when its time is corrected, when it grows, and when its text is lost, which gives a notice.
    const revision = `${store.timeRevision} ${this.launch.load.notices.length}`;
    if (this.events.size > CACHED_EVENTS || this.eventsRevision !== revision) this.events.clear();
    this.eventsRevision = revision;
    if (!this.events.has(row)) {
      const event = store.event(row);
      this.events.set(row, event.trace ? { ...event, attribution: attribute(event.trace) } : event);
    }
    return this.events.get(row)!;
  };

  /** Lets the watchers act, and then asks for what the state shows and for nothing else. */
  private update(): void {
    if (this.hasQuit) return;
    for (const watch of this.watchers) {
      for (let change; (change = watch(this.draftScene(), this.hasHadKey));) this.change(change);
    }
    const { state, results } = this;
    const scene = this.draftScene();
    const shown = [...(promptOf(state)?.jobs ?? []), ...(viewOf(state).jobs ?? [])];
    results.mayRest = !hasEnded(scene.load) && scene.selection.value?.endRow !== 0;
    results.update([selectionJob, locateMarksJob, ...shown, baselinePatternsJob, vocabularyJob], scene);
    if (scene.store.firstRow > 0) results.dropUnused();
  }

  /** Whether a key pressed now would act on what the keys before it asked for. */
  private isSettled(): boolean {
    const scene = this.draftScene();
    const { selection } = scene;
    // The first matches are enough to move in the list, but the panes' counts come only with the last.
    const isInList = topScreen(this.state).view === 'events' && this.state.focus === 'events';
    if (selection.isPending) return isInList && selection.partial !== undefined;
    const { waitsFor } = areaOf(scene);
    return waitsFor === undefined || !this.results.of(waitsFor).isPending;
  }

  private isReadyFor(key: Key): boolean {
    if (this.work) return key.name === 'escape';
    const { waitsFor } = bindingFor(this.draftScene(), key.name) ?? {};
    if (waitsFor) return this.isSettled() && !this.results.of(waitsFor).isPending;
    return this.state.prompt !== undefined || KEYS_WITHOUT_RESULTS.has(key.name) || this.isSettled();
  }

  private handle(key: Key): void {
    if (this.work && key.name === 'escape' && !this.state.prompt) return this.cancelWork();
    if (!this.work) this.state = { ...this.state, message: undefined };
    this.apply(handleKey(this.frame().scene, key));
  }

  private paint(): void {
    clearTimeout(this.frameTimer);
    this.frameTimer = undefined;
    if (this.hasQuit) return;
    const frame = this.frame();
    this.hasShownEvents ||= matchingRows(frame.scene).length > 0;
    this.show(frame);
  }

  private onNews(): void {
    this.refresh();
    // The first events do not wait for another slice of loading.
    if (this.hasShownEvents) this.results.schedule();
    else this.results.work();
  }

  /** Something changed that no key asked for just now: the log grew, or a result is ready. */
  private refresh(): void {
    this.update();
    this.queue.retry();
    if (!this.hasShownEvents && matchingRows(this.draftScene()).length > 0) return this.paint();
    this.frameTimer ??= setTimeout(() => this.paint(), this.launch.load.state === 'done' ? 0 : STREAMING_FRAME_MS);
  }
}
