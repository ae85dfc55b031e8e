// Checks a user's rule when the configuration is read, and the built-in knowledge when the program is built.

import data from '#knowledge';
import { SEVERITIES } from '../../model/severity';
import { listChoices } from '../../text/numbers';
import { LABELS } from '../cluster/fault';
import {
  COMPONENTS,
  DETECTED,
  ERRORS,
  expressionsOf,
  GRAPH,
  LANDMARKS,
  LONGEST_LABEL,
  ruleOf,
  RULES,
  TARGETS,
} from '.';
import { SCOPES, type Rule, type RuleEntry } from './schema';

export class RuleError extends Error {
  constructor(
    message: string,
    readonly key?: string,
  ) {
    super(message);
  }
}

const isText = (value: unknown): boolean => typeof value === 'string';
const isList = (value: unknown): boolean => Array.isArray(value) && value.every(isText);

const TYPES: readonly (readonly [keys: string, what: string, test: (value: unknown) => boolean])[] = [
  ['name kind condition incident target level component profile severity label', 'text', isText],
  ['title effect advice upstream example unlike', 'text', isText],
  ['match unless captures detail', 'text, or a list of texts', (value) => isText(value) || isList(value)],
  ['in error causes', 'a list of names', isList],
  ['strict exit pod witnesses', 'true or false', (value) => typeof value === 'boolean'],
  ['minimum lasts grace delay lingers', 'a number above zero', (value) => typeof value === 'number' && value > 0],
];

/** What a key's values may be. */
const CHOICES: Readonly<Record<string, readonly string[]>> = {
  severity: SEVERITIES,
  level: SEVERITIES,
  condition: Object.keys(GRAPH),
  profile: Object.keys(data.profiles),
  target: TARGETS.map(({ name }) => name),
  error: [...new Set(ERRORS.flatMap(({ name, group = name }) => [group, name]))],
  in: [...COMPONENTS.map(({ name }) => name).filter(Boolean), 'audit', 'event', 'state'],
};

const BUILT_IN_NAMES = [
  'program',
  'host',
  'count',
  'requests',
  'cause',
  'check',
  'others',
  'own',
  'message',
  'innermost',
];

/** A rule from the configuration. */
export function validateRule(entry: unknown): Rule {
  if (typeof entry !== 'object' || entry === null || Array.isArray(entry)) {
    throw new RuleError('A rule is a table with kind, match and title.');
  }
  checkRule(entry as RuleEntry);
  return { ...ruleOf(withSubject(entry as RuleEntry)), isOwn: true };
}

function checkRule(entry: RuleEntry): void {
  for (const [key, value] of Object.entries(entry)) checkValue(key, value);
  const { kind, match, target, error, title, label = '' } = entry;
  const missing = !kind ? 'kind' : !match && !target && !error ? 'match' : !title && 'title';
  if (missing) throw new RuleError(`A rule needs a ${missing}.`);
  if (!/^[a-z][a-z\d-]*$/.test(kind)) throw new RuleError('A kind is lower case, with hyphens: my-rule.', 'kind');
  if (label.length > LONGEST_LABEL) throw new RuleError(`A label has at most ${LONGEST_LABEL} letters.`, 'label');
  for (const key of ['match', 'unless', 'captures'] as const) {
    try {
      expressionsOf(entry[key]);
    } catch (error) {
      throw new RuleError(`${(error as Error).message}.`, key);
    }
  }
  if (expressionsOf(match).some((it) => it.test(''))) throw new RuleError('match would match every line.', 'match');

  const ofTarget = data.targets.find(({ name }) => name === target);
  const sources = [match, entry.captures, ofTarget?.match, ofTarget?.captures, entry.pod && '(?<subject>'].join();
  for (const key of ['title', 'effect', 'detail', 'advice'] as const) {
    for (const [, name] of String(entry[key] ?? '').matchAll(/\{(\w+)\}/g)) {
      if (BUILT_IN_NAMES.includes(name!) || sources.includes(`(?<${name}>`)) continue;
      throw new RuleError(`{${name}} is not captured. Write (?<${name}>...) in match.`, key);
    }
  }
}

