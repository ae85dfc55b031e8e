// One file with a section for each container, as `minikube logs` prints it: in any order, cut short, some without times.

import { describe, expect, test } from 'vitest';
import { logOf } from '../support';
import { during, etcdLine, klog } from './example-lines';
import { chains, facts, fatal, idle, journal, kinds, kubelet, stall, start, timeout } from './scenes';

const sections = (...parts) => logOf(parts.map(([name, text]) => `==> ${name} <==\n${text}`).join(''));
const kubeletIdle = (from, to) => during(from, to, (second) => kubelet(second, 'I', 'idle'), 30);

describe('a section without times', () => {
  const killed = 'Out of memory: Killed process 900 (java) total-vm:6100200kB';
  const notReady = klog('I', 0, 'idle') + klog('I', 600, 'Node cp-1 status is now: NodeNotReady');
  const withKernel = (name, text) =>
    sections(['kube-controller-manager', notReady], [name, text], ['kubelet', kubeletIdle(0, 1800)]);

  test('has no time in the diagnosis, and explains nothing by it', () => {
    const log = withKernel('dmesg', `[  +0.000157] ${killed}\n`);

    expect(chains(log).sort()).toEqual(['node-not-ready', 'out-of-memory']);
    expect(log.alarms().find(({ kind }) => kind === 'out-of-memory')).toMatchObject({ episodes: [], state: 'unknown' });
  });

  test("has none behind kubectl's prefix either, however long that is", () => {
    const prefixed = (name, text) => text.replace(/^(?=.)/gm, `[pod/${name}-cp-1/${name}] `);
    const log = logOf(
      prefixed('kube-apiserver', idle(0, 600)) + prefixed('etcd', 'write /a: no space left on device\n'),
    );

    expect(log.alarms()).toMatchObject([{ kind: 'disk-full', episodes: [] }]);
  });

  test('differs from plain text that a journal has dated', () => {
    expect(chains(withKernel('kernel', journal('kernel', 550, killed)))).toEqual(['out-of-memory > node-not-ready']);
  });

  test('is not taken for part of a start because it follows one', () => {
    const coredns = '[ERROR] plugin/errors: 2 a.example.com. A: read udp 10.0.0.5:4000->10.0.0.2:53: i/o timeout\n';
    const log = sections(['kube-apiserver', klog('I', 0, 'Version: v1.30.2')], ['coredns', coredns.repeat(20)]);

    expect(facts(log)).toEqual([]);
    expect(log.diagnosis().problems.unexplained).toBeGreaterThan(0);
  });
});

describe('a later container that is printed first', () => {
  const begin = (second, hasData) =>
    etcdLine(second, 'starting an etcd server', { 'member-initialized': hasData, 'initial-cluster-state': 'new' }) +
    etcdLine(second + 1, 'ready to serve client requests');

  test('does not make a first start an emptied etcd', () => {
    const first = begin(0, false) + etcdLine(500, 'received signal; shutting down');

    expect(kinds(sections(['etcd [b]', begin(510, true)], ['etcd [a]', first]))).toEqual([]);
  });

  test('shows that a client which gave up at its start came back', () => {
    const first = start(0) + fatal(20, 'forbidden: User "system:kube-controller-manager" cannot get path "/healthz"');

    expect(kinds(sections(['kube-controller-manager [b]', idle(600)], ['kube-controller-manager [a]', first]))).toEqual(
      [],
    );
  });

  test('does not make a quiet apiserver look busy, and then frozen', () => {
    const log = sections(['kube-scheduler', idle(600, 1800)], ['kube-apiserver', klog('I', 0, 'idle') + timeout(400)]);

    expect(kinds(log)).toEqual([]);
  });
});

test.each([
  [true, 'it was logging then', [['etcd', etcdLine(800, 'idle') + etcdLine(1100, 'idle')]]],
  [false, 'its section begins later', [['etcd', etcdLine(1500, 'idle')]]],
  [
    false,
    'the stall lies between two sections',
    [
      ['etcd [a]', etcdLine(100, 'idle')],
      ['etcd [b]', etcdLine(1500, 'idle')],
    ],
  ],
])("it is %s that etcd's log shows nothing of a stall if %s", (isSaid, _, etcd) => {
  const [{ details }] = sections(['kube-apiserver', idle(0, 870) + stall(900, 8000)], ...etcd).alarms();

  expect(details.join().includes('shows nothing slow')).toBe(isSaid);
});

test.each([
  ['recovered', 1800],
  ['ongoing', 400],
])('trouble is %s if a section that begins later ends at %i s: fetching them takes minutes', (state, end) => {
  const log = sections(['kube-apiserver', during(100, 200, timeout)], ['kubelet', kubeletIdle(end - 60, end)]);

  expect(log.incidents()).toMatchObject([{ kind: 'handler-timeout', state }]);
});

describe('minikube', () => {
  const gaveUp = (why) => klog('W', 3620, `X Exiting due to GUEST_START: ${why}`, 'out');
  const kubeadm = klog(
    'W',
    10,
    'a warning\nerror execution phase certs/ca: not signed by the CA\nTo see the stack trace',
  );
  const titlesOf = (text, name = 'Last Start') =>
    sections([name, text], ['kubelet', kubelet(3610, 'I', 'Kubelet version') + kubeletIdle(3620, 7200)])
      .alarms()
      .map(({ severity, state, title }) => `${severity} ${state === 'recovered' ? 'over' : 'open'}: ${title}`);

  test.each([
    ['kubeadm init: error execution phase certs/ca: not signed\nTo see the stack trace', 'certs/ca: not signed'],
    ['failed to start node: too little memory', 'too little memory'],
    ['decode kubeconfig from "a": decode data: apiVersion: v1 clusters: []', 'decode kubeconfig from "a"'],
    [`wait: /bin/bash -c "sudo kubeadm init ${'--flag '.repeat(40)}": exit status 1`, 'kubeadm init'],
    [`${'wrapped: '.repeat(30)}open a: permission denied`, 'open a: permission denied'],
  ])('that gave up says why, and is not over: %s', (why, said) => {
    expect(titlesOf(gaveUp(why))).toEqual([`error open: minikube gave up with GUEST_START: ${said}`]);
  });

  test('is known by the translated name of its section', () => {
    expect(titlesOf(gaveUp('no luck'), 'Letzter Start')).toHaveLength(1);
  });

  test('is over once a later start is done', () => {
    expect(titlesOf(gaveUp('no luck') + klog('I', 4000, 'Done! kubectl is now configured'))[0]).toMatch(/ over: /);
  });

  test("takes kubeadm's error for the reason, whatever its time zone, but not if a second try worked", () => {
    expect(titlesOf(gaveUp('kubeadm init') + kubeadm)).toEqual([
      'error open: kubeadm failed in its phase certs/ca: not signed by the CA',
    ]);
    expect(titlesOf(kubeadm)).toEqual([]);
  });
});
