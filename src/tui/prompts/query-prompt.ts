import { complete } from '../../query/complete';
import { parseQuery } from '../../query/syntax/parse';
import { QueryError } from '../../query/syntax/query';
import { toOneLine } from '../../text/escape';
import { lineWidth, span, type Line } from '../../text/styled';
import { drawEditor } from '../draw/editor-line';
import { withQueryRemark } from '../draw/query-line';
import { CURSOR, KEY, PROBLEM, QUIET } from '../draw/styles';
import { refuse } from '../keys/binding';
import type { Scene } from '../scene';
import { editorOf, replaceRange, type Editor } from '../state/editor';
import type { Change, QueryPrompt, State } from '../state/state';
import { setQuery } from '../state/transitions';
import type { PromptKind } from './prompt';

const promptIn = ({ state }: Scene): QueryPrompt => state.prompt as QueryPrompt;

/** The space lets the user type the next term at once. */
export function openQueryPrompt({ query }: State): Change {
  return { prompt: { kind: 'query', editor: editorOf(query && `${query} `), queryBefore: query, recalled: 0 } };
}

function mistakeIn(text: string): QueryError | undefined {
  try {
    parseQuery(text);
    return undefined;
  } catch (error) {
    if (error instanceof QueryError) return error;
    throw error;
  }
}

/** The filter follows the typing, but half a query leaves the last good one in force. */
function edit(scene: Scene, editor: Editor, more: Partial<QueryPrompt> = {}): Change {
  const prompt = { ...promptIn(scene), editor, completion: undefined, ...more };
  // A moment ago `severity:` was the plain word `severity`, whose result is of no use to anyone.
  const usable = [editor.text, editor.text.replace(/[-!]?[a-z]+(:|[<>]=?)$/, '')].find((text) => !mistakeIn(text));
  return usable === undefined ? { prompt } : { prompt, query: usable.trim() };
}

function keep(scene: Scene): Change {
  const { state } = scene;
  const { editor, queryBefore } = promptIn(scene);
  if (mistakeIn(editor.text)) return {};
  const history =
    state.query === '' ? state.history : [...state.history.filter((old) => old !== state.query), state.query];
  return { ...setQuery(state, state.query, queryBefore), history, prompt: undefined };
}

function recall(scene: Scene, step: number): Change {
  const { history } = scene.state;
  const recalled = promptIn(scene).recalled + step;
  if (recalled < 0 || recalled > history.length) return {};
  return edit(scene, editorOf(recalled === 0 ? promptIn(scene).queryBefore : history.at(-recalled)!), { recalled });
}

function completeWord(scene: Scene, step: number): Change {
  const { editor, completion } = promptIn(scene);
  if (completion) {
    const { start, candidates } = completion;
    const index = (completion.index + step + candidates.length) % candidates.length;
    return edit(scene, replaceRange(editor, start, editor.caret, candidates[index]!), {
      completion: { ...completion, index },
    });
  }
  const { start, end, candidates } = complete(editor.text, editor.caret, scene.store);
  if (candidates.length === 0) return refuse('No field or value starts like that.');
  return edit(scene, replaceRange(editor, start, end, candidates[0]!), {
    completion: candidates.length > 1 ? { start, candidates, index: 0 } : undefined,
  });
}

function drawCandidates({ candidates, index }: NonNullable<QueryPrompt['completion']>, width: number): Line {
  const from = (first: number, end: number): Line =>
    candidates
      .slice(first, end)
      .flatMap((candidate, at) => [span(toOneLine(candidate), first + at === index ? CURSOR : QUIET), span('  ')]);
  let first = index;
  while (first > 0 && lineWidth(from(first - 1, index + 2)) < width) first--;
  return from(first, first + width);
}

export const queryPrompt: PromptKind = {
  title: 'In the query box',
  isOpen: ({ prompt }) => prompt?.kind === 'query',
  edit,
  footer: ['enter', 'escape', 'tab', 'up'],
  keys: [
    { keys: ['enter'], hint: 'keep', description: 'Keep the query', run: keep },
    {
      keys: ['escape'],
      hint: 'undo',
      description: 'Go back to the query as it was',
      run: (scene) => ({ query: promptIn(scene).queryBefore, prompt: undefined }),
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
      whyNot: ({ state }) => (state.history.length === 0 ? 'No query has been typed yet.' : undefined),
      run: (scene, key) => recall(scene, key === 'up' ? 1 : -1),
    },
  ],
  lines: (scene) => {
    const { editor } = promptIn(scene);
    const options = {
      placeholder: 'words, "a phrase", ~typo, -not, /regex/, field:value',
      mistake: mistakeIn(editor.text)?.span,
    };
    return [withQueryRemark(scene, (width) => [span('/ ', KEY), ...drawEditor(editor, width - 2, options)])];
  },
  remark: (scene) => {
    const { editor, completion } = promptIn(scene);
    if (completion) return drawCandidates(completion, scene.columns);
    const mistake = mistakeIn(editor.text);
    return mistake && [span(toOneLine(mistake.message), PROBLEM)];
  },
};
