import { readdirSync, type Stats } from 'node:fs';
import { basename, join } from 'node:path';
import type { ByteString } from '../../model/byte-string';
import { UserError } from '../../model/errors';
import { decodeHead, whyNotText } from '../decode';
import { isCompressed } from '../decompress';
import { toReadError } from '../messages';
import { HEAD_BYTES, identityOf, statIfPresent, type LogFile, type OpenFiles } from './log-file';

/** Manifests, tables and scripts, which can be full of times. */
const DOCUMENT_NAME = /\.(ya?ml|md|html?|xml|[ct]sv|sh|py|go|js|conf|ini|toml|pem|crt|key)(\.gz|\.zst)?$/i;
const LOG_NAME = /(^|[._-])logs?(\.txt)?([.-]\d[\d.T-]*)?(\.gz|\.zst)?$/i;
const KLOG_HEADERS = /[IWEF]\d{4} \d\d:\d\d:\d\d/g;
const TIME = /\d\d:\d\d:\d\d|"(ts|time|timestamp|__REALTIME_TIMESTAMP)":\s*"?\d{10}/;
/** The first lines of `minikube logs` and `kubectl cluster-info dump`, whose logs come much later. */
const BUNDLE_START = /^(\* )?==> .+ <==\r?$|^==== START logs for /m;
const MIN_TIMED_SHARE = 0.25;
const MIN_KLOG_HEADERS = 3;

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

export type Verdict =
  | { readonly kind: 'log'; readonly file: LogFile; readonly head: ByteString }
  | { readonly kind: 'empty' | 'not a log' }
  | { readonly kind: 'binary' | 'unreadable'; readonly error: UserError };

/** Only a log is left open. Any text is a log if it is `trusted`, as a file that the user named is. */
export async function judgeFile(path: string, isTrusted: boolean, openFiles: OpenFiles): Promise<Verdict> {
  if (!isTrusted && DOCUMENT_NAME.test(path)) return { kind: 'not a log' };
  let file: LogFile | undefined;
  try {
    file = openFiles.open(path);
    const verdict = judgeContent(file, await file.peek(), isTrusted);
    if (verdict.kind !== 'log') file.close();
    return verdict;
  } catch (cause) {
    file?.close();
    const error = toReadError(cause, path);
    if (error instanceof UserError) return { kind: 'unreadable', error };
    throw error;
  }
}

function judgeContent(file: LogFile, head: ByteString, isTrusted: boolean): Verdict {
  const start = head === '' ? file.textAt(0, HEAD_BYTES) : head;
  const text = decodeHead(head);
  // With no content, what there is can be an empty archive, or nothing but zeros.
  const error = whyNotText(head === '' && !isCompressed(start) ? start : text, file.path);
  if (error) return { kind: 'binary', error };
  if (isTrusted || looksLikeLog(file.path, text)) return { kind: 'log', file, head };
  return { kind: file.stats.size === 0 ? 'empty' : 'not a log' };
}

/** Whether a text file that was found in a folder is a log. A file that the user names is never asked. */
function looksLikeLog(path: string, head: ByteString): boolean {
  if (LOG_NAME.test(basename(path)) || BUNDLE_START.test(head)) return true;
  if ((head.match(KLOG_HEADERS)?.length ?? 0) >= MIN_KLOG_HEADERS) return true;
  const lines = head.split('\n').filter((line) => line.trim() !== '');
  // Indented times are the fields of an object, as in the output of `kubectl get -o json` or `kubectl describe`.
  const timed = lines.filter((line) => !/^\s/.test(line) && TIME.test(line));
  return timed.length > 0 && timed.length >= lines.length * MIN_TIMED_SHARE;
}
