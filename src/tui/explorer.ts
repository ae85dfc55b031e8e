import { ASCII_GLYPHS, UNICODE_GLYPHS } from '../text/glyphs';
import type { Load } from '../workspace/load';
import { createWorkspace, type Workspace } from '../workspace/workspace';
import type { Frame } from './components/app';
import { drawBottomLines } from './draw/bottom-lines';
import { handleKey } from './handle-key';
import { KeyQueue } from './key-queue';
import { KEY_SECTIONS } from './keymap';
import type { Launch, Scene } from './scene';
import { initialState, type Change, type Effect, type ExportPrompt, type Message, type State } from './state/state';
import type { Key } from './terminal/keys';
import type { Terminal } from './terminal/terminal';
import { viewOf } from './views';
import { EventCache } from './work/event-cache';
import { runExport } from './work/export-job';
import { Results } from './work/results';
import { Scheduler } from './work/scheduler';

/** A frame that no key asked for, such as progress, waits this long and so covers several changes. */
const BACKGROUND_FRAME_MS = 50;

/** The part of a terminal that the explorer needs. */
export type Display = Pick<Terminal, 'columns' | 'rows' | 'color' | 'unicode' | 'redraw' | 'suspend' | 'copy'>;

/** Joins the state, the log and the display: keys in, frames out. */
export class Explorer {
  /** Settles when the user quits and any export has been written. */
  readonly finished: Promise<void>;
  /** What the last export reported. */
  lastExport: Message | undefined;
  private state: State;
  private readonly load: Load;
  private readonly workspace: Workspace;
  private readonly results: Results;
  private readonly events: EventCache;
  private readonly scheduler: Scheduler;
  private readonly queue: KeyQueue;
  private readonly unsubscribe: () => void;
  private exporting: { readonly done: Promise<void>; readonly controller: AbortController } | undefined;
  private frameTimer: NodeJS.Timeout | undefined;
  private hasQuit = false;
  private finish!: (outcome: Promise<void> | undefined) => void;

  constructor(
    private readonly launch: Launch,
    private readonly display: Display,
    private readonly show: (frame: Frame) => void,
  ) {
    const load = (this.load = launch.load);
    this.finished = new Promise((resolve) => (this.finish = resolve));
    this.state = initialState(launch.query);
    this.workspace = createWorkspace(load.store, { autoFuzzy: true });
    this.events = new EventCache(load.store);
    this.results = new Results(load, this.workspace, () => this.refresh());
    this.scheduler = new Scheduler(this.results.byUrgency, () => this.refresh());
    this.queue = new KeyQueue({
      isReady: (key) => this.isReadyFor(key),
      handle: (key) => this.handle(key),
      afterKeys: () => this.paint(),
    });
    this.unsubscribe = load.subscribe(() => {
      this.refresh();
      this.scheduler.wake();
    });
    this.apply({});
    this.paint();
  }

  /** No key is waiting, and nothing is being worked out or written. */
  get isIdle(): boolean {
    return this.queue.isEmpty && !this.exporting && this.results.byUrgency.every(({ dueAt }) => dueAt === Infinity);
  }

  press(keys: readonly Key[]): void {
    this.queue.add(keys);
  }

  paint(): void {
    clearTimeout(this.frameTimer);
    this.frameTimer = undefined;
    if (!this.hasQuit) this.show(this.frame());
  }

  frame(): Frame {
    const { state, launch, load, workspace, results, events } = this;
    const { columns, rows, color, unicode } = this.display;
    const glyphs = unicode ? UNICODE_GLYPHS : ASCII_GLYPHS;
    const log = { launch, load, workspace, store: load.store, results, events, keySections: KEY_SECTIONS };
    // Neither the selected event nor the bottom lines depend on the body's height, which they decide.
    const draft: Scene = { ...log, state, glyphs, color, columns, rows, bodyHeight: rows, selected: undefined };
    const chosen = { ...draft, selected: viewOf(state).selected?.(draft) };
    const bottomLines = drawBottomLines(chosen);
    return { scene: { ...chosen, bodyHeight: Math.max(0, rows - 1 - bottomLines.length) }, bottomLines };
  }

  private isReadyFor(key: Key): boolean {
    if (this.exporting) return key.name === 'escape';
    const isTyping = this.state.prompt !== undefined && this.state.prompt.kind !== 'find';
    return isTyping || this.results.isSettled(this.state);
  }

  private handle(key: Key): void {
    if (this.hasQuit) return;
    if (this.exporting && key.name === 'escape') return this.exporting.controller.abort();
    this.state = { ...this.state, message: undefined };
    this.apply(handleKey(this.frame().scene, key));
  }

  private apply({ effect, ...change }: Change): void {
    this.state = { ...this.state, ...change };
    if (effect) this.perform(effect);
    this.results.update(this.state);
    this.scheduler.work();
  }

  /** Something changed that no key asked for just now: the log grew, or a result is ready. */
  private refresh(): void {
    this.results.update(this.state);
    this.queue.retry();
    this.frameTimer ??= setTimeout(() => this.paint(), this.load.state === 'done' ? 0 : BACKGROUND_FRAME_MS);
  }

  private perform(effect: Effect): void {
    switch (effect.kind) {
      case 'redraw':
        return this.display.redraw();
      case 'suspend':
        return this.display.suspend();
      case 'export':
        return this.startExport(effect.prompt);
      case 'interrupt':
        this.exporting?.controller.abort();
        return this.quit();
      case 'quit':
        return this.quit();
    }
  }

  private startExport(prompt: ExportPrompt): void {
    if (this.exporting) {
      this.state = {
        ...this.state,
        message: undefined,
        prompt: { ...prompt, problem: 'The last export is still being written.' },
      };
      return;
    }
    const controller = new AbortController();
    const done = runExport(this.frame().scene, prompt, controller.signal).then((change) => {
      this.exporting = undefined;
      if (change.message?.command) this.lastExport = change.message;
      this.apply(change);
      this.refresh();
    });
    this.exporting = { done, controller };
  }

  private quit(): void {
    const leave = (): void => {
      this.hasQuit = true;
      this.unsubscribe();
      this.scheduler.stop();
      this.queue.clear();
      clearTimeout(this.frameTimer);
    };
    this.finish(this.exporting ? this.exporting.done.then(leave) : void leave());
  }
}
