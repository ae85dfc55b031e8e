import { closeSync, constants, openSync, readSync } from 'node:fs';
import { isatty, ReadStream } from 'node:tty';
import { version } from '../../package.json';
import { CRASH_EXIT_CODE, ENDING_SIGNALS, UserError } from '../model/errors';
import { escapeControls } from '../text/escape';
import { STATUS_REPLY } from './keys';

/** Alternate screen, no cursor, no wrapping at the right edge, bracketed paste. The mouse stays the terminal's. */
const ENTER = '\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?2004h';
/** The prompt gets a clean last row first, for terminals that have no alternate screen. */
const LEAVE = '\x1b[m\x1b[999H\x1b[K\x1b[?2004l\x1b[?7h\x1b[?25h\x1b[?1049l';
const POLL_MS = 2;

/** The terminal as the operating system presents it: its modes, its size, and bytes in and out. */
export class Tty {
  private readonly input = openKeyboard();
  private readonly output = process.stdout;

  constructor(onInput: (text: string) => void, onHangUp: () => void) {
    this.input.setEncoding('utf8').on('data', onInput).on('end', onHangUp).on('error', onHangUp);
    this.output.on('error', onHangUp);
  }

  /** A serial line reports no size. */
  get size(): { columns: number; rows: number } {
    return { columns: this.output.columns || 80, rows: this.output.rows || 24 };
  }

  write(text: string): void {
    this.output.write(text);
  }

  enter(): void {
    this.makeRaw();
    this.write(ENTER);
  }

  makeRaw(): void {
    // Node skips a mode that it believes to be set, but a shell or a password prompt may have changed it.
    if (this.input.isRaw) this.input.setRawMode(false);
    this.input.setRawMode(true);
  }

  /** Synchronous, so that it can be the last thing that the process does. */
  leave(owed: { replies: number; withinMs: number }, unreadInput: string): void {
    this.write(LEAVE);
    if (owed.replies > 0) discardReplies(owed.replies, performance.now() + owed.withinMs, unreadInput);
    this.input.setRawMode(false);
  }

  close(): void {
    this.input.destroy();
  }
}

function openKeyboard(): ReadStream {
  if (isatty(0)) return process.stdin;
  try {
    return new ReadStream(openSync('/dev/tty', 'r'));
  } catch {
    throw new UserError('There is no terminal to read keys from. Connect with "ssh -t", or use "kloupe export".');
  }
}

/** Reads byte by byte, so that what is typed after the last reply is left for the shell. */
function discardReplies(count: number, deadline: number, received: string): void {
  const byte = Buffer.alloc(1);
  const pause = new Int32Array(new SharedArrayBuffer(4));
  let descriptor: number | undefined;
  do {
    try {
      descriptor ??= openSync('/dev/tty', constants.O_RDONLY | constants.O_NONBLOCK);
      if (readSync(descriptor, byte) === 0) break;
      received = (received + byte.toString('latin1')).slice(-STATUS_REPLY.length);
      if (received === STATUS_REPLY) count--;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN' || performance.now() > deadline) break;
      Atomics.wait(pause, 0, 0, POLL_MS);
    }
  } while (count > 0);
  if (descriptor !== undefined) closeSync(descriptor);
}

const REPORTED_STACK_FRAMES = 6;

interface Restorable {
  /** Gives the terminal back for good. */
  close(): void;
  /** Gives it back for now. */
  leave(): void;
  /** Takes it again, in whatever state it is. */
  enter(): void;
}

/** Sees that the terminal is given back however the process ends or stops. */
export class ProcessGuard {
  private readonly listeners: [event: string, listener: (cause: unknown) => void][];

  constructor(private readonly terminal: Restorable) {
    this.listeners = [
      ...ENDING_SIGNALS.map((signal): [string, () => void] => [signal, () => this.endBy(signal)]),
      ['SIGTSTP', () => this.suspend(process.pid)],
      ['SIGCONT', () => terminal.enter()],
      ['uncaughtException', (error) => this.crash(error)],
      ['exit', () => terminal.close()],
    ];
    this.watch();
  }

  release(): void {
    for (const [event, listener] of this.listeners) process.off(event, listener);
  }

  /** Dies of the signal itself, so that the parent sees why. Anyone else who listens for it cleans up first. */
  endBy(signal: NodeJS.Signals): void {
    this.terminal.close();
    process.kill(process.pid, signal);
  }

  crash(error: unknown): never {
    this.terminal.close();
    process.stderr.write(crashReport(error));
    process.exit(CRASH_EXIT_CODE);
  }

  /** By default stops the whole job, as Ctrl-Z does: the shell waits for every process of a pipeline. */
  suspend(pid = 0): void {
    this.terminal.leave();
    // With no listeners the signals act by themselves, so this one stops us and `kill %1` can end a stopped job.
    this.release();
    // Returns after `fg`, or at once where there is no shell to return to.
    process.kill(pid, 'SIGTSTP');
    this.terminal.enter();
    this.watch();
  }

  private watch(): void {
    for (const [event, listener] of this.listeners) process.on(event, listener);
  }
}

function crashReport(error: unknown): string {
  const stack = error instanceof Error ? (error.stack ?? '') : '';
  const frames = stack.split('\n').filter((line) => line.startsWith('    at '));
  const lines = [
    `kloupe ${version} stopped on an internal error (Node ${process.version}). Your logs are unchanged.`,
    String(error).slice(0, 500),
    ...frames.slice(0, REPORTED_STACK_FRAMES),
  ];
  return `${escapeControls(lines.join('\n'))}\n`;
}
