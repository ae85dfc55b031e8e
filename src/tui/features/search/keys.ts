import { complete } from '../../../query/complete';
import { cycleSeverity } from '../../../query/edit';
import type { Binding, Scene } from '../../scene';
import { refuse, setQuery, type Change, type State } from '../../state';
import { editorOf, replaceRange } from '../../widgets/editor';
import { editQuery, historyOf, mistakeIn, searchState } from './state';

/** The space lets the user type the next term at once. */
function openQueryPrompt(state: State): Change {
  const { query } = state;
  return {
    ...searchState.set(state, { queryBefore: query, recalled: 0, completion: undefined }),
    prompt: { name: 'query', editor: editorOf(query && `${query} `) },
  };
}

/** Every view shows the current slice of the log, so these work in all of them. */
export const FILTER_KEYS: readonly Binding[] = [
  { keys: ['/'], hint: 'filter', description: 'Edit the query', run: ({ state }) => openQueryPrompt(state) },
  {
    keys: ['v'],
    hint: 'level',
    description: 'Lowest severity shown: all, warning, error',
    run: ({ state }) => setQuery(state, cycleSeverity(state.query)),
  },
  {
    keys: ['u'],
    hint: 'undo',
    description: 'Undo the last filter change',
    whyNot: ({ state }) => (state.undo.length === 0 ? 'There is no filter change to undo.' : undefined),
    run: ({ state: { undo } }) => ({ query: undo.at(-1), undo: undo.slice(0, -1) }),
  },
  {
    keys: ['U'],
    description: 'Clear the filter',
    whyNot: ({ state }) => (state.query === '' ? 'There is no filter to clear.' : undefined),
    run: ({ state }) => setQuery(state, ''),
  },
];

function keep(scene: Scene): Change {
  const { state } = scene;
  if (mistakeIn(state.prompt!.editor.text)) return {};
  const others = historyOf(scene).filter((old) => old !== state.query);
  return {
    ...setQuery(state, state.query, searchState.get(state).queryBefore),
    ...searchState.set(state, { history: state.query === '' ? others : [...others, state.query] }),
    prompt: undefined,
  };
}

function recall(scene: Scene, step: number): Change {
  const history = historyOf(scene);
  const search = searchState.get(scene.state);
  const recalled = search.recalled + step;
  if (recalled < 0 || recalled > history.length) return {};
  return editQuery(scene, editorOf(recalled === 0 ? search.queryBefore : history.at(-recalled)!), { recalled });
}

function completeWord(scene: Scene, step: number): Change {
  const { editor } = scene.state.prompt!;
  const { completion } = searchState.get(scene.state);
  if (completion) {
    const { start, candidates } = completion;
    const index = (completion.index + step + candidates.length) % candidates.length;
    return editQuery(scene, replaceRange(editor, start, editor.caret, candidates[index]!), {
      completion: { ...completion, index },
    });
  }
  const { start, end, candidates } = complete(editor.text, editor.caret, scene.store);
  if (candidates.length === 0) return refuse('No field or value starts like that.');
  return editQuery(scene, replaceRange(editor, start, end, candidates[0]!), {
    completion: candidates.length > 1 ? { start, candidates, index: 0 } : undefined,
  });
}

export const QUERY_KEYS: readonly Binding[] = [
  { keys: ['enter'], hint: 'keep', description: 'Keep the query', run: keep },
  {
    keys: ['escape'],
    hint: 'undo',
    description: 'Go back to the query as it was',
    run: (scene) => ({ query: searchState.get(scene.state).queryBefore, prompt: undefined }),
  },
  {
    keys: ['tab', 'shift-tab'],
    hint: 'complete',
    description: 'Complete a field or a value; again for the next, previous one',
    run: (scene, key) => completeWord(scene, key === 'tab' ? 1 : -1),
  },
  {
    keys: ['up', 'down'],
    hint: 'history',
    description: 'Recall an earlier, later query',
    whyNot: (scene) => (historyOf(scene).length === 0 ? 'No query has been typed yet.' : undefined),
    run: (scene, key) => recall(scene, key === 'up' ? 1 : -1),
  },
];
