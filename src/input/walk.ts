import { readdirSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { identityOf, statIfPresent } from './file-stats';

export interface Tree {
  /** Regular files, in the order of their paths. */
  readonly files: Map<string, Stats>;
  /** The root included. */
  readonly folders: Map<string, Stats>;
  /** Pipes, sockets and devices, which are never opened unasked. */
  readonly special: string[];
  /** Closed folders and broken links. */
  readonly unreadable: string[];
}

/**
 * Everything below `root`, which must be readable. Links are followed last, and only to what has not been seen:
 * a loop ends, and a file that is both in /var/log/pods and linked from /var/log/containers is found once, beside its
 * rotated files.
 */
export function walk(root: string, stats: Stats): Tree {
  const tree: Tree = { files: new Map(), folders: new Map(), special: [], unreadable: [] };
  const seen = new Set([identityOf(stats)]);
  const links: string[] = [];

  function list(folder: string, stats: Stats): void {
    const entries = readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
    tree.folders.set(folder, stats);
    for (const entry of entries) {
      if (entry.isSymbolicLink()) links.push(join(folder, entry.name));
      else visit(join(folder, entry.name));
    }
  }

  function visit(path: string): void {
    const stats = statIfPresent(path);
    if (!stats) return void tree.unreadable.push(path);
    if (seen.has(identityOf(stats))) return;
    seen.add(identityOf(stats));
    if (stats.isFile()) tree.files.set(path, stats);
    else if (!stats.isDirectory()) tree.special.push(path);
    else {
      try {
        list(path, stats);
      } catch {
        tree.unreadable.push(path);
      }
    }
  }

  list(root, stats);
  for (const link of links) visit(link);
  return tree;
}
