import { resolve } from 'node:path';

const COMPOSITOR = JSON.stringify(resolve(import.meta.dirname, '../src/tui/terminal/compositor.ts'));

const unused = (name) => `export default () => { throw new Error('${name} is left out of the build.'); };`;

/**
 * What Ink's files get in place of these imports. kloupe uses Ink for components and layout only: it drives the
 * terminal itself, and its text arrives styled and cut to size. Ink is pinned, since this relies on its internals.
 */
const REPLACEMENTS = {
  './output.js': `export { default } from ${COMPOSITOR};`,
  'widest-line': `export { widestLine as default } from ${COMPOSITOR};`,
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
};

export const slimInk = {
  name: 'slim-ink',
  setup(build) {
    build.onResolve({ filter: /./ }, ({ path, importer }) =>
      /node_modules[\\/]ink[\\/]/.test(importer) && Object.hasOwn(REPLACEMENTS, path)
        ? { path, namespace: 'slim-ink' }
        : undefined,
    );
    build.onLoad({ filter: /./, namespace: 'slim-ink' }, ({ path }) => ({
      contents: REPLACEMENTS[path],
      resolveDir: import.meta.dirname,
    }));
  },
};
