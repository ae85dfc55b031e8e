import fc from 'fast-check';
import { expect, test } from 'vitest';
import { eventsIn, eventsOf, rawOf, storeOf } from '../support/parse';
import { cleanLog, klogLine, linesOf, runs } from './logs';

const PARTS = [
  'api',
  'apis',
  'v1',
  'apps',
  'namespaces',
  'shop',
  'pods',
  'web-0',
  'log',
  'status',
  'finalize',
  'watch',
  'proxy',
  'a%2Fb',
  'Pods',
  '',
];
const uri = fc
  .tuple(
    fc.constantFrom('', '/api/v1', '/apis/apps/v1', '/api/v1/namespaces/shop'),
    fc.array(fc.constantFrom(...PARTS), { maxLength: 5 }),
    fc.constantFrom('', '?watch=true', '?watch=0', '?limit=5/6'),
  )
  .map(([root, parts, query]) => `${[root, ...parts].join('/')}${query}`);
const request = fc.record({
  verb: fc.constantFrom('GET', 'LIST', 'WATCH', 'POST', 'PUT', 'APPLY', 'DELETE', 'CONNECT', 'OPTIONS'),
  URI: uri,
  latency: fc.constantFrom('0s', '850ns', '15µs', '101.05µs', '1.5ms', '12.590738ms', '5.000978674s', '2m5s', 'soon'),
});

const traitsOf = ({ resource, verb, status, isRequest, isLongRunning, durationMs }) => ({
  resource,
  verb,
  status,
  isRequest,
  isLongRunning,
  durationMs,
});

test('an access line means the same on the short cut as when its fields are read', () => {
  fc.assert(
    fc.property(request, (keys) => {
      const text = `"HTTP" ${Object.entries(keys)
        .map(([key, value]) => `${key}="${value}"`)
        .join(' ')} resp=404`;
      const json = { ts: 1778345345636.1, caller: 'httplog/httplog.go:134', msg: 'HTTP', v: 3, ...keys, resp: 404 };
      // A key after the status is enough to make a line unusual.
      const [unusual, ...usual] = eventsOf(linesOf(klogLine(`${text} extra=1`), klogLine(text), JSON.stringify(json)));

      expect(usual.map(traitsOf)).toEqual([traitsOf(unusual), traitsOf(unusual)]);
    }),
    runs(1000, 20),
  );
});

const damage = fc.array(fc.tuple(fc.nat(), fc.nat(70), fc.constantFrom(...' :./]x0\r', '', '\n')), { maxLength: 6 });

test('a log gives the same events on the short cut as line by line, which never takes it', () => {
  fc.assert(
    fc.property(cleanLog, cleanLog, fc.boolean(), damage, (first, second, isCri, edits) => {
      const lines = [...first, ...second].map(({ text, time }) => (isCri ? `${time}Z stderr F ${text}` : text));
      for (const [place, column, byte] of edits) {
        const line = lines[place % lines.length];
        lines[place % lines.length] = line.slice(0, column) + byte + line.slice(column + 1);
      }
      const bytes = Buffer.from(linesOf(...lines));
      const cuts = [...bytes.keys()].filter((at) => bytes[at - 1] === 0x0a);
      const [whole, byLine] = [storeOf(bytes, { year: 2024 }), storeOf(bytes, { year: 2024, cuts })];

      expect(eventsIn(whole)).toEqual(eventsIn(byLine));
      expect(rawOf(whole).equals(rawOf(byLine))).toBe(true);
    }),
    runs(100, 200),
  );
});
