import { render, type Instance } from 'ink';
import type { ReactElement } from 'react';
import type { Terminal } from '../../terminal/terminal';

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
    isLeaving = false;
    if (ink) return ink.rerender(element);
    ink = render(element, options);
    // Ink draws a component's error into the frame, which disappears with the alternate screen.
    ink.waitUntilExit().catch((error) => terminal.crash(error));
  };
}