function checkValue(key: string, value: unknown): void {
  const [, what, test] = TYPES.find(([keys]) => keys.split(' ').includes(key)) ?? [];
  if (!test)
    throw new RuleError(`"${key}" is not a key of a rule. The manual's page on the diagnosis lists them.`, key);
  if (!test(value)) throw new RuleError(`${key} must be ${what}.`, key);
  const wrong = ([value].flat() as string[]).find((name) => CHOICES[key] && !CHOICES[key].includes(name));
  if (wrong === undefined) return;
  const noun = key === 'in' ? 'component' : key;
  throw new RuleError(
    `"${wrong}" is not ${key === 'error' ? 'an' : 'a'} ${noun}. Use ${listChoices(CHOICES[key]!)}.`,
    key,
  );
}

/** With no `subject`, the title's first capture is one. Otherwise its first value would be blamed for every line. */
function withSubject(entry: RuleEntry): RuleEntry {
  const match = String(entry.match);
  const name = [...entry.title!.matchAll(/\{(\w+)\}/g)].find(([, it]) => match.includes(`(?<${it}>`))?.[1];
  if (!name || match.includes('(?<subject>')) return entry;
  const uses = new RegExp(`(?<=[?k]<)${name}(?=>)|(?<=\\{)${name}(?=\\})`, 'g');
  return JSON.parse(JSON.stringify(entry).replace(uses, 'subject')) as RuleEntry;
}

/** The names in `causes` that nothing can be. Such a rule still works, as it did when it was written. */
export function unknownCauses(rule: Rule, ownRules: readonly Rule[]): string[] {
  const kinds = [...Object.values(DETECTED), ...RULES, ...ownRules].map(({ kind }) => kind);
  const known = [...kinds, ...Object.keys(GRAPH), ...Object.keys(LABELS)];
  return (rule.causes ?? []).filter((name) => !known.includes(name));
}

/** Throws at the first mistake. */
export function checkKnowledge(): void {
  for (const { detector, ...entry } of [...data.targets, ...data.causes, ...data.symptoms]) {
    try {
      checkRule(detector ? { title: detector, ...entry } : entry);
    } catch (error) {
      throw new Error(`Rule ${entry.name}: ${(error as Error).message}`, { cause: error });
    }
  }
  const edges = Object.values(GRAPH).flatMap(({ causes = [] }) => causes);
  const names = RULES.map(({ name }) => name);
  const named = [
    ...edges.map(({ effect }) => effect),
    ...Object.values(GRAPH).flatMap(({ signs = [] }) => signs),
    ...COMPONENTS.flatMap(({ absence }) => absence ?? []),
    ...Object.values(DETECTED).flatMap(({ condition }) => condition ?? []),
    ...LANDMARKS.flatMap(({ ends = [] }) => ends.filter((name) => !names.includes(name))),
  ];
  const [mistake] = [
    ...named.filter((name) => !GRAPH[name]).map((name) => `"${name}" is not a condition.`),
    ...edges.filter(({ scope }) => !SCOPES.includes(scope)).map(({ scope }) => `"${scope}" is not a scope.`),
    ...names.filter((name, at) => names.indexOf(name) < at).map((name) => `Two rules are named ${name}.`),
    ...Object.keys(GRAPH).flatMap((name) => circlesFrom([name])),
  ];
  if (mistake) throw new Error(mistake);
}

function circlesFrom(path: readonly string[]): string[] {
  return (GRAPH[path.at(-1)!]?.causes ?? []).flatMap(({ effect }) =>
    path.includes(effect)
      ? `The graph has a circle: ${[...path, effect].join(' > ')}.`
      : circlesFrom([...path, effect]),
  );
}
