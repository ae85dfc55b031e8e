// Every rule's example is its fixture: a whole log is made of it, and must give that rule's incident.

import { readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { DETECTED, ERRORS } from '../../../src/analysis/knowledge';
import { storeOf } from '../../support/parse';
import { analyse } from '../support';
import { during, klog } from './example-lines';
import { RULE_ENTRIES } from './knowledge-files';

const WITH_EXAMPLES = RULE_ENTRIES.filter(({ example }) => example);
const INPUTS = { k3s: 'k3s', minikube: 'Last Start' };

/** A program that is up for two hours. Rules go by wording, so the level is the lowest that the rule takes. */
function logWith(rule, seconds, message = rule.example) {
  const level = rule.exit ? 'F' : rule.level ? 'E' : 'I';
  const lines = seconds.map((second) => klog(level, second, message)).join('');
  const input = INPUTS[rule.in?.[0]] ?? `${rule.in?.[0] ?? 'test'}.log`;
  const isLast = rule.exit || ['waiting', 'attempt'].includes(rule.profile);
  return analyse(storeOf(klog('I', 0, 'idle') + lines + (isLast ? '' : klog('I', 7200, 'idle')), { input }));
}

const every = (step, count) => Array.from({ length: count }, (_, at) => 600 + at * step);
const namesIn = (log) => log.findings().map(({ query }) => /finding:"?([\w-]+)/.exec(query)[1]);
const severityOf = (rule, seconds) => logWith(rule, seconds).incidents()[0]?.severity ?? 'none';

describe.each(WITH_EXAMPLES.filter(({ profile }) => !profile?.endsWith('background')))('$name', (rule) => {
  const seconds = rule.profile === 'flood' ? every(0.5, 80) : every(rule.exit ? 120 : 5, rule.exit ? 4 : 100);

  test('gives its incident for its example, in whole words and with a query for the evidence', () => {
    const log = logWith(rule, seconds);
    const [incident, other] = log.incidents();
    const { title, details, advice, query, evidence } = incident;

    expect([incident.kind, other]).toEqual([rule.kind, undefined]);
    expect(incident.severity === 'info').toBe(rule.severity === 'info');
    expect(namesIn(log)).toEqual([rule.exit ? rule.kind : rule.name]);
    expect([title, advice, ...details].join()).not.toMatch(/undefined|NaN|does not name|\{\w+\}/);
    expect(evidence).toHaveLength(seconds.length);
    expect(log.select(query)).toEqual(evidence);
  });

  test('leaves its near miss', () => {
    const log = logWith(rule, seconds.slice(0, 2), rule.unlike);

    if (rule.exit) expect(log.findings().map(({ kind }) => kind)).toContain('crash');
    else expect(log.select(`finding:${rule.name}`)).toHaveLength(0);
  });
});

/** For each profile, lines that are just enough for an alarm, and lines that are just too few or too short. */
const LIMITS = {
  once: [every(1, 1), []],
  'after-start': [every(1, 1), []],
  repeated: [every(1, 3), every(1, 2)],
  sporadic: [every(1, 4), every(1, 3)],
  frequent: [every(1, 10), every(1, 9)],
  bursts: [every(5, 14), every(5, 12)],
  blips: [every(10, 8), every(10, 6)],
  'hang-ups': [every(5, 14), every(5, 12)],
  renewals: [every(10, 32), every(10, 30)],
  verdict: [every(1, 1), []],
  denials: [every(40, 10), every(40, 9)],
  'backing-off': [every(10, 16), every(10, 15)],
  outage: [every(3, 3), every(2, 3)],
  lasting: [every(5, 6), every(5, 5)],
  steady: [every(5, 19), every(5, 18)],
  flood: [every(0.5, 60), every(0.5, 59)],
  minutes: [every(10, 16), every(10, 15)],
  persistent: [every(20, 25), every(20, 24)],
  elections: [every(200, 4), every(200, 3)],
  flapping: [every(10, 20), every(10, 19)],
};

test.each(Object.entries(LIMITS))('the profile %s alarms at its limit, and not below', (profile, [enough, less]) => {
  const rule = WITH_EXAMPLES.find((it) => (it.profile ?? 'once') === profile && !it.exit && it.severity !== 'info');

  expect(severityOf(rule, enough)).toMatch(/warning|error/);
  expect(severityOf(rule, less)).toMatch(/none|info/);
});

test.each([
  ['after-start', 30],
  ['repeated', 30],
  ['sporadic', 30],
  ['frequent', 20],
  ['outage', 60],
  ['lasting', 90],
  ['minutes', 180],
  ['persistent', 480],
])('the profile %s excuses %i seconds after a start, and no more', (profile, grace) => {
  const rule = WITH_EXAMPLES.find((it) => it.profile === profile && !it.exit && !it.in && it.severity !== 'info');
  const kindUntil = (end) => {
    const lines = during(1, end, (second) => klog('I', second, rule.example));
    return analyse(storeOf(klog('I', 0, 'Version: v1.30.2') + lines + klog('I', 580, 'idle'))).incidents()[0].kind;
  };

  expect([kindUntil(grace - 1), kindUntil(grace + 2)]).toEqual(['routine', rule.kind]);
});

test('a failed attempt is no alarm once the log has long gone on without another', () => {
  const { example } = WITH_EXAMPLES.find(({ profile }) => profile === 'attempt');
  const severityUntil = (end) =>
    analyse(storeOf(klog('I', 0, example) + klog('I', end, 'idle'))).incidents()[0].severity;

  expect([severityUntil(590), severityUntil(610)]).toEqual(['error', 'info']);
});

describe('advice', () => {
  /** An order is a verb at the start of a sentence or a clause. */
  const ORDER_TO_DESTROY =
    /(^|[.,:;] |\b(?:and|or|then) )(delete|remove|empty|wipe|erase|replace|reset|restore|drop|free|disarm|rm)\b/i;

  test('in the knowledge never orders anyone to destroy anything', () => {
    const advice = [
      ...[...RULE_ENTRIES, ...Object.values(DETECTED)].map((rule) => rule.advice ?? ''),
      ...ERRORS.map(({ check }) => check),
    ];

    expect('Remove that member, empty it and add it again.').toMatch(ORDER_TO_DESTROY);
    expect(
      advice.filter((text) => ORDER_TO_DESTROY.test(text.replace('free -m', '').replace('and restore', ''))),
    ).toEqual([]);
  });

  test("about clients and a bundle's state does not either", () => {
    const folder = resolve(import.meta.dirname, '../../../src/analysis');
    const files = readdirSync(folder, { recursive: true }).filter((name) =>
      /^(clients|cluster|diagnosis).*\.ts$/.test(name),
    );
    const sentences = files.flatMap((name) =>
      Array.from(readFileSync(join(folder, name), 'utf8').matchAll(/['"`]([A-Z].{20,}\.)['"`]/g), ([, text]) => text),
    );

    expect(sentences.length).toBeGreaterThan(30);
    expect(sentences.filter((text) => ORDER_TO_DESTROY.test(text))).toEqual([]);
  });

  test('that leads to a repair of etcd asks for a copy first', () => {
    const repairs = RULE_ENTRIES.filter(({ advice }) => /guide/.test(advice ?? ''));

    expect(repairs.length).toBeGreaterThan(4);
    expect(repairs.filter(({ advice }) => !/snapshot|copy/.test(advice))).toEqual([]);
  });

  test("compares etcd's hashes at one revision", () => {
    expect(RULE_ENTRIES.filter(({ advice }) => advice?.includes('hashkv')).map(({ advice }) => advice)).toEqual([
      expect.stringMatching(/hashkv[^.]*--rev/),
    ]);
  });
});
