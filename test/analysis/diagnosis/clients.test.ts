import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { json } from '../../support/cli';
import { accessLog, auditLog, FAULTS, repeat } from '../../support/clients';
import { storeOf } from '../../support/parse';
import { logOf, merged } from '../support';

test('in a recording, each misbehaving client is one alarm, and no healthy one is', async () => {
  const folder = resolve(import.meta.dirname, '../../fixtures/clients');
  const [, ...faults] = readFileSync(join(folder, 'faults.tsv'), 'utf8').trim().split('\n');
  const incidents = await json(['incidents', join(folder, 'audit.log.xz'), '--sort', 'time']);

  expect(incidents.map(({ kind, severity, title }) => [kind, severity, title])).toEqual(
    faults.map((line) => [line.split('\t')[2], 'warning', expect.stringContaining(/culprit=(\S+)/.exec(line)[1])]),
  );
  expect(incidents.at(-1).findings.at(-1)).toMatchObject({ kind: 'clean-up', role: 'effect', count: 192 });
});

test.each(Object.entries(FAULTS))('%s is one incident, whose query selects its evidence', (_, { kind, requests }) => {
  const log = logOf(auditLog(requests));
  const incidents = log.incidents();

  expect(incidents.map((it) => [it.kind, it.severity])).toEqual([
    [kind, kind === 'deprecated-api' ? 'info' : 'warning'],
  ]);
  expect([incidents[0].title, incidents[0].advice, ...incidents[0].details].join()).not.toMatch(
    /undefined|NaN|Infinity/,
  );
  for (const { query, evidence } of log.findings()) expect(log.select(query)).toEqual(evidence);
});

const loop = (count, perSecond, start = 0) =>
  repeat(count, perSecond, () => 'stamper update configmaps/shop/state', start);
const reads = (count, perSecond) => repeat(count, perSecond, (at) => `viewer get pods/shop/web-${at}`);
const alarmsIn = (requests, other = '') =>
  merged(storeOf(auditLog(requests), { input: 'audit.log' }), storeOf(other, { input: 'other.log', year: 2026 }))
    .alarms()
    .map(({ kind, findings }) => [kind, ...new Set(findings.flatMap((it) => (it.role === 'effect' ? it.kind : [])))])
    .sort();

test('an incident names the client, the object, the rate and the share, and whether it goes on', () => {
  expect(logOf(auditLog([...loop(201, 10), ...reads(603, 30.1)])).incidents()).toMatchObject([
    {
      title: 'stamper rewrote configmaps/shop/state 201 times',
      details: [
        'Rate: 10 a second, and 25% of all logged requests in that time.',
        'As system:serviceaccount:ops:stamper.',
      ],
      advice: expect.stringContaining('kloupe history configmaps/shop/state'),
      state: 'ongoing',
    },
  ]);
});

test('a loop that recurs is one incident', () => {
  const [incident, other] = logOf(auditLog([...loop(120, 5), ...loop(120, 5, 900)])).incidents();

  expect([incident.episodes.length, incident.title, other]).toEqual([
    2,
    expect.stringContaining('240 times'),
    undefined,
  ]);
});

test('a short loop that is a tiny part of the load is named, but is no alarm', () => {
  const incidents = logOf(accessLog([...loop(100, 2), ...reads(10_200, 206)])).incidents();

  expect(incidents).toMatchObject([{ kind: 'write-loop', severity: 'info' }]);
});

const throttled = repeat(30, 2, (at) => `viewer get pods/shop/web-${at} 429`, 5);
const stall = (start) =>
  repeat(
    4,
    1000,
    (at) => [
      `viewer get ${['pods', 'nodes'][at % 2]}/shop/a`,
      { ms: 3000 + 200 * at, annotations: { 'apiserver.latency.k8s.io/etcd': '3s' } },
    ],
    start,
  );

test.each([
  ['a busy client explains throttling', [...loop(500, 20), ...throttled], [['write-loop', 'throttling']]],
  ['a slow one does not', [...loop(125, 5), ...throttled], [['throttling'], ['write-loop']]],
  [
    'nor does a small part of the load',
    [...loop(300, 12), ...reads(1000, 40), ...throttled],
    [['throttling'], ['write-loop']],
  ],
  ['a heavy one explains a stall', [...loop(1500, 60), ...stall(15)], [['write-loop', 'storage-stall']]],
  ['one that is only busy does not', [...loop(500, 20), ...stall(15)], [['storage-stall'], ['write-loop']]],
  ['nor one that storage had long borne', [...loop(7000, 51), ...stall(130)], [['storage-stall'], ['write-loop']]],
])('%s', (_, requests, expected) => {
  expect(alarmsIn(requests)).toEqual(expected);
});

const lines = (from, count, message) =>
  Array.from({ length: count }, (_, at) => {
    const clock = new Date((from + 5 * at) * 1000).toISOString().slice(14, 19);
    return `E0301 10:${clock}.000000       1 replica_set.go:560] ${message}\n`;
  }).join('');

