import type { Row } from '../../model/rows';
import { addTerm } from '../../query/edit';
import { AT_END, type Change, type Focus, type Screen, type State, type ViewName } from './state';

const UNDO_DEPTH = 200;

export function topScreen({ screens }: State): Screen {
  return screens.at(-1)!;
}

export function changeTopScreen(state: State, change: Partial<Screen>): Change {
  return { screens: [...state.screens.slice(0, -1), { ...topScreen(state), ...change }] };
}

export function setQuery(state: State, query: string, previous = state.query): Change {
  return query === previous ? { query } : { query, undo: [...state.undo, previous].slice(-UNDO_DEPTH) };
}

export function undoQuery({ undo }: State): Change {
  return { query: undo.at(-1) ?? '', undo: undo.slice(0, -1) };
}

/** Lists the events of another query in such a way that Esc comes back here. */
export function showEvents(state: State, query: string): Change {
  if (query === state.query && topScreen(state).view === 'events') return {};
  return {
    ...setQuery(state, query),
    screens: [...state.screens, { view: 'events', queryBefore: state.query }],
    focus: 'events',
    showsContext: false,
  };
}

/** A finding, a pattern or a group was counted within the filter, so the filter stays. */
export function showEvidence(state: State, query: string): Change {
  return { ...showEvents(state, addTerm(state.query, query)), cursor: 0 };
}

export function setFocus(focus: Focus): Change {
  return { focus, pick: undefined, pickStart: undefined };
}

export const STAY_AT_END: Change = { cursor: AT_END, cursorLine: Infinity, pausedAt: undefined };

export function openEvent(state: State, row: Row): Change {
  return { screens: [...state.screens, { view: 'event', row }] };
}

/** Views stand side by side above the event list, so one Esc leaves any of them. A view's own key leaves it too. */
export function toggleView(state: State, view: ViewName): Change {
  if (topScreen(state).view === view) return goBack(state);
  const list = state.screens.findLastIndex((screen) => screen.view === 'events');
  return { screens: [...state.screens.slice(0, list + 1), { view }] };
}

/** For pages about kloupe or the log, which return to exactly where the user was. */
export function toggleOverlay(state: State, view: ViewName): Change {
  return topScreen(state).view === view ? goBack(state) : { screens: [...state.screens, { view }] };
}

export function canGoBack(state: State): boolean {
  return state.screens.length > 1 || state.focus !== 'events' || state.showsContext;
}

export function goBack(state: State): Change {
  const { view, queryBefore } = topScreen(state);
  if (view === 'events' && state.focus !== 'events') return setFocus('events');
  if (view === 'events' && state.showsContext) return { showsContext: false };
  if (state.screens.length === 1) return {};
  return { screens: state.screens.slice(0, -1), ...setQuery(state, queryBefore ?? state.query) };
}

export function toggleMark({ marks }: State, row: Row): Change {
  const toggled = new Set(marks);
  if (!toggled.delete(row)) toggled.add(row);
  return { marks: toggled };
}
