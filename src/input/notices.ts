import type { Notice } from '../model/notice';
import { listFirst, formatBytes, plural } from '../text/numbers';
import type { LogFile } from './log-file';
import { displayNames } from './names';

const NAMES_LISTED = 3;

/** What became of a file while it was read, if anything did. */
export function fateOf({ path, position, stats, loss, isDeleted }: LogFile): Notice | undefined {
  const part = `Only its first ${formatBytes(position)} are shown`;
  if (loss === 'rewritten') {
    return {
      label: 'input rewritten',
      text: `${path} was rewritten while it loaded. ${part}, as they were. Open it again.`,
    };
  }
  if (!isDeleted) return undefined;
  const outcome = position >= stats.size ? 'All that it held is shown; export what you need' : part;
  return { label: 'input deleted', text: `${path} was deleted while it was being read. ${outcome}.` };
}

export function truncated(path: string): Notice {
  return {
    label: 'input truncated',
    text: `${path} was truncated and is followed from its new start. With no copy beside it, lines written just before may be missing.`,
  };
}

export function notLogs(paths: readonly string[]): Notice {
  const what = plural(paths.length, 'file that is not a log', 'files that are not logs');
  return {
    label: 'files skipped',
    text: `Skipped ${what}: ${listSome(displayNames(paths))}. A text file is always read when you name it.`,
  };
}

export function unreadable(paths: readonly string[]): Notice {
  const what = `${plural(paths.length, 'path')} that cannot be read`;
  return { label: 'unreadable files', text: `Skipped ${what}: ${listSome(paths)}. Name one by itself to see why.` };
}

export function listSome(names: readonly string[]): string {
  return listFirst(names, NAMES_LISTED);
}
