import { ASCII_GLYPHS, UNICODE_GLYPHS } from '../text/glyphs';
import { createWorkspace, type Workspace } from '../workspace/workspace';
import type { Frame } from './components/app';
import { drawBottomLines } from './draw/bottom-lines';
import { handleKey } from './handle-key';
import { KeyQueue } from './key-queue';
import { KEY_SECTIONS, KEYS_WITHOUT_RESULTS } from './keymap';
import { refuse } from './keys/binding';
import type { Launch, Scene } from './scene';
import { AT_END, initialState, type Change, type Effect, type Message, type State } from './state/state';
import { STAY_AT_END } from './state/transitions';
import type { Key } from '../terminal/keys';
import type { Terminal } from './terminal/terminal';
import { viewOf } from './views';
import { copyEvents } from './work/copy-events';
import { EventCache } from './work/event-cache';
import { ExportRunner } from './work/export-runner';
import { Results } from './work/results';
import { Scheduler } from './work/scheduler';

/** While a log streams in, a frame that no key asked for waits this long, and so covers many changes. */
const STREAMING_FRAME_MS = 100;

export type Display = Pick<Terminal, 'columns' | 'rows' | 'color' | 'unicode' | 'redraw' | 'suspend' | 'copy'>;

/** Joins the state, the log and the display: keys in, frames out. */
export class Explorer {
  /** Resolves, with the last export's report, when the user has quit and any export has been written. */
  readonly finished: Promise<Message | undefined>;
  private state: State;
  private readonly workspace: Workspace;
  private readonly results: Results;
  private readonly events: EventCache;
  private readonly scheduler: Scheduler;
  private readonly queue: KeyQueue;
  private readonly exports: ExportRunner;
  private frameTimer: NodeJS.Timeout | undefined;
  private hasShownEvents = false;
  private hasHadKey = false;
  private hasQuit = false;
  private quit!: () => void;

  constructor(
    private readonly launch: Launch,
    private readonly display: Display,
    private readonly show: (frame: Frame) => void,
  ) {
    const { load, baseline, query } = launch;
    this.state = initialState(query);
    this.workspace = createWorkspace(load.store, { autoFuzzy: true });
    this.events = new EventCache(load.store);
    this.results = new Results(launch, this.workspace, () => this.refresh());
    this.scheduler = new Scheduler(this.results.byUrgency, () => this.refresh());
    this.queue = new KeyQueue({
      isReady: (key) => this.isReadyFor(key),
      handle: (key) => this.handle(key),
      afterKeys: () => this.paint(),
    });
    this.exports = new ExportRunner((change) => {
      this.apply(change);
      this.refresh();
    });
    const subscriptions = [load, baseline].map((each) => each?.subscribe(() => this.onLoad()));
    this.finished = new Promise<void>((resolve) => (this.quit = resolve)).then(async () => {
      await this.exports.finish();
      this.hasQuit = true;
      for (const unsubscribe of subscriptions) unsubscribe?.();
      this.scheduler.stop();
      this.queue.clear();
      clearTimeout(this.frameTimer);
      return this.exports.lastReport;
    });
    this.apply(load.following ? STAY_AT_END : {});
    this.onLoad();
  }

  /** No key is waiting, and nothing is being worked out or written. */
  get isIdle(): boolean {
    const isWorking = this.results.byUrgency.some(({ dueAt }) => dueAt < Infinity);
    return this.queue.isEmpty && !this.exports.isBusy && !isWorking;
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
    const { state, launch, workspace, results, events } = this;
    const { columns, rows, color, unicode } = this.display;
    // Neither the selected event nor the bottom lines depend on the body's height, which they decide.
    const draft: Scene = {
      state,
      launch,
      load: launch.load,
      workspace,
      store: workspace.store,
      results,
      events,
      keySections: KEY_SECTIONS,
      glyphs: unicode ? UNICODE_GLYPHS : ASCII_GLYPHS,
      color,
      columns,
      rows,
      bodyHeight: rows,
      selected: undefined,
    };
    const chosen = { ...draft, selected: viewOf(state).selected?.(draft) };
    const bottomLines = drawBottomLines(chosen);
    return { scene: { ...chosen, bodyHeight: Math.max(0, rows - 1 - bottomLines.length) }, bottomLines };
  }

  private paint(): void {
    clearTimeout(this.frameTimer);
    this.frameTimer = undefined;
    if (this.hasQuit) return;
    this.hasShownEvents ||= this.results.matches(this.state).length > 0;
    this.show(this.frame());
  }

  private isReadyFor(key: Key): boolean {
    if (this.exports.isBusy) return key.name === 'escape';
    const isTyping = this.state.prompt !== undefined && this.state.prompt.kind !== 'find';
    return isTyping || KEYS_WITHOUT_RESULTS.has(key.name) || this.results.isSettled(this.state);
  }

  private handle(key: Key): void {
    if (this.exports.isBusy && key.name === 'escape' && !this.state.prompt) return this.exports.cancel();
    if (!this.exports.isBusy) this.state = { ...this.state, message: undefined };
    this.apply(handleKey(this.frame().scene, key));
  }

  private apply({ effect, ...change }: Change): void {
    const leavesEnd = this.state.cursor === AT_END && (change.cursor ?? AT_END) !== AT_END;
    this.state = { ...this.state, ...change, ...(leavesEnd && { pausedAt: this.results.selection.value?.endRow }) };
    if (effect) this.perform(effect);
    this.results.update(this.state, this.display.columns);
    // A quick result makes it into this key's frame. Work that the key did not ask for waits until after it.
    if (this.results.isSettled(this.state)) this.scheduler.wake();
    else this.scheduler.work();
  }

  private perform(effect: Effect): void {
    const { load } = this.launch;
    switch (effect.kind) {
      case 'redraw':
        return this.display.redraw();
      case 'suspend':
        return this.display.suspend();
      case 'follow':
        return load.setFollowing(effect.on);
      case 'copy':
        return this.apply(copyEvents(load.store, effect.rows, (text) => this.display.copy(text)));
      case 'export':
        return this.exports.start(this.frame().scene, effect.prompt);
      case 'interrupt':
        this.exports.cancel();
        return this.perform({ kind: 'quit' });
      case 'quit':
        this.queue.clear();
        return this.quit();
    }
  }

  private onLoad(): void {
    const { state, error } = this.launch.load;
    // A pipe that goes quiet without ending is a live log, and its newest events are the ones of interest.
    if (state === 'waiting' && !this.hasHadKey) this.state = { ...this.state, ...STAY_AT_END };
    if (error) this.state = { ...this.state, ...refuse(error.message) };
    this.refresh();
    this.scheduler.wake();
  }

  /** Something changed that no key asked for just now: the log grew, or a result is ready. */
  private refresh(): void {
    this.results.update(this.state, this.display.columns);
    this.queue.retry();
    if (!this.hasShownEvents && this.results.matches(this.state).length > 0) return this.paint();
    this.frameTimer ??= setTimeout(() => this.paint(), this.launch.load.state === 'done' ? 0 : STREAMING_FRAME_MS);
  }
}
