import type { Derived } from './derived';

/** A key waits for at most one slice. */
const SLICE_MS = 1;

/** Gives short turns to results that are due, most urgent first, and sleeps when none is. */
export class Scheduler {
  private cancelWakeUp: (() => void) | undefined;
  private stopped = false;

  constructor(
    private readonly byUrgency: readonly Derived<unknown>[],
    private readonly onResult: () => void,
  ) {}

  /** Works at once, so that the frame after a key can already show a quick result. */
  work(): void {
    const deadline = performance.now() + SLICE_MS;
    for (let now = performance.now(); now < deadline && !this.stopped; now = performance.now()) {
      const due = this.byUrgency.find(({ dueAt }) => dueAt <= now);
      if (due === undefined) break;
      if (due.step()) this.onResult();
    }
    this.wake();
  }

  /** To be called when the wishes have changed. */
  wake(): void {
    this.cancelWakeUp?.();
    const wait = Math.min(...this.byUrgency.map(({ dueAt }) => dueAt)) - performance.now();
    if (this.stopped || wait === Infinity) return;
    if (wait <= 0) {
      const immediate = setImmediate(() => this.work());
      this.cancelWakeUp = () => clearImmediate(immediate);
    } else {
      const timer = setTimeout(() => this.work(), wait);
      this.cancelWakeUp = () => clearTimeout(timer);
    }
  }

  stop(): void {
    this.stopped = true;
    this.cancelWakeUp?.();
  }
}
