#!/usr/bin/env node
// Becomes dist/kloupe.mjs. It keeps to the syntax of Node 12, so that a Node too old for the program can say so.
import { existsSync } from 'fs';
import module from 'module';
import { fileURLToPath, URL } from 'url';

const [major, minor] = process.versions.node.split('.').map(Number);

if (major < 20 || (major === 20 && minor < 19)) {
  console.error(`kloupe: this is Node ${process.versions.node}. Run kloupe with Node 20.19 or later.`);
  process.exitCode = 2;
} else if (!existsSync(new URL('lib', import.meta.url))) {
  console.error('kloupe: the folder "lib" is missing beside this file. Copy all of "dist", or use "npm run package".');
  process.exitCode = 2;
} else {
  // The cache is code, so it lies with the program and not in a folder that others can write to.
  if (module.enableCompileCache) module.enableCompileCache(fileURLToPath(new URL('.cache', import.meta.url)));
  import('./lib/main.mjs');
}
