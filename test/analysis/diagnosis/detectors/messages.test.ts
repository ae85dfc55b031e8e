import { describe, expect, test } from 'vitest';
import { auditLine, logOf } from '../../support';
import { accessLine, during, klog } from '../example-lines';
import { dial, error, idle, kinds, logs, start, timeout } from '../scenes';
import { detailsOf, verdicts } from './verdicts';

const mount = (volume, why = '') => error(`MountVolume.SetUp failed for volume "${volume}" : ${why}`);
const lasting = (lineAt, from = 100) => during(from, from + 200, lineAt, 10);

test.each([
  ['unknown', 3600, 4400],
  ['recovered', 3600, 5500],
  ['recovered', 1800, 2600],
])('trouble that comes every half hour is %s if it came until %i s and the log ends at %i s', (state, last, end) => {
  const apiserver = during(0, last, error('too many open files'), 1800) + klog('I', end, 'idle');

  expect(logs({ apiserver }).alarms()).toMatchObject([{ state }]);
});

describe('a node that becomes NotReady', () => {
  const node = (second, state) => klog('I', second, `Node w1 status is now: Node${state}`);

  test.each([
    ['is not excused by having been Ready before', node(90, 'Ready') + node(100, 'NotReady'), 'warning node-not-ready'],
    ['is a note if it is soon back', node(100, 'NotReady') + node(120, 'Ready'), 'info node-not-ready'],
    ['is routine in a start', start(99) + node(100, 'NotReady') + node(120, 'Ready'), 'info routine'],
  ])('%s', (_, text, expected) => {
    expect(verdicts(logs({ 'controller-manager': text + idle(130) }))).toEqual([expected]);
  });
});

test.each([
  ['of a workload', { apiserver: idle(), web: during(100, 160, error('too many open files'), 10) }],
  ['that no rule knows', { scheduler: idle() + during(100, 160, error('the widget was rejected'), 10) }],
])('passing trouble %s is not even a note', (_, texts) => {
  expect(verdicts(logs(texts))).toEqual([]);
});

test('a static pod that fails its probes is not taken to be down', () => {
  const probe = error('"Probe failed" probeType="Readiness" pod="kube-system/etcd-cp-1"');

  expect(kinds(logs({ kubelet: idle() + lasting(probe), apiserver: idle() + lasting(dial, 105) }))).toHaveLength(2);
});

describe('a line that is too little by itself', () => {
  const unnamed = error("Couldn't get secret shop/tls");
  const countWith = (line) =>
    logs({ kubelet: idle() + lasting(mount('tls'), 500) + line })
      .findings()
      .reduce((sum, { count, severity }) => sum + (severity === 'info' ? 0 : count), 0);

  test.each([
    ['joins the alarm around it if it names nobody', unnamed(600), 22],
    ['does not if it names another', mount('data')(600), 21],
    ['does not if it came long before', unnamed(100), 21],
    ['does not if it came long after', unnamed(1000), 21],
  ])('%s', (_, line, count) => {
    expect(countWith(line)).toBe(count);
  });

  test("does not join another host's alarm", () => {
    const noNetwork = error('"Error syncing pod" err="network is not ready: NetworkReady=false" pod="shop/web"');
    const log = logs({
      'w1/kubelet': during(100, 700, noNetwork, 10),
      'w2/kubelet': error('"Container runtime network not ready"')(300),
    });

    expect(log.alarms()).toMatchObject([{ hosts: ['w1'] }]);
  });
});

