// The thresholds and exceptions of the detectors, each with a log on either side of it.

import { describe, expect, test } from 'vitest';
import { folderOf, loaded } from '../../support/inputs';
import { analyse, auditLine, logOf } from '../support';
import { accessLine, during, etcdLine, klog, trace } from './example-lines';
import { crashLoop, dial, error, fatal, idle, kinds, logs, noSpace, refused, stall, start, stop } from './scenes';
import { ready, timeout, told, webhook } from './scenes';

const server = (text) => logs({ apiserver: idle() + text });
const titles = (log) => log.alarms().map(({ title }) => title);
const times = (count, lineAt, step = 2) => during(100, 100 + (count - 1) * step, lineAt, step);

describe('a stall', () => {
  const ending = (requests) => server(requests.map((request) => accessLine(100, ...request)).join('')).findings();

  test('of writes alone needs three that began at different times', () => {
    const writes = (...durations) =>
      ending(durations.map((ms, at) => ['PUT', `${['pods', 'secrets', 'nodes'][at]}/a`, ms]));

    expect([writes(900, 1200, 1500), writes(900, 1500), writes(900, 910, 920)]).toMatchObject([
      [{ kind: 'storage-stall' }],
      [],
      [],
    ]);
  });

  test('needs two resources', () => {
    expect(
      ending([
        ['GET', 'pods/a', 900],
        ['GET', 'pods/b', 1500],
      ]),
    ).toEqual([]);
  });

  test('is ruled out only by an update that began and succeeded meanwhile', () => {
    const beside = (...other) =>
      server(accessLine(...other) + accessLine(100, 'GET', 'pods/a', 1900) + accessLine(100, 'GET', 'nodes/b', 1200));

    expect(beside(99.5, 'PATCH', 'leases/c', 3).findings()).toEqual([]);
    for (const other of [
      [99.5, 'PUT', 'leases/c', 3, 409],
      [99.5, 'GET', 'leases/c', 3],
      [99, 'PUT', 'leases/c', 400],
      [99.95, 'PUT', 'leases/c', 3],
    ]) {
      expect(beside(...other).findings(), other.join()).toHaveLength(1);
    }
  });

  test('is an alarm once a request has waited two seconds', () => {
    const worst = (ms) => kinds(server(accessLine(100, 'GET', 'pods/a', ms) + accessLine(100, 'GET', 'nodes/b', 600)));

    expect([worst(2000), worst(1900)]).toEqual([['storage-stall'], []]);
  });

  test('at the end of the log has let its requests go, unless they timed out', () => {
    const stateOf = (ms) => logs({ apiserver: idle(0, 90) + stall(100, ms) }).alarms()[0].state;

    expect([stateOf(3000), stateOf(9000)]).toEqual(['unknown', 'ongoing']);
  });

  test("is one server's own unless the other gave up on etcd meanwhile", () => {
    const gaveUp = (second) => klog('W', second, 'retrying of unary invoker failed: code = Canceled');
    const beside = (other) => titles(logs({ 'apiserver-1': idle() + stall(110, 9000), 'apiserver-2': other }))[0];

    for (const other of ['', gaveUp(50), gaveUp(200)]) expect(beside(idle() + other)).toContain('alone lost etcd');
    expect(beside(idle() + gaveUp(105))).toMatch(/^Storage stalled/);
    expect(titles(logs({ 'apiserver-1': idle() + stall(110, 3000), 'apiserver-2': idle() }))[0]).toMatch(/^Storage/);
    expect(titles(logs({ 'apiserver-1': idle() + stall(900, 9000), 'apiserver-2': idle(0, 600) }))[0]).toMatch(
      /^Storage/,
    );
  });

  test("is doubted by etcd's silence only for as long as etcd's log was kept", () => {
    const isDoubted = (from, to) =>
      logs({ apiserver: idle() + stall(900, 9000), etcd: etcdLine(from, 'compacted') + etcdLine(to, 'compacted') })
        .alarms()[0]
        .details.join()
        .includes("etcd's own log shows nothing slow");

    expect([isDoubted(0, 600), isDoubted(0, 500), isDoubted(1000, 1100)]).toEqual([true, false, false]);
  });
});

