// Places, lifetimes, the graph's scopes, states and the accounts.

import { describe, expect, test } from 'vitest';
import { auditLine, logOf } from '../support';
import { accessLine, clockAt, during, etcdLine, klog, trace } from './example-lines';
import { crashLoop, dial, error, exited, idle, journal, kinds, kubelet, logs, noSpace } from './scenes';
import { docker, odd, refused, start, timeout, told, webhook } from './scenes';

describe('scopes', () => {
  test('a full disk explains an outage of etcd on its own host, and not on another', () => {
    const on = (host) =>
      logs({ [`${host}/kubelet`]: during(90, 200, noSpace), 'cp-1/apiserver': during(100, 200, dial) + idle() });

    expect(on('cp-1').alarms()).toMatchObject([{ kind: 'disk-full', hosts: ['cp-1'], effects: { length: 1 } }]);
    expect(kinds(on('worker-7')).sort()).toEqual(['disk-full', 'etcd-unreachable']);
  });

  test('files whose hosts are unknown are not taken to share one', () => {
    expect(kinds(logs({ kubelet: during(90, 200, noSpace), apiserver: during(100, 200, dial) }))).toHaveLength(2);
  });

  test("a dead runtime explains a refused apiserver only where that is one of the host's pods", () => {
    const lines = during(100, 200, (second) => docker(second) + refused(second));
    const ownPod = klog('I', 50, '"SyncLoop" pod="kube-system/kube-scheduler-cp-1"');

    expect(kinds(logs({ kubelet: ownPod + lines }))).toEqual(['runtime-down']);
    expect(kinds(logs({ kubelet: lines }))).toEqual(['runtime-down', 'apiserver-unreachable']);
    expect(kinds(logs({ k3s: lines }))).toEqual(['runtime-down', 'apiserver-unreachable']);
  });

  test("a crash loop explains its own pod's probes and webhook, and no other's", () => {
    const probe = error('"Probe failed" probeType="Readiness" pod="policy/guard-6d9f"');
    const withPod = (pod) =>
      logs({
        kubelet: during(100, 400, (second) => crashLoop(pod)(second) + probe(second), 10),
        apiserver: during(110, 400, webhook('no endpoints available'), 10),
      });

    expect(withPod('policy/guard-6d9f').alarms()).toMatchObject([{ kind: 'pod-crash-loop', effects: { length: 2 } }]);
    expect(kinds(withPod('shop/guard-6d9f')).sort()).toEqual(['pod-crash-loop', 'probe-failing']);
  });

  test('a registry that fails explains the back-off of the pods that it names', () => {
    const pull = (pod) =>
      error(
        `"Error syncing pod" err="with ErrImagePull: Head \\"https://r.example.com/v2/a\\": no such host" pod="${pod}"`,
      );
    const backOff = error('"Error syncing pod" err="with ImagePullBackOff: Back-off pulling image" pod="shop/web"');
    const withPod = (pod) =>
      logs({ kubelet: during(100, 300, (second) => pull(pod)(second) + backOff(second + 5), 20) });

    expect(told(withPod('shop/web'))).toEqual([[expect.stringContaining('r.example.com: name lookup failed')]]);
    expect(kinds(withPod('shop/mail'))).toHaveLength(2);
  });

  test('what began a minute before a crash is not its effect', () => {
    const from = (second) =>
      logs({ apiserver: klog('F', 160, 'out of luck'), scheduler: idle(0, 0) + during(second, 400, refused) });

    expect(kinds(from(161))).toEqual(['crash']);
    expect(kinds(from(100)).sort()).toEqual(['apiserver-unreachable', 'crash']);
  });

  test('an effect says why it follows', () => {
    const [{ findings }] = logs({ apiserver: during(100, 130, (second) => dial(second) + timeout(second)) }).alarms();

    expect(findings.map(({ role, because }) => [role, because])).toEqual([
      ['cause', undefined],
      ['effect', 'requests wait for a connection to etcd, and nearly every request waits for storage'],
    ]);
  });

  test('a slow webhook does not explain a restart', () => {
    const slow = (second) => trace(second, '"Call mutating webhook" webhook:a.example.com', 'Request completed', 1200);
    const stop = klog('I', 112, 'Shutting down kubernetes service endpoint reconciler');

    expect(logs({ apiserver: during(100, 110, slow) + stop + start(115) + idle(120) }).alarms()).toMatchObject([
      { effects: [] },
    ]);
  });
});

