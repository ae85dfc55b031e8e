import { describe, expect, test } from 'vitest';
import { textWidth } from '../../src/text/width';
import { json, kloupe, linesOf } from '../support/cli';
import { klogLine, traceBlock } from '../support/exports';
import { sample } from '../support/shared';

const [INCIDENT, HEALTHY] = ['incident.log', 'healthy.log'].map(sample);
const TIME = expect.stringMatching(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}Z$/);

test.each([
  ['summary'],
  ['traces'],
  ['traces', '--id', '63082597'],
  ['findings'],
  ['patterns'],
  ['requests', '--by', 'agent,verb,resource'],
  ['diff', HEALTHY],
])('%s fits 80 columns, and --ascii draws with ASCII', async (...args) => {
  const { code, stdout } = await kloupe([...args, INCIDENT], { terminal: true });
  const plain = await kloupe([...args, INCIDENT, '--ascii'], { terminal: true });

  expect([code, linesOf(stdout).length > 5]).toEqual([0, true]);
  expect(linesOf(stdout).filter((line) => textWidth(line) > 80)).toEqual([]);
  expect(plain.stdout).not.toMatch(/[\u2026\u2500-\u25ff]/);
});

describe('findings', () => {
  test('have the fields that scripts read, and a query that selects their evidence', async () => {
    const found = await json(['findings', INCIDENT]);
    const closed = found.find(({ title }) => title.includes('policy.shop.example.com'));
    const evidence = linesOf((await kloupe(['export', INCIDENT, '-q', closed.query])).stdout);

    expect(closed).toMatchObject({ kind: 'webhook-failing', severity: 'error', start: TIME, end: TIME, count: 5 });
    expect(closed.advice).not.toBe('');
    expect(evidence).toEqual(Array(5).fill(expect.stringContaining('failing closed policy.shop.example.com')));
  });

  test('keep the filter in their query', async () => {
    const [{ query }] = await json(['findings', INCIDENT, '--resource', 'leases,pods']);

    expect(Object.keys((await json(['summary', INCIDENT, '-q', query])).resources).sort()).toEqual(['leases', 'pods']);
  });

  test.each([
    [[INCIDENT], 0],
    [[INCIDENT, '--fail-on', 'error'], 1],
    [[INCIDENT, '--fail-on', 'error', '--until', '10:00:12'], 0],
    [[INCIDENT, '--fail-on', 'warning', '--until', '10:00:12'], 1],
    [[HEALTHY, '--fail-on', 'warning'], 0],
  ])('%j exits %i', async (args, code) => {
    expect((await kloupe(['findings', ...args])).code).toBe(code);
  });

  test('say when there are none', async () => {
    expect((await kloupe(['findings', HEALTHY])).stdout).toContain('Nothing wrong was found in 117 events.');
  });

  test('lead the incident note', async () => {
    const { stdout } = await kloupe(['export', INCIDENT, '--format', 'markdown']);

    expect(stdout.match(/^## .*/gm)).toEqual(['## Findings', '## Counts', '## Slowest traces', '## Events']);
    expect(stdout).toContain('Failed closed: policy.shop.example.com');
  });
});

test('patterns cover every event, and an id selects its own', async () => {
  const patterns = await json(['patterns', INCIDENT]);
  const { id, count } = patterns[0];

  expect(patterns[0]).toMatchObject({
    pattern: expect.stringContaining('Skipping API'),
    severity: 'warning',
    source: 'genericapiserver.go',
    first: TIME,
    last: TIME,
  });
  expect(patterns.reduce((sum, pattern) => sum + pattern.count, 0)).toBe((await json(['summary', INCIDENT])).events);
  expect((await json(['summary', INCIDENT, '-q', `pattern:${id}`])).events).toBe(count);
  expect((await json(['patterns', INCIDENT, '--sort', 'rare']))[0].count).toBe(1);
});

test('requests are grouped as asked, with a caveat when only traces are known', async () => {
  const { stdout, stderr } = await kloupe(['requests', '--by', 'verb,client', '--json'], { stdin: traceBlock() });
  const ms = 605.474214;

  expect(JSON.parse(stdout)).toMatchObject([
    {
      key: { verb: 'patch', agent: 'kubelet/v1.29.4' },
      count: 1,
      errors: 0,
      p50Ms: ms,
      p90Ms: ms,
      p99Ms: ms,
      maxMs: ms,
    },
  ]);
  expect(stderr).toContain('traces only');
});

describe('diff', () => {
  test('lists what is new, and gives times in RFC 3339', async () => {
    const { added, coverage } = await json(['diff', HEALTHY, INCIDENT]);

    expect(added[0]).toMatchObject({
      severity: 'error',
      pattern: expect.stringContaining('defaults.shop.example.com'),
      count: 19,
      baselineCount: 0,
    });
    expect(coverage).toMatchObject({ baseline: { events: 117, first: TIME }, current: { last: TIME } });
  });

  test('does not apply a time window to the baseline', async () => {
    expect((await json(['diff', HEALTHY, INCIDENT, '--since', '10:01:06'])).coverage.baseline.events).toBe(117);
  });

  test('of a log with itself is empty', async () => {
    expect(await json(['diff', INCIDENT, INCIDENT])).toMatchObject({ added: [], removed: [], changed: [] });
  });
});

test('summary of several inputs names them, and fits 24 rows', async () => {
  const { stdout } = await kloupe(['summary', HEALTHY, INCIDENT]);

  expect(stdout).toMatch(/^Inputs +incident\.log \(349\), healthy\.log \(117\)$/m);
  expect(linesOf(stdout).length).toBeLessThan(24);
});

test('summary draws a timeline of what occurs', async () => {
  const stdin = klogLine('a') + klogLine('b', 'E').replace('16:49:36', '16:50:36');
  const { stdout } = await kloupe(['summary', '--ascii'], { stdin });

  expect(stdout).toMatch(/^events {3}# {69}#\nerrors {73}#\n +\|16:49:40 /m);
});

test.each(['severity:error', 'webhook', 'name:web-*', 'is:noise', 'duration>1s since:-30s', 'timeout=10s'])(
  'summary --json, which keeps no text unless it must, counts what %s exports',
  async (query) => {
    const { stdout } = await kloupe(['export', INCIDENT, '-q', query, '--format', 'jsonl']);

    expect(stdout).not.toBe('');
    expect((await json(['summary', INCIDENT, '-q', query])).events).toBe(linesOf(stdout).length);
  },
);

test.each([['summary'], ['traces'], ['requests'], ['findings'], ['export', '-q', 'duration>1s']])(
  '%s says which -v would show requests',
  async (...args) => {
    const { stdout, stderr } = await kloupe([...args, HEALTHY]);

    expect(stdout + stderr).toMatch(/-v=[23]/);
  },
);

test("an incident note's evidence stays within the slice that it was found in", async () => {
  const args = ['export', sample('incident.log'), '-q', 'resource:leases', '--format', 'markdown'];

  expect((await kloupe(args)).stdout).toMatch(/^Evidence: `resource:leases since:/m);
});
