import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { SECOND } from '../../../src/model/time';
import { formatClock } from '../../../src/text/clock';
import { openLog } from '../../../src/workspace/load';
import { storeOf } from '../../support/parse';
import { hasSharedLogs, sample, SHARED_LOGS } from '../../support/shared';
import { analyse, merged, readStore, seedLog, sharedLog } from '../support';

const KINDS = {
  'etcd-stall': 'storage-stall',
  'webhook-down-ignore': 'webhook-failing',
  'webhook-down-fail': 'webhook-failing',
  'webhook-slow': 'webhook-slow',
  'apiserver-restart': 'restart',
  'apiserver-sigquit': 'crash',
};

function faultsIn(folder) {
  const [, ...lines] = readFileSync(join(folder, 'faults.tsv'), 'utf8').trim().split('\n');
  return lines.map((line) => {
    const [start, end, kind, detail] = line.split('\t');
    const policy = { 'webhook-down-ignore': 'Failed open: ', 'webhook-down-fail': 'Failed closed: ' }[kind] ?? '';
    const title = kind.startsWith('webhook') ? policy + detail.split(' ')[1] : '';
    return { kind: KINDS[kind], title, start: Date.parse(start) * 1000, end: Date.parse(end) * 1000 };
  });
}

async function opened(...inputs) {
  const load = await openLog({ inputs, year: 2026 });
  await load.finished;
  return analyse(load.store);
}

function expectExactQueries(log) {
  for (const { query, evidence } of log.findings()) expect(log.select(query), query).toEqual(evidence);
}

/** One finding for each fault, at its time, and no other finding of those kinds. */
function expectFaults(log, faults, kinds = Object.values(KINDS)) {
  const found = log
    .findings()
    .filter(({ kind }) => kinds.includes(kind))
    .sort((a, b) => a.span.start - b.span.start);
  const expected = faults.filter(({ kind }) => kinds.includes(kind));

  expect(found.map(({ kind }) => kind)).toEqual(expected.map(({ kind }) => kind));
  expected.forEach(({ title, start, end }, index) => {
    expect(found[index].title).toContain(title);
    expect(found[index].span.end).toBeGreaterThan(start - SECOND);
    expect(found[index].span.start).toBeLessThan(end);
  });
  expectExactQueries(log);
}

test('a recording with a kill, a 13 s stall and a slow validating webhook gives each of its faults', () => {
  const folder = resolve(import.meta.dirname, '../../fixtures/kill-and-validating-webhook');

  expectFaults(analyse(readStore(join(folder, 'apiserver.log'))), faultsIn(folder));
});

test('a healthy log has no findings, and no warning or error but noise', () => {
  const log = analyse(readStore(sample('healthy.log')));

  expect(log.findings()).toEqual([]);
  expect(log.select('severity>=warning').length).toBeGreaterThan(20);
  expect(log.select('severity>=warning -is:noise')).toHaveLength(0);
});

describe.skipIf(!hasSharedLogs)('recorded control planes', { timeout: 60_000 }, () => {
  const runs = hasSharedLogs ? readdirSync(join(SHARED_LOGS, 'captured')) : [];
  const folderOf = (run) => join(SHARED_LOGS, 'captured', run);

  test.each(runs)('%s: the apiserver log gives each fault and no other', (run) => {
    expectFaults(sharedLog(`captured/${run}/apiserver.log`), faultsIn(folderOf(run)));
  });

  test.each(runs.filter((run) => /-v[34]-/.test(run)))('%s: access lines do so without the traces', (run) => {
    const lines = readFileSync(join(folderOf(run), 'apiserver.log'), 'utf8').split('\n');
    const log = analyse(storeOf(lines.filter((line) => !line.includes('Trace[')).join('\n'), { year: 2026 }));
    const faults = faultsIn(folderOf(run)).map((fault) =>
      fault.kind === 'webhook-slow' ? { ...fault, title: 'Probably' } : fault,
    );

    expectFaults(log, faults);
  });

  test('the audit log alone gives the stalls and the webhooks', () => {
    const faults = faultsIn(folderOf('v1.29-text-faults'));

    expectFaults(sharedLog('captured/v1.29-text-faults/audit.log'), faults, [
      'storage-stall',
      'webhook-failing',
      'webhook-slow',
    ]);
  });

  test.each(['v1.29-text-faults', 'v1.29-text-healthy', 'v1.18-text-v3-stalls'])(
    '%s: all logs merged give each fault once',
    (run) => {
      const files = readdirSync(folderOf(run)).filter((name) => name.endsWith('.log'));
      const log = merged(...files.map((name) => readStore(join(folderOf(run), name))));

      expectFaults(log, faultsIn(folderOf(run)));
      if (run.endsWith('healthy')) expect(log.findings().filter(({ severity }) => severity !== 'info')).toEqual([]);
    },
  );
});