describe('an error in a wording that no rule has', () => {
  test.each([
    [
      'could not ping 10.0.0.2:2379: dial tcp 10.0.0.2:2379: connect: no route to host',
      'apiserver',
      /etcd at 10.0.0.2:2379: no route/,
    ],
    [
      'giving up on /run/crio/crio.sock: connect: connection refused',
      'kubelet',
      /runtime \(crio\): connection refused/,
    ],
    [
      'poll: Get "https://10.96.0.1:443/apis/x/v1/y": Forbidden',
      'kubelet',
      /apiserver at 10.96.0.1:443: the HTTP proxy/,
    ],
    [
      'scrape: Get "https://10.0.0.5:10250/metrics/resource": dial tcp 10.0.0.5:10250: i/o timeout',
      'shop/metrics',
      /kubelet at 10.0.0.5:10250: timed out/,
    ],
    ['status: an error on the server ("[+]ping ok [-]etcd failed: reason withheld")', 'shop/cilium', /etcd/],
  ])('is read by its target and innermost error: %s', (message, input, title) => {
    expect(logs({ [input]: during(100, 400, error(message), 5), scheduler: idle() }).alarms()).toMatchObject([
      { title: expect.stringMatching(title) },
    ]);
  });

  test('is one signal with the same error in other words and from another program', () => {
    const other = error(
      'lease: Put "https://10.0.0.1:6443/apis/leases": dial tcp 10.0.0.1:6443: connect: connection refused',
    );

    expect(logs({ scheduler: during(100, 200, refused), kubelet: during(100, 200, other) }).alarms()).toMatchObject([
      { findings: [{ count: 202 }] },
    ]);
  });

  test('keeps its innermost error when it is shortened', () => {
    const long = `sync failed: ${'wrapped in words: '.repeat(20)}connection refused; ${'see the manual for more '.repeat(20)}`;

    expect(logOf(klog('F', 1, long)).alarms()[0].title).toMatch(/sync failed.*connection refused/);
  });
});

describe('lifetimes', () => {
  test('an error line ends a process only if nothing follows it', () => {
    const failure = klog('I', 1, 'idle') + 'Error: no such widget\n';

    expect(kinds(logOf(failure))).toEqual(['start-failed']);
    expect(kinds(logOf(failure + idle(5)))).toEqual([]);
  });

  test("a tool's fatal line that a program quotes is no crash", () => {
    const quoted = (second) => `time="2026-03-01T${clockAt(second)}Z" level=fatal msg="stopping the sandbox failed"\n`;

    expect(kinds(logOf(during(1, 4, (second) => klog('W', second, 'reset') + quoted(second)) + idle(10, 100)))).toEqual(
      [],
    );
  });

  test("a logged panic, its dump and the supervisor's line are one crash", () => {
    const death = (second) =>
      kubelet(second, 'I', '"Kubelet version"') +
      kubelet(second + 1, 'F', 'bad state') +
      journal('kubelet[7]', second + 1, 'panic: bad state') +
      exited(second + 1);

    expect(logOf(during(0, 20, death, 10)).findings()).toMatchObject([{ kind: 'crash', count: 3 }]);
  });

  test("last words may have no header, and may be stored after the supervisor's line", () => {
    const words = kubelet(1, 'I', 'idle') + journal('kubelet[7]', 1, 'no widget was provided');

    for (const text of [words + exited(1), exited(1) + words]) {
      expect(logOf(text).alarms()[0].title).toMatch(/^kubelet exited with an error: no widget was provided/);
    }
  });

  test("another unit's exit is not that of a process that goes on", () => {
    const text =
      kubelet(1, 'E', 'odd') +
      journal('cron[9]', 1, klog('I', 1, 'tick')) +
      exited(1, 'backup') +
      kubelet(2, 'I', 'idle');

    expect(logOf(text + journal('cron[9]', 2, klog('I', 2, 'tick'))).incidents()).toEqual([]);
  });

  test('a program with no log of its own is known by its unit, and a clean exit is no failure', () => {
    expect(told(logOf(exited(1, 'containerd')))).toEqual([[expect.stringMatching(/containerd exit once .*status=1/)]]);
    expect(told(logOf(exited(1, 'containerd', '0/SUCCESS')))).toEqual([]);
  });

  test('stopping one unit stops no other', () => {
    const log = logs({
      journal:
        kubelet(1, 'I', 'idle') +
        journal('systemd[1]', 5, 'Stopping kubelet.service - kubelet: The Kubernetes Node Agent...'),
      'cp-1/apiserver': idle(0, 30),
    });

    expect(log.incidents().map(({ title }) => title)).toEqual(['kubelet shut down on request']);
  });

  test('four clean stops in a row are a loop, and three are not', () => {
    const run = (second) =>
      etcdLine(second, 'starting an etcd server') +
      etcdLine(second + 60, 'received signal; shutting down', { signal: 'terminated' });

    expect(told(logs({ etcd: during(0, 360, run, 120) }))).toEqual([[expect.stringContaining('SIGTERM 4 times')]]);
    expect(told(logs({ etcd: during(0, 240, run, 120) }))).toEqual([]);
  });

  test("a container's runs may be printed newest first", () => {
    const older = start(0) + klog('I', 50, 'Shutting down kubernetes service endpoint reconciler');
    const log = logOf(`==> kube-apiserver [b] <==\n${start(60) + idle(61, 200)}==> kube-apiserver [a] <==\n${older}`);

    expect(log.incidents()).toMatchObject([{ kind: 'restart', severity: 'info', state: 'recovered' }]);
  });

  test('MicroK8s and RKE2 go by their own names', () => {
    const titleIn = (input) => logs({ [input]: klog('F', 1, 'out of luck') }).alarms()[0].title;

    expect(['cp-1/microk8s.daemon-kubelite', 'cp-1/rke2'].map(titleIn)).toEqual([
      'microk8s crashed: out of luck',
      'rke2 crashed: out of luck',
    ]);
  });

  test('a long gap in a periodic line is a pause, which explains expired tokens', () => {
    const expired = error('"Unable to authenticate the request" err="token has expired"');
    const after = (before) => logs({ apiserver: before + during(4000, 4005, expired) + idle(4010, 4300) });

    expect(told(after(idle(0, 300)))).toEqual([
      [expect.stringContaining('paused once, for up to 1h02m'), expect.anything()],
    ]);
    expect(kinds(after(idle(0, 0)))).toEqual(['authentication']);
  });
});

