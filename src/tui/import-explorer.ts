import type { TerminalOptions } from '../terminal/capabilities';
import type { Launch } from './scene';

/** Ink and Yoga look at their surroundings as they are imported, so those are put in order first. */
export async function importExplorer(): Promise<(options: Launch & TerminalOptions) => Promise<void>> {
  // DEV=true, set for some other program, would make Ink look for React's developer tools and fail.
  delete process.env.DEV;
  // Where there is a `fetch`, Yoga reads its inline WebAssembly with it, which loads Node's whole HTTP client.
  const fetch = Object.getOwnPropertyDescriptor(globalThis, 'fetch');
  Reflect.deleteProperty(globalThis, 'fetch');
  const { runInTerminal } = await import('./shell/run');
  if (fetch) Object.defineProperty(globalThis, 'fetch', fetch);
  return runInTerminal;
}
