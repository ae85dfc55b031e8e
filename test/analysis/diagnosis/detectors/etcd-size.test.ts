import { expect, test } from 'vitest';
import { logOf } from '../../support';
import { etcdLine } from '../example-lines';

const quota = etcdLine(0, 'enabled backend quota', { 'quota-size-bytes': 4e9 });
const sizes = (...gigabytes) =>
  gigabytes
    .map((size, at) =>
      etcdLine(300 * (at + 1), 'finished scheduled compaction', {
        'current-db-size-bytes': size * 1e9,
        'current-db-size-in-use-bytes': size * 1e9,
      }),
    )
    .join('');

test.each([
  ['grows towards its stated quota', quota + sizes(1, 1.5, 2, 2.5), [/grows fast/]],
  ['has passed its stated quota', quota + sizes(4.1), [/at its quota/]],
  [
    'has since been refused a write',
    quota + sizes(3.9) + etcdLine(400, 'mvcc: database space exceeded'),
    [/out of space/],
  ],
  ['grows a little after a defragmentation', sizes(1.5, 0.5, 0.5, 0.6), []],
  ['has outgrown the default quota, and so has another', sizes(5, 3, 3, 3.5), []],
])('a database that %s', (_, text, titles) => {
  expect(logOf(text).alarms()).toMatchObject(titles.map((title) => ({ title: expect.stringMatching(title) })));
});

test('sizes that a filter hides raise no alarm', () => {
  expect(logOf(quota + sizes(1, 3.9)).incidents('until:10:06')).toEqual([]);
});