describe('state', () => {
  const stateWith = (rest) => logs({ apiserver: during(100, 130, dial) + rest }).alarms()[0].state;

  test('goes by how long the log is quiet, against the time between the lines', () => {
    expect([134, 137, 141].map((end) => stateWith(klog('I', end, 'idle')))).toEqual([
      'ongoing',
      'unknown',
      'recovered',
    ]);
  });

  test('is recovered after a success, however soon the log ends', () => {
    const timeouts = during(100, 130, timeout);

    expect(logs({ apiserver: timeouts + accessLine(132, 'PUT', 'leases/a', 3) }).alarms()[0].state).toBe('recovered');
    expect(logs({ apiserver: timeouts + accessLine(132, 'GET', 'leases/a', 3) }).alarms()[0].state).toBe('ongoing');
    expect(
      logs({ apiserver: during(100, 130, dial), etcd: etcdLine(131, 'ready to serve client requests') }).alarms()[0]
        .state,
    ).toBe('recovered');
  });

  test('of a single crash at the end is unknown, and of one with a start after it recovered', () => {
    const crash = idle(0, 60) + klog('F', 100, 'out of luck');

    expect(logs({ apiserver: crash }).alarms()).toMatchObject([
      { state: 'unknown', severity: 'fatal', ongoing: false },
    ]);
    expect(logs({ apiserver: crash + start(110) + idle(120, 300) }).alarms()).toMatchObject([
      { state: 'recovered', severity: 'error' },
    ]);
  });

  test('ranks what goes on above what has recovered', () => {
    const log = logs({
      apiserver: during(1500, 1600, dial) + idle(),
      kubelet: during(1700, 1800, crashLoop('shop/web'), 10),
    });

    expect(kinds(log)).toEqual(['pod-crash-loop', 'etcd-unreachable']);
  });

  test("puts an outage that has only just ended before a worker's trouble, and an old one after it", () => {
    const at = (second) =>
      logs({
        'cp-1/apiserver': during(second, second + 60, dial) + idle(),
        'worker-7/kubelet': during(0, 1800, noSpace, 20),
      });

    expect([kinds(at(1500))[0], kinds(at(100))[0]]).toEqual(['etcd-unreachable', 'disk-full']);
  });

  test('of a webhook that fails while its Service is created needs nobody, unless many calls went ahead', () => {
    const created = (second) => klog('I', second, '"allocated clusterIPs" service="policy/guard"');
    const calls = (last) => during(100, last, webhook('connection refused', 'open'));

    expect(logs({ apiserver: idle(0, 90) + created(100) + calls(103) }).incidents()).toMatchObject([
      { severity: 'info', state: 'unknown', title: expect.stringContaining('while being installed') },
    ]);
    expect(kinds(logs({ apiserver: idle(0, 90) + created(100) + calls(104) }))).toEqual(['webhook-failing']);
    expect(
      logs({ apiserver: created(-0) + idle(0, 90) + during(300, 303, webhook('connection refused', 'open')) }).alarms(),
    ).toMatchObject([{ state: 'ongoing' }]);
  });
});

