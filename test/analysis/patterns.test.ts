import { describe, expect, test } from 'vitest';
import { MAX_PATTERNS } from '../../src/analysis/patterns/pattern-table';
import { PatternIndex } from '../../src/analysis/patterns/patterns';
import { accessLine, klog } from './diagnosis/example-lines';
import { maskMessage } from '../../src/analysis/patterns/template';
import { runToEnd } from '../../src/model/task';
import { storeOfEvents } from '../support/events';
import { openParser } from '../support/parse';
import { hasSharedLogs, sample, SHARED_LOGS } from '../support/shared';
import { analyse, logOf, readStore } from './support';

test.each([
  ['dial tcp 10.0.0.7:443: i/o timeout after 1.5s', 'dial tcp *: i/o timeout after *'],
  ['Adding GroupVersion apps v1 to ResourceManager', 'Adding GroupVersion * to ResourceManager'],
  ['Listing and watching *core.Pod from x/y.go:5', 'Listing and watching * from *'],
  ['quota admission added evaluator for: pods', 'quota admission added evaluator for: *'],
  ['pods "web" not found in shop/cart, see jobs.batch', 'pods "*" not found in *, see *'],
  ['Get "https://a.svc/x?b=c": x509: certificate has expired', 'Get "*": x509: certificate has expired'],
  ['failed calling webhook "s3.example.com": EOF', 'failed calling webhook "s3.example.com": EOF'],
  ['request 2fc6f34c-d4de-4b78-be72-923c19cadded done\n\ngoroutine 7 [running]:\nmain.main()', 'request * done'],
])('%j has the template %j', (message, template) => {
  expect(maskMessage(message)).toBe(template);
});

test("a start's warnings about skipped APIs are one pattern, which its id selects", () => {
  const log = analyse(readStore(sample('healthy.log')));
  const skipping = log.counts().filter(({ template }) => template.startsWith('Skipping API'));

  expect(skipping).toMatchObject([{ count: log.select('"Skipping API"').length, isNoise: true }]);
  for (const { id, count } of log.counts()) expect(log.select(`pattern:${id}`)).toHaveLength(count);
});

test("a webhook's name and an error's cause keep patterns apart", () => {
  const failure = (name, cause) =>
    klog('E', 1, `"Unhandled Error" err="failed calling webhook \\"${name}\\": ${cause}"`);

  expect(
    logOf(failure('a1', 'EOF') + failure('a2', 'EOF') + failure('a2', 'timeout') + failure('a1', 'EOF')).counts(),
  ).toMatchObject([
    { template: 'failed calling webhook "a1": EOF', count: 2 },
    { template: 'failed calling webhook "a2": EOF', count: 1 },
    { template: 'failed calling webhook "a2": timeout', count: 1 },
  ]);
});

test('access lines are grouped by verb, resource and status, with their times', () => {
  const [pods] = logOf(
    accessLine(0, 'GET', 'pods/a', 2) + accessLine(6, 'GET', 'pods/b', 5, 404) + accessLine(12, 'GET', 'pods/c', 9),
  ).counts();

  expect(pods).toMatchObject({ template: 'HTTP get pods 200', histogram: [1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1] });
  expect(pods.last - pods.first).toBe(12e6);
});

test('a message seen at two severities is listed once, at the more serious', () => {
  expect(logOf(klog('I', 1, 'lost 1 shard') + klog('W', 2, 'lost 2 shard')).counts()).toMatchObject([
    { count: 2, severity: 'warning' },
  ]);
});

test('only the harmless form of a message is noise', () => {
  const log = logOf(
    klog('I', 1, 'http: TLS handshake error from 10.0.0.9:1: EOF') +
      klog('I', 2, 'http: TLS handshake error from 10.0.0.9:1: remote error: tls: bad certificate'),
  );

  expect([...log.select('is:noise')]).toEqual([0]);
});

test.each([
  "Unable to get configmap/extension-apiserver-authentication in kube-system.  Usually fixed by 'kubectl create'",
  'Continuing without authentication configuration. This may treat all requests as anonymous.',
  'Missing timestamp for Node cp-1. Assuming now as a timestamp.',
  'Unknown proxy mode "", assuming iptables proxy',
  '[WARNING] plugin/kubernetes: starting server with unsynced Kubernetes API',
  'Nodes topology is not available, providing CPU topology',
  'WARNING: No blkio throttle.read_bps_device support',
  'Error response from daemon: network minikube not found',
  'addon dashboard should already be in state true',
])('a healthy start logs %s', (message) => {
  expect(logOf(klog('W', 1, message)).select('is:noise')).toHaveLength(1);
});

test('the index keeps up with a growing log', () => {
  const { parser, store } = openParser();
  const log = analyse(store);
  for (const expected of [1, 2]) {
    parser.write(klog('I', expected, `tick ${expected}`));
    parser.flush();

    expect(log.counts()).toMatchObject([{ template: 'tick *', count: expected }]);
  }
});

describe('a log in which every line is different', { timeout: 30_000 }, () => {
  const word = (number) => number.toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[digit]);
  const lines = (severity) =>
    Array.from({ length: MAX_PATTERNS + 10 }, (_, at) => ({ severity, text: `saw X${word(at)}` }));

  test('has a bounded number of patterns, and every event has one', () => {
    const counts = analyse(storeOfEvents(lines('error'))).counts();

    expect(counts).toHaveLength(MAX_PATTERNS + 1);
    expect(counts[0]).toMatchObject({ template: '(other error messages)', count: 10 });
  });

  test('still shows a fault that comes last', () => {
    const log = analyse(
      storeOfEvents([...lines('info'), { text: 'Failed calling webhook, failing closed a.example.com: EOF' }]),
    );

    expect(log.findings()).toMatchObject([{ kind: 'webhook-failing' }]);
  });
});

test
  .skipIf(!hasSharedLogs)
  .each([
    'captured/v1.34-text-v3-faults/apiserver.log',
    'captured/v1.31-json-v3-faults/controller-manager.log',
    'captured/v1.29-text-faults/audit.log',
    'public/ovn-reflector-traces-mustgather.log',
    'public/etcd-v3.5-mustgather.log',
  ])('%s: the shortcuts of indexing give the patterns that parsing each event gives', { timeout: 30_000 }, (path) => {
  const { store, patterns, rows } = analyse(readStore(`${SHARED_LOGS}/${path}`));
  runToEnd(patterns.update());
  const parsed = new PatternIndex(store);
  const differing = [...rows]
    .map((row) => [patterns.patternAt(row).template, parsed.patternAt(row).template])
    .filter(([a, b]) => a !== b);

  expect(differing).toEqual([]);
});
