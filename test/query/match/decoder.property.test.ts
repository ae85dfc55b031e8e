import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { rowRange } from '../../../src/model/rows';
import { runToEnd } from '../../../src/model/task';
import { aggregate } from '../../../src/query/aggregate';
import { keysOf, valueOf } from '../../../src/query/columns';
import { valueTerm } from '../../../src/query/edit';
import { storeOf } from '../../support/parse';
import { rowsOf } from '../../support/search';

const RUNS = { seed: 1, numRuns: Number(process.env.FUZZ_RUNS ?? 60) };
const pick = (...values) => fc.constantFrom(...values);

const requests = fc.record({
  verb: pick('GET', 'GET', 'POST'),
  namespace: pick('', 'shop', 'Shop2', 'sh%6fp', 'kube-system'),
  name: pick('', '', 'web', 'web-10', 'w%65b', 'a-name-of-some-length'),
  query: pick('', '?limit=1', '?fieldSelector=metadata.name%3Dweb', '?watch=true&fieldSelector=metadata.name=db&x=1'),
  agent: pick('kubelet/v1 (linux)', 'kubelet/v2', 'a "quoted" one', 'a "b', ''),
  user: pick('alice', 'alice2', 'shop'),
  address: pick('10.0.0.5', '10.0.0.51'),
  form: pick('text', 'printf', 'json', 'audit', 'escaped audit'),
});

function lineOf({ verb, namespace, name, query, agent, user, address, form }) {
  const uri = `/api/v1${namespace && `/namespaces/${namespace}`}/pods${name && verb === 'GET' ? `/${name}` : ''}${query}`;
  const header = 'I0509 16:49:02.000000 1 httplog.go:1]';
  const pairs = { verb, URI: uri, latency: '1ms', userAgent: agent, srcIP: `${address}:4000`, resp: 200 };
  if (form === 'printf') return `${header} ${verb} ${uri}: (1ms) 200 [${agent} ${address}:4000]`;
  if (form === 'json')
    return JSON.stringify({ ts: 1778345342000.1, caller: 'httplog.go:1', msg: 'HTTP', v: 3, ...pairs });
  if (form === 'text')
    return `${header} "HTTP" ${Object.entries(pairs)
      .map(([key, it]) => `${key}=${JSON.stringify(it)}`)
      .join(' ')}`;
  const [ownNamespace, ownName] = [namespace, name].map((it) => decodeURIComponent(it) || undefined);
  const event = JSON.stringify({
    kind: 'Event',
    apiVersion: 'audit.k8s.io/v1',
    auditID: 'a',
    stage: 'ResponseComplete',
    requestURI: uri,
    verb: verb === 'GET' ? 'get' : 'create',
    user: { username: user },
    sourceIPs: [address],
    userAgent: agent,
    objectRef: { resource: 'pods', namespace: ownNamespace, name: ownName },
  });
  return form === 'audit' ? event : event.replace(/(?<="requestURI":.*)\//g, '\\/').replace('"alice', '"\\u0061lice');
}

test('counts and filters that skip decoding equal those that decode every event', () => {
  fc.assert(
    fc.property(fc.array(requests, { minLength: 1, maxLength: 80, size: 'max' }), (all) => {
      const log = { store: storeOf(`${all.map(lineOf).join('\n')}\n`) };
      const rows = rowRange(0, log.store.endRow);
      for (const name of ['agent', 'namespace', 'name', 'user', 'ip']) {
        const values = Array.from(rows, (row) => valueOf(log, log.store.event(row), name));
        for (const group of runToEnd(aggregate(log.store, rows, runToEnd(keysOf(log, [name]))))) {
          const expected = [...rows].filter((row) => values[row] === group.values[0]);

          expect(group.count).toBe(expected.length);
          expect(rowsOf(log.store, valueTerm(name, group.values[0]))).toEqual(expected);
        }
      }
    }),
    RUNS,
  );
});

test('records of like requests are decoded once', () => {
  const request = { verb: 'GET', namespace: 'shop', query: '', agent: 'kubelet', address: '10.0.0.5', form: 'text' };
  const store = storeOf(
    Array.from({ length: 500 }, (_, at) => `${lineOf({ ...request, name: `web-${at}` })}\n`).join(''),
  );
  const decode = vi.spyOn(store, 'details');

  expect(rowsOf(store, 'namespace:shop agent:kubelet')).toHaveLength(500);
  expect(decode).toHaveBeenCalledTimes(2);
});
