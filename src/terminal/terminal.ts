import { version } from '../../package.json';
import { CRASH_EXIT_CODE, ENDING_SIGNALS } from '../model/errors';
import { escapeControls } from '../text/escape';
import { detectCapabilities, type TerminalOptions } from './capabilities';
import { copySequence, copyThroughTmux } from './clipboard';
import { FlowControl } from './flow-control';
import { Keyboard } from './keyboard';
import type { Key } from './keys';
import { Painter } from './painter';
import { Tty } from './tty';

const REPORTED_STACK_FRAMES = 6;

/** Takes over the terminal until `close`. It is also given back on exit, on a signal and on a crash. */
export class Terminal {
  readonly color: boolean;
  readonly unicode: boolean;
  /** Keys that arrive together are passed together, so that a burst needs only one frame. */
  onKeys?: (keys: readonly Key[]) => void;
  onResize?: () => void;
  /** The shell is about to get the terminal, for now or for good. */
  onLeave?: () => void;
  private painter: Painter | undefined;
  private frame = '';
  private isClosed = false;

  private readonly tty: Tty = new Tty(
    (text) => this.keyboard.receive(text),
    () => this.isClosed || this.endBy('SIGHUP'),
  );
  private readonly flow = new FlowControl((text) => process.stdout.write(text), Boolean(process.env.SSH_CONNECTION));
  private readonly keyboard = new Keyboard(this.flow, (keys) => this.onKeys?.(keys));
  private readonly listeners: [event: string, listener: (cause: unknown) => void][] = [
    ...ENDING_SIGNALS.map((signal): [string, () => void] => [signal, () => this.endBy(signal)]),
    ['SIGTSTP', () => this.suspend(process.pid)],
    ['SIGCONT', () => this.enter()],
    ['uncaughtException', (error) => this.crash(error)],
    ['exit', () => this.close()],
  ];

  constructor(options: TerminalOptions) {
    const { color, unicode } = detectCapabilities(options, process.env);
    this.color = color;
    this.unicode = unicode;
    this.listen('on');
    process.stdout.on('resize', this.resize);
    this.tty.enter();
  }

  /** A serial line reports no size. */
  get columns(): number {
    return process.stdout.columns || 80;
  }

  get rows(): number {
    return process.stdout.rows || 24;
  }

  /** Takes styled lines. Only changed cells are sent, and frames that the link has no room for are dropped. */
  show(frame: string): void {
    if (this.isClosed) return;
    this.frame = frame;
    this.flow.whenReady(() => {
      this.painter ??= new Painter(this.columns, this.rows, this);
      this.flow.send(this.painter.paint(frame));
    });
  }

  /** Repairs the screen and the keyboard's mode, after another program has used the terminal. */
  redraw(): void {
    if (this.isClosed) return;
    this.tty.makeRaw();
    this.repaint();
  }

  /** By default stops the whole job, as Ctrl-Z does: the shell waits for every process of a pipeline. */
  suspend(pid = 0): void {
    if (this.isClosed) return;
    this.leave();
    // With no listeners the signals act by themselves, so this one stops us and `kill %1` can end a stopped job.
    this.listen('off');
    // Returns after `fg`, or at once where there is no shell to return to.
    process.kill(pid, 'SIGTSTP');
    this.enter();
    this.listen('on');
  }

  /** False if the text is too large for a terminal's clipboard. */
  copy(text: string): boolean {
    const sequence = copySequence(text, process.env);
    if (sequence === undefined) return false;
    this.flow.send(sequence);
    if (process.env.TMUX) void copyThroughTmux(text);
    return true;
  }

  crash(error: unknown): never {
    this.close();
    process.stderr.write(crashReport(error));
    process.exit(CRASH_EXIT_CODE);
  }

  close(): void {
    if (this.isClosed) return;
    this.isClosed = true;
    process.stdout.off('resize', this.resize);
    this.leave();
    this.tty.close();
    this.listen('off');
  }

  /** Dies of the signal itself, so that the parent sees why. Anyone else who listens for it cleans up first. */
  private endBy(signal: NodeJS.Signals): void {
    this.close();
    process.kill(process.pid, signal);
  }

  private listen(onOrOff: 'on' | 'off'): void {
    for (const [event, listener] of this.listeners) process[onOrOff](event, listener);
  }

  private enter(): void {
    this.tty.enter();
    this.repaint();
    // A stopped process is not told of a resize, and this is what makes Node read the size again.
    process.kill(process.pid, 'SIGWINCH');
  }

  private leave(): void {
    this.onLeave?.();
    this.tty.leave(this.flow.stop(), this.keyboard.reset());
  }

  private readonly resize = (): void => {
    this.painter = undefined;
    this.onResize?.();
    if (!this.painter) this.repaint();
  };

  private repaint(): void {
    this.painter = undefined;
    this.show(this.frame);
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
