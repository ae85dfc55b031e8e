import type { Traits } from '../model/event';
import { NAMED_FIELDS, type PaneKey } from '../model/fields';
import type { Rows } from '../model/rows';
import { SEVERITIES } from '../model/severity';
import type { Task } from '../model/task';
import { aggregate } from './aggregate';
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
  *count(byTraits: Uint32Array, allTraits: readonly Traits[]): Task<FacetCounts> {
    const totals = FACETS.map(() => new Map<string, number>());
    for (let id = 0; id < byTraits.length; id++) {
      if ((id + 1) % TRAITS_PER_PAUSE === 0) yield;
      if (byTraits[id] === 0) continue;
      const traits = allTraits[id]!;
      let refusals = 0;
      for (let pane = 0; pane < FACETS.length; pane++) if (!satisfies(traits, this.parts[pane]!)) refusals |= 1 << pane;
      for (let pane = 0; pane < FACETS.length; pane++) {
        const value = traits[PANE_KEYS[pane]!];
        if (value === '' || (refusals & ~(1 << pane)) !== 0) continue;
        totals[pane]!.set(value, (totals[pane]!.get(value) ?? 0) + byTraits[id]!);
      }
    }
    const counts: FacetCounts = {};
    for (const [pane, facet] of FACETS.entries()) {
      const [total, parts] = [totals[pane]!, this.parts[pane]!];
      counts[facet] = (facet === 'severity' ? listSeverities : listByCount)(total, parts);
    }
    return counts;
  }
}

/** The pane of any other field. `rows` are those that pass the query without that field's own terms. */
export function* countPinned(log: Log, rows: Rows, name: Facet, query: Query): Task<FacetValue[]> {
  const groups = yield* aggregate(log.store, rows, yield* keysOf(log, [name]), { top: MOST_PINNED_VALUES });
  const totals = new Map(groups.map(({ values, count }) => [values[0]!, count]));
  totals.delete('');
  return listByCount(totals, fieldParts(query, name));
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

/** Largest first, and equal counts in order of name. A value that the query names is listed even if no event has it. */
function listByCount(totals: Map<string, number>, parts: readonly FieldPart[]): FacetValue[] {
  for (const { term } of parts.filter((part) => part.term.operator === ':')) {
    term.values.forEach(({ text }, at) => {
      if (text !== '' && ![...totals.keys()].some((value) => namesValue(term, value)[at])) totals.set(text, 0);
    });
  }
  const values = Array.from(totals, ([value, count]) => ({ value, count, state: stateOf(parts, value) }));
  return values.sort((a, b) => b.count - a.count || (a.value < b.value ? -1 : 1));
}
