import type { ReactElement } from 'react';
import { detectCapabilities, type Capabilities, type TerminalOptions } from '../../terminal/capabilities';
import { copySequence, copyThroughTmux } from '../../terminal/clipboard';
import { Device } from '../../terminal/device';
import { createFrameRenderer } from './frame-renderer';
import { Keyboard } from '../../terminal/keyboard';
import type { Key } from '../../terminal/keys';
import { Link } from '../../terminal/link';
import { Painter } from '../../terminal/painter';
import { ProcessGuard } from '../../terminal/process-guard';

export interface Terminal extends Capabilities {
  readonly columns: number;
  readonly rows: number;
  /** Keys that arrive together are passed together, so that a burst needs only one frame. */
  onKeys(listener: (keys: readonly Key[]) => void): void;
  onResize(listener: () => void): void;
  /** Call it for every new state: only changed cells are sent, and frames that the link has no room for are dropped. */
  draw(element: ReactElement): void;
  /** Repairs the screen and the keyboard's mode, after another program has used the terminal. */
  redraw(): void;
  suspend(): void;
  /** False if the text is too large for a terminal's clipboard. */
  copy(text: string): boolean;
  close(): void;
}

/** Takes over the terminal until `close`. It is also given back on exit, on a signal and on a crash. */
export function openTerminal(options: TerminalOptions): Terminal {
  return new FullScreenTerminal(detectCapabilities(options, process.env));
}

class FullScreenTerminal implements Terminal {
  readonly color: boolean;
  readonly unicode: boolean;
  private readonly keyListeners: ((keys: readonly Key[]) => void)[] = [];
  private readonly resizeListeners: (() => void)[] = [];
  private painter: Painter | undefined;
  private frame = '';
  private isClosed = false;

  private readonly device: Device = new Device(
    (text) => this.keyboard.receive(text),
    () => this.isClosed || this.guard.endBy('SIGHUP'),
  );
  private readonly link = new Link((text) => this.device.write(text), Boolean(process.env.SSH_CONNECTION));
  private readonly keyboard = new Keyboard(this.link, (keys) =>
    this.keyListeners.forEach((listener) => listener(keys)),
  );
  private readonly guard = new ProcessGuard(this);
  private readonly render = createFrameRenderer({
    columns: () => this.columns,
    onFrame: (frame) => this.show(frame),
    onError: (error) => this.guard.crash(error),
  });

  constructor({ color, unicode }: Capabilities) {
    this.color = color;
    this.unicode = unicode;
    process.stdout.on('resize', this.resize);
    this.device.enter();
  }

  get columns(): number {
    return this.device.size.columns;
  }

  get rows(): number {
    return this.device.size.rows;
  }

  onKeys(listener: (keys: readonly Key[]) => void): void {
    this.keyListeners.push(listener);
  }

  onResize(listener: () => void): void {
    this.resizeListeners.push(listener);
  }

  draw(element: ReactElement): void {
    if (!this.isClosed) this.render(element);
  }

  redraw(): void {
    if (this.isClosed) return;
    this.device.makeRaw();
    this.repaint();
  }

  suspend(): void {
    if (!this.isClosed) this.guard.suspend();
  }

  copy(text: string): boolean {
    const sequence = copySequence(text, process.env);
    if (sequence === undefined) return false;
    this.link.send(sequence);
    if (process.env.TMUX) void copyThroughTmux(text);
    return true;
  }

  close(): void {
    if (this.isClosed) return;
    this.isClosed = true;
    process.stdout.off('resize', this.resize);
    this.leave();
    this.device.close();
    this.guard.release();
  }

  enter(): void {
    this.device.enter();
    this.repaint();
    // A stopped process is not told of a resize, and this is what makes Node read the size again.
    process.kill(process.pid, 'SIGWINCH');
  }

  leave(): void {
    this.device.leave(this.link.stop(), this.keyboard.reset());
  }

  private readonly resize = (): void => {
    this.painter = undefined;
    this.resizeListeners.forEach((listener) => listener());
    if (!this.painter) this.repaint();
  };

  private repaint(): void {
    this.painter = undefined;
    this.show(this.frame);
  }

  private show(frame: string): void {
    if (this.isClosed) return;
    this.frame = frame;
    this.link.whenReady(() => {
      this.painter ??= new Painter(this.columns, this.rows, this);
      this.link.send(this.painter.paint(frame));
    });
  }
}
