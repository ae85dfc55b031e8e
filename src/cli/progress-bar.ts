import type { Task } from '../model/task';
import type { Glyphs } from '../text/glyphs';
import { formatBytes, plural } from '../text/numbers';
import { truncate } from '../text/width';
import type { Load } from '../workspace/load';
import type { Host } from './host';

/** A quick command shows nothing. */
const FIRST_DRAW_MS = 500;
const REDRAW_MS = 200;
const BAR_CELLS = 20;

/** One line on standard error, if that is a terminal, which is gone before anything else is written. */
export class ProgressBar {
  private due: number;
  private isShown = false;

  constructor(
    private readonly host: Host,
    private readonly glyphs: Glyphs,
  ) {
    this.due = host.stderr.isTTY && host.env.TERM !== 'dumb' ? performance.now() + FIRST_DRAW_MS : Infinity;
  }

  watch(load: Load, activity = 'Reading'): void {
    load.subscribe(() => this.draw(() => `${activity} ${this.describe(load)}`));
  }

  run<Result>(activity: string, task: Task<Result>): Result {
    for (;;) {
      const step = task.next();
      if (step.done) return step.value;
      this.draw(() => `${activity}...`);
    }
  }

  clear(): void {
    if (this.isShown) this.host.stderr.write('\r\x1b[K');
    this.isShown = false;
  }

  stop(): void {
    this.clear();
    this.due = Infinity;
  }

  private describe({ bytesRead, totalBytes, following, store }: Load): string {
    const events = plural(store.endRow, 'event');
    if (!totalBytes || following) return `${formatBytes(bytesRead)}, ${events}`;
    const share = bytesRead / totalBytes;
    const bar = this.glyphs.barSolid.repeat(Math.floor(share * BAR_CELLS)).padEnd(BAR_CELLS, this.glyphs.barFaint);
    return `${bar} ${Math.floor(share * 100)}% of ${formatBytes(totalBytes)}, ${events}`;
  }

  private draw(text: () => string): void {
    if (this.due === Infinity || performance.now() < this.due) return;
    const { stderr } = this.host;
    stderr.write(`\r${truncate(text(), (stderr.columns || 80) - 1, this.glyphs.ellipsis)}\x1b[K`);
    this.isShown = true;
    this.due = performance.now() + REDRAW_MS;
  }
}
