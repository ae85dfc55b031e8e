import { excludeValue, onlyValue, toggleValue, withoutFacet } from '../../../../query/edit';
import type { Binding, Scene } from '../../../scene';
import { setQuery } from '../../../state';
import { editorOf } from '../../../widgets/editor';
import { moveCursor, stepTo } from '../../../widgets/list';
import { CANCEL } from '../../../widgets/prompts';
import { togglePin } from '../../fields/pins';
import { selectionJob } from '../../search/state';
import { focusedFacet, paneList, selectedValue } from './state';

function whyNoValue(scene: Scene): string | undefined {
  if (selectedValue(scene) !== undefined) return undefined;
  return `No event ${scene.state.query === '' ? 'of this log' : 'within the filter'} has a value for this pane.`;
}

function valueKey(key: string, hint: string, description: string, edit: typeof toggleValue): Binding {
  return {
    keys: [key],
    hint,
    description,
    whyNot: whyNoValue,
    run: (scene) => ({
      ...setQuery(scene.state, edit(scene.state.query, focusedFacet(scene)!, selectedValue(scene)!)),
      ...(key === 'enter' && { focus: 'events' }),
    }),
  };
}

const TOGGLE = valueKey('space', 'toggle', 'Add or remove this value', toggleValue);
const SHOW_ONLY = valueKey('enter', 'show only', 'Select only this value', onlyValue);
const EXCLUDE = valueKey('!', 'exclude', 'Exclude it', excludeValue);

export const PANE_KEYS: readonly Binding[] = [
  TOGGLE,
  SHOW_ONLY,
  EXCLUDE,
  {
    keys: ['/'],
    hint: 'find',
    description: 'Find a value',
    run: () => ({ prompt: { name: 'find', editor: editorOf('') } }),
  },
  {
    keys: ['+'],
    hint: 'unpin',
    description: 'Unpin this pane',
    whyNot: ({ state }) => (state.pinned.panes.includes(state.focus) ? undefined : 'This pane is always there.'),
    run: ({ state }) => togglePin(state, 'panes', state.focus),
  },
  {
    keys: ['backspace'],
    description: "Clear this pane's choices",
    run: (scene) => setQuery(scene.state, withoutFacet(scene.state.query, focusedFacet(scene)!)),
  },
];

/** The same key, which also closes the prompt with the pane's cursor on the value that was found. */
function onFoundValue(binding: Binding): Binding {
  return {
    ...binding,
    waitsFor: selectionJob,
    whyNot: (scene) => (selectedValue(scene) === undefined ? 'No value is like that.' : undefined),
    run: (scene, key) => ({
      ...paneList.moveTo(scene, { index: paneList.window(scene).index, line: Infinity }),
      ...binding.run(scene, key),
      prompt: undefined,
    }),
  };
}

export const FIND_KEYS: readonly Binding[] = [
  ...[SHOW_ONLY, TOGGLE, EXCLUDE].map(onFoundValue),
  {
    keys: ['down', 'up'],
    hint: 'choose',
    description: 'Next, previous value',
    waitsFor: selectionJob,
    run: (scene, key) => moveCursor(scene, (window) => stepTo(window, window.index + (key === 'up' ? -1 : 1))),
  },
  CANCEL,
];