test.each([
  ['a busy writer', loop(800, 20)],
  ['a leak of very many objects', repeat(10_000, 8, (at) => `pipeline create secrets/shop/run-${at}`)],
])('%s explains a full etcd', (_, requests) => {
  const log = logOf(accessLog(requests) + lines(30, 4, 'etcdserver: mvcc: database space exceeded'));

  expect(log.alarms()).toMatchObject([{ component: 'client', findings: [{}, { kind: 'etcd-quota', role: 'effect' }] }]);
});

const GROWTH = [1, 2, 3, 4]
  .map((at) => {
    const size = { 'current-db-size-bytes': at * 4e8, 'current-db-size-in-use-bytes': at * 4e8 };
    const line = { level: 'info', ts: `2026-03-01T10:00:${10 + 5 * at}.000Z`, caller: 'mvcc/kvstore_compaction.go:68' };
    return `${JSON.stringify({ ...line, msg: 'finished scheduled compaction', ...size })}\n`;
  })
  .join('');

test('a busy writer explains the growth of etcd', () => {
  expect(alarmsIn(loop(500, 20), GROWTH)).toEqual([['write-loop', 'etcd-size']]);
});

test.each([2, 20])("a storm of %i watches a second explains the server's broken pipes", (perSecond) => {
  const watches = repeat(25 * perSecond, perSecond, () => 'sidecar watch pods/shop?watch=true');
  const errors = lines(12, 4, 'write: broken pipe').replaceAll('replica_set.go', 'watch.go');

  expect(alarmsIn(watches, errors)).toEqual([['watch-storm', 'watches-broken']]);
});

test("a refusal by admission and the controller's own complaint are one incident", () => {
  const complaints = lines(10, 16, 'sync failed with pods "web" is forbidden: violates PodSecurity "baseline:latest"');

  expect(alarmsIn(FAULTS['lasting refusals by Pod Security'].requests, complaints)).toEqual([
    ['admission-refused', 'pods-rejected'],
  ]);
});

test("a client's fast and slow lists are one incident", () => {
  const lists = repeat(200, 5, (at) => ['poller list pods', { ms: at % 4 === 0 ? 700 : 100 }]);

  expect(alarmsIn(lists)).toEqual([['list-storm']]);
});

const flood = (count, perSecond, request) => repeat(count, perSecond, () => request);
const [LIST, WATCH] = ['poller list pods', 'sidecar watch pods/shop?watch=true'];
const FULL = lines(30, 4, 'etcdserver: mvcc: database space exceeded');
const effectsIn = (requests, other = '') =>
  merged(storeOf(accessLog(requests), { input: 'apiserver', year: 2026 }), storeOf(other, { input: 'b', year: 2026 }))
    .findings()
    .flatMap(({ kind, role }) => (role === 'effect' ? kind : []));
const TIMED_OUT = lines(20, 4, 'etcdserver: request timed out');

test.each([
  ['a flood of lists explains slow storage', flood(1300, 60, LIST), TIMED_OUT, ['etcd-errors']],
  ['a storm of watches does not', flood(1300, 60, WATCH), TIMED_OUT, []],
  ['a slow writer does not explain a full etcd', loop(125, 5), FULL, []],
  ['nor its growth', loop(125, 5), GROWTH, []],
  ['nor does a busy reader', flood(500, 20, LIST), FULL, []],
  ['nor a slow one, however long it goes on', flood(10_000, 8, LIST), FULL, []],
  ['nor a small leak', repeat(300, 8, (at) => `pipeline create secrets/shop/run-${at}`), FULL, []],
  [
    'a heavy client does not explain timeouts by a stall that was over before it began',
    loop(1300, 60, 100),
    TIMED_OUT + lines(115, 10, 'http: Handler timeout'),
    [],
  ],
])('%s', (_, requests, other, expected) => {
  expect(effectsIn(requests, other)).toEqual(expected);
});

const deprecated = (resource, count, perSecond) =>
  repeat(count, perSecond, (at) => [
    `reporter get ${resource}/shop/a-${at}`,
    { annotations: { 'k8s.io/deprecated': 'true', 'k8s.io/removed-release': '1.25' } },
  ]);

test('the use of a deprecated API explains no throttling', () => {
  expect(alarmsIn([...deprecated('cronjobs', 400, 20), ...throttled])).toEqual([['throttling']]);
});

test('each deprecated API of one client has only its own requests as evidence', () => {
  const log = logOf(auditLog([...deprecated('cronjobs', 4, 1), ...deprecated('ingresses', 4, 1)]));

  expect(log.findings().map(({ evidence }) => evidence.length)).toEqual([4, 4]);
});

test.each([
  ['a refusal', FAULTS['lasting refusals by Pod Security'].requests, reads(640, 8), auditLog],
  [
    'a loop of over ten minutes',
    repeat(60, 0.05, () => 'publisher patch jobs/shop/a 422'),
    reads(6500, 5.5),
    accessLog,
  ],
])('%s is an alarm though it is a tiny part of the load', (_, requests, others, format) => {
  expect(logOf(format([...requests, ...others])).incidents()).toMatchObject([{ severity: 'warning' }]);
});
