import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { encodeUtf8 } from '../../src/model/byte-string';
import { runToEnd } from '../../src/model/task';
import { findValues } from '../../src/query/spelling/nearest';
import { Searcher } from '../../src/query/searcher';
import { storeOfEvents } from '../support/events';
import { storeOf } from '../support/parse';
import { rowsOf, select } from '../support/search';
import { hasSharedLogs, sample, SHARED_LOGS } from '../support/shared';

const storeOfTexts = (...texts) => storeOfEvents(texts.map((text) => ({ text: encodeUtf8(text) })));
const suggest = (store, word) => runToEnd(new Searcher(store).suggest(word));

function findsWhatWasMeant(path) {
  const store = storeOf(readFileSync(path));
  const pairs = { webhok: 'webhook', 'conection refusd': 'connection refused', leses: 'leases' };
  for (const [typed, meant] of Object.entries(pairs)) {
    expect(rowsOf(store, meant).length).toBeGreaterThan(0);
    expect(rowsOf(store, typed, { autoFuzzy: true })).toEqual(rowsOf(store, meant));
  }
}

test('typos find the same events as the right words', () => findsWhatWasMeant(sample('incident.log')));

describe.skipIf(!hasSharedLogs)('on a real cluster', () => {
  test('typos find the same events as the right words', () =>
    findsWhatWasMeant(`${SHARED_LOGS}/seeds/000_d1072867862d8e82.txt`));
});

test.each([
  ['tiemout', ['timeout']],
  ['pdos', ['pods']],
  ['timeoutt', ['timeout']],
  ['leses', ['leases']],
  ['guaranted', ['guaranteed']],
  ['kube-schedular', ['kube-scheduler']],
  ['ошбка', ['ошибка']],
  ['ÜBERLST', ['überlast']],
  ['pod', []],
  ['a1b2c3d5', []],
  ['zzzzzz', []],
  ['timeout', []],
])('%s is taken for %j', (typed, meant) => {
  const store = storeOfTexts(
    'timeout, pods: less leases',
    'GuaranteedUpdate kube-scheduler a1b2c3d4',
    'Ошибка—Überlast',
  );

  expect(suggest(store, typed)).toEqual(meant);
});

test('a plain word is corrected only in the explorer, and only if it occurs nowhere', () => {
  const store = storeOfTexts('webhook', 'leases', 'releses');

  expect(rowsOf(store, 'webhok')).toEqual([]);
  expect(rowsOf(store, '~webhok')).toEqual([0]);
  expect(rowsOf(store, '"webhok" | leses', { autoFuzzy: true })).toEqual([2]);
  expect(rowsOf(store, '~leses')).toEqual([1, 2]);
});

test('a correction is reported, with the query that a command needs to repeat it', () => {
  const selection = select(storeOfTexts('webhook failed', 'skipping'), 'webhok  failed -skiping', { autoFuzzy: true });

  expect(selection.explicitText).toBe('~webhok  failed -~skiping');
  expect(selection.corrections).toEqual([
    { from: 'webhok', to: ['webhook'] },
    { from: 'skiping', to: ['skipping'] },
  ]);
});

test('a pane finds the closest value first, and near misses only if nothing holds the text', () => {
  const values = ['releases', 'leasecandidates', 'pods', 'lease'];

  expect(findValues(values, 'Lease')).toEqual(['lease', 'leasecandidates', 'releases']);
  expect(findValues(values, 'podz')).toEqual(['pods']);
  expect(findValues(values, '')).toEqual(values);
});
