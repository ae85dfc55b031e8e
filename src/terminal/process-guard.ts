import { version } from '../../package.json';
import { CRASH_EXIT_CODE, ENDING_SIGNALS } from '../model/errors';
import { escapeControls } from '../text/escape';

const REPORTED_STACK_FRAMES = 6;

interface Guarded {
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

  constructor(private readonly terminal: Guarded) {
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
