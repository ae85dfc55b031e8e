import { watch, type FSWatcher } from 'node:fs';
import type { Pause } from './chunks';

/**
 * Waits until `hasChanged`. The system's reports on `path` make that prompt. Polling covers what they miss: a path that
 * does not exist yet, a network file system, and a machine that has run out of watches.
 */
export function untilChanged(path: string, hasChanged: () => boolean, pollMs: number): Pause {
  return {
    onMore(listener) {
      const check = (): void => {
        if (hasChanged()) listener();
      };
      const watcher = tryToWatch(path, check);
      const interval = setInterval(check, pollMs);
      const immediate = setImmediate(check);
      return () => {
        watcher?.close();
        clearInterval(interval);
        clearImmediate(immediate);
      };
    },
  };
}

function tryToWatch(path: string, listener: () => void): FSWatcher | undefined {
  try {
    return watch(path, listener).on('error', () => undefined);
  } catch {
    return undefined;
  }
}