test('an apiserver that logs every request and then falls silent was frozen, with no other witness', () => {
  const after = (step, thaw, spread = 0) =>
    kinds(
      logOf(
        during(0, 100, (second) => accessLine(second, 'GET', 'pods/a', 3), step) +
          timeout(thaw) +
          timeout(thaw + spread),
      ),
    );

  expect(after(0.1, 106)).toEqual(['apiserver-frozen']);
  expect([after(1, 106), after(0.1, 103), after(0.1, 106, 2)]).toEqual([[], [], []]);
});

describe('slow requests', () => {
  const write = (ms) => (second) => accessLine(second, 'POST', 'pods', ms);

  test('that all take as long point to a webhook, and name one that was just configured', () => {
    const configured = accessLine(95, 'PUT', 'x', 3).replace(
      '/api/v1/namespaces/shop/x',
      '/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/guard',
    );

    expect(
      server(configured + times(3, write(900)))
        .alarms()[0]
        .details.join(),
    ).toContain('configuration guard was');
    expect(kinds(server(times(2, write(900))))).toEqual([]);
    expect(kinds(server(times(3, (second) => write(second * 100 - 9300)(second))))).toEqual([]);
    expect(kinds(server(times(3, write(900)) + write(2000)(106) + write(3000)(109)))).toEqual([]);
    expect(kinds(server(times(3, (second) => accessLine(second, 'GET', 'pods/a', 900))))).toEqual([]);
  });

  test('are an alarm from ten in a minute, but not just after a start', () => {
    const read = (second) => accessLine(second, 'GET', 'pods/a', 600);

    expect([10, 9].map((count) => kinds(server(times(count, read))))).toEqual([['slow-requests'], []]);
    expect(kinds(logs({ apiserver: start(99) + times(10, read, 0.8) + idle(120) }))).toEqual([]);
  });

  test("are a list storm from ten of one client's, or five if one takes five seconds", () => {
    const lists = (count, ms) => times(count, (second) => accessLine(second, 'LIST', 'pods', ms), 6);
    const others = times(20, (second) => accessLine(second + 0.5, 'GET', 'pods/a', 600), 3);
    const isStorm = (text) => kinds(server(text)).includes('list-storm');

    expect([lists(10, 600), lists(5, 5000)].map(isStorm)).toEqual([true, true]);
    expect([lists(9, 600), lists(4, 5000), lists(10, 600) + others].map(isStorm)).toEqual([false, false, false]);
  });

  test('to one webhook are an alarm from three calls, or one of two seconds', () => {
    const call = (ms) => (second) =>
      trace(second, '"Call mutating webhook" webhook:a.example.com', 'Request completed', ms);

    expect([times(3, call(900)), call(2000)(100), times(2, call(900))].map((it) => kinds(server(it)))).toEqual([
      ['webhook-slow'],
      ['webhook-slow'],
      [],
    ]);
  });
});

describe("etcd's own log", () => {
  const etcd = (text, others = {}) =>
    logs({ etcd: etcdLine(0, 'compacted') + text + etcdLine(1800, 'compacted'), ...others });
  const slow =
    (took, more = {}) =>
    (second) =>
      etcdLine(second, 'apply request took too long', { took, ...more });

  test('is an alarm from ten requests of a second, or three if one takes two', () => {
    const isAlarm = ([count, took]) => kinds(etcd(times(count, slow(took)))).length > 0;

    expect(
      [
        [10, '1s'],
        [3, '2s'],
        [9, '1s'],
        [2, '2s'],
      ].map(isAlarm),
    ).toEqual([true, true, false, false]);
    expect(kinds(logOf(etcdLine(99, 'starting an etcd server') + times(3, slow('2s'))))).toEqual([]);
  });

  test('shows large lists from five, and the audit log who made them', () => {
    const large = slow('200ms', {
      request: 'key:"/registry/secrets/"',
      response: 'range_response_count:9 size:9000000',
    });
    const by = (username, verb, resource) => auditLine(103, { verb, resource, code: 200, user: { username } });
    const audit = by('greedy', 'list', 'secrets') + (by('a', 'get', 'secrets') + by('b', 'list', 'pods')).repeat(2);

    expect(etcd(times(5, large), { audit }).alarms()).toMatchObject([{ subjects: ['greedy'] }]);
    expect(kinds(etcd(times(4, large)))).toEqual([]);
  });

  test('names the member with the slow disk where there are several', () => {
    const sync = (second) => etcdLine(second, 'slow fdatasync', { took: '1.2s' });

    expect(titles(logs({ 'cp-1/etcd': etcdLine(0, 'a'), 'cp-2/etcd': sync(1) + sync(900) }))[0]).toContain(
      'slow on cp-2',
    );
    expect([kinds(logOf(sync(1))), kinds(etcd(sync(9)))]).toEqual([['etcd-slow'], []]);
  });
});

