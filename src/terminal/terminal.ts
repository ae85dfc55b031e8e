import { detectCapabilities, type TerminalOptions } from './capabilities';
import { copySequence, copyThroughTmux } from './clipboard';
import { FlowControl } from './flow-control';
import { Keyboard } from './keyboard';
import type { Key } from './keys';
import { Painter } from './painter';
import { ProcessGuard, Tty } from './tty';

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
    () => this.isClosed || this.guard.endBy('SIGHUP'),
  );
  private readonly flow = new FlowControl((text) => this.tty.write(text), Boolean(process.env.SSH_CONNECTION));
  private readonly keyboard = new Keyboard(this.flow, (keys) => this.onKeys?.(keys));
  private readonly guard = new ProcessGuard(this);

  constructor(options: TerminalOptions) {
    const { color, unicode } = detectCapabilities(options, process.env);
    this.color = color;
    this.unicode = unicode;
    process.stdout.on('resize', this.resize);
    this.tty.enter();
  }

  get columns(): number {
    return this.tty.size.columns;
  }

  get rows(): number {
    return this.tty.size.rows;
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

  suspend(): void {
    if (!this.isClosed) this.guard.suspend();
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
    return this.guard.crash(error);
  }

  close(): void {
    if (this.isClosed) return;
    this.isClosed = true;
    process.stdout.off('resize', this.resize);
    this.leave();
    this.tty.close();
    this.guard.release();
  }

  enter(): void {
    this.tty.enter();
    this.repaint();
    // A stopped process is not told of a resize, and this is what makes Node read the size again.
    process.kill(process.pid, 'SIGWINCH');
  }

  leave(): void {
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
