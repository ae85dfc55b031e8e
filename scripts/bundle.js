import { build } from 'esbuild';
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { licenceNotices } from './licence-notices.js';

const ROOT = resolve(import.meta.dirname, '..');

/** Nothing is minified, so that the stack of a crash has the source's names and each frame its own line. */
export const BUNDLE_OPTIONS = {
  absWorkingDir: ROOT,
  bundle: true,
  platform: 'node',
  format: 'esm',
  target: 'node20.19',
  legalComments: 'none',
  // Where there is a `fetch`, Ink's layout engine uses it on its own inlined code. That makes Node load its whole HTTP
  // client, which is a tenth of the time to the first screen. `globalThis.fetch` still works.
  define: { 'process.env.NODE_ENV': '"production"', fetch: 'undefined' },
  // Ink imports its developer tools only under DEV=true, and they need a package that is not installed.
  external: ['*/devtools.js'],
  metafile: true,
  write: false,
};

/** For the libraries that are CommonJS. */
const REQUIRE_BANNER = {
  js: "const require = process.getBuiltinModule('module').createRequire(import.meta.url);",
};

/** The parser cannot await, so it loads these with `require`. In files of their own, they cost nothing until then. */
const REQUIRED_LIBRARIES = { yaml: 'js-yaml', 'csv-parse': 'csv-parse/sync' };

/**
 * Bundles a program with its libraries into `outfile` and a folder `lib` beside it. What is imported with `import()`
 * gets a file of its own there, which Node reads only then.
 */
export async function bundle(entry, outfile) {
  const lib = join(dirname(outfile), 'lib');
  const libraries = await build({
    ...BUNDLE_OPTIONS,
    entryPoints: REQUIRED_LIBRARIES,
    conditions: ['require'],
    format: 'cjs',
    outdir: lib,
    outExtension: { '.js': '.cjs' },
  });
  const program = await build({
    ...BUNDLE_OPTIONS,
    entryPoints: { main: entry },
    splitting: true,
    alias: Object.fromEntries(Object.entries(REQUIRED_LIBRARIES).map(([file, name]) => [name, `./${file}.cjs`])),
    external: [...BUNDLE_OPTIONS.external, ...Object.keys(REQUIRED_LIBRARIES).map((file) => `./${file}.cjs`)],
    outdir: lib,
    outExtension: { '.js': '.mjs' },
    banner: REQUIRE_BANNER,
  });

  const outputFiles = [...libraries.outputFiles, ...program.outputFiles];
  mkdirSync(lib, { recursive: true });
  for (const { path, contents } of outputFiles) replaceFile(path, contents);
  replaceFile(
    join(dirname(outfile), 'LICENSES.txt'),
    licenceNotices(ROOT, { ...libraries.metafile.outputs, ...program.metafile.outputs }),
  );
  replaceFile(outfile, readFileSync(join(import.meta.dirname, 'bin.js')), 0o755);
  const current = outputFiles.map(({ path }) => basename(path));
  for (const name of readdirSync(lib)) if (name.endsWith('js') && !current.includes(name)) rmSync(join(lib, name));
}

/** Whoever runs the program during a build gets the old file or the new one, never half of one. */
function replaceFile(path, contents, mode = 0o644) {
  const temporary = `${path}.${process.pid}`;
  writeFileSync(temporary, contents, { mode });
  renameSync(temporary, path);
}