describe('every line is read', () => {
  test('a cause that comes late among like lines is found, and counted exactly', () => {
    const failed = (message) => (second) => auditLine(second, { code: 500, message });
    const log = logOf(
      during(1, 345, failed('boom')) + during(346, 400, failed('etcdserver: mvcc: database space exceeded')),
    );

    expect(log.findings().map(({ kind, count }) => [kind, count])).toEqual([
      ['etcd-quota', 55],
      ['server-errors', 345],
    ]);
  });

  test('each subject is counted exactly, and a request once however many stages it has', () => {
    const denied = (username) => (second) =>
      ['ResponseStarted', 'ResponseComplete']
        .map((stage) =>
          auditLine(second, {
            stage,
            code: 403,
            user: { username },
            message: `pods is forbidden: User "${username}" cannot list resource "pods"`,
          }),
        )
        .join('');
    const log = logOf(during(0, 149.75, denied('ci-1'), 0.25) + during(150, 299.75, denied('ci-2'), 0.25));

    expect(log.alarms()[0].details).toContain('Lines for each: ci-1 (600) and ci-2 (600).');
  });

  test('subjects that fail for different reasons are not given the same account', () => {
    const config = (pod, why) =>
      error(`"Error syncing pod" err="with CreateContainerConfigError: ${why}" pod="shop/${pod}"`);
    const [{ title, details }] = logs({
      kubelet:
        during(1, 200, config('web', 'secret db not found'), 5) +
        during(1, 100, config('mail', 'configmap smtp not found'), 5),
    }).alarms();

    expect([title, details[0]]).toEqual([
      'A container cannot start: secret db not found, in shop/web',
      'Also: A container cannot start: configmap smtp not found, in shop/mail.',
    ]);
  });
});

describe('the accounts', () => {
  test('put each warning and error in one of three classes, and is:unexplained selects the last', () => {
    const skipping = klog('W', 5, 'Skipping API a/v1 because it has no resources.');
    const log = logs({ apiserver: skipping + during(100, 119, dial) + during(300, 306, odd) + idle() });
    const { problems, unexplained } = log.diagnosis();

    expect(problems).toEqual({ explained: 20, routine: 1, unexplained: 7 });
    expect(unexplained).toMatchObject([{ program: 'apiserver', count: 7, quote: 'the widget index is odd' }]);
    expect([log.select('is:unexplained').length, log.select(unexplained[0].query).length]).toEqual([7, 7]);
  });

  test('raise no alarm for mere repetition, in a short log or a long one', () => {
    expect([199, 2000].flatMap((last) => kinds(logs({ apiserver: during(0, last, odd) })))).toEqual([]);
  });

  test("list each program's largest, however many another has", () => {
    const many = [...'abcdefg'].map((word) => during(1, 9, error(`the ${word}x is odd`))).join('');
    const { unexplained } = logs({ apiserver: many, scheduler: odd(1) }).diagnosis();

    expect(unexplained.map(({ program }) => program)).toEqual([...Array(4).fill('apiserver'), 'scheduler']);
  });

  test('offer an unknown error as a possible cause only if it starts and ends with the effect, in its process', () => {
    const possibly = (texts) =>
      logs({ ...texts, apiserver: during(305, 420, timeout) + idle() + (texts.apiserver ?? '') }).alarms()[0].possibly;

    expect(possibly({ apiserver: during(300, 420, odd) })).toEqual(['the widget index is odd (121 lines)']);
    expect(possibly({ apiserver: during(200, 420, odd) })).toEqual([]);
    expect(possibly({ apiserver: during(300, 600, odd) })).toEqual([]);
    expect(possibly({ scheduler: idle() + during(300, 420, odd) })).toEqual([]);
  });
});

