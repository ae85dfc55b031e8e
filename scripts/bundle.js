import { build } from 'esbuild';
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { cacheHeader } from './launcher.js';
import { licenceNotices } from './licence-notices.js';
import { slimLibraries } from './slim-libraries.js';

const ROOT = resolve(import.meta.dirname, '..');

/** An `import` of a built-in module would be hoisted to the start and load all its lazy parts. `require` does neither. */
const requireBuiltins = {
  name: 'require-builtins',
  setup(build) {
    build.onResolve({ filter: /./ }, ({ path, kind }) =>
      isBuiltin(path) && kind !== 'require-call' ? { path, namespace: 'builtin', sideEffects: false } : undefined,
    );
    build.onLoad({ filter: /./, namespace: 'builtin' }, ({ path }) => ({
      contents: `module.exports = require('${path}');`,
    }));
  },
};

/**
 * Bundles a program into one executable file. What it imports with `import()` is evaluated only then. The code cache
 * is a second file, which the program starts faster with but does not need.
 */
export async function bundle(entry, outfile, { codeCache = false } = {}) {
  const minimumNode = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8')).engines.node.replace('>=', '');
  const { outputFiles, metafile } = await build({
    absWorkingDir: ROOT,
    entryPoints: [entry],
    bundle: true,
    platform: 'node',
    format: 'esm',
    target: `node${minimumNode}`,
    minify: true,
    legalComments: 'none',
    lineLimit: 500,
    define: { 'process.env.NODE_ENV': '"production"', 'import.meta': 'importMeta' },
    plugins: [slimLibraries, requireBuiltins],
    metafile: true,
    write: false,
  });
  const code = toAscii(outputFiles[0].text.replace(/^#!.*/, ''));
  const source = `(async function (require, importMeta) {'use strict';${code}})`;
  const buildId = createHash('sha256').update(source).digest('hex');
  const { inputs } = Object.values(metafile.outputs)[0];
  const bundled = Object.keys(inputs).filter((file) => inputs[file].bytesInOutput > 0);
  const parts = [
    '#!/usr/bin/env node',
    readFileSync(join(import.meta.dirname, 'launcher.js'), 'utf8').replace(/^export /gm, ''),
    `launch('${minimumNode}', '${buildId}', function () {\n${source.replace(/^/gm, '//')}\n});\n`,
    licenceNotices(ROOT, bundled),
  ];

  const cacheFile = `${outfile}.cache`;
  replaceFile(outfile, `${parts.join('\n')}\n`, 0o755);
  if (codeCache) replaceFile(cacheFile, Buffer.concat([cacheHeader(buildId), compileFully(source)]), 0o644);
  else rmSync(cacheFile, { force: true });
}

/** V8's bytecode for every function. Parsing and compiling are a third of the time to the first screen. */
function compileFully(source) {
  setFlagsFromString('--no-lazy');
  const script = new Script(source, { filename: 'kloupe' });
  // A cache is accepted only under the flags that it was written with.
  setFlagsFromString('--lazy');
  return script.createCachedData();
}

/** esbuild leaves regular expressions as written, and one wide character makes Node hold the whole file as UTF-16. */
function toAscii(code) {
  return code.replace(/[^\0-\x7f]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Whoever runs the file during a build gets the old one or the new one, never half of one. */
function replaceFile(path, contents, mode) {
  const temporary = `${path}.${process.pid}`;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(temporary, contents, { mode });
  renameSync(temporary, path);
}