describe.skipIf(!hasSharedLogs)('real logs', { timeout: 60_000 }, () => {
  test('the first seed has three stalls and one webhook', () => {
    const log = seedLog('000');

    const clocks = ({ episodes }) => episodes.map(({ start }) => formatClock(start, 0, 0));

    expect(log.incidents().map((incident) => [incident.title, clocks(incident)])).toEqual([
      ['Storage stalled: 30 requests, worst 2.16s, 14 on leases', ['16:49:04', '16:49:27', '16:49:34']],
      [
        'Failed open: topology.webhook.gateway.envoyproxy.io (2 calls, connection refused and service not found)',
        ['16:49:43'],
      ],
    ]);
    expectExactQueries(log);
  });

  test('queries select their evidence in damaged and unusual logs too', () => {
    for (const name of readdirSync(join(SHARED_LOGS, 'cases')).filter((file) => file.endsWith('.log'))) {
      expectExactQueries(sharedLog(`cases/${name}`));
    }
  });
});

const textOf = ({ title, effects, details, advice }) => [title, ...effects, ...details, advice].join(' ').toLowerCase();

describe.skipIf(!hasSharedLogs).each(['wild', 'reported'])('the labelled logs in %s', { timeout: 60_000 }, (folder) => {
  const path = join(SHARED_LOGS, folder, 'labels.json');

  test.each(existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : [])('$file', async (label) => {
    const { file, first = [], anywhere = [], never = [], atMost } = label;
    const alarms = (await opened(join(SHARED_LOGS, folder, file))).alarms();
    const missing = (text, groups) =>
      groups.filter((words) => !words.some((word) => text.includes(word.toLowerCase())));
    const everything = alarms.map(textOf).join(' ');

    expect(alarms.length).toBeLessThanOrEqual(atMost);
    expect(missing(alarms[0] ? textOf(alarms[0]) : '', first)).toEqual([]);
    expect(missing(everything, anywhere)).toEqual([]);
    expect(never.filter((word) => everything.includes(word.toLowerCase()))).toEqual([]);
  });
});

/** The kind of incident for each injected fault that does not give a stall. */
const INCIDENTS = {
  'etcd-slow-disk': 'etcd-slow',
  'etcd-down': 'etcd-unreachable',
  'etcd-leader-killed': 'etcd-peer',
  'etcd-quorum-lost': 'etcd-no-leader',
  'etcd-quota': 'etcd-quota',
  'watch-compacted': 'watch-churn',
  'request-too-large': 'etcd-errors',
  'apf-overload': 'throttling',
  'list-storm': 'list-storm',
  'client-cert-expired': 'certificate',
  'token-expired': 'authentication',
  'token-invalid': 'authentication',
  'rbac-denied': 'forbidden',
  'webhook-slow': 'webhook-slow',
  'webhook-timeout': 'webhook-failing',
  'webhook-unknown-ca': 'webhook-failing',
  'webhook-wrong-san': 'webhook-failing',
  'conversion-webhook-down': 'conversion-webhook',
  'apiservice-down': 'aggregated-api',
  'apiserver-frozen': 'apiserver-frozen',
  'crash-loop-bad-flag': 'start-failed',
  'crash-loop-missing-cert': 'start-failed',
  'crash-loop-no-etcd': 'etcd-unreachable',
};

describe.skipIf(!hasSharedLogs)('control planes under many kinds of fault', { timeout: 60_000 }, () => {
  const folder = join(SHARED_LOGS, 'faults');
  const runs = hasSharedLogs
    ? readdirSync(folder).filter((name) => name.startsWith('v1.') && !name.endsWith('quiet'))
    : [];

  test.each(runs)('%s: each fault is one incident, and there is no other', async (run) => {
    const faults = JSON.parse(readFileSync(join(folder, run, 'truth.json'), 'utf8'));
    const logs = readdirSync(join(folder, run)).filter((name) => name.includes('.log'));
    const alarms = (await opened(...logs.map((name) => join(folder, run, name)))).alarms();

    expect(alarms.sort((a, b) => a.span.start - b.span.start).map(({ kind }) => kind)).toEqual(
      faults.map(({ kind }) => INCIDENTS[kind] ?? 'storage-stall'),
    );
  });
});
