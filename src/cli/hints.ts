import { hasTraces, NO_TRACES, verbosityHint } from '../analysis/diagnosis/verbosity';
import { runToEnd } from '../model/task';
import type { Searcher, Selection } from '../query/searcher';
import type { EventStore } from '../store/event-store';
import { plural } from '../text/numbers';
import type { Load } from '../workspace/load';
import type { Printer } from './printer';

export function noteCorrections({ corrections }: Pick<Selection, 'corrections'>, out: Printer): void {
  for (const { from, to } of corrections) out.note(`Searched for ${to.join(', ')} in place of ${from}.`);
}

/** `term` is the one that left nothing. */
export function whyEmpty({ store, title }: Load, searcher: Searcher, term: string): string {
  if (store.endRow === 0) return `${title} has no events.`;
  const cause = `Nothing matches in ${title}: ${term} leaves none of ${plural(store.endRow, 'event')}.`;
  return `${cause} ${wayOut(store, searcher, term)}`.trimEnd();
}

function wayOut(store: EventStore, searcher: Searcher, term: string): string {
  if (term === 'is:trace' && !hasTraces(store)) return NO_TRACES;
  if (/^(?:is:request|(?:dur|duration|status|verb|agent|audit)[:<>])/.test(term)) return verbosityHint(store);
  if (!/^\p{L}[\p{L}-]*$/u.test(term)) return '';
  const [nearest] = runToEnd(searcher.suggest(term));
  if (nearest !== undefined) return `Try '~${term}' (${nearest}).`;
  // Of a log that has streamed by, only the end is left to suggest from.
  return store.firstRow > 0 ? `For near spellings, try '~${term}'.` : '';
}
