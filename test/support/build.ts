import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

/** Runs before the end-to-end tests, so that they never meet an old build. */
export function setup() {
  execFileSync(process.execPath, [resolve(import.meta.dirname, '../../scripts/build.js')], { stdio: 'inherit' });
  return process.env.KLOUPE_EXECUTABLE ? takeNodeOffPath() : undefined;
}

/** Node often shares its folder with the shell's tools, so the PATH becomes a folder of links to all but Node. */
function takeNodeOffPath() {
  const links = mkdtempSync(join(tmpdir(), 'kloupe-path-'));
  const seen = new Set(['node', 'nodejs']);
  for (const folder of process.env.PATH.split(':').filter(existsSync)) {
    for (const name of readdirSync(folder)) {
      if (!seen.has(name)) symlinkSync(resolve(folder, name), join(links, name));
      seen.add(name);
    }
  }
  process.env.PATH = links;
  return () => rmSync(links, { recursive: true });
}
