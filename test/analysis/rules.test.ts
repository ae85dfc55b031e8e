import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { RULES } from '../../src/analysis/diagnosis/rules';
import { logOf } from './support';

describe.each(RULES)('$kind', ({ kind, examples }) => {
  test('fires on its example, with a query that selects the evidence', () => {
    const log = logOf(examples.firing);
    const findings = log.findings().filter((finding) => finding.kind === kind);

    expect(findings).toHaveLength(1);
    const [{ label, title, details, advice, query, evidence, start, end }] = findings;
    expect(evidence.length).toBeGreaterThan(0);
    expect(log.select(query)).toEqual(evidence);
    expect(label.length).toBeLessThanOrEqual(12);
    expect([title, advice, ...details].join()).not.toMatch(/undefined|NaN|\[object/);
    expect(end).toBeGreaterThanOrEqual(start);
  });

  test('is quiet on its near miss', () => {
    expect(
      logOf(examples.quiet)
        .findings()
        .map((finding) => finding.kind),
    ).not.toContain(kind);
  });
});

test('each rule is in the file of its name, and each such file is registered', () => {
  const helpers = ['index', 'rule', 'message-rule', 'example-lines'];
  const files = readdirSync(new URL('../../src/analysis/diagnosis/rules', import.meta.url)).map((name) =>
    name.replace('.ts', ''),
  );

  expect(RULES.map(({ kind }) => kind).sort()).toEqual(files.filter((name) => !helpers.includes(name)).sort());
});

test('the manual lists the rules in their order', () => {
  const page = readFileSync(new URL('../../docs/findings.md', import.meta.url), 'utf8');
  const table = page.split('### Kinds')[1].split('\n#')[0];
  const rows = [...table.matchAll(/^\| `([a-z-]+)` +\| (.*?) +\|$/gm)].map(([, kind, summary]) => ({ kind, summary }));

  expect(rows).toEqual(RULES.map(({ kind, summary }) => ({ kind, summary })));
});
