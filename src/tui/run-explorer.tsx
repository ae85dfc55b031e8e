import { escapeControls } from '../text/escape';
import { App } from './components/app';
import { Explorer } from './explorer';
import type { Launch } from './scene';
import type { Message } from './state/state';
import type { TerminalOptions } from '../terminal/capabilities';
import { openTerminal } from './terminal/terminal';

/** Takes over the terminal until the user quits. */
export async function runExplorer(options: Launch & TerminalOptions): Promise<void> {
  const terminal = openTerminal(options);
  let report: Message | undefined;
  try {
    const explorer = new Explorer(options, terminal, (frame) => terminal.draw(<App {...frame} />));
    terminal.onKeys((keys) => explorer.press(keys));
    terminal.onResize(() => explorer.resize());
    report = await explorer.finished;
  } finally {
    terminal.close();
  }
  // On the explorer's screen the command was cut into rows. Here it can be copied as one line.
  const repeat = report?.command ? ` Repeat with:\n${report.command}` : '';
  if (report) process.stderr.write(escapeControls(`${report.text}${repeat}\n`));
}
