import type { Key } from '../../terminal/keys';

/** A slow search must not freeze the keyboard. After this long, waiting keys act on what is on screen. */
const LONGEST_WAIT_MS = 500;

interface KeyHandler {
  isReady(key: Key): boolean;
  handle(key: Key): void;
  afterKeys(): void;
}

/**
 * Keys act in order, each on the result of the one before. Over a slow link `s` and Enter arrive together, and Enter
 * must open the slowest trace although the list was not ready when it came.
 */
export class KeyQueue {
  private waiting: Key[] = [];
  private deadline: NodeJS.Timeout | undefined;
  private nextTry: NodeJS.Immediate | undefined;

  constructor(private readonly handler: KeyHandler) {}

  get isEmpty(): boolean {
    return this.waiting.length === 0;
  }

  add(keys: readonly Key[]): void {
    this.waiting = this.waiting.concat(keys);
    this.drain(keys.some(({ name }) => name === 'ctrl-c'));
  }

  /** To be called when a result has come in. */
  retry(): void {
    if (this.waiting.length > 0) this.nextTry ??= setImmediate(() => this.drain(false));
  }

  clear(): void {
    this.waiting = [];
    this.stopTimers();
  }

  private drain(regardless: boolean): void {
    clearImmediate(this.nextTry);
    this.nextTry = undefined;
    let handled = false;
    while (this.waiting[0] && (regardless || this.handler.isReady(this.waiting[0]))) {
      this.stopTimers();
      this.handler.handle(this.waiting.shift()!);
      handled = true;
    }
    if (this.waiting.length > 0) this.deadline ??= setTimeout(() => this.drain(true), LONGEST_WAIT_MS);
    if (handled) this.handler.afterKeys();
  }

  private stopTimers(): void {
    clearTimeout(this.deadline);
    clearImmediate(this.nextTry);
    this.deadline = this.nextTry = undefined;
  }
}
