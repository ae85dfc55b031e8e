// The query and the line that prove an incident, and the errors that are left over.

import { describe, expect, test } from 'vitest';
import { logOf } from '../support';
import { accessLine, during, klog, trace } from './example-lines';
import { crashLoop, docker, error, idle, journal, logs, noSpace, odd, stall, start, timeout } from './scenes';

describe('a query', () => {
  const loops = (pods, from = 100) =>
    [...pods].map((pod) => during(from, from + 60, crashLoop(`shop/${pod}`), 30)).join('');
  const queries = (texts) =>
    logs(texts)
      .findings()
      .map(({ query }) => query);

  test('names a few subjects, and for more a time', () => {
    expect(queries({ kubelet: loops('ab') + loops('cdefg', 900) }).sort()).toEqual([
      expect.stringMatching(/^finding:[\w-]+\/shop\/a,[\w-]+\/shop\/b$/),
      expect.stringMatching(/^since:10:15:00 until:10:16:00.000000 finding:[\w-]+$/),
    ]);
  });

  test.each([
    ['b/kubelet', /input:"a\/kubelet"$/],
    ['aa/kubelet', /^finding:[\w-]+$/],
  ])('names its input only if that tells it from %s', (other, expected) => {
    const [{ query }] = logs({ 'a/kubelet': during(100, 200, docker), [other]: during(110, 111, docker) }).findings();

    expect(query).toMatch(expected);
  });

  test('for slow requests leaves out others of that time, if they are few', () => {
    const others = (count, second) =>
      during(1, count, (at) =>
        trace(second + at / 3, `"List" url:/api/v1/w${at}s`, 'Writing http response done', 2000),
      );
    const queryBeside = (text) =>
      logs({ apiserver: stall(100, 9000) + text })
        .findings()
        .find(({ kind }) => kind === 'storage-stall').query;

    expect(queryBeside(others(1, 94))).toMatch(/ -resource:w1s$/);
    expect(queryBeside(others(9, 94))).toMatch(/ -verb:list$/);
  });

  test('of an incident selects each episode of its cause, and nothing in between', () => {
    const slow = (second) => trace(second, '"List" url:/api/v1/pods', 'Writing http response done', 5000);
    const log = logs({ apiserver: idle() + stall(100, 5000) + slow(500) + stall(900, 5000) + timeout(900) });
    const { query } = log.alarms().find(({ kind }) => kind === 'storage-stall');

    expect(log.select(query)).toHaveLength(6);
  });
});

test('the line that proves an incident is its first, if no request but a watch took long', () => {
  const failed = (second) =>
    accessLine(second, second === 105 ? 'WATCH' : 'GET', 'pods', second === 105 ? 9000 : second, 500);

  expect(logOf(during(100, 110, failed)).alarms()).toMatchObject([{ firstRow: 0 }]);
});

test('a finding in a log that has no times has no span', () => {
  expect(logOf('Error: no such widget\n').findings()).toMatchObject([{ span: undefined }]);
});

describe('what is left over', () => {
  test('is routine if it is a known error of a start', () => {
    expect(logs({ apiserver: start(0) + timeout(1) + idle() + timeout(900) }).diagnosis().problems).toEqual({
      explained: 0,
      routine: 1,
      unexplained: 1,
    });
  });

  test("lists the platform's before a workload's", () => {
    const { unexplained } = logs({ web: during(1, 9, odd), kubelet: klog('W', 1, 'odd') }).diagnosis();

    expect(unexplained.map(({ program }) => program)).toEqual(['kubelet', 'web']);
  });

  const warning = (second) => klog('W', second, 'the widget index is odd');

  test.each([
    ['an error that lasts to the end of the log', 1, during(300, 420, odd)],
    ['a warning that does', 0, during(300, 420, warning)],
    ['a warning that ends with it', 1, during(300, 420, warning) + idle()],
    ['an error that began after it', 0, during(310, 420, odd)],
  ])('offers as a possible cause %s: %i', (_, count, lines) => {
    expect(logs({ apiserver: idle(0, 0) + lines + during(305, 420, timeout) }).alarms()[0].possibly).toHaveLength(
      count,
    );
  });

  test('offers none of two lines', () => {
    const possibly = (step) =>
      logs({ apiserver: idle() + during(300, 420, odd, step) + during(305, 420, timeout) }).alarms()[0].possibly;

    expect([possibly(60).length, possibly(120).length]).toEqual([1, 0]);
  });

  test('offers none for what nothing in the cluster causes', () => {
    expect(logs({ kubelet: idle() + during(300, 420, odd) + during(305, 420, noSpace) }).alarms()[0].possibly).toEqual(
      [],
    );
  });
});

const segfault = (second) => journal('kernel', second, 'runc[9]: segfault at 0');

test.each([
  ['an error that goes on', true, { kubelet: idle() + during(1500, 1800, error('odd'), 60) }],
  ['an error in the last seconds', true, { kubelet: idle() + error('odd')(1799) }],
  ['an error that has stopped', false, { kubelet: idle() + during(100, 400, error('odd'), 60) }],
  ['a warning that goes on', true, { kubelet: idle() + during(1500, 1800, (at) => klog('W', at, 'odd'), 60) }],
  ["a workload's error that goes on", false, { kubelet: idle(), web: during(1500, 1800, error('odd'), 60) }],
  ["the kernel's complaint that goes on", true, { journal: during(0, 300, segfault, 60) }],
  ['the same words from an unknown program', false, { web: during(0, 300, (at) => klog('I', at, 'segfault'), 60) }],
])('%s leaves it open whether anything is wrong: %s', (_, isOpen, texts) => {
  expect(logs(texts).diagnosis().hasOpenProblems).toBe(isOpen);
});

test('an unknown error is not called usual because a program had just started', () => {
  const { incidents, problems } = logs({
    apiserver: start(0) + error('the widget was rejected')(1) + idle(30),
  }).diagnosis();

  expect([incidents, problems.unexplained]).toEqual([[], 1]);
});

test("systemd's summary of an exit is routine", () => {
  const entry = { __REALTIME_TIMESTAMP: '1778345345636800', SYSLOG_IDENTIFIER: 'systemd', PRIORITY: '4' };
  const text = JSON.stringify({ ...entry, MESSAGE: "a.service: Failed with result 'exit-code'." });

  expect(logs({ journal: text }).diagnosis().problems).toEqual({ explained: 0, routine: 1, unexplained: 0 });
});
