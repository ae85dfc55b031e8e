// Keys and panes filter by rewriting the query's text, and leave the rest of it as it was typed.
// Every function here throws a QueryError if the text is not a valid query.

import { SEVERITIES } from '../model/severity';
import { toRfc3339, type Micros } from '../model/time';
import type { EventStore } from '../store/event-store';
import { formatClock, isSameDay } from '../text/clock';
import { namesValue, stateOf, type Facet } from './facets';
import { parseQuery } from './syntax/parse';
import { fieldParts, quote, quoteIfNeeded, rewrite, slice, termsOf, type Change, type FieldPart } from './syntax/query';
import { clockOf, resolveBound, type Bound } from './syntax/times';
import { ALIASES } from './syntax/values';

/** Selects the value, or clears it if it is selected or excluded. */
export function toggleValue(text: string, facet: Facet, value: string): string {
  const parts = partsOf(text, facet);
  const state = stateOf(parts, value);
  if (state === undefined) return addValue(text, facet, value, false);
  return removeValue(text, facet, value, state === 'excluded');
}

/** Excludes the value, or clears it if it is excluded. */
export function excludeValue(text: string, facet: Facet, value: string): string {
  if (stateOf(partsOf(text, facet), value) === 'excluded') return removeValue(text, facet, value, true);
  const without = removeValue(text, facet, value, false);
  return stateOf(partsOf(without, facet), value) === 'excluded' ? without : addValue(without, facet, value, true);
}

export function onlyValue(text: string, facet: Facet, value: string): string {
  return replaceParts(text, partsOf(text, facet), `${facet}:${spell(facet, value)}`);
}

export function withoutFacet(text: string, facet: Facet): string {
  return replaceParts(text, partsOf(text, facet), '');
}

/** All, then warnings and worse, then errors and worse, then all again. */
export function cycleSeverity(text: string): string {
  const parts = partsOf(text, 'severity');
  const hasWanted = parts.some(({ isNegated }) => !isNegated);
  const lowest = SEVERITIES.find((severity) => stateOf(parts, severity) === (hasWanted ? 'included' : undefined));
  const next = lowest === 'info' ? 'severity>=warning' : lowest === 'warning' ? 'severity>=error' : '';
  return replaceParts(text, parts, next);
}

/** Traces are all `info`, so a severity filter hides them. */
export function includeTraces(text: string): string {
  const widen = ({ span }: FieldPart): Change => [span, `(${slice(text, span)} | is:trace)`];
  return rewrite(text, partsOf(text, 'severity').map(widen));
}

export function setBound(text: string, bound: Bound, time: Micros, store: EventStore): string {
  return replaceParts(text, boundParts(text, bound), timeTerm(bound, time, store));
}

export function withoutWindow(text: string): string {
  const open = replaceParts(text, boundParts(text, 'since'), '');
  return replaceParts(open, boundParts(open, 'until'), '');
}

/** Exact to the microsecond, and without the date if the whole log is on that day. */
export function timeTerm(bound: Bound, time: Micros, store: EventStore): string {
  const { first, last, zone } = clockOf(store);
  const isOnlyDay = store.firstRow === 0 && isSameDay(first, time, zone) && isSameDay(last, time, zone);
  const exact = isOnlyDay ? formatClock(time, zone, 6) : toRfc3339(time);
  // A bound covers the whole of its last digit, so these digits add nothing.
  const implied = bound === 'since' ? /\.?0*(?=Z?$)/ : /\.?9*(?=Z?$)/;
  return `${bound}:${exact.replace(implied, '')}`;
}

/** The window that the query's top-level `since:` and `until:` leave. */
export function windowOf(text: string, store: EventStore): { since?: Micros; until?: Micros } {
  const window: { since?: Micros; until?: Micros } = {};
  for (const [bound, tightest, loosest] of [
    ['since', Math.max, Math.min],
    ['until', Math.min, Math.max],
  ] as const) {
    const limits = boundParts(text, bound).map(({ term }) =>
      loosest(
        ...term.conditions.map((it) => (it.on === 'time' ? resolveBound(bound, it.moment, clockOf(store)) : NaN)),
      ),
    );
    if (Number.isFinite(tightest(...limits))) window[bound] = tightest(...limits);
  }
  return window;
}

