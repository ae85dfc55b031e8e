import type { Rows } from '../../../model/rows';
import { hasTerm, toggleTerm } from '../../../query/edit';
import type { Suggestion } from '../../../query/spelling/suggester';
import { parseQuery } from '../../../query/syntax/parse';
import { QueryError } from '../../../query/syntax/query';
import type { Config } from '../../../settings/parse-config';
import type { EventStore } from '../../../store/event-store';
import { hasCaughtUp, overMatches, type Context, type Job, type Matches, type Scene } from '../../scene';
import { stateSlice, type Change, type Editor, type State } from '../../state';

interface SearchState {
  /** Queries that were typed, oldest first. */
  readonly history?: readonly string[];
  /** The query when the box was opened. */
  readonly queryBefore: string;
  /** How many entries back in the history the text came from. */
  readonly recalled: number;
  /** While Tab or the arrows step through the suggestions, which then hold still: they are those of what was `typed`. */
  readonly choice?: { readonly typed: Editor; readonly suggestions: readonly Suggestion[]; readonly index: number };
}

export const searchState = stateSlice<SearchState>({ queryBefore: '', recalled: 0 });

export function historyOf({ state, launch }: Context): readonly string[] {
  return searchState.get(state).history ?? (launch.query === '' ? [] : [launch.query]);
}

export const revisionOf = ({ firstRow, endRow, timeRevision }: EventStore): string =>
  `${firstRow} ${endRow} ${timeRevision}`;

export const HIDE_NOISE = '-is:noise';

/** The name of the query that stands for the configuration's `hide`. */
const HIDE_NAME = 'hide';
export const HIDE_CONFIGURED = `-@${HIDE_NAME}`;

export function namedQueries({ queries, hide }: Config): ReadonlyMap<string, string> {
  return hide.length === 0 ? queries : new Map([...queries, [HIDE_NAME, hide.map((each) => `(${each})`).join(' | ')]]);
}

export function withoutTerm(query: string, term: string): string {
  return hasTerm(query, term) ? toggleTerm(query, term) : query;
}

/** The query without the terms that only keep routine events out of sight. */
export function withoutHiding(query: string): string {
  return withoutTerm(withoutTerm(query, HIDE_NOISE), HIDE_CONFIGURED);
}

/** The query in force, or while one is being typed, the one before it. */
export function keptQuery(state: State): string {
  return state.prompt?.name === 'query' ? searchState.get(state).queryBefore : state.query;
}

/** The query's matches, which nearly every other job starts from. */
export const selectionJob: Job<Matches, Rows> = ({ state: { query, pinned, marks }, workspace }) => ({
  key: [query, pinned.panes, /marked|@/i.test(query) && [...marks.keys()]].join('\n'),
  source: revisionOf(workspace.store),
  *run(onPartial) {
    const store = workspace.store.snapshot();
    workspace.setMarks(marks.keys());
    return { ...(yield* workspace.searcher.select(query, { onPartial, panes: [...pinned.panes] })), store };
  },
});

/** What could take the place of a term that leaves no event. */
export const offersJob: Job<Suggestion[]> = (context) =>
  context.selection.current?.rows.length === 0
    ? overMatches(context, (matches) => context.workspace.searcher.offers(matches))
    : undefined;

/** They are not worked out again as the log grows: the list would change under the user's hand. */
export const suggestionsJob: Job<Suggestion[], Suggestion[]> = ({
  state,
  selection,
  load,
  workspace: { searcher },
}) => {
  const { text, caret } = searchState.get(state).choice?.typed ?? state.prompt!.editor;
  return {
    key: `${caret} ${text}`,
    source: hasCaughtUp(load),
    *run(onPartial) {
      const offers = selection.current?.rows.length === 0 ? yield* searcher.offers(selection.current) : [];
      const found = yield* searcher.suggestions(text, caret, (some) => onPartial([...some]));
      // After a space, the term that left nothing matters more than the next one.
      const all = (/\s$/.test(text) ? [...offers, ...found] : [...found, ...offers]).filter(
        (each) => each.text.trim() !== text.trim(),
      );
      return all.filter((each, index) => all.findIndex((other) => other.text.trim() === each.text.trim()) === index);
    },
  };
};

/** While the next ones are worked out, the last stay, so that the list does not blink at each letter. */
export function suggestionsOf({ state, results }: Context): readonly Suggestion[] {
  const { choice, recalled } = searchState.get(state);
  if (choice) return choice.suggestions;
  const { partial, value = [] } = results.of(suggestionsJob);
  return recalled > 0 ? [] : (partial ?? value);
}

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
    ...searchState.set(state, { choice: undefined, recalled: 0, ...more }),
    prompt: { name: 'query', editor },
    query: usable?.trim() ?? state.query,
  };
}
