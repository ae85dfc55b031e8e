import { spawn } from '@lydell/node-pty';
import xterm from '@xterm/headless';
import { readSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { KLOUPE } from './installed';

export const KEYS = {
  enter: '\r',
  escape: '\x1b',
  tab: '\t',
  shiftTab: '\x1b[Z',
  backspace: '\x7f',
  up: '\x1b[A',
  down: '\x1b[B',
  right: '\x1b[C',
  left: '\x1b[D',
  home: '\x1b[H',
  end: '\x1b[F',
  pageUp: '\x1b[5~',
  pageDown: '\x1b[6~',
};

export const ctrl = (letter) => String.fromCharCode(letter.charCodeAt(0) & 0x1f);

export const shellQuote = (word) => `'${word.replaceAll("'", `'\\''`)}'`;

export interface LaunchOptions {
  columns?: number;
  rows?: number;
  env?: Record<string, string | undefined>;
  cwd?: string;
  /** A bash command line to run instead, in which `kloupe` is the program: `cat a.log | kloupe`. */
  shell?: string;
  /** Another bundle to run in place of kloupe. */
  program?: string;
  /** Whether the terminal answers queries, as real ones do. */
  answers?: boolean;
}

const WAIT_MS = 30_000;
const running = new Set<Session>();

/** Runs the built program in a pseudo-terminal, with an emulator to show what a user would see. */
export async function launch(args: string[], options: LaunchOptions = {}) {
  const command = [...(options.program ? [process.execPath, options.program] : KLOUPE), ...args];
  if (options.shell === undefined) return new Session(command[0], command.slice(1), options);
  const kloupe = `kloupe() { ${command.map(shellQuote).join(' ')} "$@"; }`;
  return new Session('bash', ['-c', `${kloupe}; ${options.shell}`], options);
}

/** Ends the sessions that a test left running. */
export function closeSessions() {
  return Promise.all([...running].map((session) => session.close()));
}

/** Any program in a pseudo-terminal. */
export class Session {
  readonly pty;
  readonly terminal;
  /** Resolves once the program has ended and its last output is on the screen. */
  readonly exited: Promise<{ exitCode: number; signal?: number }>;
  /** Everything that the program has written. */
  output = '';
  private heldReplies: string[] | undefined;

  constructor(file: string, args: string[], { columns = 80, rows = 24, env, cwd, answers = true }: LaunchOptions = {}) {
    const { PATH, HOME } = process.env;
    const variables = Object.entries({ PATH, HOME, TERM: 'xterm-256color', LANG: 'C.UTF-8', ...env });
    this.terminal = new xterm.Terminal({ cols: columns, rows, allowProposedApi: true, logLevel: 'off' });
    this.pty = spawn(file, args, {
      cols: columns,
      rows,
      cwd,
      env: Object.fromEntries(variables.filter(([, value]) => value !== undefined)),
    });
    running.add(this);
    keepLastOutput(this.pty);
    this.pty.onData((data) => {
      this.output += data;
      this.terminal.write(data);
    });
    if (answers) this.terminal.onData((reply) => (this.heldReplies ? this.heldReplies.push(reply) : this.press(reply)));
    this.exited = new Promise((done) =>
      this.pty.onExit((status) => {
        running.delete(this);
        this.terminal.write('', () => done(status));
      }),
    );
  }

  press(keys: string) {
    if (running.has(this)) this.pty.write(keys);
  }

  /** Delivers a key's bytes apart, as a bad link does. As on any link, what is sent later cannot overtake them. */
  async pressSlowly(key: string, gapMs: number) {
    this.heldReplies = [];
    for (const byte of key) {
      this.press(byte);
      await sleep(gapMs);
    }
    this.press(this.heldReplies.join(''));
    this.heldReplies = undefined;
  }

  resize(columns: number, rows: number) {
    this.terminal.resize(columns, rows);
    this.pty.resize(columns, rows);
  }

  screen() {
    return screenOf(this.terminal);
  }

  /** Polls until the screen shows something, and returns that screen. */
  async waitFor(wanted: string | RegExp | ((screen: string) => boolean)) {
    const isShown = (screen) => {
      if (typeof wanted === 'function') return wanted(screen);
      return typeof wanted === 'string' ? screen.includes(wanted) : wanted.test(screen);
    };
    const deadline = Date.now() + WAIT_MS;
    // The same screen twice, because a frame can arrive in pieces.
    for (let previous; ; await sleep(10)) {
      const screen = this.screen();
      const isLate = Date.now() > deadline;
      if (isShown(screen) && (screen === previous || isLate)) return screen;
      if (isLate) throw new Error(`The screen never showed ${wanted}:\n${screen}`);
      previous = screen;
    }
  }

  async close() {
    if (running.has(this)) this.pty.kill('SIGHUP');
    const timer = setTimeout(() => this.pty.kill('SIGKILL'), 5000);
    await this.exited;
    clearTimeout(timer);
  }
}

/** node-pty can close its end with the program's last output unread, most often on a busy machine. */
function keepLastOutput({ fd, _socket: socket }) {
  const destroy = socket.destroy.bind(socket);
  socket.destroy = (...args) => {
    const unread = [];
    try {
      for (let length = 1; length > 0 && !socket.destroyed;) {
        const chunk = Buffer.alloc(4096);
        length = readSync(fd, chunk);
        unread.push(chunk.subarray(0, length));
      }
    } catch {
      // EIO or EAGAIN: there is no more.
    }
    if (unread.length > 0) socket.emit('data', Buffer.concat(unread).toString());
    return destroy(...args);
  };
}

export function screenOf({ buffer, rows, cols }) {
  const line = (y) => buffer.active.getLine(buffer.active.baseY + y).translateToString(false, 0, cols);
  return Array.from({ length: rows }, (_, y) => line(y).trimEnd()).join('\n');
}
