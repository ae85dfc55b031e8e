import { readdirSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '../../../model/errors';
import type { FoundFile } from '../../layouts';
import { toReadError } from '../../messages';
import { isDocumentName, isToolFolder, judgeHead, type Verdict } from '../judge';
import { identityOf, statIfPresent, type LogFile, type OpenFiles } from './log-file';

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
      if (isToolFolder(entry.name)) continue;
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

export interface JudgedFile extends FoundFile {
  readonly file: LogFile;
}

type FileVerdict =
  (Verdict & JudgedFile) | { readonly kind: 'not a log' } | { readonly kind: 'unreadable'; readonly error: UserError };

/** Only a log or an archive is left open. */
export async function judgeFile(path: string, isTrusted: boolean, openFiles: OpenFiles): Promise<FileVerdict> {
  if (!isTrusted && isDocumentName(path)) return { kind: 'not a log' };
  let file: LogFile | undefined;
  try {
    file = openFiles.open(path);
    // What is left of a damaged file may look like nothing. It is read all the same, so that the damage is reported.
    const head = await file.peek(() => (isTrusted = true));
    const verdict = judgeHead(path, head, isTrusted);
    if (verdict.kind !== 'log' && verdict.kind !== 'archive') file.close();
    return { ...verdict, path, head, size: file.stats.size, file };
  } catch (cause) {
    file?.close();
    const error = toReadError(cause, path);
    if (error instanceof UserError) return { kind: 'unreadable', error };
    throw error;
  }
}