describe('a webhook', () => {
  const created = (service) => klog('I', 99, `"allocated clusterIPs" service="${service}"`);

  test('is being installed only if its own Service is new and it has no pod', () => {
    const withService = (service, cause) => kinds(server(created(service) + times(9, webhook(cause))));

    expect(withService('policy/guard', 'connection refused')).toEqual([]);
    expect(withService('policy/other', 'connection refused')).toEqual(['webhook-failing']);
    expect(withService('policy/guard', 'x509: certificate has expired')).toEqual(['webhook-failing']);
  });

  test('that rejects requests is an alarm for as long as it does, also in an install or a start', () => {
    const failing = times(9, webhook('connection refused'));

    expect(kinds(logs({ apiserver: start(99) + failing + idle(120) }))).toEqual([]);
    for (const first of [start(99), created('policy/guard')]) expect(kinds(logOf(first + failing))).toHaveLength(1);
  });

  test('is not blamed when its callers hang up', () => {
    expect(server(times(9, webhook('context canceled'))).incidents()).toEqual([]);
  });

  test('that times out fails in waves, which are one episode', () => {
    const waves = (cause) => server([100, 101, 102, 103, 104, 130].map(webhook(cause)).join('')).alarms()[0].episodes;

    expect([waves('context deadline exceeded').length, waves('connection refused').length]).toEqual([1, 2]);
  });

  test('that goes down with its operator is an effect of the stall that took its lease', () => {
    const log = logs({
      apiserver: idle() + stall(110, 12_000) + during(112, 140, webhook('connection refused'), 2),
      'policy/guard-6d9f/manager': idle(0, 90) + error('leaderelection lost')(110) + start(145),
    });

    expect(told(log)).toEqual(
      [[expect.stringMatching(/^Storage stalled/), expect.stringContaining('webhook a.example.com failed')]].map(
        (lines) => expect.arrayContaining(lines),
      ),
    );
  });
});

describe('a link', () => {
  test("from a kubelet's word on a static pod goes to that pod's own last words", () => {
    const backOff = error(
      '"Error syncing pod" err="CrashLoopBackOff: container=etcd pod=etcd-cp-1_kube-system(1)" pod="kube-system/etcd-cp-1"',
    );
    const kubelet = idle() + during(100, 400, backOff, 10);

    expect(titles(logs({ kubelet, etcd: during(99, 400, fatal, 60) }))).toEqual([
      expect.stringContaining('out of luck'),
    ]);
  });

  test('makes an outage of a static pod that cannot start, and of no pod that is only named like one', () => {
    const beside = (pod) =>
      kinds(
        logs({ kubelet: idle() + during(100, 400, crashLoop(pod), 10), apiserver: idle() + during(105, 400, dial, 5) }),
      );

    expect(beside('kube-system/etcd-cp-1')).toHaveLength(1);
    for (const pod of ['shop/etcd-0', 'openshift-etcd/etcd-guard-cp-1']) expect(beside(pod)).toHaveLength(2);
  });

  test('does not reach into the long quiet between the lines of a cause', () => {
    const log = logs({
      'cp-1/kubelet': during(0, 1500, noSpace, 300),
      'cp-1/apiserver': idle() + during(130, 170, dial),
    });

    expect(kinds(log)).toHaveLength(2);
  });

  test('blames a stop on storage only if the trouble was grave', () => {
    const after = (ms) =>
      told(server(stall(110, ms) + stop(111)))
        .flat()
        .join();

    expect(after(9000)).toContain('told to stop');
    expect(after(3000)).not.toContain('told to stop');
  });

  test("never lets a workload's word stand for the platform's", () => {
    const unauthorized = error('Unable to write event: connection refused');
    const log = logs({
      scheduler: idle() + during(100, 900, unauthorized, 5),
      web: during(100, 900, error('Get "https://10.0.0.1:6443/api/v1/x": x509: certificate has expired'), 5),
    });

    expect(titles(log)).toContainEqual(expect.stringMatching(/^scheduler cannot reach/));
  });

  test('to a possible cause needs an error that begins and ends with the effect, and is rare at other times', () => {
    const odd = error('widget wedged');
    const beside = (text) => server(during(300, 400, timeout) + text).alarms()[0].possibly.length;

    expect(beside(during(295, 400, odd, 5))).toBe(1);
    expect([odd(295) + odd(400), during(295, 400, odd, 5) + during(900, 1200, odd, 5)].map(beside)).toEqual([0, 0]);
    expect(logOf(during(295, 400, odd, 5) + during(300, 400, timeout)).alarms()[0].possibly).toEqual([]);
  });
});

