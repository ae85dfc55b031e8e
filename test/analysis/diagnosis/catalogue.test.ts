import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { groupBy } from '../../../src/analysis/collections';
import { CATALOGUE } from '../../../src/analysis/diagnosis/catalogue';
import { capturesIn, checkRule, validateRule } from '../../../src/analysis/diagnosis/catalogue/rule';
import { lineOf } from '../../../src/analysis/diagnosis/rule-input';
import { logOf } from '../support';
import { klog, repeated } from './example-lines';

const RULES = Object.values(CATALOGUE).flat();

describe.each(RULES)('$kind: $title', (rule) => {
  const [firing, quiet] = rule.examples;
  // Rules go by wording, so the examples are logged as info.
  const logWith = (message) => logOf(repeated(3, (second) => klog(rule.onExit ? 'F' : 'I', second, message)));
  const takerOf = (message) => {
    const line = lineOf(logWith(message).store.event(0));
    return RULES.find((other) => (rule.onExit || !other.onExit) && capturesIn(other, line));
  };

  test('takes its example, and gives a whole title and a query for the evidence', () => {
    const log = logWith(firing);
    const { title, advice, details, query, evidence } = log.findings().find(({ kind }) => kind === rule.kind);

    checkRule(rule);
    expect(takerOf(firing)).toBe(rule);
    expect([title, advice, ...details].join()).not.toMatch(/undefined|NaN|does not name|\{\w+\}/);
    expect([...evidence]).toEqual([0, 1, 2]);
    expect(log.select(query)).toEqual(evidence);
  });

  test('leaves its near miss', () => {
    expect(capturesIn(rule, lineOf(logOf(klog('I', 1, quiet)).store.event(0)))).toBeUndefined();
  });
});

test('all that a rule can cause is something that can be found', () => {
  const ofDetectors = [
    'storage-stall',
    'slow-requests',
    'etcd-slow',
    'etcd-disk',
    'etcd-restart',
    'webhook-failing',
    'crash',
    'restart',
  ];
  const known = new Set([...RULES.map(({ kind, symptom }) => symptom ?? kind), ...ofDetectors]);

  expect(
    RULES.flatMap(({ causes = [], includes = [] }) => [...causes, ...includes]).filter((kind) => !known.has(kind)),
  ).toEqual([]);
});

test("the manual's table is the catalogue", async () => {
  const path = fileURLToPath(new URL('../../../docs/diagnosis.md', import.meta.url));
  const rows = Object.entries(CATALOGUE).map(([part, rules]) => {
    const kinds = [...groupBy(rules, ({ kind }) => kind).keys()].map((kind) => `\`${kind}\``);
    return `| ${part} | ${rules.length} | ${kinds.join(', ')} |\n`;
  });
  const table = `| Of | Rules | Kinds |\n|---|---|---|\n${rows.join('')}`;

  await expect(readFileSync(path, 'utf8').replace(/^\| Of (.+\n)+/m, () => table)).toMatchFileSnapshot(path);
});

describe("a user's own rule", () => {
  const entry = {
    kind: 'quota-operator',
    match: 'quota operator gave up on (?<subject>\\w+) code=7',
    title: 'Gave up on {subject}',
  };
  const incidentsOf = (text, changes = {}) =>
    logOf(text).diagnosis('', { extraRules: [validateRule({ ...entry, ...changes })] }).incidents;

  test('is tried on every line, and comes before the catalogue', () => {
    const text =
      klog('I', 1, 'quota operator gave up on shop code=3') +
      klog('I', 2, 'quota operator gave up on shop code=7: too many open files');

    expect(incidentsOf(text, { severity: 'error', advice: 'See runbook 12.' })).toContainEqual(
      expect.objectContaining({
        kind: 'quota-operator',
        severity: 'error',
        title: 'Gave up on shop',
        subjects: ['shop'],
        advice: 'See runbook 12.',
        evidence: Uint32Array.of(1),
      }),
    );
  });

  test('names all that its title captures, and not the commonest alone', () => {
    const text = ['shop', 'shop', 'mail'].map((team, at) => klog('I', at, `gave up on ${team}`)).join('');

    expect(incidentsOf(text, { match: 'gave up on (?<team>\\w+)', title: 'No quota for {team}' })).toMatchObject([
      { title: 'No quota for shop and mail', subjects: ['shop', 'mail'] },
    ]);
  });

  test('is stopped if its expression runs away', () => {
    expect(() => incidentsOf(klog('I', 1, `${'a'.repeat(60)}!`), { match: '(a+)+b', title: 'x' })).toThrow(
      /rule "quota-operator" takes too long/,
    );
  });

  test.each([
    [{ title: undefined }, 'title', /must be text/],
    [{ title: '' }, undefined, /needs a title/],
    [{ match: '(' }, 'match', /Invalid regular expression/],
    [{ match: 'a*' }, 'match', /every line/],
    [{ severity: 'bad' }, 'severity', /"bad" is not a severity/],
    [{ titel: 'x' }, 'titel', /not a key of a rule/],
    [{ title: '{user} failed' }, 'title', /\{user\} is not captured/],
    [{ minimum: 0 }, 'minimum', /above zero/],
    [{ kind: 'My Rule' }, 'kind', /lower case/],
  ])('with %j is refused', (changes, key, message) => {
    expect(() => validateRule({ ...entry, ...changes })).toThrow(
      expect.objectContaining({ key, message: expect.stringMatching(message) }),
    );
  });
});
