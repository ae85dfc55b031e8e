import { expect, test } from 'vitest';
import { eventsOf } from '../support/parse';
import { klogLine, linesOf, TRACE } from './logs';

const failed = (path) =>
  `failed calling webhook "guard.example.com": failed to call webhook: Post "https://guard.shop.svc:443${path}?timeout=10s": EOF`;
const audit = (more) =>
  JSON.stringify({
    auditID: 'a1',
    requestURI: '/api/v1/pods',
    user: { username: 'deployer' },
    sourceIPs: ['10.0.0.5', '10.0.0.1'],
    ...more,
  });

test.each([
  [
    klogLine('pods is forbidden: User "system:kube-scheduler" cannot list resource "pods"'),
    { user: 'system:kube-scheduler' },
  ],
  [klogLine('"Failed to watch" err="nodes is forbidden: User \\"ci\\" cannot list resource"'), { user: 'ci' }],
  [klogLine('"Forbidden" URI="/metrics" user="prometheus"'), { user: 'prometheus' }],
  [klogLine('"HTTP" verb="GET" URI="/" latency="1ms" srcIP="[fd00::5]:41000" resp=200'), { ip: 'fd00::5' }],
  ['http: TLS handshake error from 10.0.0.9:5512: EOF', { ip: '10.0.0.9' }],
  [
    '{"level":"warn","ts":"2026-05-09T16:49:05Z","msg":"rejected connection","remote-addr":"10.0.0.3:4100"}',
    { ip: '10.0.0.3' },
  ],
  [linesOf(...TRACE), { ip: '::1', webhook: undefined }],
  [
    klogLine(`Failed calling webhook, failing open guard.example.com: ${failed('/')}`),
    { webhook: 'guard.example.com' },
  ],
  [klogLine(`"Unhandled Error" err=${JSON.stringify(failed('/'))}`), { webhook: 'guard.example.com' }],
  [
    linesOf(
      TRACE[0],
      'Trace[7]: ["Call mutating webhook" configuration:c,webhook:slow.example.com,operation:CREATE 984ms (16:49:04.652)]',
      TRACE[4],
    ),
    { webhook: 'slow.example.com' },
  ],
  [audit({}), { user: 'deployer', ip: '10.0.0.5', webhook: undefined }],
  [
    audit({ responseStatus: { code: 400, message: 'admission webhook "policy.example.com" denied the request' } }),
    { webhook: 'policy.example.com' },
  ],
  [
    audit({ annotations: { 'failed-open.mutation.webhook.admission.k8s.io/round_0_index_0': 'a.example.com' } }),
    { webhook: 'a.example.com' },
  ],
])('%s names %j', (text, expected) => {
  expect(eventsOf(text)).toMatchObject([expected]);
});

test.each([
  [failed('/mutate-apps-v1-deployment'), 'deployments'],
  [failed('/validate--v1-pod'), 'pods'],
  [failed('/admission-alertrules/mutate'), 'alertrules'],
  [failed('/v1/webhook/mutation/secrets'), 'secrets'],
  [failed('/networking/v1/ingresses'), 'ingresses'],
  [failed('/inject-pod-labels'), 'pods'],
  [failed('/validate'), ''],
  [failed('/webhook-service'), ''],
  ['conversion webhook for ledger.example.com/v1, Kind=Route failed: EOF', 'routes'],
])('%s is about "%s"', (message, resource) => {
  const records = [
    klogLine(message),
    klogLine(`"Unhandled Error" err=${JSON.stringify(message)}`),
    JSON.stringify({ ts: 1778345345636, msg: message }),
  ];

  expect(eventsOf(linesOf(...records)).map((event) => event.resource)).toEqual([resource, resource, resource]);
});
