import { build } from 'esbuild';
import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { dirname, join, resolve } from 'node:path';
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
 * Bundles a program into one executable file. What it imports with `import()` is evaluated only then.
 */
export async function bundle(entry, outfile) {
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
    plugins: [requireBuiltins, slimLibraries],
    metafile: true,
    write: false,
  });
  const source = `(async function (require, importMeta) {'use strict';${outputFiles[0].text.replace(/^#!.*/, '')}})`;
  const { inputs } = Object.values(metafile.outputs)[0];
  const bundled = Object.keys(inputs).filter((file) => inputs[file].bytesInOutput > 0);

  writeExecutable(outfile, [
    '#!/usr/bin/env node',
    readFileSync(join(import.meta.dirname, 'launcher.js'), 'utf8'),
    `launch('${minimumNode}', function () {\n${toAscii(source).replace(/^/gm, '//')}\n});\n`,
    licenceNotices(ROOT, bundled),
  ]);
}

/** esbuild leaves regular expressions as written, and one wide character makes Node hold the whole file as UTF-16. */
function toAscii(code) {
  return code.replace(/[^\0-\x7f]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Whoever runs the file during a build gets the old one or the new one, never half of one. */
function writeExecutable(path, parts) {
  const temporary = `${path}.${process.pid}`;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(temporary, `${parts.join('\n')}\n`, { mode: 0o755 });
  renameSync(temporary, path);
}
