import { expect, test } from 'vitest';
import { auditLine, logOf } from '../../support';
import { during, etcdLine } from '../example-lines';
import { logs } from '../scenes';
import { detailsOf, verdicts } from './verdicts';

const etcd = (text, others = {}) =>
  logs({ etcd: etcdLine(0, 'compacted') + text + etcdLine(300, 'compacted'), ...others });
const sync = (took) => etcdLine(100, 'slow fdatasync', { took });
const slow = (count, took, more = {}) =>
  during(100, 99 + count, (second) => etcdLine(second, 'apply request took too long', { took, ...more }));

const stats = (took, type = 'KV/Txn', size = 520) =>
  etcdLine(100, 'request stats', {
    'time spent': took,
    'response type': `/etcdserverpb.${type}`,
    'request size': size,
  });

test.each([
  ['a write of 6s that only its statistics show', stats('6s') + slow(2, '200ms'), ['warning etcd-slow']],
  ['the statistics of a defragmentation', stats('6s', 'Maintenance/Defragment'), []],
  ['a write that was lost with its leader', stats('6s', 'KV/Txn', 0), []],
  ['one sync of 2s', sync('2s'), ['warning etcd-slow']],
  ['one sync of 5s', sync('5s'), ['error etcd-slow']],
  ['one request of 200ms', slow(1, '200ms'), []],
  ['one request of 1s', slow(1, '1s'), ['info etcd-slow']],
  ['one request of 5s', slow(1, '5s'), ['warning etcd-slow']],
  ['ten requests of 4s', slow(10, '4s'), ['warning etcd-slow']],
  ['ten requests of 5s', slow(10, '5s'), ['error etcd-slow']],
])('the severity of %s', (_, text, expected) => {
  expect(verdicts(etcd(text))).toEqual(expected);
});

test('a pasted line is an alarm only from a second', () => {
  expect(['200ms', '1s'].map((took) => verdicts(logOf(slow(1, took))))).toEqual([[], ['warning etcd-slow']]);
});

test('a request with a warning, statistics and a trace counts once', () => {
  expect(
    etcd(slow(1, '5s') + stats('5s') + etcdLine(100, 'trace[1] range', { duration: '5s' })).findings(),
  ).toMatchObject([{ count: 1 }]);
});

test('a large list counts once for its client, however many stages the audit log has', () => {
  const reads = slow(5, '200ms', { request: 'key:"/registry/pods/"', response: 'range_response_count:9 size:9000000' });
  const audit = ['RequestReceived', 'ResponseComplete']
    .map((stage) => auditLine(102.5, { stage, verb: 'list', code: 200, user: { username: 'greedy' } }))
    .join('');

  expect(detailsOf(etcd(reads, { audit }))).toContain('greedy (1)');
  expect(etcd(reads).findings()[0].title).toContain('5 slow reads');
});
