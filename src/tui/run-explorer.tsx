import { escapeControls } from '../text/escape';
import { App } from './components/app';
import { Explorer } from './explorer';
import type { Launch } from './scene';
import { openTerminal } from './terminal/terminal';

export interface ExplorerOptions extends Launch {
  readonly ascii: boolean;
  readonly color: 'auto' | 'always' | 'never';
}

/** Takes over the terminal until the user quits. */
export async function runExplorer(options: ExplorerOptions): Promise<void> {
  const terminal = openTerminal(options);
  let explorer: Explorer;
  try {
    explorer = new Explorer(options, terminal, (frame) => terminal.draw(<App {...frame} />));
    terminal.onKeys((keys) => explorer.press(keys));
    terminal.onResize(() => explorer.paint());
    await explorer.finished;
  } finally {
    terminal.close();
  }
  // On the explorer's screen the command was cut into rows. Here it can be copied as one line.
  const { lastExport } = explorer;
  if (lastExport) process.stderr.write(escapeControls(`${lastExport.text} Repeat with:\n${lastExport.command}\n`));
}
