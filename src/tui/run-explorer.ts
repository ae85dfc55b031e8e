import type { TerminalOptions } from '../terminal/capabilities';
import { importExplorer } from './import-explorer';
import type { Launch } from './scene';

export async function runExplorer(options: Launch & TerminalOptions): Promise<void> {
  return (await importExplorer())(options);
}
