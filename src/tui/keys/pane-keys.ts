import { excludeValue, onlyValue, toggleValue, withoutFacet } from '../../query/edit';
import type { Facet } from '../../query/facets';
import { openFindPrompt } from '../prompts/find-prompt';
import type { Scene } from '../scene';
import type { Change } from '../state/state';
import { setQuery } from '../state/transitions';
import { focusedFacet, selectedValue } from '../views/pane-list';
import type { Binding } from './binding';

function whyNoValue(scene: Scene): string | undefined {
  return selectedValue(scene) === undefined ? 'This pane has no values for the current filter.' : undefined;
}

function applyToValue(scene: Scene, edit: (query: string, facet: Facet, value: string) => string): Change {
  return setQuery(scene.state, edit(scene.state.query, focusedFacet(scene)!, selectedValue(scene)!));
}

export const PANE_KEYS: readonly Binding[] = [
  {
    keys: ['space'],
    hint: 'toggle',
    description: 'Add this value to the filter, or take it out',
    whyNot: whyNoValue,
    run: (scene) => applyToValue(scene, toggleValue),
  },
  {
    keys: ['enter'],
    hint: 'only',
    description: 'Show only this value, and go to the events',
    whyNot: whyNoValue,
    run: (scene) => ({ ...applyToValue(scene, onlyValue), focus: 'events' }),
  },
  {
    keys: ['!'],
    hint: 'exclude',
    description: 'Exclude this value, or stop excluding it',
    whyNot: whyNoValue,
    run: (scene) => applyToValue(scene, excludeValue),
  },
  { keys: ['/'], hint: 'find', description: 'Find a value', run: (scene) => openFindPrompt(focusedFacet(scene)!) },
  {
    keys: ['backspace'],
    description: "Clear this pane's choices",
    run: (scene) => setQuery(scene.state, withoutFacet(scene.state.query, focusedFacet(scene)!)),
  },
];
