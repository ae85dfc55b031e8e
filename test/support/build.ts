import { execFileSync } from 'node:child_process';
import { resolve } from 'node:path';

/** Runs before the end-to-end tests, so that they never meet an old build. */
export function setup() {
  execFileSync(process.execPath, [resolve(import.meta.dirname, '../../scripts/build.js')], { stdio: 'inherit' });
}
