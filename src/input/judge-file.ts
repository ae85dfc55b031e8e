import type { ByteString } from '../model/byte-string';
import { UserError } from '../model/errors';
import { findBinary } from './binary';
import { compressionOf } from './compression';
import { HEAD_BYTES, peekContent } from './file-content';
import type { LogFile, OpenFiles } from './log-file';
import { isDocumentName, looksLikeLog } from './looks-like-log';
import { toReadError } from './read-error';
import { TextDecoder } from './text-decoder';

export type Verdict =
  | { readonly kind: 'log'; readonly file: LogFile; readonly head: ByteString }
  | { readonly kind: 'empty' | 'not a log' }
  | { readonly kind: 'binary' | 'unreadable'; readonly error: UserError };

/** Only a log is left open. Any text is a log if it is `trusted`, as a file that the user named is. */
export async function judgeFile(path: string, isTrusted: boolean, openFiles: OpenFiles): Promise<Verdict> {
  if (!isTrusted && isDocumentName(path)) return { kind: 'not a log' };
  let file: LogFile | undefined;
  try {
    file = openFiles.open(path);
    const verdict = judgeContent(file, await peekContent(file), isTrusted);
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
  const start = head === '' ? file.read(HEAD_BYTES) : head;
  file.rewind();
  const decoder = new TextDecoder();
  const text = decoder.write(head) + decoder.flush();
  // With no content, what there is can be an empty archive, or nothing but zeros.
  const error = findBinary(head === '' && !compressionOf(start) ? start : text, file.path);
  if (error) return { kind: 'binary', error };
  if (isTrusted || looksLikeLog(file.path, text)) return { kind: 'log', file, head };
  return { kind: file.stats.size === 0 ? 'empty' : 'not a log' };
}
