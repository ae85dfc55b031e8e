import { attribute } from '../../analysis/traces/attribution';
import type { Row } from '../../model/rows';
import type { Key } from '../../terminal/keyboard';
import type { Terminal } from '../../terminal/terminal';
import { ASCII_GLYPHS, UNICODE_GLYPHS } from '../../text/glyphs';
import { hasEnded } from '../../workspace/load';
import { createWorkspace, type Workspace } from '../../workspace/workspace';
import { Results } from '../computation';
import { selectionJob, vocabularyJob } from '../features/search/state';
import { matchingRows, type Context, type Launch, type Scene, type ShownEvent } from '../scene';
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
import { areaOf, handleKey, KEY_SECTIONS, KEYS_WITHOUT_RESULTS, promptOf, viewOf } from './keymap';

/** While a log streams in, a frame that no key asked for waits this long, and so covers many changes. */
const STREAMING_FRAME_MS = 100;

/** Several tall screens' worth. */
const CACHED_EVENTS = 400;

type Display = Pick<Terminal, 'columns' | 'rows' | 'unicode'> & Shell['display'];

/** Joins the state, the log and the display: keys in, frames out. */
export class Explorer implements Shell {
  /** Resolves, with the state's exit message, when the user has quit and any export has been written. */
  readonly finished: Promise<Message | undefined>;
  private state: State;
  private readonly workspace: Workspace;
  private readonly baseline: Workspace | undefined;
  private readonly results = new Results<Context>(() => this.refresh());
  private readonly queue = new KeyQueue({
    isReady: (key) => this.isReadyFor(key),
    handle: (key) => this.handle(key),
    afterKeys: () => this.paint(),
  });
  /** The events on screen, decoded once rather than in every frame. */
  private readonly events = new Map<Row, ShownEvent>();
  private timeRevision = 0;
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
    const { load, baseline, query } = launch;
    this.state = initialState(query);
    this.workspace = createWorkspace(load.store, { autoFuzzy: true });
    this.baseline = baseline && createWorkspace(baseline.store);
    const subscriptions = [load, baseline].map((each) => each?.subscribe(() => this.onLoad()));
    this.finished = new Promise<void>((resolve) => (this.onQuit = resolve)).then(async () => {
      await this.work?.done;
      this.hasQuit = true;
      for (const unsubscribe of subscriptions) unsubscribe?.();
      this.results.stop();
      this.queue.clear();
      clearTimeout(this.frameTimer);
      return this.state.exitMessage;
    });
    this.apply(load.following ? STAY_AT_END : {});
    this.onLoad();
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
    const chosen = { ...draft, selected: viewOf(this.state).selected?.(draft) };
    const bottom = bottomRows(chosen);
    return { scene: { ...chosen, bodyHeight: Math.max(0, draft.rows - 1 - bottom.length) }, bottom };
  }

  apply({ effect, ...change }: Change): void {
    const leavesEnd = this.state.cursor === AT_END && (change.cursor ?? AT_END) !== AT_END;
    const paused = leavesEnd && { pausedAt: this.results.of(selectionJob).value?.endRow };
    this.state = { ...this.state, ...change, ...paused };
    effect?.(this);
    this.updateJobs();
    // A quick result makes it into this key's frame. Work that the key did not ask for waits until after it.
    if (this.isSettled()) this.results.schedule();
    else this.results.work();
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
    if (this.events.size > CACHED_EVENTS || this.timeRevision !== store.timeRevision) this.events.clear();
    this.timeRevision = store.timeRevision;
    if (!this.events.has(row)) {
      const event = store.event(row);
      this.events.set(row, event.trace ? { ...event, attribution: attribute(event.trace) } : event);
    }
    return this.events.get(row)!;
  };

  /** Asks for what the state shows, and for nothing else. */
  private updateJobs(): void {
    if (this.hasQuit) return;
    const { state, results } = this;
    const scene = this.draftScene();
    const shown = [...(promptOf(state)?.jobs ?? []), ...(viewOf(state).jobs ?? [])];
    results.mayRest = !hasEnded(scene.load) && scene.selection.value?.endRow !== 0;
    results.update([selectionJob, ...shown, baselinePatternsJob, vocabularyJob], scene);
    if (scene.store.firstRow > 0) results.dropUnused();
  }

  /** Whether a key pressed now would act on what the keys before it asked for. */
  private isSettled(): boolean {
    const scene = this.draftScene();
    const { selection } = scene;
    if (selection.isPending) return topScreen(this.state).view === 'events' && selection.partial !== undefined;
    const { waitsFor } = areaOf(scene);
    return waitsFor === undefined || !this.results.of(waitsFor).isPending;
  }

  private isReadyFor(key: Key): boolean {
    if (this.work) return key.name === 'escape';
    const prompt = promptOf(this.state);
    return (prompt && !prompt.needsResults) || KEYS_WITHOUT_RESULTS.has(key.name) || this.isSettled();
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

  private onLoad(): void {
    const { state, error } = this.launch.load;
    // A pipe that goes quiet without ending is a live log, and its newest events are the ones of interest.
    if (state === 'waiting' && !this.hasHadKey) this.state = { ...this.state, ...STAY_AT_END };
    if (error) this.state = { ...this.state, ...refuse(error.message) };
    this.refresh();
    this.results.schedule();
  }

  /** Something changed that no key asked for just now: the log grew, or a result is ready. */
  private refresh(): void {
    this.updateJobs();
    this.queue.retry();
    if (!this.hasShownEvents && matchingRows(this.draftScene()).length > 0) return this.paint();
    this.frameTimer ??= setTimeout(() => this.paint(), this.launch.load.state === 'done' ? 0 : STREAMING_FRAME_MS);
  }
}
