// The only code in kloupe.mjs that Node parses before the version check, so it keeps to the syntax of Node 12.
import { createRequire } from 'module';
import { runInThisContext } from 'vm';

export function launch(minimumVersion, source) {
  const [major, minor] = process.versions.node.split('.').map(Number);
  const [minimumMajor, minimumMinor] = minimumVersion.split('.').map(Number);
  if (major < minimumMajor || (major === minimumMajor && minor < minimumMinor)) {
    console.error(`kloupe: this is Node ${process.versions.node}. Run kloupe with Node ${minimumVersion} or later.`);
    process.exit(2);
  }
  return runInThisContext(source, { filename: 'kloupe' })(createRequire(import.meta.url), import.meta.url);
}
