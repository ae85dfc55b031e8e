import { describe, expect, test } from 'vitest';
import { encodeUtf8 } from '../../src/model/byte-string';
import { HOUR } from '../../src/model/time';
import { setBound } from '../../src/query/edit';
import { storeOfEvents } from '../support/events';
import { storeOf } from '../support/parse';
import { rowsOf, select } from '../support/search';

const textsMatching = (texts, query) =>
  rowsOf(storeOfEvents(texts.map((text) => ({ text: encodeUtf8(text) }))), query).map((row) => texts[row]);

const valuesMatching = (field, values, query) =>
  rowsOf(storeOfEvents(values.map((value) => ({ [field]: value }))), query).map((row) => values[row]);

describe('text', () => {
  test.each([
    ['b a', ['A b', 'b a c']],
    ['"a b"', ['A b']],
    ['a b | c -b', ['A b', 'b a c', 'c']],
    ['a (b | c)', ['A b', 'b a c']],
    ['!(a | b)', ['c']],
    ['/^[bc]/', ['b a c', 'c']],
    ['', ['A b', 'b a c', 'a', 'c']],
  ])('terms combine: %s', (query, expected) => {
    expect(textsMatching(['A b', 'b a c', 'a', 'c'], query)).toEqual(expected);
  });

  test('letter case matters in no alphabet', () => {
    const texts = ['ÜBERLAST', 'Ошибка', 'uberlast', '失败了'];

    expect(textsMatching(texts, 'überlast | ОШИБКА | 失败')).toEqual(['ÜBERLAST', 'Ошибка', '失败了']);
    expect(textsMatching(texts, '/^.шибка$/ | /\\p{Script=Han}/')).toEqual(['Ошибка', '失败了']);
  });

  test('only letters have another case', () => {
    expect(textsMatching(['a[0]', 'a{0}', 'a@', 'a`'], 'a[0] | a@')).toEqual(['a[0]', 'a@']);
  });

  test('a match may cross the lines of an event, but not reach into the next', () => {
    expect(textsMatching(['one', 'two', 'one\ntwo'], '/one\\stwo/')).toEqual(['one\ntwo']);
    expect(textsMatching(['one', 'two', 'one\ntwo'], '"one\ntwo"')).toEqual(['one\ntwo']);
  });
});

describe('traits', () => {
  test.each([
    ['severity:warning,error', ['warning', 'error']],
    ['level:W', ['warning']],
    ['sev>=warn', ['warning', 'error', 'fatal']],
    ['severity:>error', ['fatal']],
    ['severity<E', ['info', 'warning']],
  ])('%s', (query, expected) => {
    expect(valuesMatching('severity', ['info', 'warning', 'error', 'fatal'], query)).toEqual(expected);
  });

  test.each([
    ['lease', 'leases'],
    ['Lease', 'leases'],
    ['leases.coordination.k8s.io', 'leases'],
    ['ingress', 'ingresses'],
    ['networkpolicy', 'networkpolicies'],
    ['gateway', 'gateways'],
    ['netpol', 'networkpolicies'],
    ['endpoints', 'endpoints'],
    ['*policies', 'networkpolicies'],
  ])('resource:%s is %s and nothing else', (typed, resource) => {
    const resources = ['leases', 'releases', 'ingresses', 'networkpolicies', 'gateways', 'endpoints', ''];

    expect(valuesMatching('resource', resources, `resource:${typed}`)).toEqual([resource]);
  });

  test('a source may have its line, and need not have its extension', () => {
    const store = storeOfEvents([
      { source: 'controller.go', line: 624 },
      { source: 'controller.go', line: 62 },
      { source: 'crd_controller.go', line: 624 },
    ]);

    expect(rowsOf(store, 'source:controller.go:624')).toEqual([0]);
    expect(rowsOf(store, 'src:controller')).toEqual([0, 1]);
    expect(rowsOf(store, 'src:*controller.go:624')).toEqual([0, 2]);
  });

  test.each(['update', 'PUT'])('verb:%s takes the verb and the method alike', (verb) => {
    expect(valuesMatching('verb', ['update', 'put', 'patch', ''], `verb:${verb}`)).toEqual(['update', 'put']);
  });

  test.each([
    ['status:5xx', [500, 504]],
    ['status:404,200', [200, 404]],
    ['status>=404', [404, 500, 504]],
    ['status<4xx', [200]],
  ])('%s leaves out events with no status', (query, expected) => {
    expect(valuesMatching('status', [0, 200, 404, 500, 504], query)).toEqual(expected);
  });

  test('an event with no duration is neither slow nor fast', () => {
    expect(valuesMatching('durationMs', [NaN, 0.5, 1000, 1001], 'duration>1s')).toEqual([1001]);
    expect(valuesMatching('durationMs', [NaN, 0.5, 1000, 1001], 'dur<=1000ms')).toEqual([0.5, 1000]);
  });
});

