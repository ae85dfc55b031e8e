import { PatternIndex } from '../analysis/patterns/patterns';
import { Searcher } from '../query/searcher';
import type { EventStore } from '../store/event-store';

/** A log with the indexes that are built over it, which the explorer and the commands share. */
export interface Workspace {
  readonly store: EventStore;
  readonly searcher: Searcher;
  readonly patterns: PatternIndex;
}

export function createWorkspace(store: EventStore, { autoFuzzy }: { autoFuzzy?: boolean } = {}): Workspace {
  const patterns = new PatternIndex(store);
  return { store, patterns, searcher: new Searcher(store, { autoFuzzy, classifier: patterns }) };
}
