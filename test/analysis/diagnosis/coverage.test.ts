// What the diagnosis says that it read, and what such logs cannot show.

import { expect, test } from 'vitest';
import { auditLine, logOf } from '../support';
import { accessLine, klog, trace } from './example-lines';
import { idle, kubernetesEvent, logs, start } from './scenes';

const minute = idle(0, 60);
const state = '{"state":"unit","level":"info","msg":"Unit kubelet is active","unit":"kubelet"}\n';
const slow = trace(9, '"Get" url:/api/v1/namespaces/shop/pods/a', 'About to write a response', 600);

test.each([
  ['nothing; the input is empty', {}],
  ['2 x kubelet, runtime, 1m00s', { 'a/kubelet': minute, 'b/kubelet': minute, 'a/crio': minute, 'b/crio': minute }],
  ['kubelet, 1 other, 1m00s', { kubelet: minute, web: idle() }],
  ['kubelet, 1m00s', { kubelet: minute, etcd: '2026-03-01T03:00:00Z no such container\n' }],
  ['1 log of no known component, 1m00s', { web: minute }],
  ['Events, 0ms', { events: kubernetesEvent(0, 'Pulled', 'Image present') }],
  ["the cluster's state, no times", { dump: state }],
  ['apiserver (-v=3 or more), 1m00s', { apiserver: minute + accessLine(9, 'GET', 'pods/a', 3) }],
  ['apiserver, 1m00s', { apiserver: minute + slow }],
])('Read: %s', (read, texts) => {
  expect(logs(texts).diagnosis().coverage.sentences[0]).toBe(`Read: ${read}.`);
});

test.each([
  ['severity:error', 'Read: nothing; the query matches no event.'],
  ['input:kubelet', 'Read, within the filter: kubelet, 1m00s.'],
])('under %s: %s', (query, sentence) => {
  expect(logs({ kubelet: minute, scheduler: idle() }).diagnosis(query).coverage.sentences[0]).toBe(sentence);
});

test.each([
  ['a kubelet', { kubelet: minute }, 'slow requests, failing webhooks'],
  ['a controller manager', { 'controller-manager': minute }, 'slow requests, failing webhooks, lost nodes'],
  ['an audit log', { audit: auditLine(1) }, 'crashes, the reasons of errors'],
  [
    "klog's JSON",
    { k3s: '{"ts":1772359200000.1,"caller":"app/server.go:148","msg":"idle","v":0}\n' },
    'slow requests, 429s, 403s, unknown warnings',
  ],
  ['k3s', { k3s: minute }, 'slow requests, 429s, 403s'],
  ['an apiserver of no known version', { apiserver: minute }, 'slow requests, 429s, 403s, a slow disk'],
  ['an apiserver before 1.31', { apiserver: start(0) }, '429s, 403s, a slow disk'],
  ['an apiserver that traces', { apiserver: slow }, '429s, 403s, a slow disk'],
  ['an apiserver with access lines', { apiserver: accessLine(9, 'GET', 'pods/a', 3) }, 'a slow disk'],
  ['an apiserver with its audit log', { apiserver: klog('I', 0, 'idle'), audit: auditLine(1) }, 'a slow disk'],
])('%s cannot show everything', (_, texts, unseen) => {
  expect(logs(texts).diagnosis().coverage.unseen.join(', ')).toBe(unseen);
});

test('text in no log format is said to be hard to judge', () => {
  expect(logOf('Dear diary\n').diagnosis().coverage.sentences).toEqual([
    expect.stringContaining('little can be judged'),
  ]);
});