describe('the words of a rule', () => {
  test('count a request once, though both logs have it', () => {
    const apiserver = during(100, 109, (second) => accessLine(second, 'POST', 'pods', 3, 500));
    const audit = during(100, 109, (second) => auditLine(second, { code: 500 }));

    expect(logs({ apiserver, audit }).findings()).toMatchObject([{ count: 10 }]);
  });

  test('say that the audit log is no program', () => {
    expect(detailsOf(logOf(during(0, 9, (second) => auditLine(second, { code: 500 }))))).toContain('in the audit log');
  });

  test('name two subjects, but one of two long ones', () => {
    const titleOf = (name) =>
      logs({ kubelet: lasting((at) => mount(`a${name}`)(at) + mount(`b${name}`)(at)) }).alarms()[0].title;

    expect(titleOf('-tls')).toContain('b-tls');
    expect(titleOf('-tls'.repeat(15))).toContain('and 1 more');
  });

  test('do not depend on which of two equal subjects came first', () => {
    const [a, b] = ['a', 'b'].map((name) => mount(name, `secret "${name}" not found`));
    const titleOf = (first, second) => logs({ kubelet: lasting((at) => first(at) + second(at)) }).alarms()[0].title;

    expect(titleOf(b, a)).toBe(titleOf(a, b));
  });

  test('quote whoever logged most, and name all who did', () => {
    const noSpace = (who) => error(`${who}: database space exceeded`);
    const details = detailsOf(logs({ scheduler: noSpace('rare')(100), apiserver: during(101, 105, noSpace('usual')) }));

    expect(details).toContain('by apiserver and scheduler: usual');
  });

  test('name a client as the subject if it is to blame, and only once', () => {
    const by = (subresource) =>
      logOf(during(0, 600, (second) => accessLine(second, 'POST', `pods${subresource}`, 3, 429), 5));
    const tooLarge = auditLine(1, {
      code: 500,
      message: 'etcdserver: request is too large',
      user: { username: 'app' },
    });

    expect(logOf(tooLarge).alarms()).toMatchObject([{ kind: 'etcd-errors', subjects: ['app'] }]);
    expect(by('/web/eviction').alarms()).toMatchObject([{ kind: 'eviction-blocked', subjects: ['web'] }]);
    expect(detailsOf(by(''))).not.toContain('Clients');
  });
});

test.each([
  [
    'UnmountVolume.TearDown failed for volume "data" : target is busy',
    /^Volume data cannot be unmounted.*: target is busy$/,
  ],
  ['"Error syncing pod, skipping" err="unmounted volumes=[data]: deadline exceeded"', /^Volume data cannot be mounted/],
  ['plugin type="flannel" failed (add): open /run/subnet.env: no such file or directory', /\(\/run\/subnet\.env\)$/],
  ['loading OpenAPI spec for "v1beta1.metrics.k8s.io" failed with: OpenAPI spec does not exist', /^$/],
])('%s', (message, title) => {
  expect(logs({ kubelet: idle() + during(100, 700, error(message), 20) }).alarms()[0]?.title ?? '').toMatch(title);
});

test.each([
  ['storageclasses.storage.k8s.io', 'Compare their versions'],
  ['cronjobs.batch', 'Compare their versions'],
  ['volumesnapshots.snapshot.storage.k8s.io', 'its CRD is gone'],
  ['widgets.example.com', 'its CRD is gone'],
])('for a missing %s the advice is: %s', (resource, advice) => {
  const missing = error(`failed to list *v1.Thing: the server could not find the requested resource (get ${resource})`);

  expect(logs({ scheduler: idle() + during(100, 900, missing, 10) }).alarms()[0].advice).toContain(advice);
});

test.each([
  [
    'dockerd',
    'Error getting v2 registry: Get "https://localhost:5000/v2/": http: server gave HTTP response to HTTPS client',
  ],
  ['kubelet', '"Could not set up iptables canary" err="can\'t initialize ip6tables table nat: Table does not exist"'],
])('what %s logs for ever on a healthy host is no alarm: %s', (input, message) => {
  expect(kinds(logs({ [input]: idle() + during(100, 900, error(message), 10) }))).toEqual([]);
});

test.each([
  ['systemd', 'containerd.service: systemd-oomd killed 14 process(es) in this unit.', 'out-of-memory'],
  ['kubelet', '"kubelet nodes not sync"', 'node-unregistered'],
  ['kernel', 'unregister_netdevice: waiting for eth0 to become free. Usage count = 1', 'error-burst'],
])('%s is heard when it goes on saying %s', (input, message, kind) => {
  const log = logs({ [input]: klog('I', 0, 'idle') + during(100, 900, (second) => klog('I', second, message), 10) });

  expect(log.incidents()).toMatchObject([{ kind }]);
});

test.each([
  [5, []],
  [10, ['handler-timeout']],
])('%i clients that hang up, with four lines each, give %j', (count, expected) => {
  const hangUp = (second) => [0, 1, 2, 3].map((at) => timeout(second + at / 1000)).join('');

  expect(kinds(logs({ apiserver: idle(0, 90) + during(100, 95 + count * 5, hangUp, 5) }))).toEqual(expected);
});
