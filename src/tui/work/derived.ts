import { UserError } from '../../model/errors';
import type { Task } from '../../model/task';

/** While a log grows, a result is refreshed this rarely, and spends at most a fifth of the time on it. */
const SHORTEST_REST_MS = 100;
const REST_PER_WORK = 4;

export interface Wish<Value> {
  /** What was asked. A new question cancels the work in hand. */
  readonly question: string;
  /** What it was asked of. A newer source waits for the work in hand, so that a growing log still gets answers. */
  readonly source: unknown;
  /** Do not rest before taking up a newer source: it is the last, or the screen has nothing to show yet. */
  readonly isUrgent: boolean;
  readonly compute: () => Task<Value>;
}

/** A result that is worked out a little at a time. It keeps its last value until it has a better one. */
export class Derived<Value> {
  value: Value | undefined;
  /** Why the current question has no answer. */
  error: UserError | undefined;
  private wish: Wish<Value> | undefined;
  private answered: Wish<Value> | undefined;
  private running: { readonly wish: Wish<Value>; readonly task: Task<Value>; workMs: number } | undefined;
  private restUntil = 0;

  /** True until the current question has an answer, even a slightly old one. */
  get isPending(): boolean {
    return this.wish !== undefined && this.wish.question !== this.answered?.question;
  }

  /** The value, unless it answers an earlier question. */
  get current(): Value | undefined {
    return this.wish === undefined || this.isPending ? undefined : this.value;
  }

  /** When it next wants to work, on the clock of `performance.now()`. */
  get dueAt(): number {
    if (this.wish === undefined) return Infinity;
    if (this.running || this.isPending) return 0;
    if (this.error || this.wish.source === this.answered?.source) return Infinity;
    return this.wish.isUrgent ? 0 : this.restUntil;
  }

  want(wish: Wish<Value> | undefined): void {
    if (wish?.question !== this.wish?.question) this.running = undefined;
    if (this.error && wish?.question !== this.answered?.question) this.error = this.answered = undefined;
    this.wish = wish;
  }

  /** Works up to the task's next pause. Returns whether it has finished. */
  step(): boolean {
    const started = performance.now();
    const running = (this.running ??= { wish: this.wish!, task: this.wish!.compute(), workMs: 0 });
    try {
      const step = running.task.next();
      running.workMs += performance.now() - started;
      if (!step.done) return false;
      this.value = step.value;
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      this.error = error;
    }
    this.answered = running.wish;
    this.running = undefined;
    this.restUntil = performance.now() + Math.max(SHORTEST_REST_MS, running.workMs * REST_PER_WORK);
    return true;
  }
}
