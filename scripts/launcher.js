// The only code in kloupe.mjs that Node parses before the version check, so it keeps to the syntax of Node 12.
import { createRequire } from 'module';
import { runInThisContext } from 'vm';

/**
 * The program comes as the comments of an empty function. A Node that is too old to parse it can then still say so,
 * and any Node skips a comment several times faster than it reads a string.
 */
export function launch(minimumVersion, program) {
  const [major, minor] = process.versions.node.split('.').map(Number);
  const [minimumMajor, minimumMinor] = minimumVersion.split('.').map(Number);
  if (major < minimumMajor || (major === minimumMajor && minor < minimumMinor)) {
    console.error(`kloupe: this is Node ${process.versions.node}. Run kloupe with Node ${minimumVersion} or later.`);
    process.exit(2);
  }
  const source = String(program).slice('function () {'.length, -1).replaceAll('\n//', '\n');
  return runInThisContext(source, { filename: 'kloupe' })(createRequire(import.meta.url), import.meta);
}
