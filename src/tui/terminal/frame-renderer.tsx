import { render, type Instance } from 'ink';
import { Component, type ReactElement, type ReactNode } from 'react';

interface Listener {
  readonly columns: () => number;
  readonly onFrame: (frame: string) => void;
  readonly onError: (error: unknown) => void;
}

/** Ink's own boundary would draw the error into the frame, which disappears with the alternate screen. */
class ErrorBoundary extends Component<{ onError: Listener['onError']; children: ReactNode }, { hasFailed: boolean }> {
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
export function createFrameRenderer({ columns, onFrame, onError }: Listener): (element: ReactElement) => void {
  const stream = {
    get columns(): number {
      return columns();
    },
    write: onFrame,
    on: () => {},
    off: () => {},
  } as unknown as NodeJS.WriteStream & NodeJS.ReadStream;
  const options = { stdin: stream, stdout: stream, debug: true, patchConsole: false, isScreenReaderEnabled: false };
  let ink: Instance | undefined;

  return (element) => {
    const tree = <ErrorBoundary onError={onError}>{element}</ErrorBoundary>;
    if (ink) ink.rerender(tree);
    else ink = render(tree, options);
  };
}
