// Trouble with storage can lie in etcd, in one of its members, or in one apiserver.

import { describe, expect, test } from 'vitest';
import { auditLine, logOf } from '../../support';
import { accessLine, during, etcdLine, klog } from '../example-lines';
import { dial, error, idle, kinds, logs, stall, timeout } from '../scenes';
import { detailsOf } from './verdicts';

const quietEtcd = during(0, 1800, (second) => etcdLine(second, 'compacted'), 300);
const slowRead = etcdLine(110, 'apply request took too long', { took: '200ms' });

describe('of two apiservers, one is blamed', () => {
  const stalled = idle() + stall(110, 9000);
  const gaveUp = klog('W', 105, 'retrying of unary invoker failed: code = Canceled');
  const timedOut = during(100, 110, (second) => etcdLine(second, 'etcdserver: request timed out'));

  test.each([
    ['though it gave up on etcd itself', { 'apiserver-1': stalled + gaveUp }, 'apiserver'],
    ['not if both stalled', { 'apiserver-2': stalled }, 'etcd'],
    ["not if the other's log begins later", { 'apiserver-2': idle(200) }, 'etcd'],
    [
      'not if etcd lost its leader meanwhile',
      { etcd: etcdLine(105, 'raft.node: 8e lost leader 91 at term 8') },
      'etcd',
    ],
    ['not if only etcd complains', { 'apiserver-1': idle(), etcd: timedOut }, 'etcd'],
    ['not for a blip', { 'apiserver-1': idle() + during(100, 103, dial) }, 'etcd'],
  ])('%s', (_, changes, component) => {
    expect(logs({ 'apiserver-1': stalled, 'apiserver-2': idle(), ...changes }).incidents()).toMatchObject([
      { component },
    ]);
  });
});

describe("etcd's silence", () => {
  const twice = stall(110, 8000) + stall(400, 8000);
  const slowSync = etcdLine(110, 'slow fdatasync', { took: '7.9s' });

  test.each([
    ['in all of them', quietEtcd, false],
    ['in some of them', slowRead + quietEtcd, true],
    ['in all that its disk does not explain', slowSync + quietEtcd, false],
  ])('is said to cover the stalls that it does: %s', (_, etcd, isPartial) => {
    const notes = logs({ apiserver: twice, etcd })
      .alarms()
      .flatMap(({ details }) => details.filter((detail) => detail.includes('shows nothing slow')));

    expect(notes.map((note) => note.includes('some of them'))).toEqual([isPartial]);
  });

  test('does not blame the apiserver for errors that etcd returned at once', () => {
    const refusal = (second) => auditLine(second, { code: 500, message: 'etcdserver: too many requests' });

    expect(logs({ audit: during(100, 110, refusal), etcd: quietEtcd }).alarms()).toMatchObject([{ component: 'etcd' }]);
  });
});

describe('an apiserver that times requests out at once was frozen', () => {
  const gaveUp = error('failed to renew lease kube-system/kube-scheduler: timed out waiting for the condition');

  test.each([
    ['if a leader gave up in its silence', 100, 195, true],
    ['not if that was before its last line', 190, 185, false],
    ['not if that was minutes earlier', 10, 20, false],
  ])('%s', (_, lastLine, second, isFrozen) => {
    const log = logs({ apiserver: klog('I', lastLine, 'idle') + timeout(200), scheduler: gaveUp(second) });

    expect(kinds(log).includes('apiserver-frozen')).toBe(isFrozen);
  });

  test('not if a busy log fell silent because every request was waiting', () => {
    const busy = during(96, 100, (second) => accessLine(second, 'GET', 'pods/a', 3), 0.1);
    const late = (ms) => accessLine(106, 'PUT', 'pods/a', ms, 504);

    expect([3, 300, 6000].map((ms) => kinds(logOf(busy + late(ms))).includes('apiserver-frozen'))).toEqual([
      true,
      true,
      false,
    ]);
  });
});

describe('an etcd member with no leader was cut off', () => {
  const lasting = (lineAt) => during(100, 400, lineAt, 10);
  const elections = lasting((second) => etcdLine(second, '8e9e05c52164694d is starting a new election at term 2'));
  const missesPeer = lasting((second) =>
    etcdLine(second, 'prober detected unhealthy status', { 'remote-peer-id': '8e9e05c52164694d' }),
  );

  test.each([
    ['if another only misses it', { 'cp-1/etcd': elections, 'cp-2/etcd': missesPeer }, true],
    ['not if two have none', { 'cp-1/etcd': elections, 'cp-2/etcd': missesPeer, 'cp-3/etcd': elections }, false],
    [
      'not on the word of a client',
      { 'cp-1/etcd': elections, apiserver: lasting(error('etcdserver: unhealthy cluster')) },
      false,
    ],
    ['not if only a client has none', { apiserver: lasting(error('etcdserver: no leader')), etcd: missesPeer }, false],
  ])('%s', (_, texts, isCutOff) => {
    expect(detailsOf(logs(texts)).includes('the quorum held')).toBe(isCutOff);
  });
});
