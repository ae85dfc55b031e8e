import fc from 'fast-check';
import { expect, test } from 'vitest';
import { attribute } from '../../src/analysis/traces/attribution';
import { span, step, traceOf, webhook } from './support';

const options = { seed: 7, numRuns: Number(process.env.FUZZ_RUNS ?? 500) };
const sum = (values) => values.reduce((total, value) => total + value, 0);

const ms = fc.integer({ min: -500, max: 4000 });
const clock = fc.option(ms, { nil: undefined });
const stepText = fc.constantFrom('Txn call completed', 'About to Encode', 'Object stored in database', 'Odd');
const spanText = fc.constantFrom('GuaranteedUpdate etcd3', 'Call validating webhook', 'cacher.Get', 'Odd');
const { items } = fc.letrec((tie) => ({
  items: fc.array(tie('item'), { maxLength: 4 }),
  item: fc.oneof(
    { maxDepth: 3 },
    fc.tuple(stepText, ms, clock).map((parts) => step(...parts)),
    fc.tuple(spanText, clock, ms, tie('items')).map((parts) => span(...parts)),
  ),
}));

test('whatever a trace prints, its bars lie within it and its breakdown adds up to its total', () => {
  const totals = fc.integer({ min: 0, max: 3_000_000 }).map((micros) => micros / 1000);

  fc.assert(
    fc.property(totals, items, (totalMs, steps) => {
      const { bars, breakdown, headline, verdict } = attribute(traceOf('Update', totalMs, steps));

      expect(sum(breakdown.map((part) => part.ms))).toBeCloseTo(totalMs, 4);
      expect(sum(bars.map((bar) => bar.ownMs))).toBeCloseTo(totalMs, 4);
      for (const { startMs, durationMs, ownMs } of bars) {
        expect(Math.min(startMs, ownMs, durationMs - ownMs, totalMs - startMs - durationMs)).toBeGreaterThan(-1e-4);
      }
      expect(headline.length).toBeLessThanOrEqual(15);
      expect(verdict).not.toMatch(/NaN|undefined|Infinity/);
    }),
    options,
  );
});

test('a webhook and the transaction after it each get their own delay', () => {
  const delay = fc.integer({ min: 500, max: 10_000 });

  fc.assert(
    fc.property(delay, delay, fc.boolean(), (hookMs, etcdMs, answered) => {
      const total = hookMs + etcdMs;
      const { breakdown } = attribute(
        traceOf('Update', total, [
          span('GuaranteedUpdate etcd3', 0, total, [
            step('About to Encode', hookMs, hookMs),
            step('Txn call completed', etcdMs, total),
          ]),
          webhook('hook.example.com', 0, total, answered ? [step('Request completed', hookMs, hookMs)] : []),
        ]),
      );

      expect(Object.fromEntries(breakdown.map((part) => [part.category, part.ms]))).toEqual({
        webhook: hookMs,
        storage: etcdMs,
      });
    }),
    options,
  );
});
