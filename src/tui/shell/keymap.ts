import { hasTerm } from '../../query/edit';
import type { Key } from '../../terminal/keys';
import { PROMPTS, VIEWS } from '../features';
import { EXPORT_KEYS } from '../features/export/keys';
import { MARK_KEYS, quitUnlessMarksAreLost } from '../features/marks/keys';
import { FILTER_KEYS } from '../features/search/keys';
import { HIDE_CONFIGURED } from '../features/search/state';
import { areaOf, type Binding, type KeySection, type Prompt, type Scene, type View } from '../scene';
import {
  canGoBack,
  goBack,
  refuse,
  setQuery,
  topScreen,
  type Change,
  type Editor,
  type Shell,
  type State,
} from '../state';
import { editingKeys, insertText } from '../widgets/editor';
import { EVENT_KEYS } from '../widgets/event-keys';
import { MOVEMENT_KEYS } from '../widgets/list';

export function viewOf(state: State): View {
  const { view } = topScreen(state);
  return VIEWS.find(({ name }) => name === view)!;
}

export function promptOf({ prompt }: State): Prompt | undefined {
  return PROMPTS.find(({ name }) => name === prompt?.name);
}

/** Outside a prompt it does nothing, so a stray paste cannot act as a run of keys. */
function applyEdit(scene: Scene, edit: (editor: Editor) => Editor): Change {
  return promptOf(scene.state)?.edit?.(scene, edit(scene.state.prompt!.editor)) ?? {};
}

const EDITING_KEYS = editingKeys(applyEdit);

function interrupt(shell: Shell): void {
  shell.cancelWork();
  shell.quit();
}

/** These work even in a prompt. */
const TERMINAL_KEYS: readonly Binding[] = [
  { keys: ['ctrl-c'], description: 'Quit at once', run: () => ({ effect: interrupt }) },
  {
    keys: ['ctrl-z'],
    description: 'Suspend; fg comes back',
    run: () => ({ effect: ({ display }) => display.suspend() }),
  },
  { keys: ['ctrl-l'], description: 'Redraw the screen', run: () => ({ effect: ({ display }) => display.redraw() }) },
];

function clearFilter(state: State): Change {
  if (!hasFilter(state)) return { showsOnlyEvents: false };
  const query = hasTerm(state.query, HIDE_CONFIGURED) ? HIDE_CONFIGURED : '';
  return { ...setQuery(state, query), message: { text: 'The filter is cleared. u brings it back.' } };
}

/** What the configuration hides is how the log starts out, and so is no filter to clear. */
export function hasFilter({ query }: State): boolean {
  return query !== '' && query !== HIDE_CONFIGURED;
}

const LEAVING_KEYS: readonly Binding[] = [
  {
    keys: ['escape'],
    hint: ({ state }) => (canGoBack(state) ? 'back' : 'clear filter'),
    description: 'Go back, or clear the filter',
    run: ({ state }) => (canGoBack(state) ? goBack(state) : clearFilter(state)),
  },
  {
    keys: ['q'],
    hint: 'quit',
    description: 'Go back, or quit',
    run: (scene) => (canGoBack(scene.state) ? goBack(scene.state) : quitUnlessMarksAreLost(scene)),
  },
];

/** Views stand side by side above the event list, so one Esc leaves any of them. A view's own key leaves it too. */
function toggle({ name, isOverlay, onOpen }: View, scene: Scene): Change {
  const { state } = scene;
  if (topScreen(state).view === name) return goBack(state);
  const list = state.screens.findLastIndex(({ view }) => view === 'events');
  const below = isOverlay ? state.screens : state.screens.slice(0, list + 1);
  return { screens: [...below, { view: name }], ...onOpen?.(state, scene) };
}

const VIEW_KEYS: readonly Binding[] = VIEWS.flatMap((view) =>
  view.opener ? [{ ...view.opener, run: (scene) => toggle(view, scene) }] : [],
);

/** Keys that do the same whatever the results turn out to be, and so need not wait for them. */
export const KEYS_WITHOUT_RESULTS: ReadonlySet<string> = new Set(
  [...TERMINAL_KEYS, ...LEAVING_KEYS, ...VIEW_KEYS].flatMap(({ keys }) => keys),
);

/** The keys that are listened to just now. The first binding of a key wins. */
export function activeBindings(scene: Scene): readonly Binding[] {
  const prompt = promptOf(scene.state);
  if (prompt) return [...TERMINAL_KEYS, ...prompt.keys, ...(prompt.edit ? EDITING_KEYS : [])];
  const area = areaOf(scene);
  return [
    ...area.keys,
    ...MOVEMENT_KEYS,
    ...(area.hasEvent ? [...EVENT_KEYS, ...MARK_KEYS] : []),
    ...FILTER_KEYS,
    ...EXPORT_KEYS,
    ...VIEW_KEYS,
    ...LEAVING_KEYS,
    ...TERMINAL_KEYS,
  ];
}

const SECTIONS: readonly KeySection[] = [
  { title: 'Views', bindings: [...VIEW_KEYS, ...LEAVING_KEYS] },
  { title: 'Filter and export', bindings: [...FILTER_KEYS, ...EXPORT_KEYS] },
  { title: 'On any event', bindings: [...EVENT_KEYS, ...MARK_KEYS] },
  ...VIEWS.flatMap(({ areas }) => areas).map(({ title, keys }) => ({ title, bindings: keys })),
  ...PROMPTS.flatMap(({ title, keys }) => (title ? [{ title, bindings: keys }] : [])),
  { title: 'In any prompt', bindings: EDITING_KEYS },
  { title: 'Moving', bindings: MOVEMENT_KEYS },
  { title: 'Terminal', bindings: TERMINAL_KEYS },
];

/** Every key, as the help view and the manual list them. What several areas have in common is listed once. */
export const KEY_SECTIONS: readonly KeySection[] = [...new Set(SECTIONS.map(({ title }) => title))]
  .map((title) => ({
    title,
    bindings: SECTIONS.flatMap((section) => (section.title === title ? section.bindings : [])),
  }))
  .map(({ title, bindings }, index, all) => {
    const earlier = all.slice(0, index).flatMap((section) => section.bindings);
    const isFirst = (binding: Binding, at: number): boolean =>
      ![...earlier, ...bindings.slice(0, at)].some(({ description }) => description === binding.description);
    return { title, bindings: bindings.filter(isFirst) };
  })
  .filter(({ bindings }) => bindings.length > 0);

export function bindingFor(scene: Scene, key: string): Binding | undefined {
  return activeBindings(scene).find(({ keys }) => keys.includes(key));
}

/** What a key changes. It has no effect of its own. */
export function handleKey(scene: Scene, key: Key): Change {
  const binding = bindingFor(scene, key.name);
  if (binding === undefined)
    return key.text === undefined ? {} : applyEdit(scene, (editor) => insertText(editor, key.text!));
  const reason = binding.whyNot?.(scene);
  return reason === undefined ? binding.run(scene, key.name) : refuse(reason);
}
