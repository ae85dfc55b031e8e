import { expect, test } from 'vitest';
import { auditLine } from '../../support';
import { during, klog } from '../example-lines';
import { error, idle, logs, webhook } from '../scenes';
import { detailsOf, verdicts } from './verdicts';

const twoCalls = during(100, 102, webhook('connection refused', 'open'), 2);

test('a few calls that fail open need nobody once they are over', () => {
  expect([idle() + twoCalls, twoCalls].map((apiserver) => verdicts(logs({ apiserver })))).toEqual([
    ['info webhook-failing'],
    ['warning webhook-failing'],
  ]);
});

test('a call with both a warning and an audit event counts once', () => {
  const annotations = { 'failed-open.validating.webhook.admission.k8s.io/round_0_index_0': 'a.example.com' };
  const audit = during(100, 102, (second) => auditLine(second, { annotations }), 2);

  expect(logs({ apiserver: twoCalls, audit }).findings()).toMatchObject([{ count: 2 }]);
});

test('a controller that was refused is a client, and the apiserver is not', () => {
  const refusal = error('Internal error occurred: failed calling webhook "a.example.com": connection refused');
  const log = logs({ apiserver: webhook('connection refused')(100), 'controller-manager': refusal(100) });

  expect(detailsOf(log)).toContain('Clients: controller-manager.');
});

test('the advice for a webhook that is being installed is to look at its pod', () => {
  const created = klog('I', 99, '"allocated clusterIPs" service="policy/guard"');

  expect(logs({ apiserver: created + twoCalls }).incidents()[0].advice).toContain('pod is ready');
});

test('calls that failed open are not counted as rejected', () => {
  const apiserver =
    idle() + during(100, 107, webhook('connection refused', 'open')) + webhook('connection refused')(108);
  const [{ title, details }] = logs({ apiserver }).alarms();

  expect(title).toContain('Failed closed: a.example.com (1 of 9 calls');
  expect(details).toContain('Another 8 calls failed open, and those requests went ahead.');
});