/** Both must hold. `term` may be a whole query. */
export function addTerm(text: string, term: string): string {
  if (text.trim() === '' || term.trim() === '') return text.trim() || term.trim();
  return `${asOperand(/\/(?:[\s|)]|$)/.test(term) ? quotePaths(text) : text)} ${asOperand(term)}`;
}

export function fieldTerm(field: string, value: string | number): string {
  return `${field}:${quoteIfNeeded(String(value))}`;
}

/** A later slash would turn `/healthz` into the start of a regular expression. */
function quotePaths(text: string): string {
  const changes = termsOf(parseQuery(text)).flatMap(({ term }): Change[] =>
    term.kind !== 'regex' && text[term.span.start] === '/' ? [[term.span, quote(slice(text, term.span))]] : [],
  );
  return rewrite(text, changes);
}

function asOperand(text: string): string {
  const query = parseQuery(text);
  if (query.kind !== 'or') return text.trim();
  // A last word that has an open bracket would take the closing one for its own.
  const lastWord = slice(text, termsOf(query).at(-1)!.term.span);
  return `(${text.trim()}${lastWord.includes('(') ? ' ' : ''})`;
}

function partsOf(text: string, field: string): FieldPart[] {
  return fieldParts(parseQuery(text), field);
}

function boundParts(text: string, bound: Bound): FieldPart[] {
  return partsOf(text, bound).filter(({ isNegated }) => !isNegated);
}

/** In quotes if it could also stand for another value. */
function spell(facet: Facet, value: string): string {
  if (facet === 'severity') return value;
  const isAmbiguous = /:\d+$/.test(value) || ALIASES[facet](value).some((alias) => alias !== value);
  return isAmbiguous ? quote(value) : quoteIfNeeded(value);
}

function addValue(text: string, facet: Facet, value: string, isNegated: boolean): string {
  const parts = partsOf(text, facet).filter((part) => part.isNegated === isNegated);
  if (parts.length === 0) return addTerm(text, `${isNegated ? '-' : ''}${facet}:${spell(facet, value)}`);
  // Every wanted list must have the value, but one exclusion is enough.
  const lacking = isNegated ? parts.slice(0, 1) : parts.filter(({ term }) => !namesValue(term, value).includes(true));
  return rewrite(
    text,
    lacking.map((part) => relist(text, part, [...listOf(text, part), spell(facet, value)])),
  );
}

function removeValue(text: string, facet: Facet, value: string, isNegated: boolean): string {
  const parts = partsOf(text, facet).filter(
    (part) => part.isNegated === isNegated && namesValue(part.term, value).includes(true),
  );
  // One value cannot be taken out of a wildcard that selects others too, but it can be excluded.
  const isUnderWildcard = parts.some(({ term }) =>
    term.values.some(
      (it, at) => !it.isQuoted && it.text.includes('*') && it.text !== value && namesValue(term, value)[at],
    ),
  );
  if (isUnderWildcard && !isNegated) return addValue(text, facet, value, true);
  const changes = parts.map((part) => {
    const names = namesValue(part.term, value);
    const rest = listOf(text, part).filter((item, at) => (part.term.operator === ':' ? !names[at] : item !== value));
    return relist(text, part, rest);
  });
  return rewrite(text, changes);
}

/** The values as they were typed, or the severities that a comparison covers. */
function listOf(text: string, { term }: FieldPart): string[] {
  if (term.operator === ':') return term.values.map(({ span }) => slice(text, span));
  return SEVERITIES.filter((severity) => namesValue(term, severity).includes(true));
}

function relist(text: string, { span }: FieldPart, values: readonly string[]): Change {
  const [signAndName] = /^[-!]?[a-z]+/i.exec(slice(text, span))!;
  return [span, values.length === 0 ? '' : `${signAndName}:${values.join()}`];
}

/** The new term takes the place of the first part. */
function replaceParts(text: string, parts: readonly FieldPart[], term: string): string {
  if (parts.length === 0) return addTerm(text, term);
  return rewrite(
    text,
    parts.map(({ span }, at) => [span, at === 0 ? term : '']),
  );
}
