import { COPY_KEYS } from './keys/copy-keys';
import { EVENT_KEYS } from './keys/event-keys';
import type { Binding, KeySection } from './keys/binding';
import { FILTER_KEYS } from './keys/filter-keys';
import { movementKeys } from './keys/movement';
import { PROMPTS, promptOf } from './prompts';
import { EDITING_KEYS } from './prompts/editing';
import type { Scene } from './scene';
import { canGoBack, goBack, toggleOverlay, toggleView } from './state/transitions';
import { viewOf, VIEWS } from './views';
import { areaOf } from './views/view';

/** These work even in a prompt. */
const TERMINAL_KEYS: readonly Binding[] = [
  { keys: ['ctrl-c'], description: 'Quit at once', run: () => ({ effect: { kind: 'interrupt' } }) },
  { keys: ['ctrl-z'], description: 'Suspend; fg comes back', run: () => ({ effect: { kind: 'suspend' } }) },
  { keys: ['ctrl-l'], description: 'Redraw the screen', run: () => ({ effect: { kind: 'redraw' } }) },
];

const LEAVING_KEYS: readonly Binding[] = [
  { keys: ['escape'], hint: 'back', description: 'Back', run: ({ state }) => goBack(state) },
  {
    keys: ['q'],
    hint: 'quit',
    description: 'Back, and quit from the top',
    run: ({ state }) => (canGoBack(state) ? goBack(state) : { effect: { kind: 'quit' } }),
  },
];

const VIEW_KEYS: readonly Binding[] = VIEWS.flatMap(({ name, opener, isOverlay }) =>
  opener ? [{ ...opener, run: ({ state }) => (isOverlay ? toggleOverlay : toggleView)(state, name) }] : [],
);

const MOVEMENT_KEYS = movementKeys((scene) => areaOf(viewOf(scene.state), scene).movable);

/** Keys that do the same whatever the results turn out to be, and so need not wait for them. */
export const KEYS_WITHOUT_RESULTS: ReadonlySet<string> = new Set(
  [...TERMINAL_KEYS, ...LEAVING_KEYS, ...VIEW_KEYS].flatMap(({ keys }) => keys),
);

/** The keys that are listened to just now. The first binding of a key wins. */
export function activeBindings(scene: Scene): readonly Binding[] {
  const prompt = promptOf(scene.state);
  if (prompt) return [...TERMINAL_KEYS, ...prompt.keys, ...(prompt.edit ? EDITING_KEYS : [])];
  const area = areaOf(viewOf(scene.state), scene);
  return [
    ...area.keys,
    ...MOVEMENT_KEYS,
    ...(area.hasEvent ? EVENT_KEYS : []),
    ...FILTER_KEYS,
    ...COPY_KEYS,
    ...VIEW_KEYS,
    ...LEAVING_KEYS,
    ...TERMINAL_KEYS,
  ];
}

/** Every key, as the help view and the manual list them. */
export const KEY_SECTIONS: readonly KeySection[] = [
  { title: 'Views', bindings: [...VIEW_KEYS, ...LEAVING_KEYS] },
  { title: 'Filter and export', bindings: [...FILTER_KEYS, ...COPY_KEYS] },
  { title: 'On any event', bindings: EVENT_KEYS },
  ...VIEWS.flatMap(({ areas }) => areas).map(({ title, keys }) => ({ title, bindings: keys })),
  ...PROMPTS.map(({ title, keys }) => ({ title, bindings: keys })),
  { title: 'In any prompt', bindings: EDITING_KEYS },
  { title: 'Moving', bindings: MOVEMENT_KEYS },
  { title: 'Terminal', bindings: TERMINAL_KEYS },
]
  .map(({ title, bindings }, index, all) => ({
    title,
    // A binding that several areas share is listed once.
    bindings: bindings.filter((binding) => all.findIndex((other) => other.bindings.includes(binding)) === index),
  }))
  .filter(({ bindings }) => bindings.length > 0);
