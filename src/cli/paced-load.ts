import type { EventStore } from '../store/event-store';
import { SEGMENT_ROWS } from '../store/segment';
import type { Load, LoadOptions } from '../workspace/load';

/** Few enough that some are dropped before the loader, seeing none go, judges the log too large to hold. */
const BATCH_ROWS = 3 * SEGMENT_ROWS;
const BATCH_BYTES = 8 * 1024 * 1024;
/** A live input that never falls silent is still passed on this often. */
const LIVE_BATCH_MS = 250;

/** A load that reads no further than its consumer has got. */
export class PacedLoad {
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
