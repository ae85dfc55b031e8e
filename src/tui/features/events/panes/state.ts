import { FACETS, type Facet } from '../../../../query/facets';
import type { Selection } from '../../../../query/searcher';
import { findValues } from '../../../../query/spelling/nearest';
import { memoizeLast } from '../../../computation';
import type { ListWindow, Movable, Scene } from '../../../scene';
import { stateSlice } from '../../../state';
import { inputLabels } from '../../../widgets/event-row';
import { LIST_START, windowAt } from '../../../widgets/list';
import { eventsLayout } from '../layout';

export type PaneValue = Selection['facets'][Facet][number];

/** A pane's cursor follows its value, since the order changes with the counts. */
export const paneCursors = stateSlice<Record<string, { readonly value: string; readonly line: number } | undefined>>(
  {},
);

/** A single input needs no pane. */
export function shownFacets({ store }: Scene): readonly Facet[] {
  return inputLabels(store).size > 1 ? FACETS : FACETS.slice(0, -1);
}

export function focusedFacet({ state }: Scene): Facet | undefined {
  return FACETS.find((facet) => facet === state.focus);
}

const found = memoizeLast((values: readonly PaneValue[], typed: string) =>
  findValues(values, typed, ({ value }) => value),
);

export function paneValues({ state: { prompt, focus }, selection }: Scene, facet: Facet): readonly PaneValue[] {
  const values = selection.value?.facets[facet] ?? [];
  const typed = prompt?.name === 'find' && focus === facet ? prompt.editor.text : '';
  return typed === '' ? values : found(values, typed);
}

/** Each pane's rows, with its title. Rows are dealt out in turn, and the focused pane takes three to the others' one. */
export function paneHeights(scene: Scene): Map<Facet, number> {
  const facets = shownFacets(scene);
  const focused = focusedFacet(scene);
  let spare = eventsLayout(scene).middleHeight;
  if (spare < facets.length * 2) return new Map([[focused ?? 'severity', spare]]);
  const heights = new Map(facets.map((facet) => [facet, 2]));
  spare -= facets.length * 2;
  const deal = (facet: Facet, most: number): number => {
    const dealt = Math.max(0, Math.min(most, spare, paneValues(scene, facet).length + 1 - heights.get(facet)!));
    heights.set(facet, heights.get(facet)! + dealt);
    spare -= dealt;
    return dealt;
  };
  deal('severity', 3);
  while (facets.reduce((dealt, facet) => dealt + deal(facet, facet === focused ? 3 : 1), 0) > 0);
  return heights;
}

export function paneWindow(scene: Scene, facet: Facet): ListWindow {
  const values = paneValues(scene, facet);
  const height = Math.max(0, (paneHeights(scene).get(facet) ?? 0) - 1);
  const cursor = paneCursors.get(scene.state)[facet];
  const isFocused = scene.state.focus === facet;
  // Out of focus, a pane shows its largest values, unless that would hide what the filter has chosen.
  const index = values.findIndex(({ value, state }) => (isFocused ? value === cursor?.value : state === 'included'));
  const line = isFocused && cursor ? cursor.line : Infinity;
  return windowAt(index < 0 ? LIST_START : { index, line }, values.length, height);
}

export const paneList: Movable = {
  window: (scene) => paneWindow(scene, focusedFacet(scene)!),
  moveTo: (scene, { index, line }) => {
    const facet = focusedFacet(scene)!;
    return paneCursors.set(scene.state, { [facet]: { value: paneValues(scene, facet)[index]!.value, line } });
  },
};

export function selectedValue(scene: Scene): string | undefined {
  return paneValues(scene, focusedFacet(scene)!)[paneList.window(scene).index]?.value;
}
