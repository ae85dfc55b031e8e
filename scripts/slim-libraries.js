// Every change that the build makes to a library. They rely on Ink's internals, which is why its version is pinned.
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';

const COMPOSITOR = JSON.stringify(resolve(import.meta.dirname, '../src/tui/terminal/compositor.ts'));
const TEXT_WIDTH = `export { widestLine as default } from ${COMPOSITOR};`;

const unused = (name) => `export default () => { throw new Error('${name} is left out of the build.'); };`;

/** By library, what its files get in place of an import. */
const REPLACEMENTS = {
  // Ink is used for components and layout only: kloupe drives the terminal, and its text arrives styled and cut to size.
  ink: {
    './output.js': `export { default } from ${COMPOSITOR};`,
    'widest-line': TEXT_WIDTH,
    './utils.js': 'export const isDev = () => false;',
    './devtools.js': '',
    './ErrorOverview.js': 'export default () => null;',
    'signal-exit': 'export default () => () => {};',
    'cli-cursor': 'export default { show() {}, hide() {} };',
    'ansi-escapes': 'export default {};',
    'es-toolkit/compat': 'export const throttle = (action) => action;',
    chalk: unused('chalk'),
    'cli-boxes': unused('cli-boxes'),
    'cli-truncate': unused('cli-truncate'),
    'patch-console': unused('patch-console'),
    'terminal-size': unused('terminal-size'),
    'wrap-ansi': unused('wrap-ansi'),
  },
  // string-width makes an Intl.Segmenter as it is imported, which costs every command some 15 ms.
  yargs: { 'string-width': TEXT_WIDTH },
  cliui: { 'string-width': TEXT_WIDTH },
  'wrap-ansi': { 'string-width': TEXT_WIDTH },
};

/** Yoga reads its inline WebAssembly with `fetch`, which loads the whole HTTP client. This hands it the bytes instead. */
function withDecodedBinary(loader) {
  const [inlined, base64] = /(?<=base64,)([\w+/=]{1000,})/.exec(loader);
  return loader.replace(inlined, '').replace('loadYoga || {}', `{ wasmBinary: Buffer.from('${base64}', 'base64') }`);
}

export const slimLibraries = {
  name: 'slim-libraries',
  setup(build) {
    build.onResolve({ filter: /./ }, ({ path, importer }) => {
      const library = /.*node_modules[\\/]([^\\/]+)/.exec(importer)?.[1];
      const contents = REPLACEMENTS[library]?.[path];
      return typeof contents === 'string' ? { path, namespace: 'replaced', pluginData: contents } : undefined;
    });
    build.onLoad({ filter: /./, namespace: 'replaced' }, ({ pluginData }) => ({
      contents: pluginData,
      resolveDir: import.meta.dirname,
    }));
    build.onLoad({ filter: /yoga-wasm-base64-esm\.js$/ }, ({ path }) => ({
      contents: withDecodedBinary(readFileSync(path, 'utf8')),
    }));
  },
};
