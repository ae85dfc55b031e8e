const STATUS_QUERY = '\x1b[5n';

/** A little more than a 64 kbit/s link with a 300 ms round trip holds: it stays busy, but no queue builds. */
const WINDOW_BYTES = 3000;
const BYTES_PER_QUERY = 500;
const SLOW_LINK_BYTES_PER_MS = 8;
const SLOW_LINK_QUEUE_MS = 150;
const LOST_REPLY_MS = 3000;
const FIRST_REPLY_MS = { remote: 1500, local: 200 };

/**
 * Keeps output from queuing up on a slow link. A write succeeds as soon as sshd has buffered it, and sshd buffers
 * minutes' worth of a slow link, so only the terminal can say what has arrived: output is followed by a status query,
 * and its reply acknowledges all that came before. A remote terminal that does not answer is taken to be on a slow link.
 */
export class FlowControl {
  /** Whether the terminal has ever answered a query. */
  answers = false;
  private sent = 0;
  private arrived = 0;
  private sentAtLastQuery = -Infinity;
  /** For each query not yet answered, the bytes sent up to it. */
  private queries: number[] = [];
  private lastQueryAt = 0;
  private slowLinkIdleAt = 0;
  private waiting: (() => void) | undefined;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly write: (text: string) => void,
    private readonly isRemote: boolean,
  ) {}

  /** Runs `action` once the link has room, which is usually at once. It replaces any action that is still waiting. */
  whenReady(action: () => void): void {
    this.waiting = action;
    this.proceed();
  }

  send(text: string): void {
    if (text === '') return;
    const bytes = Buffer.byteLength(text);
    this.sent += bytes;
    this.slowLinkIdleAt = Math.max(this.slowLinkIdleAt, performance.now()) + bytes / SLOW_LINK_BYTES_PER_MS;
    const mayAnswer = this.answers || this.sentAtLastQuery < 0;
    if (mayAnswer && this.sent - this.sentAtLastQuery >= BYTES_PER_QUERY) this.ask(text);
    else this.write(text);
  }

  ask(precedingText = ''): void {
    this.queries.push(this.sent);
    this.sentAtLastQuery = this.sent;
    this.lastQueryAt = performance.now();
    this.write(precedingText + STATUS_QUERY);
  }

  acknowledge(replies: number): void {
    this.answers = true;
    this.arrived = this.queries.splice(0, replies).at(-1) ?? this.arrived;
    this.proceed();
  }

  /** Drops what is waiting. Replies that are still on their way must be read, or the shell would get them as typing. */
  stop(): { replies: number; withinMs: number } {
    const waitMs = this.answers ? LOST_REPLY_MS : FIRST_REPLY_MS[this.isRemote ? 'remote' : 'local'];
    const owed = { replies: this.queries.length, withinMs: this.lastQueryAt + waitMs - performance.now() };
    clearTimeout(this.timer);
    this.waiting = undefined;
    this.forgetQueries();
    return owed;
  }

  private proceed(): void {
    clearTimeout(this.timer);
    const action = this.waiting;
    if (!action) return;
    const delayMs = this.delayMs();
    if (delayMs > 0) {
      this.timer = setTimeout(() => this.proceed(), delayMs);
    } else {
      // Still full means that replies were lost. Waiting on for them would put every later one out of step.
      if (this.isFull) this.forgetQueries();
      this.waiting = undefined;
      action();
    }
  }

  /** How long to hold output back if no reply comes meanwhile. */
  private delayMs(): number {
    const now = performance.now();
    if (!this.answers) return this.isRemote ? this.slowLinkIdleAt - now - SLOW_LINK_QUEUE_MS : 0;
    return this.isFull ? this.lastQueryAt + LOST_REPLY_MS - now : 0;
  }

  private get isFull(): boolean {
    return this.answers && this.queries.length > 0 && this.sent - this.arrived >= WINDOW_BYTES;
  }

  private forgetQueries(): void {
    this.queries = [];
    this.arrived = this.sent;
  }
}
