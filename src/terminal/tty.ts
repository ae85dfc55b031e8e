import { closeSync, constants, openSync, readSync } from 'node:fs';
import { isatty, ReadStream } from 'node:tty';
import { UserError } from '../model/errors';
import { STATUS_REPLY } from './keys';

/** Alternate screen, no cursor, no wrapping at the right edge, bracketed paste. The mouse stays the terminal's. */
const ENTER = '\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?2004h';
/** The prompt gets a clean last row first, for terminals that have no alternate screen. */
const LEAVE = '\x1b[m\x1b[999H\x1b[K\x1b[?2004l\x1b[?7h\x1b[?25h\x1b[?1049l';
const POLL_MS = 2;

/** The terminal as the operating system presents it: its modes, and the bytes that come in. */
export class Tty {
  private readonly input = openKeyboard();

  constructor(onInput: (text: string) => void, onHangUp: () => void) {
    this.input.setEncoding('utf8').on('data', onInput).on('end', onHangUp).on('error', onHangUp);
    process.stdout.on('error', onHangUp);
  }

  enter(): void {
    this.makeRaw();
    process.stdout.write(ENTER);
  }

  makeRaw(): void {
    // Node skips a mode that it believes to be set, but a shell or a password prompt may have changed it.
    if (this.input.isRaw) this.input.setRawMode(false);
    this.input.setRawMode(true);
  }

  /** Synchronous, so that it can be the last thing that the process does. */
  leave(owed: { replies: number; withinMs: number }, unreadInput: string): void {
    process.stdout.write(LEAVE);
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
