import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { attribute } from '../../src/analysis/traces/attribution';
import { hasSharedLogs, SHARED_LOGS } from '../support/shared';
import { seedLog, sharedLog } from './support';

const tracesOf = (log, query = 'is:trace') => Array.from(log.select(query), (row) => log.store.event(row).trace);

describe.skipIf(!hasSharedLogs)('real traces', { timeout: 60_000 }, () => {
  test.each([
    [
      '000',
      1255164177,
      { 'Txn call completed': 827, 'rest of GuaranteedUpdate etcd3': 3, 'Object stored in database': 0 },
    ],
    [
      '000',
      1143652728,
      {
        'Conversion done': 20,
        'Txn call completed': 709,
        'rest of GuaranteedUpdate etcd3': 15,
        'Writing http response done': 47,
        unattributed: 5,
      },
    ],
    ['001', 1756041479, { 'Write to database call failed': 169, unattributed: 471 }],
  ])('seed %s, trace %d, has its known breakdown', (seed, id, expected) => {
    const { breakdown } = attribute(tracesOf(seedLog(seed), `trace:${id}`)[0]);

    for (const [label, ms] of Object.entries(expected)) {
      expect(Math.abs((breakdown.find((part) => part.label === label)?.ms ?? 0) - ms), label).toBeLessThanOrEqual(2);
    }
  });

  test('the slowest request of the first seed waited for one transaction', () => {
    expect(attribute(tracesOf(seedLog('000'), 'trace:542766287')[0]).verdict).toBe(
      'Time went to etcd: 2149ms (99%) in one transaction.',
    );
  });

  test('every breakdown adds up, and no call to a slow webhook is put down to storage', () => {
    const paths = readdirSync(SHARED_LOGS, { recursive: true }).filter((path) =>
      /^(seeds|cases)\/.*\.(txt|log)$|apiserver\.log$/.test(path),
    );
    const attributions = paths
      .flatMap((path) => tracesOf(sharedLog(path)))
      .map((trace) => ({ trace, ...attribute(trace) }));
    const withWebhook = attributions.filter(({ bars }) =>
      bars.some((bar) => bar.fields.get('webhook') === 'inject.shop.example.com'),
    );

    for (const { trace, breakdown } of attributions) {
      expect(breakdown.reduce((sum, { ms }) => sum + ms, 0)).toBeCloseTo(trace.totalMs || 0, 3);
    }
    expect(withWebhook.length).toBeGreaterThan(20);
    expect(new Set(withWebhook.map(({ breakdown }) => breakdown[0].category))).toEqual(new Set(['webhook']));
  });
});