describe('a state', () => {
  test('is ongoing for a flood that lasts to the end of the log', () => {
    expect(logs({ apiserver: idle(0, 90) + during(100, 108, dial, 0.02) }).alarms()[0].state).toBe('ongoing');
  });

  test("is not ended by another node's success, by a failed write or by one that began before", () => {
    const node = (second, name, state) => klog('I', second, `Node ${name} status is now: ${state}`);
    const after = (name) => logOf(idle(0, 90) + node(100, 'w1', 'NodeNotReady') + node(170, name, 'NodeReady'));
    const withWrite = (...write) =>
      logOf(idle(0, 90) + during(100, 130, timeout) + accessLine(132, 'PUT', 'leases/a', ...write));

    expect([after('w1'), after('w2')].map((log) => log.alarms()[0].state)).toEqual(['recovered', 'unknown']);
    expect([withWrite(3, 409), withWrite(4000)].map((log) => log.alarms()[0].state)).toEqual(['ongoing', 'ongoing']);
  });

  test('of trouble that has recurred for an hour is ongoing until its next turn has passed', () => {
    const timedOut = error('etcdserver: request timed out');
    const stateOf = (step, end) =>
      logOf(during(0, 5 * step, timedOut, step) + klog('I', 5 * step + end, 'idle')).alarms()[0].state;

    expect([stateOf(900, 800), stateOf(900, 1000), stateOf(500, 400)]).toEqual(['ongoing', 'recovered', 'unknown']);
  });

  test('that goes on from the first line to the last is an alarm, unless the program had just started', () => {
    const waiting = during(0, 70, error('"Container runtime network not ready"'), 5);

    expect(kinds(logs({ kubelet: waiting }))).toEqual(['cni-not-ready']);
    expect(kinds(logs({ kubelet: klog('I', 0, '"Kubelet version"') + waiting }))).toEqual([]);
  });
});

describe('a pause', () => {
  const expired = (from) =>
    during(from, from + 5, error('"Unable to authenticate the request" err="token has expired"'));
  const isPause = (text) => kinds(logs({ apiserver: text })).includes('host-paused');

  test('explains only what shows within a minute of its end, with no restart', () => {
    expect(isPause(idle(0, 300) + idle(4000, 4030) + expired(4040) + idle(4060, 4300))).toBe(true);
    expect(isPause(idle(0, 300) + idle(4000, 4090) + expired(4100) + idle(4120, 4300))).toBe(false);
    expect(isPause(idle(0, 300) + start(3999) + expired(4040) + idle(4050, 4300))).toBe(false);
  });

  test('is not shown by a line that comes in bursts', () => {
    const burst = (second) => during(second, second + 1, (at) => klog('I', at, 'idle'), 0.1);

    expect(isPause(burst(0) + expired(4000) + burst(4010))).toBe(false);
  });
});

