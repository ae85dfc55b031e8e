import type { Scene } from '../scene';
import type { Change, ExportPrompt, Message } from '../state/state';
import { runExport } from './export-job';

/** Keeps track of the one export that may be under way. */
export class ExportRunner {
  /** How the last export ended, to be repeated once the explorer's screen is gone. */
  lastReport: Message | undefined;
  private running: { readonly done: Promise<void>; readonly controller: AbortController } | undefined;

  constructor(private readonly onChange: (change: Change) => void) {}

  get isBusy(): boolean {
    return this.running !== undefined;
  }

  start(scene: Scene, prompt: ExportPrompt): void {
    if (this.running) {
      const problem = 'The last export is still being written.';
      return this.onChange({ message: undefined, prompt: { ...prompt, confirming: false, problem } });
    }
    const controller = new AbortController();
    const done = runExport(scene, prompt, controller.signal).then((change) => {
      this.running = undefined;
      const problem = change.prompt?.kind === 'export' ? change.prompt.problem : undefined;
      this.lastReport = change.message ?? { text: `Nothing was exported. ${problem ?? 'The file already exists.'}` };
      this.onChange(change);
    });
    this.running = { done, controller };
  }

  cancel(): void {
    this.running?.controller.abort();
  }

  async finish(): Promise<void> {
    await this.running?.done;
  }
}
