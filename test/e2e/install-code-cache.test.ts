import { execFileSync } from 'node:child_process';
import { chmodSync, chownSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { beforeEach, expect, test } from 'vitest';
import { buildProgram } from '../support/build-program';

const { program } = await buildProgram('greeting.ts', { codeCache: true });
const cache = `${program}.cache`;
const built = readFileSync(cache, 'latin1');

const greeting = () => execFileSync(process.execPath, [program], { encoding: 'utf8' }).trim();
const writeCache = (text) => writeFileSync(cache, text, { encoding: 'latin1', mode: 0o644 });

// The cache's own copy of the greeting is changed, so the output shows which of the two ran.
beforeEach(() => {
  rmSync(cache, { force: true });
  writeCache(built.replace('the source', 'the cache!'));
});

test('the code cache beside the program is used', () => {
  expect(greeting()).toBe('hello from the cache!');
});

test.each([
  ['is missing', () => rmSync(cache)],
  ['is cut short', () => truncateSync(cache, built.length - 100)],
  ['is of another build', () => writeCache(`x${readFileSync(cache, 'latin1').slice(1)}`)],
  ['is of another Node', () => writeCache(readFileSync(cache, 'latin1').replace(' v', ' w'))],
  ['anyone can write', () => chmodSync(cache, 0o666)],
])('a cache that %s is ignored', (_, spoil) => {
  spoil();

  expect(greeting()).toBe('hello from the source');
});

test.runIf(process.getuid() === 0)('a cache of another user is ignored', () => {
  chownSync(cache, 1234, 1234);

  expect(greeting()).toBe('hello from the source');
});