test('versions are compared only between processes that still run, and at the same time', () => {
  const kubelet = (second) => klog('I', second, '"Kubelet version" kubeletVersion="v1.32.0"');
  const beside = (text) => kinds(logs({ apiserver: start(500) + idle(510, 900), kubelet: text }));

  expect(beside(kubelet(600))).toEqual(['version-skew']);
  expect([kubelet(0), kubelet(1000), kubelet(600) + stop(700)].map(beside)).toEqual([[], [], []]);
});

test("a finding's query names its input where another has the same lines", () => {
  const noNetwork = during(100, 900, error('"Container runtime network not ready"'), 5);
  const docker = during(99, 900, error('Cannot connect to the Docker daemon at unix:///run/docker.sock'), 5);
  const log = logs({ 'w1/kubelet': docker + noNetwork, 'w2/kubelet': noNetwork });
  const findings = log.findings().filter(({ kind }) => kind === 'cni-not-ready');

  expect(findings.map(({ inputs }) => inputs).sort()).toEqual([['w1/kubelet'], ['w2/kubelet']]);
  for (const { query, evidence } of findings) expect(log.select(query)).toEqual(evidence);
});

test('a refused apiserver is an alarm for a client that is never let in, however few its lines', () => {
  expect(kinds(logs({ scheduler: idle() + during(100, 700, refused, 150) }))).toEqual(['apiserver-unreachable']);
});

describe('a change of version', () => {
  const to = (version, second) => klog('I', second, `Version: ${version}`);
  const around = (text) =>
    logs({ apiserver: start(0) + stop(500) + text + idle(900), scheduler: fatal(510) + ready(530) });

  test('is one note, with the trouble that passed meanwhile', () => {
    expect(around(to('v1.31.0', 520)).incidents()).toMatchObject([
      { severity: 'info', title: 'Change of version: apiserver to v1.31.0, with passing trouble' },
    ]);
    expect(kinds(around(start(520)))).toEqual(['crash']);
  });

  test('excuses nothing long before it, nor anything if it was rolled back', () => {
    expect(kinds(around(to('v1.31.0', 700)))).toEqual(['crash']);
    expect(kinds(around(to('v1.9.0', 520)))).toEqual(['crash']);
    expect(kinds(around(to('v1.31.0', 520) + fatal(521) + start(540)))).toEqual(['crash', 'crash']);
  });
});

test("a title does not claim one pod's image for all", () => {
  const pull = (pod) =>
    during(
      100,
      200,
      error(`"Error syncing pod" err="with ImagePullBackOff: Back-off pulling image ${pod}:1" pod="shop/${pod}"`),
      10,
    );

  expect(titles(logs({ kubelet: pull('a') + pull('b') }))[0]).toContain('image a:1 and b:1 for shop/a and shop/b');
  expect(titles(logs({ kubelet: pull('a') + pull('b') + pull('c') }))[0]).toContain('image a:1 and others');
});

describe('a host', () => {
  const hostsIn = async (files) => {
    const { store } = await loaded({ inputs: [folderOf(files)] });
    return analyse(store).alarms()[0].hosts;
  };
  const full = during(100, 110, noSpace);

  test('is named by a folder if there are several, unless that is named after a program or is just "logs"', async () => {
    const folders = ['w1', 'kubelet', 'logs'];
    const hosts = folders.map((folder) => hostsIn({ [`${folder}/kubelet.log`]: full, 'cp-1/apiserver.log': idle() }));

    expect(await Promise.all(hosts)).toEqual([['w1'], [], []]);
    expect(await hostsIn({ 'w1/kubelet.log': full })).toEqual([]);
  });

  test("of a pod's log is the folder of its node, and not that of its container", async () => {
    const pod = 'w1/pods/shop_db-0_23eac9cf-d22e-47bc-914f-1f9a89d5678c/db/0.log';

    expect(await hostsIn({ [pod]: during(0, 700, noSpace, 10), 'cp-1/apiserver.log': idle() })).toEqual(['w1']);
  });

  test('is named by its static pod', () => {
    const section = (path, container, text) =>
      ['START', 'END'].map((edge) => `==== ${edge} logs for container ${container} of pod ${path} ====\n`).join(text);

    expect(logOf(section('kube-system/etcd-cp-1', 'etcd', full)).alarms()[0].hosts).toEqual(['cp-1']);
  });
});

