import type { Traits } from '../model/event';
import { NAMED_FIELDS, type PaneKey } from '../model/fields';
import type { Rows } from '../model/rows';
import { SEVERITIES } from '../model/severity';
import type { Task } from '../model/task';
import { aggregate } from './aggregate';
import { type TraitsCounts } from './grouping';
import { keysOf, type Log } from './columns';
import { asFieldPart, fieldParts, type FieldPart, type FieldTerm, type Query } from './syntax/query';

const PANE_KEYS = NAMED_FIELDS.filter(({ hasPane }) => hasPane).map(({ key }) => key as PaneKey);

/** The fields that always have a pane, in the order of the panes' keys, from 1. */
export const FACETS: readonly Facet[] = PANE_KEYS;

const TRAITS_PER_PAUSE = 1024;
const MOST_PINNED_VALUES = 500;

/** The name of a field or a structured key that has a pane. */
export type Facet = string;

export interface FacetValue {
  readonly value: string;
  readonly count: number;
  readonly state: 'included' | 'excluded' | undefined;
}

export type FacetCounts = Record<Facet, readonly FacetValue[]>;

export function belongsToPane(part: Query): boolean {
  return FACETS.some((facet) => asFieldPart(part)?.term.field === facet);
}

/** For each of the term's values, whether it stands for this row of its pane. */
export function namesValue({ values, conditions }: FieldTerm, value: string): boolean[] {
  return conditions.map((each, at) => values[at]!.text === value || !!each.names?.(value));
}

export function stateOf(parts: readonly FieldPart[], value: string): FacetValue['state'] {
  if (parts.length === 0) return undefined;
  const names = ({ term }: FieldPart): boolean => namesValue(term, value).includes(true);
  if (parts.some((part) => part.isNegated && names(part))) return 'excluded';
  const wanted = parts.filter(({ isNegated }) => !isNegated);
  return wanted.length > 0 && wanted.every(names) ? 'included' : undefined;
}

/** The terms of a query that belong to panes. */
export class PaneFilters {
  /** The same for filters that accept the same events. */
  readonly key: string;
  private readonly parts: readonly (readonly FieldPart[])[];

  constructor(query: Query) {
    this.parts = FACETS.map((facet) => fieldParts(query, facet));
    this.key = JSON.stringify(this.parts);
  }

  accepts(traits: Traits): boolean {
    return this.parts.every((parts) => satisfies(traits, parts));
  }

  /** A pane counts the events that pass every other pane, so that its own other choices stay visible. */
  *count({ seen, counts: byTraits }: TraitsCounts, allTraits: readonly Traits[]): Task<FacetCounts> {
    const totals = FACETS.map(() => new Map<string, number>());
    for (let position = 0; position < seen.length; position++) {
      const id = seen[position]!;
      const traits = allTraits[id]!;
      let refusals = 0;
      for (let pane = 0; pane < FACETS.length; pane++) if (!satisfies(traits, this.parts[pane]!)) refusals |= 1 << pane;
      for (let pane = 0; pane < FACETS.length; pane++) {
        const value = traits[PANE_KEYS[pane]!];
        if (value === '' || (refusals & ~(1 << pane)) !== 0) continue;
        totals[pane]!.set(value, (totals[pane]!.get(value) ?? 0) + byTraits[id]!);
      }
      if ((position + 1) % TRAITS_PER_PAUSE === 0) yield;
    }
    const counts: FacetCounts = {};
    for (const [pane, facet] of FACETS.entries()) {
      const [total, parts] = [totals[pane]!, this.parts[pane]!];
      counts[facet] = facet === 'severity' ? listSeverities(total, parts) : yield* listByCount(total, parts);
    }
    return counts;
  }
}

/** The pane of any other field. `rows` are those that pass the query without that field's own terms. */
export function* countPinned(log: Log, rows: Rows, name: Facet, query: Query): Task<FacetValue[]> {
  const groups = yield* aggregate(log.store, rows, yield* keysOf(log, [name]), { top: MOST_PINNED_VALUES });
  const totals = new Map(groups.map(({ values, count }) => [values[0]!, count]));
  totals.delete('');
  return yield* listByCount(totals, fieldParts(query, name));
}

function satisfies(traits: Traits, parts: readonly FieldPart[]): boolean {
  return parts.every(
    ({ term, isNegated }) => isNegated !== term.conditions.some((each) => each.on === 'traits' && each.test(traits)),
  );
}

function listSeverities(totals: Map<string, number>, parts: readonly FieldPart[]): FacetValue[] {
  // `severity>=warning` does not name fatal, so it brings no empty row with it.
  const isNamed = (value: string): boolean =>
    parts.some(({ term }) => namesValue(term, value).some((names, at) => names && startAlike(term, at, value)));
  return SEVERITIES.toReversed()
    .filter((value) => totals.has(value) || isNamed(value))
    .map((value) => ({ value, count: totals.get(value) ?? 0, state: stateOf(parts, value) }));
}

function startAlike({ values }: FieldTerm, at: number, severity: string): boolean {
  return values[at]!.text[0]!.toLowerCase() === severity[0];
}

/** Equal counts are in order of name, or where there are thousands, of appearance: sorting those would hold up a key. */
function* listByCount(totals: Map<string, number>, parts: readonly FieldPart[]): Task<FacetValue[]> {
  const byCount = new Map<number, FacetValue[]>();
  const named: string[] = [];
  const add = (value: string, count: number): void => {
    if (!byCount.has(count)) byCount.set(count, []);
    byCount.get(count)!.push({ value, count, state: stateOf(parts, value) });
  };
  let added = 0;
  for (const [value, count] of totals) {
    add(value, count);
    if (parts.some(({ term }) => namesValue(term, value).includes(true))) named.push(value);
    if (++added % TRAITS_PER_PAUSE === 0) yield;
  }
  for (const { term } of parts) {
    term.values.forEach(({ text }, at) => {
      if (text === '' || term.operator !== ':' || named.some((value) => namesValue(term, value)[at])) return;
      named.push(text);
      add(text, 0);
    });
  }
  const groups = [...byCount].sort(([a], [b]) => b - a).map(([, group]) => group);
  for (const group of groups) if (group.length < TRAITS_PER_PAUSE) group.sort((a, b) => (a.value < b.value ? -1 : 1));
  return ([] as FacetValue[]).concat(...groups);
}
