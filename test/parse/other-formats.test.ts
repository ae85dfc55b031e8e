import { describe, expect, test } from 'vitest';
import { toRfc3339 } from '../../src/model/time';
import { eventsOf } from '../support/parse';
import { klogLine, linesOf } from './logs';

const eventOf = (line) => {
  const [event] = eventsOf(typeof line === 'string' ? line : JSON.stringify(line));
  return { ...event, time: event.time && toRfc3339(event.time), fields: Object.fromEntries(event.fields) };
};
const TIME = '2026-05-09T16:49:05.636000Z';

describe("Kubernetes' JSON", () => {
  const record = { ts: 1778345345636, caller: 'demo/demo.go:12', msg: 'Pod seen\n' };

  test('has its heading taken out of the fields, and its object references read', () => {
    const event = eventOf({ ...record, v: 2, pod: { name: 'web-0', namespace: 'shop' } });

    expect(event).toMatchObject({
      time: TIME,
      source: 'demo.go',
      line: 12,
      message: 'Pod seen',
      resource: 'pods',
      namespace: 'shop',
      name: 'web-0',
    });
    expect(event.fields).toEqual({ v: '2', pod: '{"name":"web-0","namespace":"shop"}' });
  });

  test.each([
    [{ v: 0 }, 'info'],
    [{ v: 0, err: 'x' }, 'info'],
    [{ err: 'x', v: 0 }, 'error'],
    [{}, 'error'],
    [{ level: 'warn' }, 'warning'],
  ])('with %j is %s', (keys, severity) => {
    expect(eventOf({ ...record, ...keys }).severity).toBe(severity);
  });

  test.each([
    { msg: 'Seen', v: 2 },
    { msg: 'Seen "v":1', v: 2, count: 3 },
    { msg: 'Seen', v: 2, node: { name: 'n1' } },
    { msg: 'Caches populated for *v1.Pod', v: 2 },
    { msg: 'Seen', v: 2, duration: '2s' },
    { msg: 'HTTP', v: 2 },
  ])('%j means the same however it is spaced', (keys) => {
    const compact = JSON.stringify({ ...record, ...keys });

    expect(eventOf(compact)).toEqual({ ...eventOf(compact.replace(':', ': ')), text: compact });
  });

  test('that was cut short keeps its time and message, and is not taken for an error', () => {
    expect(eventOf('{"ts":1778345345636,"caller":"a/b.go:1","msg":"Seen","po')).toMatchObject({
      time: TIME,
      message: 'Seen',
      severity: 'info',
    });
  });
});

test.each([
  {
    level: 'warn',
    ts: '2026-05-10T00:49:05.636+0800',
    msg: 'apply request took too long',
    took: '826.1ms',
    request: 'key:"/registry/minions/n1" ',
  },
  {
    level: 'warn',
    ts: TIME,
    msg: 'trace[1] range',
    duration: '826.1ms',
    detail: '{range_begin:/kubernetes.io/minions/n1; range_end:; }',
  },
  '2026-05-09 16:49:05.636000 W | etcdserver: read-only range request "key:\\"/registry/minions/n1\\" " took too long (826.1ms) to execute',
])("etcd's slow request %j has a duration and a resource, and is no trace", (line) => {
  expect(eventOf(line)).toMatchObject({
    time: TIME,
    severity: 'warning',
    durationMs: 826.1,
    resource: 'nodes',
    name: 'n1',
    isTrace: false,
    isRequest: false,
  });
});