test('clients that retry in step are one outage, from six lulls on', () => {
  const burst = (second) => during(second, second + 1, refused, 0.1);
  const episodesOf = (count) => logs({ kubelet: idle() + times(count, burst, 15) }).incidents()[0].episodes.length;

  expect([episodesOf(7), episodesOf(6)]).toEqual([1, 6]);
});

test('a cause goes on while the program that it killed is still missed', () => {
  const missed = (second) =>
    etcdLine(second, 'prober detected unhealthy status', { 'remote-peer-id': 'fd422379fda50e48' });
  const until = (end) =>
    logs({
      'cp-3/etcd': etcdLine(0, 'compacted') + fatal(100, 'write /var/lib/etcd/wal: no space left on device'),
      'cp-1/etcd': etcdLine(0, 'compacted') + during(101, end, missed, 5) + etcdLine(900, 'compacted'),
    }).alarms();

  expect(until(900)).toMatchObject([{ kind: 'disk-full', state: 'ongoing' }]);
});

test('a program that was stopped and cannot start again is not said to have restarted', () => {
  const after = (text) =>
    logs({ apiserver: idle(0, 90) + stop(100) + start(110) + text })
      .incidents()
      .at(-1).title;

  expect([after(fatal(111)), after(idle(120, 200))].map((title) => title.includes('restarted'))).toEqual([false, true]);
});

test('an apiserver that quotes an audit event is still the apiserver, and plain text of CoreDNS is a log', () => {
  const coverageOf = (texts) => logs(texts).diagnosis().coverage;

  expect(coverageOf({ apiserver: idle(0, 90) + auditLine(91) }).sentences[0]).toMatch(/^Read: apiserver/);
  expect(coverageOf({ coredns: '[INFO] plugin/reload: Running\n' }).hasRecords).toBe(true);
});

test('a line or two of slight trouble is an effect of a short fault, and chance in a long one', () => {
  const effects = (end, count) =>
    told(server(during(100, end, dial) + during(200, 199 + count, timeout)))[0].length - 1;

  expect([effects(300, 2), effects(500, 2), effects(500, 3)]).toEqual([1, 0, 1]);
});

test("an apiserver that is known only by its start is not asked for, and a lone slow write's advice follows its trace", () => {
  const write = trace(100, '"Update" url:/api/v1/namespaces/shop/pods/a', 'Txn call completed', 6000);
  const { coverage } = logOf(klog('I', 0, 'external host was not specified') + idle()).diagnosis();

  expect(coverage.sentences.join()).not.toContain("Without the apiserver's log");
  expect(server(write).alarms()).toMatchObject([{ kind: 'slow-requests', advice: expect.stringContaining('etcd') }]);
});

test.each([
  [1, 10, ['dns-failing']],
  [1, 100, []],
  [3, 100, ['dns-failing']],
])('in a log without times, %i timeouts among %i lines raise %j', (timeouts, others, expected) => {
  const timeout = '[ERROR] plugin/errors: 2 a.example.com. A: read udp 10.0.0.5:4000->10.0.0.2:53: i/o timeout\n';

  expect(kinds(logs({ coredns: '[INFO] answered\n'.repeat(others) + timeout.repeat(timeouts) }))).toEqual(expected);
});

test.each([
  [5, ['list-storm']],
  [60, []],
])('a client that lists slowly every %i s raises %j', (step, expected) => {
  const lists = during(10, 10 + 12 * step, (second) => accessLine(second, 'LIST', 'pods', 800), step);

  expect(kinds(logs({ apiserver: idle() + lists }))).toEqual(expected);
});

test.each([
  [(second) => `web-${second}`, []],
  [() => 'web-0', ['eviction-blocked']],
])('a drain is blocked only if one pod is refused again and again (%#)', (podAt, expected) => {
  const refusal = (second) => accessLine(second, 'POST', `pods/${podAt(second)}/eviction`, 3, 429);

  expect(kinds(logs({ apiserver: idle() + during(100, 700, refusal, 5) }))).toEqual(expected);
});
