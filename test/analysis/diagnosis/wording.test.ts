import { expect, test } from 'vitest';
import { fillIn, quoteRow, reasonIn, shorten } from '../../../src/analysis/diagnosis/wording';
import { listNames, times } from '../../../src/text/numbers';
import { jsonOf, listOf, looping, pod, section } from '../../state/objects';
import { fileOf, loaded } from '../../support/inputs';
import { analyse, auditLine, logOf } from '../support';
import { during, etcdLine, klog } from './example-lines';
import { fatal, logs } from './scenes';

test.each([
  ['ab', 4, 'a and b'],
  ['ab', 1, 'a and 1 more'],
  ['abc', 4, 'a, b, c'],
])('the names %s, %i at most: %s', (names, most, list) => {
  expect(listNames([...names], most)).toBe(list);
});

test('small counts are words', () => {
  expect([1, 2, 3].map(times)).toEqual(['once', 'twice', '3 times']);
});

test.each([
  ['{program} does not', 'a', 'a does not'],
  ['{program} does not', 'a and b', 'a and b do not'],
  ['{program} keeps failing', 'a, b and 2 more', 'a, b and 2 more keep failing'],
  ['The database of {program} is full', 'a and b', 'The database of a and b is full'],
])('the verb of "%s" agrees with %s', (text, program, expected) => {
  expect(fillIn(text, { program })).toBe(expected);
});

const words = (count) => 'word '.repeat(count);

test.each([
  [`sync: ${words(30)}i/o timeout here`, 'sync: word word word ... word word word i/o timeout here'],
  [`sync: ${words(30)}i/o timeout ${words(30)}`, 'sync: word word word ... word word word i/o timeout word ...'],
  [`sync: i/o timeout ${words(30)}`, 'sync: i/o timeout word ...'],
])('a long text keeps its start and its error, in whole words: %#', (text, short) => {
  expect(shorten(text, 60)).toBe(short);
});

const long = `The widget ${words(12)}failed`;

test.each([
  ['a short message with its keys', klog('E', 1, '"No widget" pod="a/b"'), 'No widget pod=a/b'],
  ['a long one without', klog('E', 1, `"${long}" pod="a/b"`), long],
  ['an error without', klog('E', 1, '"No widget" err="EOF" pod="a/b"'), 'No widget: EOF'],
  [
    'an audit event with its user and outcome',
    auditLine(1, { code: 500, message: 'boom', user: { username: 'ci' } }),
    'HTTP 500 create pods by ci: boom (/api/v1/namespaces/shop/pods)',
  ],
])('a quote gives %s', (_, text, quote) => {
  expect(quoteRow(logOf(text), 0)).toBe(quote);
});

const idle = klog('I', 0, 'idle');
const published = (name) =>
  etcdLine(0, 'published local member to cluster through raft', {
    'local-member-id': '1a',
    'local-member-attributes': `{Name:${name} ClientURLs:[https://10.0.0.1:2379]}`,
  });

test.each([
  ['web-0', 'web'],
  ['web-0/proxy', 'proxy'],
])('in a bundle, a workload is called %s', async (name, container) => {
  const dump =
    jsonOf(listOf('Pod', [pod('shop/web-0', container, looping(1))])) + section('shop/web-0', container, fatal(9));

  expect(
    analyse((await loaded({ inputs: [fileOf(dump, 'dump.txt')] })).store)
      .incidents()
      .map(({ title }) => title),
  ).toContainEqual(`${name} crashed: out of luck`);
});

test.each([
  ['The program', 'web', { notes: 'Dear diary\n' }],
  ['web', 'web', { mail: idle }],
  ['kubelet on a', 'a/kubelet', { 'b/kubelet': idle }],
  ['kubelet (kubelet)', 'kubelet', { 'b/kubelet': idle }],
  ['kubelet (a/kubelet)', 'a/kubelet', { 'a/kubelet-old': idle }],
  ['etcd (blue)', 'etcd-1', { 'etcd-1': published('blue'), 'etcd-2': published('green') }],
])('a program is called %s', (program, input, texts) => {
  const [{ title }] = logs({ ...texts, [input]: (texts[input] ?? '') + fatal(9) }).alarms();

  expect(title).toBe(`${program} crashed: out of luck`);
});

test.each([
  [
    'failed to start: rpc error: code = Unknown desc = runc create failed: no slice in the path "a:b": unknown""',
    'no slice in the path "a:b"',
  ],
  ['plugin failed (add): failed to set addr: \\"cni0\\" has another address\\"', '"cni0" has another address'],
  ['loading failed: open /run/subnet.env: no such file', 'open /run/subnet.env: no such file'],
  ['No config for pod: open /run/resolv.conf: no such file', 'open /run/resolv.conf: no such file'],
  ['failed to kill with KillContainerError: "context deadline exceeded"', 'context deadline exceeded'],
  ['failed to start: error loading filter: errno 524', 'error loading filter: errno 524'],
  ['TearDown failed for volume "a" (UID: "1") : the target is still busy', 'the target is still busy'],
  ['sync: name "a" is reserved for "b"', 'name "a" is reserved for "b"'],
])('the reason in %s', (message, reason) => {
  expect(reasonIn(message)).toBe(reason);
});

test.each([
  [
    '"Event occurred" object="ops/backup" kind="CronJob" type="Warning" reason="MissSchedule" message="Missed a time"',
    ['MissSchedule for ops/backup, 31 times: Missed a time'],
  ],
  [
    `Event(v1.ObjectReference{Kind:"CronJob", Namespace:"ops", Name:"backup"}): type: 'Warning' reason: 'MissSchedule' Missed a time`,
    ['MissSchedule for backup, 31 times: Missed a time'],
  ],
  [
    '"Event occurred" object="shop/web" kind="HorizontalPodAutoscaler" type="Warning" reason="FailedGetScale" message="none"',
    [],
  ],
  ['"Event occurred" object="shop/web" kind="Service" type="Warning" reason="HintsDisabled" message="No zones"', []],
])("a controller's lasting Event, logged as info: %s", (message, titles) => {
  const log = logs({ 'controller-manager': during(0, 900, (second) => klog('I', second, message), 30) });

  expect(log.alarms().map(({ title }) => title)).toEqual(titles);
});

test.each([
  ['10.96.0.1:443', true],
  ['10.0.0.1:6443', false],
])('the advice for a client that cannot reach %s points to kube-proxy: %s', (address, isService) => {
  const refusal = (second) => klog('E', second, `Get "https://${address}/api/v1/pods": connect: connection refused`);

  expect(
    logs({ client: during(0, 300, refusal, 5) })
      .alarms()[0]
      .advice.includes('kube-proxy'),
  ).toBe(isService);
});
