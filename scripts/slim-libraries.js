// The one change that the build makes to a library: Ink's compositor is swapped for a faster one with the same output.
// It relies on Ink's internals, which is why Ink's version is pinned and the build checks what it replaces.
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

const COMPOSITOR = resolve(import.meta.dirname, '../src/tui/shell/compositor.ts');
const IN_INK = /node_modules[\\/]ink[\\/]/;

/** The methods of Ink's `Output` class, all of which the compositor has. */
const METHODS = 'constructor write clip unclip get';

function checkOutputClass(path) {
  const [, outputClass = ''] = readFileSync(path, 'utf8').split('export default class Output');
  const methods = Array.from(outputClass.matchAll(/^ {4}(\w+)\(/gm), ([, name]) => name).join(' ');
  if (methods !== METHODS)
    throw new Error(`Ink's Output class has "${methods}", where ${COMPOSITOR} has "${METHODS}".`);
}

export const slimLibraries = {
  name: 'ink-compositor',
  setup(build) {
    let [hasInk, isSwapped] = [false, false];
    build.onResolve({ filter: /^ink$/ }, () => void (hasInk = true));
    build.onResolve({ filter: /^\.\/(output|devtools)\.js$/ }, ({ path, importer, resolveDir }) => {
      if (!IN_INK.test(importer)) return undefined;
      // Ink imports it only under DEV=true, and it needs a package that is not installed.
      if (path === './devtools.js') return { path, external: true };
      checkOutputClass(join(resolveDir, path));
      isSwapped = true;
      return { path: COMPOSITOR };
    });
    build.onEnd(() => ({ errors: hasInk && !isSwapped ? [{ text: "Ink's output.js was not found to swap." }] : [] }));
  },
};