describe('decoded fields', () => {
  const trace = (id, url, agent) =>
    `I0509 16:49:36.703000       1 trace.go:236] Trace[${id}]: "Get" audit-id:id-${id},url:${url},user-agent:${agent},verb:GET (09-May-2026 16:49:36.000) (total time: 703ms):\n` +
    `Trace[${id}]: [703ms] [703ms] END\n`;
  const store = storeOf(
    trace(11, '/api/v1/namespaces/shop/pods/web-1', 'kubelet/v1.28.13 (linux/amd64) kubernetes/024ab2a') +
      trace(112, '/api/v1/namespaces/sh%6Fp/pods/system%3Aweb', 'kubectl/v1.29.4') +
      'I0509 16:49:37.000000       1 a.go:1] "Shop kubelet web-1 11" mode="very fast" retries=3 url="/x?timeout=10s"\n',
  );

  test.each([
    ['ns:shop', [0, 1]],
    ['ns:sho', []],
    ['ns:""', [2]],
    ['name:WEB-*', [0]],
    ['name:system:web', [1]],
    ['agent:kubelet', [0]],
    ['agent:kubelet/v1.28.13', [0]],
    ['agent:kube*', [0, 1]],
    ['audit:id-11', [0]],
    ['trace:11', [0]],
    ['is:trace', [0, 1]],
    ['mode="very fast"', [2]],
    ['mode=very*', [2]],
    ['retries=3', [2]],
    ['timeout=10s', [2]],
    ['audit-id=id-112', [1]],
    ['__proto__=x', []],
  ])('%s', (query, rows) => {
    expect(rowsOf(store, query)).toEqual(rows);
  });
});

describe('times', () => {
  const at = (text) => Date.parse(`2026-05-${text}Z`) * 1000;
  const store = storeOfEvents([
    { time: at('09T23:50:00') },
    { time: at('09T23:55:30.900') },
    { time: at('10T00:05:02'), durationMs: 3000 },
    { time: at('10T00:10:00') },
  ]);

  test.each([
    ['since:23:55:30.9', [1, 2, 3]],
    ['until:23:55:30', [0, 1]],
    ['until:23:55:30.8', [0]],
    ['since:23:00 until:00:30', [0, 1, 2, 3]],
    ['since:00:05:00 until:00:05:00', [2]],
    ['until:2026-05-09', [0, 1]],
    ['since:2026-05-10T02:06+02:00', [3]],
    ['since:"2026-05-10 00:06"', [3]],
    ['since:-5m', [2, 3]],
    ['since:-1d until:-15m', [0]],
  ])('%s', (query, rows) => {
    expect(rowsOf(store, query)).toEqual(rows);
  });

  test("a time without a zone is on the log's own clock and day", () => {
    const local = storeOfEvents([{ time: at('09T20:00:00') }, { time: at('09T21:00:00') }]);
    local.zone = 8 * HOUR;

    expect(rowsOf(local, 'since:04:30')).toEqual([1]);
    expect(rowsOf(local, 'since:2026-05-10T04:30')).toEqual([1]);
    expect(rowsOf(local, 'since:00:00')).toEqual([0, 1]);
  });

  test('an event with no time is in no window', () => {
    expect(rowsOf(storeOfEvents([{ time: NaN }]), 'since:00:00 | until:2030-01-01 | since:-1h')).toEqual([]);
  });
});

describe('across a change of summer time', () => {
  const rowsIn = (day, query) => {
    const times = ['00:30', '00:59', '01:00', '01:30', '02:00'].map((clock) => Date.parse(`${day}T${clock}Z`) * 1000);
    const log = storeOfEvents(times.map((time) => ({ time })));
    log.zone = 'Europe/Berlin';
    return rowsOf(log, typeof query === 'string' ? query : query(log));
  };

  test.each([
    ['2026-03-29', 'since:03:00', [2, 3, 4]],
    ['2026-03-29', 'until:01:59', [0, 1]],
    ['2026-03-29', 'since:02:30', [2, 3, 4]],
    ['2026-03-29', 'until:2026-03-29T02:30', [0, 1]],
    ['2026-10-25', 'since:02:45', [1, 2, 3, 4]],
    ['2026-10-25', 'until:02:15', [0, 1, 2]],
    ['2026-10-25', 'since:03:00', [4]],
  ])('on %s, %s is on the clock of that moment', (day, query, rows) => {
    expect(rowsIn(day, query)).toEqual(rows);
  });

  test('a bound set at an event in the repeated hour starts at that event', () => {
    expect(rowsIn('2026-10-25', (log) => setBound('', 'since', log.time(3), log))).toEqual([3, 4]);
  });
});

test('the longest phrase is found and highlighted', () => {
  const text = 'é.'.repeat(14_990);
  const { rows, highlights } = select(storeOfEvents([{ text: 'x' }, { text: encodeUtf8(text) }]), `"${text}"`);

  expect([[...rows], highlights(text)]).toEqual([[1], [[0, text.length]]]);
});
