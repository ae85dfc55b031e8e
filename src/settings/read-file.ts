import { readFileSync, statSync } from 'node:fs';
import { UserError } from '../model/errors';

/** Room for 20,000 marks. A larger file is most likely a log that was named by mistake. */
const MAX_BYTES = 16e6;

/** The text of a case file or a configuration, or undefined if there is no such file. */
export function readSettingsFile(path: string): string | undefined {
  try {
    const stats = statSync(path);
    if (stats.size > MAX_BYTES)
      throw new UserError(`${path} is over 16 MB, too large for a case file or a configuration.`);
    if (stats.isDirectory()) throw new UserError(`${path} is a folder. Name a file.`);
    return new TextDecoder().decode(readFileSync(path));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT' || code === 'ENOTDIR') return undefined;
    throw code ? new UserError(`Cannot read ${path}: ${code === 'EACCES' ? 'permission denied' : code}.`) : error;
  }
}
