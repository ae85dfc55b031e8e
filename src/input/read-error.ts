import { UserError } from '../model/errors';

const EXPLANATIONS: Readonly<Record<string, string>> = {
  ENOENT: 'no such file or folder. Check the path.',
  ENOTDIR: 'a part of that path is not a folder. Check the path.',
  ENAMETOOLONG: 'the name is too long. Check the path.',
  EACCES: 'permission denied. Run kloupe as a user who may read it, or pipe it in with "sudo cat".',
  EPERM: 'permission denied. Run kloupe as a user who may read it, or pipe it in with "sudo cat".',
  EISDIR: 'it is a folder. Name the files in it.',
  ELOOP: 'its symbolic links form a loop. Name the file itself.',
  ENXIO: 'it is a socket or a missing device. Name a file, a folder or a pipe.',
  EMFILE: 'too many files are open. Raise the limit with "ulimit -n", or name fewer files.',
  EIO: 'the device reported an input/output error. Try a copy of it on another disk.',
};

/** Turns a failed system call into a message for the user. Any other error is a fault of ours, and stays as it is. */
export function toReadError(error: unknown, name: string): unknown {
  const { code, syscall } = error as NodeJS.ErrnoException;
  if (code === undefined || syscall === undefined) return error;
  return new UserError(
    `Cannot read ${name || '""'}: ${EXPLANATIONS[code] ?? `${syscall} failed with ${code}. Try a copy of it.`}`,
  );
}
