import { excludeValue, onlyValue, toggleValue } from '../../query/edit';
import type { Facet } from '../../query/facets';
import { span } from '../../text/styled';
import { drawEditor } from '../draw/editor-line';
import { KEY } from '../draw/styles';
import type { Binding } from '../keys/binding';
import type { Scene } from '../scene';
import { editorOf } from '../state/editor';
import { stepTo } from '../state/list-position';
import type { Change, FindPrompt } from '../state/state';
import { setQuery } from '../state/transitions';
import { paneList, selectedValue } from '../views/pane-list';
import type { PromptKind } from './prompt';

const promptIn = ({ state }: Scene): FindPrompt => state.prompt as FindPrompt;

export function openFindPrompt(facet: Facet): Change {
  return { prompt: { kind: 'find', editor: editorOf(''), facet } };
}

/** Closes the prompt with the pane's cursor on the value that was found. */
function choose(
  edit: (query: string, facet: Facet, value: string) => string,
  more: Change = {},
): Pick<Binding, 'whyNot' | 'run'> {
  return {
    whyNot: (scene) => (selectedValue(scene) === undefined ? 'No value is like that.' : undefined),
    run: (scene) => {
      const { index } = paneList.window(scene);
      return {
        ...paneList.moveTo(scene, { index, line: Infinity }),
        ...setQuery(scene.state, edit(scene.state.query, promptIn(scene).facet, selectedValue(scene)!)),
        prompt: undefined,
        ...more,
      };
    },
  };
}

export const findPrompt: PromptKind = {
  title: 'When finding a value in a pane',
  isOpen: ({ prompt }) => prompt?.kind === 'find',
  edit: (scene, editor) => {
    const prompt = promptIn(scene);
    // The best match is first, and the cursor goes back to it.
    return { prompt: { ...prompt, editor }, paneCursors: { ...scene.state.paneCursors, [prompt.facet]: undefined } };
  },
  footer: ['enter', 'space', '!', 'down', 'escape'],
  keys: [
    { keys: ['enter'], hint: 'only', description: 'Show only this value', ...choose(onlyValue, { focus: 'events' }) },
    { keys: ['space'], hint: 'toggle', description: 'Toggle this value', ...choose(toggleValue) },
    { keys: ['!'], hint: 'exclude', description: 'Exclude this value', ...choose(excludeValue) },
    {
      keys: ['down', 'up'],
      hint: 'choose',
      description: 'Next, previous value',
      run: (scene, key) => {
        const window = paneList.window(scene);
        return window.count === 0 ? {} : paneList.moveTo(scene, stepTo(window, window.index + (key === 'up' ? -1 : 1)));
      },
    },
    { keys: ['escape'], hint: 'cancel', description: 'Cancel', run: () => ({ prompt: undefined }) },
  ],
  lines: (scene) => {
    const { editor, facet } = promptIn(scene);
    const label = `Find ${facet}: `;
    return [[span(label, KEY), ...drawEditor(editor, scene.columns - label.length)]];
  },
};
