// Writes into a query's text what the log made of it.

import { toRfc3339 } from '../model/time';
import type { Reading } from './compile';
import { quote } from './quoting';
import { rewrite, slice, type Change } from './rewrite';
import { termsOf, type FieldTerm, type Query } from './syntax';
import { resolveBound, type LogClock } from './time-bounds';

export function markCorrected(text: string, { corrections }: Reading): string {
  const words = [...corrections.keys()].filter(({ kind }) => kind === 'word');
  return rewrite(
    text,
    words.map(({ span }) => [span, `~${slice(text, span)}`]),
  );
}

export function spellOut(text: string, query: Query, { clock, corrections }: Reading): string {
  const changes = termsOf(query).flatMap(({ term }): Change[] => {
    if (term.kind === 'field') return fullTimes(term, clock);
    if (term.kind !== 'fuzzy' && term.kind !== 'word') return [];
    const spellings = corrections.get(term) ?? (term.kind === 'fuzzy' ? [term.text] : undefined);
    return spellings ? [[term.span, `(${spellings.map(quote).join(' | ')})`]] : [];
  });
  return rewrite(text, changes);
}

function fullTimes({ conditions, values }: FieldTerm, clock: LogClock): Change[] {
  return conditions.flatMap((condition, at): Change[] => {
    if (condition.on !== 'time') return [];
    // In a log with no times, one time matches as little as another.
    const time = resolveBound(condition.bound, condition.moment, clock) || 0;
    return [[values[at]!.span, toRfc3339(Math.max(0, time))]];
  });
}
