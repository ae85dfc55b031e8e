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
  try {
    const explorer = new Explorer(options, terminal, (frame) => terminal.draw(<App {...frame} />));
    terminal.onKeys((keys) => explorer.press(keys));
    terminal.onResize(() => explorer.paint());
    await explorer.finished;
  } finally {
    terminal.close();
  }
}
