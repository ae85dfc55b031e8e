import { describe, expect, test } from 'vitest';
import { validateRule } from '../../../src/analysis/knowledge/validate';
import { parseConfig } from '../../../src/settings/parse-config';
import { logOf } from '../support';
import { during, klog } from './example-lines';

describe("a user's own rule", () => {
  const entry = {
    kind: 'quota-operator',
    match: 'quota operator gave up on (?<subject>\\w+) code=7',
    title: 'Gave up on {subject}',
  };
  const incidentsOf = (text, changes = {}) =>
    logOf(text).diagnosis('', { extraRules: [validateRule({ ...entry, ...changes })] }).incidents;

  test('is tried on every line, and comes before those that are built in', () => {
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

  test('for last words explains what it lists in causes too', () => {
    const timeouts = during(20, 22, (second) => klog('E', second, 'http: Handler timeout'), 0.1);
    const text = timeouts + klog('F', 23, 'quota operator gave up on shop code=7');

    expect(incidentsOf(text, { exit: true })).toHaveLength(2);
    expect(incidentsOf(text, { exit: true, causes: ['handler-timeout'] })).toMatchObject([
      { title: 'Gave up on shop', effects: [expect.stringContaining('timed out')] },
    ]);
  });

  test('explains the kinds that it lists in causes', () => {
    const timeouts = during(2, 20, (second) => klog('E', second, 'http: Handler timeout'));
    const text = during(1, 20, (second) => klog('I', second, 'quota operator gave up on shop code=7')) + timeouts;

    expect(incidentsOf(text)).toHaveLength(2);
    expect(incidentsOf(text, { causes: ['handler-timeout'] })).toMatchObject([
      { title: 'Gave up on shop', effects: [expect.stringContaining('timed out')] },
    ]);
  });

  test('with a misspelt cause is reported by its line, and still works', () => {
    const text = `[[rules]]\nkind = "a"\nmatch = "x"\ntitle = "X"\ncauses = ["handler-timeuot", "crash", "write-loop", "operator-degraded", "a"]\n`;

    expect(parseConfig(text, 'config.toml')).toMatchObject({
      rules: [{ kind: 'a' }],
      warnings: [expect.stringMatching(/^config.toml, line 5: "handler-timeuot"/)],
    });
  });

  test('can refine a target and an error, as the built-in rules do', () => {
    const text = klog('E', 1, 'cannot dial 10.0.0.2:2379: dial tcp 10.0.0.2:2379: connect: no route to host');
    const rule = validateRule({ kind: 'vpn', target: 'etcd', error: ['no-route'], title: 'VPN to {subject}: {cause}' });

    expect(logOf(text).diagnosis('', { extraRules: [rule] }).incidents).toMatchObject([
      { title: 'VPN to 10.0.0.2:2379: no route to host' },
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
    [{ profile: 'often' }, 'profile', /"often" is not a profile/],
    [{ minimum: 0 }, 'minimum', /above zero/],
    [{ kind: 'My Rule' }, 'kind', /lower case/],
  ])('with %j is refused', (changes, key, message) => {
    expect(() => validateRule({ ...entry, ...changes })).toThrow(
      expect.objectContaining({ key, message: expect.stringMatching(message) }),
    );
  });
});
