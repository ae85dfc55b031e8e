import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { groupRequests } from '../../src/analysis/requests/requests';
import { countBy } from '../../src/analysis/stats';
import { NO_FIELDS } from '../../src/model/fields';
import { rowRange } from '../../src/model/rows';
import { runToEnd } from '../../src/model/task';
import { MINUTE, SECOND } from '../../src/model/time';
import { windowOf } from '../../src/query/edit';
import { storeOfEvents } from '../support/events';
import { storeOf } from '../support/parse';
import { rowsOf } from '../support/search';
import { hasSharedLogs, SHARED_LOGS } from '../support/shared';

const withUser = (text) => ({ message: text, fields: NO_FIELDS, user: text || undefined });
const stats = (store, names, options) => runToEnd(countBy({ store }, rowRange(0, store.endRow), names, options));

const store = storeOfEvents(
  [
    { text: 'bob', time: 10 * SECOND, durationMs: 5 },
    { text: 'alice', time: 20 * SECOND, durationMs: 30 },
    { text: '', time: 30 * SECOND, durationMs: 900 },
    { text: 'alice', time: 50 * SECOND, durationMs: 10 },
    { text: 'alice', time: 70 * SECOND, durationMs: 60_000, isLongRunning: true },
  ],
  withUser,
);

test('events that have the field are counted, and a watch gives no latency', () => {
  expect(stats(store, ['user'], { buckets: 2 })).toMatchObject({
    total: 4,
    rows: [
      {
        key: { user: 'alice' },
        count: 3,
        share: 0.75,
        p50Ms: 10,
        p99Ms: 30,
        maxMs: 30,
        first: 20 * SECOND,
        series: Uint32Array.of(1, 2),
      },
      { key: { user: 'bob' }, count: 1, share: 0.25, maxMs: 5, query: 'user:bob' },
    ],
  });
});

test("each interval has its row, whose query finds just the row's events", () => {
  const { rows } = stats(store, ['user'], { every: MINUTE });

  expect(rows.map(({ key, time, maxMs, query }) => [key.user, time, maxMs, rowsOf(store, query)])).toEqual([
    ['alice', 0, 30, [1, 3]],
    ['bob', 0, 5, [0]],
    ['alice', MINUTE, undefined, [4]],
  ]);
  expect(windowOf(rows[0].query, store)).toEqual({ since: 0, until: MINUTE - 1 });
});

test('durations are counted in ranges', () => {
  expect(stats(store, ['duration']).rows.map(({ key, query }) => [key.duration, rowsOf(store, query)])).toEqual([
    ['10ms..100ms', [1, 3]],
    ['1ms..10ms', [0]],
    ['100ms..1s', [2]],
    ['1m..', [4]],
  ]);
});

test('the top rows are right among more values than can be listed, even if they come last', () => {
  const texts = [...Array.from({ length: 200_000 }, (_, at) => `u${at}`), 'late', 'u7', 'late', 'late'];
  const many = storeOfEvents(
    texts.map((text) => ({ text })),
    withUser,
  );
  const { rows, distinct } = stats(many, ['user'], { top: 3 });

  expect([distinct, ...rows.map(({ key, count }) => `${key.user} ${count}`)]).toEqual([
    200_001,
    'late 3',
    'u7 2',
    'u0 1',
  ]);
  expect(() => stats(many, ['user'])).toThrow('Use --top');
});

test('a request with an access line and an audit event counts once, under its user', () => {
  const both = storeOf(
    'I0509 16:49:01.000000 1 httplog.go:1] "HTTP" verb="LIST" URI="/api/v1/pods" latency="2ms" audit-ID="a1" resp=200\n' +
      '{"kind":"Event","apiVersion":"audit.k8s.io/v1","auditID":"a1","stage":"ResponseComplete","requestURI":"/api/v1/pods","verb":"list","user":{"username":"bob"}}\n',
  );
  const { groups } = runToEnd(groupRequests({ store: both }, rowRange(0, 2), ['user']));

  expect(groups).toMatchObject([{ key: { user: 'bob' }, count: 1 }]);
});

describe.skipIf(!hasSharedLogs)('on a real audit log', () => {
  test('counts equal those of the parsed JSON', () => {
    const text = readFileSync(`${SHARED_LOGS}/captured/v1.29-text-faults/audit.log`, 'utf8');
    const expected = {};
    for (const { user, objectRef, responseStatus } of text
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line))) {
      const key = [user.username, objectRef?.namespace, responseStatus?.code];
      if (key.every(Boolean)) expected[key] = (expected[key] ?? 0) + 1;
    }
    const { rows } = stats(storeOf(text), ['user', 'namespace', 'responseStatus.code']);

    expect(Object.fromEntries(rows.map(({ key, count }) => [Object.values(key), count]))).toEqual(expected);
  });
});