describe('an audit event', () => {
  const entry = {
    kind: 'Event',
    apiVersion: 'audit.k8s.io/v1',
    level: 'Metadata',
    auditID: 'a1',
    stage: 'ResponseComplete',
    requestURI: '/api/v1/namespaces/shop/pods',
    verb: 'create',
    user: { username: 'ada' },
    sourceIPs: ['10.0.0.5'],
    userAgent: 'kubectl',
    objectRef: { resource: 'pods', namespace: 'shop', name: 'web-0' },
    responseStatus: { code: 500 },
    requestReceivedTimestamp: '2026-05-09T16:49:05.000000Z',
    stageTimestamp: TIME,
    annotations: { 'apiserver.latency.k8s.io/etcd': '600ms' },
  };

  test('of the last stage is a request', () => {
    expect(eventOf(entry)).toMatchObject({
      time: TIME,
      severity: 'info',
      isRequest: true,
      durationMs: 636,
      verb: 'create',
      resource: 'pods',
      name: 'web-0',
      status: 500,
      client: '10.0.0.5',
      agent: 'kubectl',
      auditId: 'a1',
      fields: { 'user.username': 'ada', 'apiserver.latency.k8s.io/etcd': '600ms' },
    });
  });

  test('of an earlier stage is not', () => {
    expect(eventOf({ ...entry, stage: 'ResponseStarted', verb: 'watch' })).toMatchObject({
      format: 'audit',
      isRequest: false,
      isLongRunning: true,
      durationMs: undefined,
    });
  });

  test('is read from the legacy text form', () => {
    const line = `${TIME} AUDIT: id="a1" stage="ResponseComplete" ip="::1" method="list" uri="/api/v1/pods" response="200"`;

    expect(eventOf(line)).toMatchObject({
      time: TIME,
      isRequest: true,
      verb: 'list',
      resource: 'pods',
      status: 200,
      auditId: 'a1',
    });
  });

  test("is one of several in a webhook's batch", () => {
    const batch = { kind: 'EventList', items: [entry, entry].map((item) => ({ ...item, kind: undefined })) };

    expect(eventsOf(JSON.stringify(batch)).map(({ format }) => format)).toEqual(['audit', 'audit']);
  });
});

test.each([
  ['time="2026-05-09T16:49:05.636Z" level=warning msg="disk \\"a\\" full" free=0', 'warning', 'disk "a" full'],
  ['{"time":1778345345636,"level":50,"msg":"paid twice"}', 'error', 'paid twice'],
  ['{"@timestamp":"2026-05-09T16:49:05.636Z","severity":"CRITICAL","message":"down"}', 'fatal', 'down'],
  ['{"ts":1778345345.636,"msg":"no level"}', 'info', 'no level'],
  ['2026/05/09 16:49:05.636000 [WARN] slow', 'warning', '[WARN] slow'],
  ['2026-05-09 16:49:05,636 ERROR down', 'error', 'ERROR down'],
  ['2026-05-09T16:49:05.636Z ERROR server: down', 'error', 'ERROR server: down'],
  ['2026-05-09T16:49:05.636Z\tINFO\tno error here', 'info', 'no error here'],
  ['2026/05/09 16:49:05.636 error budget is fine', 'info', 'error budget is fine'],
])('%s is %s', (line, severity, message) => {
  expect(eventOf(line)).toMatchObject({ time: TIME, severity, message });
});

test('any other text or JSON is one event a line', () => {
  const lines = ['the quick fox', '  is indented', '* a bullet', 'a | b', '12:30 lunch', '{"a":{"b":1},"__proto__":2}'];
  const events = eventsOf(linesOf(...lines));

  expect(events.map(({ message }) => message)).toEqual(lines);
  expect([...events.at(-1).fields]).toEqual([
    ['a', '{"b":1}'],
    ['__proto__', '2'],
  ]);
});

test.each(['panic: boom', 'fatal error: concurrent map writes', 'SIGQUIT: quit'])(
  '%s starts one fatal event that holds every stack',
  (first) => {
    const dump = [first, '', 'goroutine 1 [running]:', 'main.main()', '\tmain.go:4 +0x1', '', 'goroutine 2 [idle]:'];

    expect(eventsOf(linesOf(klogLine('before'), ...dump, klogLine('after')))).toMatchObject([
      { message: 'before' },
      { severity: 'fatal', text: dump.join('\n') },
      { message: 'after' },
    ]);
  },
);

test('a stack stays with a JSON record too', () => {
  expect(
    eventsOf(linesOf('{"ts":1778345345636,"msg":"Dying","v":0}', 'goroutine 1 [running]:', 'main.main()')),
  ).toMatchObject([{ message: 'Dying' }]);
});

test.each([
  ['kernel', '0', 'error'],
  ['kernel', '3', 'error'],
  ['systemd', '4', 'warning'],
  ['systemd', '5', 'info'],
  ['dockerd', '3', 'info'],
])(
  "in the journal's JSON, a line of %s with priority %s and no level is %s",
  (SYSLOG_IDENTIFIER, PRIORITY, severity) => {
    const entry = { __REALTIME_TIMESTAMP: '1778345345636800', SYSLOG_IDENTIFIER, PRIORITY, MESSAGE: 'something' };

    expect(eventOf(entry).severity).toBe(severity);
  },
);