describe('etcd', () => {
  const compacted = (second, size, used = size) =>
    etcdLine(second, 'finished scheduled compaction', {
      'current-db-size-bytes': size,
      'current-db-size-in-use-bytes': used,
    });
  const sized = (...sizes) =>
    logs({ etcd: sizes.map((size, at) => compacted(300 * at, ...[size].flat())).join('') }).incidents();

  test('is reported near its quota, on its way there, or fragmented', () => {
    expect(sized(2.1e9)).toMatchObject([
      { severity: 'warning', title: expect.stringContaining('nearly at its quota') },
    ]);
    expect(sized(1e9, 1.1e9, 1.2e9, 1.3e9)).toMatchObject([{ title: expect.stringContaining('full in 42m') }]);
    expect(sized([1e9, 2e8])).toMatchObject([{ severity: 'info', title: expect.stringContaining('fragmented') }]);
  });

  test('is not if it grows slowly, has stopped growing, is small, or has a larger quota', () => {
    const sizes = [
      [1e9, 1.001e9, 1.002e9, 1.003e9],
      [1e9, 1.3e9, 1.3e9, 1.3e9],
      [1e9, 1.3e9],
      [[1e8, 2e7]],
      [3e9],
      [2e9],
    ];

    expect(sizes.flatMap((own) => sized(...own))).toEqual([]);
  });

  test('explains a stall by the defragmentation that it lies in', () => {
    const stall = ['pods/a', 'secrets/b', 'nodes/c'].map((it) =>
      trace(112, `"Get" url:/api/v1/namespaces/a/${it}`, 'About to write a response', 9000),
    );
    const etcd = etcdLine(112, 'finished defragmenting directory', { took: '10s' });

    expect(told(logs({ etcd, apiserver: stall.join('') }))).toEqual([
      [expect.stringContaining('defragmentation'), expect.stringContaining('stalled')],
    ]);
    expect(logs({ etcd }).incidents()).toEqual([]);
  });

  test('calls a member by its name', () => {
    const cluster = etcdLine(0, 'starting an etcd server', {
      'initial-cluster': 'cp-1=https://10.0.0.1:2380,cp-3=https://10.0.0.3:2380',
    });
    const added = etcdLine(1, 'added member', {
      'added-peer-id': '91bc3c398fb3c146',
      'added-peer-peer-urls': ['https://10.0.0.3:2380'],
    });
    const away = (second) =>
      etcdLine(second, 'prober detected unhealthy status', { 'remote-peer-id': '91bc3c398fb3c146' });

    expect(logs({ etcd: cluster + added + during(400, 700, away, 5) }).alarms()).toMatchObject([
      { title: 'Cannot reach etcd member cp-3', subjects: ['cp-3'] },
    ]);
  });

  test('calls a member by its name in the older text format too', () => {
    const line = (text) => (second) => `2026-03-01 ${clockAt(second)} ${text}\n`;
    const etcd =
      line('I | etcdserver: initial cluster = cp-1=https://10.0.0.1:2380,cp-3=https://10.0.0.3:2380')(0) +
      line('I | etcdserver/membership: added member 91bc3c398fb3c146 [https://10.0.0.3:2380] to cluster 7e')(1) +
      during(400, 700, line('W | rafthttp: health check for peer 91bc3c398fb3c146 could not connect'), 5);

    expect(logs({ etcd }).alarms()).toMatchObject([{ subjects: ['cp-3'] }]);
  });
});

test.each([
  ['v1.31.0', 'scheduler', 1],
  ['v1.29.0', 'scheduler', 0],
  ['v1.28.0', 'scheduler', 1],
  ['v1.27.0', 'kubelet', 0],
  ['v1.26.0', 'kubelet', 1],
])('beside an apiserver of 1.30, %s of the %s raises %i alarms', (version, program, count) => {
  const log = logs({ apiserver: start(0) + idle(1, 60), [program]: klog('I', 5, `Version: ${version}`) });

  expect(kinds(log)).toEqual(Array(count).fill('version-skew'));
});

test('a name from the log stays one word in a command that the advice gives', () => {
  const denied = error('pods is forbidden: User "system:a; reboot" cannot list resource "pods"');

  expect(logOf(during(100, 300, denied)).alarms()[0].advice).toContain("--as='system:a; reboot'");
});

test("a probe of a pod on 8443, or cAdvisor's search for a runtime, is no call to the platform", () => {
  const probe = error('"Probe failed" pod="a/b" output="Get \\"https://10.1.0.9:8443/readyz\\": connection refused"');
  const search = error(
    'Registration of the crio container factory failed: dial unix /run/crio.sock: connection refused',
  );

  expect(logOf(during(100, 130, probe) + during(200, 230, search) + idle(231)).alarms()).toEqual([]);
});
