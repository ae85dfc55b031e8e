import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { expect, test } from 'vitest';

const SOURCE = resolve(import.meta.dirname, '../src');

/** A layer imports only from the groups before its own. Layers of one group do not know each other. */
const GROUPS = [
  ['model'],
  ['text'],
  ['input', 'parse', 'store', 'terminal'],
  ['query'],
  ['analysis'],
  ['reports'],
  ['export'],
  ['workspace'],
  ['tui'],
  ['cli'],
];
const HOMES = { 'fuse.js': 'query', ink: 'tui', react: 'tui', yargs: 'cli' };

const layerOf = (path) => path.split('/')[0];
const rankOf = (layer) => GROUPS.findIndex((group) => group.includes(layer));

const imports = readdirSync(SOURCE, { recursive: true })
  .filter((file) => /\/.*\.tsx?$/.test(file))
  .flatMap((file) =>
    [...readFileSync(join(SOURCE, file), 'utf8').matchAll(/(?:^(?:import|export|\}).* from |import\()'([^']+)'/gm)].map(
      ([, target]) => ({ file, target }),
    ),
  );

test('imports point only towards the model', () => {
  const wrongWay = imports.filter(({ file, target }) => {
    if (!target.startsWith('.')) return false;
    const [from, to] = [layerOf(file), layerOf(join(dirname(file), target))];
    return from !== to && rankOf(to) >= rankOf(from);
  });

  expect(imports.length).toBeGreaterThan(10);
  expect(wrongWay).toEqual([]);
});

test('each large library has one home', () => {
  const strays = imports.filter(({ file, target }) => (HOMES[layerOf(target)] ?? layerOf(file)) !== layerOf(file));

  expect(strays).toEqual([]);
});
