import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { json, kloupe } from '../support/cli';
import { hasSharedLogs, sample, SHARED_LOGS } from '../support/shared';

const SEEDS = join(SHARED_LOGS, 'seeds');
const known = hasSharedLogs ? JSON.parse(readFileSync(join(SEEDS, 'expect.json'), 'utf8')) : [];
const logs = [...['incident.log', 'flattened.log'].map(sample), ...known.map(({ file }) => join(SEEDS, file))];

describe.skipIf(!hasSharedLogs)('summary --json', () => {
  test('has the known figures of each log', async () => {
    expect(known).not.toEqual([]);
    for (const expected of known) {
      const { events, severity, sources, traces } = await json(['summary', join(SEEDS, expected.file)]);

      expect(expected).toMatchObject({ events, severity, sourceFiles: Object.keys(sources).length });
      expect([traces.count, traces.resources]).toEqual([expected.traces, expected.resources]);
      expect(Math.abs((traces.slowestMs ?? 0) - expected.slowestTraceMs)).toBeLessThan(1);
    }
  });
});

describe.each(logs)('%s', (log) => {
  test.each(['raw', 'jsonl'])('reopens from %s with the same summary and traces', async (format) => {
    const { bytes: stdin } = await kloupe(['export', log, '--format', format]);

    expect(await json(['summary'], { stdin })).toEqual({
      ...(await json(['summary', log])),
      notices: expect.anything(),
    });
    expect(await json(['traces'], { stdin })).toEqual(await json(['traces', log]));
  });

  test('has traces, slowest first, whose breakdowns add up', async () => {
    const traces = await json(['traces', log]);
    const totals = traces.map(({ totalMs }) => totalMs);

    expect(traces.length).toBe((await json(['summary', log])).traces.count);
    expect(totals).toEqual(totals.toSorted((a, b) => b - a));
    for (const { breakdown, totalMs } of traces) {
      expect(breakdown.reduce((sum, { ms }) => sum + ms, 0)).toBeCloseTo(totalMs, 3);
    }
  });
});
