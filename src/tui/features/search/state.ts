import { parseQuery } from '../../../query/syntax/parse';
import { QueryError } from '../../../query/syntax/query';
import type { EventStore } from '../../../store/event-store';
import { hasCaughtUp, type Context, type Job, type Matches, type Scene } from '../../scene';
import { stateSlice, type Change, type Editor } from '../../state';

export interface Completion {
  readonly start: number;
  readonly candidates: readonly string[];
  readonly index: number;
}

interface SearchState {
  /** Queries that were typed, oldest first. */
  readonly history?: readonly string[];
  /** The query when the box was opened. */
  readonly queryBefore: string;
  /** How many entries back in the history the text came from. */
  readonly recalled: number;
  /** While Tab is stepping through several candidates. */
  readonly completion?: Completion;
}

export const searchState = stateSlice<SearchState>({ queryBefore: '', recalled: 0 });

export function historyOf({ state, launch }: Context): readonly string[] {
  return searchState.get(state).history ?? (launch.query === '' ? [] : [launch.query]);
}

const revisionOf = ({ firstRow, endRow, timeRevision }: EventStore): string => `${firstRow} ${endRow} ${timeRevision}`;

/** The query's matches, which nearly every other job starts from. */
export const selectionJob: Job<Matches> = ({ state: { query }, workspace: { store, searcher } }) => ({
  key: query,
  source: revisionOf(store),
  *run(onPartial) {
    const snapshot = store.snapshot();
    return { ...(yield* searcher.select(query, { onPartial })), store: snapshot };
  },
});

/** The log's words are gathered in the background, so that the first typo is corrected at once. */
export const vocabularyJob: Job<void> = ({ load, workspace: { store, searcher } }) =>
  hasCaughtUp(load) ? { key: '', source: revisionOf(store), run: () => searcher.buildVocabulary() } : undefined;

export function mistakeIn(text: string): QueryError | undefined {
  try {
    parseQuery(text);
    return undefined;
  } catch (error) {
    if (error instanceof QueryError) return error;
    throw error;
  }
}

/** The filter follows the typing, but half a query leaves the last good one in force. */
export function editQuery({ state }: Scene, editor: Editor, more: Partial<SearchState> = {}): Change {
  // A moment ago `severity:` was the plain word `severity`, whose result is of no use to anyone.
  const usable = [editor.text, editor.text.replace(/[-!]?[a-z]+(:|[<>]=?)$/, '')].find((text) => !mistakeIn(text));
  return {
    ...searchState.set(state, { completion: undefined, ...more }),
    prompt: { name: 'query', editor },
    query: usable?.trim() ?? state.query,
  };
}
