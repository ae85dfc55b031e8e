import { statSync, type Stats } from 'node:fs';

export function statIfPresent(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    // A path that has become unreachable is as good as gone.
    return undefined;
  }
}

/** The same for every path to one file. */
export function identityOf({ dev, ino }: Stats): string {
  return `${dev}:${ino}`;
}

export function isSameFile(a: Stats | undefined, b: Stats): boolean {
  return a !== undefined && a.ino === b.ino && a.dev === b.dev;
}

/** Differs after any change to the file, or to the names in the folder. */
export function stampOf(stats: Stats | undefined): string {
  return stats ? `${stats.ino} ${stats.size} ${stats.ctimeMs}` : '';
}
