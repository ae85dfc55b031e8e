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
 * Bundles a program into one executable file. What it imports with `import()` is evaluated only then. The program is
 * kept in a string, so that a Node that is too old to parse it can still say so.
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
    define: { 'process.env.NODE_ENV': '"production"', 'import.meta.url': 'programUrl' },
    plugins: [requireBuiltins, slimLibraries],
    metafile: true,
    write: false,
  });
  const source = `(async function (require, programUrl) {'use strict';${outputFiles[0].text.replace(/^#!.*/, '')}})`;
  const { inputs } = Object.values(metafile.outputs)[0];
  const bundled = Object.keys(inputs).filter((file) => inputs[file].bytesInOutput > 0);

  writeExecutable(outfile, [
    '#!/usr/bin/env node',
    readFileSync(join(import.meta.dirname, 'launcher.js'), 'utf8'),
    `launch('${minimumNode}', ${JSON.stringify(source)});\n`,
    licenceNotices(ROOT, bundled),
  ]);
}

/** Whoever runs the file during a build gets the old one or the new one, never half of one. */
function writeExecutable(path, parts) {
  const temporary = `${path}.${process.pid}`;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(temporary, `${parts.join('\n')}\n`, { mode: 0o755 });
  renameSync(temporary, path);
}
