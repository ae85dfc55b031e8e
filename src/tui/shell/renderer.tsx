import { render, type Instance } from 'ink';
import { Component, type ReactElement, type ReactNode } from 'react';
import type { Terminal } from '../../terminal/terminal';

/** Ink's own boundary would draw the error into the frame, which disappears with the alternate screen. */
class ErrorBoundary extends Component<
  { onError: (error: unknown) => void; children: ReactNode },
  { hasFailed: boolean }
> {
  override state = { hasFailed: false };

  static getDerivedStateFromError(): { hasFailed: boolean } {
    return { hasFailed: true };
  }

  override componentDidCatch(error: unknown): void {
    this.props.onError(error);
  }

  override render(): ReactNode {
    return this.state.hasFailed ? null : this.props.children;
  }
}

/**
 * Lets Ink lay out components but keeps it away from the terminal, where at full height it would clear the scrollback
 * on every frame. In debug mode it hands over each whole frame at once, with no cursor movements, under CI too.
 */
export function createRenderer(terminal: Terminal): (element: ReactElement) => void {
  let ink: Instance | undefined;
  let isLeaving = false;
  const stream = {
    get columns(): number {
      return terminal.columns;
    },
    write: (frame: string) => isLeaving || terminal.show(frame),
    on: () => {},
    off: () => {},
  } as unknown as NodeJS.WriteStream & NodeJS.ReadStream;
  const options = { stdin: stream, stdout: stream, debug: true, patchConsole: false, isScreenReaderEnabled: false };

  // A mounted Ink listens for signals, which would keep `kill` from ending a suspended job.
  terminal.onLeave = () => {
    isLeaving = true;
    ink?.unmount();
    ink = undefined;
  };

  return (element) => {
    const tree = <ErrorBoundary onError={(error) => terminal.crash(error)}>{element}</ErrorBoundary>;
    isLeaving = false;
    if (ink) ink.rerender(tree);
    else ink = render(tree, options);
  };
}
