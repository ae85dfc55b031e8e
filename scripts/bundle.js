import { build } from 'esbuild';
import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { slimInk } from './slim-ink.js';

/** Bundles a program into one executable file. What it imports with `import()` is evaluated only then. */
export async function bundle(entry, outfile) {
  const { outputFiles } = await build({
    entryPoints: [entry],
    bundle: true,
    platform: 'node',
    format: 'esm',
    target: 'node20.19',
    minify: true,
    define: { 'process.env.NODE_ENV': '"production"' },
    plugins: [slimInk],
    write: false,
  });
  const program = outputFiles[0].text.replace(/^#!.*\n/, '');

  // Whoever runs the file during a build gets the old one or the new one, never half of one.
  const temporary = `${outfile}.${process.pid}`;
  mkdirSync(dirname(outfile), { recursive: true });
  writeFileSync(temporary, `#!/usr/bin/env node\n${program}`, { mode: 0o755 });
  renameSync(temporary, outfile);
}
