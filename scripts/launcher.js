// The only code in kloupe.mjs that Node parses before the version check, so it keeps to the syntax of Node 12.
import { createRequire } from 'module';
import { Script } from 'vm';

const require = createRequire(import.meta.url);

/**
 * The program comes as the comments of an empty function. A Node that is too old to parse it can then still say so,
 * and any Node skips a comment several times faster than it reads a string.
 */
export function launch(minimumVersion, buildId, program) {
  const [major, minor] = process.versions.node.split('.').map(Number);
  const [minimumMajor, minimumMinor] = minimumVersion.split('.').map(Number);
  if (major < minimumMajor || (major === minimumMajor && minor < minimumMinor)) {
    console.error(`kloupe: this is Node ${process.versions.node}. Run kloupe with Node ${minimumVersion} or later.`);
    process.exit(2);
  }
  const source = String(program).slice('function () {\n//'.length, -'\n}'.length).replaceAll('\n//', '\n');
  const script = new Script(source, { filename: 'kloupe', cachedData: readCodeCache(buildId) });
  return script.runInThisContext()(require, import.meta);
}

/** V8 hardly checks a code cache, so ours begins by naming the only program and the only Node that it is for. */
export function cacheHeader(buildId) {
  return Buffer.from(`${buildId} ${process.version} ${process.arch} ${process.execPath}\n`);
}

/** The cache is code: in a shared folder such as /tmp, one that someone else could have written must not be run. */
function readCodeCache(buildId) {
  const { lstatSync, readFileSync } = require('fs');
  try {
    const path = require('url').fileURLToPath(import.meta.url);
    const [program, cache] = [lstatSync(path), lstatSync(`${path}.cache`)];
    if (!cache.isFile() || cache.uid !== program.uid || cache.mode & ~program.mode & 0o022) return undefined;
    const [bytes, header] = [readFileSync(`${path}.cache`), cacheHeader(buildId)];
    return header.equals(bytes.subarray(0, header.length)) ? bytes.subarray(header.length) : undefined;
  } catch {
    return undefined;
  }
}
