// The knowledge, ready for use.

import data from '#knowledge';
import type { Component, Expressions, InnermostError, Landmark, Matcher, Rule, RuleEntry } from './schema';

export const LONGEST_LABEL = 12;

export function expressionsOf(written: Expressions = []): RegExp[] {
  return [written].flat().map((source) => new RegExp(source, 'i'));
}

function compile<Entry extends Partial<Record<keyof Matcher, Expressions>>>(
  entry: Entry,
): Omit<Entry, keyof Matcher> & Matcher {
  const { match, unless, captures } = entry;
  return { ...entry, match: expressionsOf(match), unless: expressionsOf(unless), captures: expressionsOf(captures) };
}

export function ruleOf(entry: RuleEntry): Rule {
  const { kind, profile = 'once' } = entry;
  const defaults = {
    name: kind,
    severity: 'warning',
    label: kind.slice(0, LONGEST_LABEL),
    title: '',
    advice: '',
  } as const;
  return { ...defaults, ...data.profiles[profile], ...compile(entry) };
}

export const GRAPH = data.graph;
export const COMPONENTS = data.components;
export const BLIND_SPOTS = data.blindSpots;
export const LANDMARKS: readonly Landmark[] = data.landmarks.map(compile);
export const ERRORS: readonly InnermostError[] = data.errors.map(compile);
export const TARGETS: readonly Rule[] = data.targets.map(ruleOf);
export const ROUTINE = data.routine.map((source) => new RegExp(source, 'i'));

/** The first that fits a line takes it. */
export const RULES: readonly Rule[] = [
  ...data.causes.map(ruleOf),
  ...TARGETS.map(({ name, error = ['connection', 'certificate'], ...rest }) => ({
    ...rest,
    name: `${name}-failing`,
    target: name,
    error,
    match: [],
    captures: [],
  })),
  ...data.symptoms.map(ruleOf),
];

function detectedAs(name: string): RuleEntry {
  const { like, ...entry } = data.detected[name]!;
  return { kind: name, incident: name, ...(like && detectedAs(like)), ...entry, name };
}

/** The words for the trouble that code finds, by name. */
export const DETECTED: Readonly<Record<string, Rule>> = Object.fromEntries(
  Object.keys(data.detected).map((name) => [name, ruleOf(detectedAs(name))]),
);

export function componentNamed(name: string): Component | undefined {
  return name === '' ? undefined : COMPONENTS.find((component) => component.name === name);
}

/** Whether it runs the apiserver and its storage in its own process, as k3s does. */
export function isAllInOne(component: string): boolean {
  const { hosts, absence } = componentNamed(component) ?? {};
  return hosts === true && absence === 'apiserver-stopped';
}

/** The component that runs in a pod, given as `namespace/name`, if that is one of the control plane's static pods. */
export function componentOfPod(path: string): Component | undefined {
  const [, name = ''] =
    /^(?:kube-system|openshift-[^/]+)\/(?:openshift-)?(?!.*(?:guard|operator))(.+)/.exec(path) ?? [];
  return COMPONENTS.find(({ pod }) => pod && name.startsWith(`${pod}-`));
}

/** The named captures of an entry in a line, or undefined if it does not match. */
export function capturesIn({ match, unless, captures }: Matcher, line: string): Record<string, string> | undefined {
  let found: RegExpExecArray | null = null;
  if (match.length > 0 && !match.some((expression) => (found = expression.exec(line)))) return undefined;
  if (unless.some((expression) => expression.test(line))) return undefined;
  const names: Record<string, string> = {};
  for (const result of [found, ...captures.map((capture) => capture.exec(line))]) {
    for (const [name, value] of Object.entries(result?.groups ?? {})) if (value) names[name] ??= value;
  }
  return names;
}
