import type { TerminalOptions } from '../../terminal/capabilities';
import { Terminal } from '../../terminal/terminal';
import { escapeControls } from '../../text/escape';
import type { Launch } from '../scene';
import type { Message } from '../state';
import { App } from './app';
import { Explorer } from './explorer';
import { createRenderer } from './renderer';

/** Takes over the terminal until the user quits. */
export async function runInTerminal(options: Launch & TerminalOptions): Promise<void> {
  const terminal = new Terminal(options);
  const draw = createRenderer(terminal);
  let report: Message | undefined;
  try {
    const explorer = new Explorer(options, terminal, (frame) => draw(<App {...frame} />));
    terminal.onKeys = (keys) => explorer.press(keys);
    terminal.onResize = () => explorer.resize();
    report = await explorer.finished;
  } finally {
    terminal.close();
  }
  // On the explorer's screen the command was cut into rows. Here it can be copied as one line.
  const repeat = report?.command ? ` Repeat with:\n${report.command}` : '';
  if (report) process.stderr.write(escapeControls(`${report.text}${repeat}\n`));
}
