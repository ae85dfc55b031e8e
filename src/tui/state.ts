import type { Row } from '../model/rows';
import type { Terminal } from '../terminal/terminal';

/** A cursor in a list, and the line of the window that it should be on. */
export interface ListPosition {
  readonly index: number;
  readonly line: number;
}

/** One line of text being typed. `caret` is an index into `text`. */
export interface Editor {
  readonly text: string;
  readonly caret: number;
}

/** An entry in the stack of open views. Esc takes the top one off. */
export interface Screen {
  readonly view: string;
  /** The event that an `event` screen shows. */
  readonly row?: Row;
  /** Absent until the user moves, so that the view can choose where to start. */
  readonly position?: ListPosition;
  /** How far the details of the item under the cursor are scrolled. */
  readonly detailTop?: number;
  /** The query to go back to, if opening this screen changed it. */
  readonly queryBefore?: string;
  /** The same for `hidesPanes`. */
  readonly hidPanesBefore?: boolean;
  /** Of a list of events. Absent, it folds if the list under it does. */
  readonly foldsRepeats?: boolean;
  /** What a list of events shows, where its query would not say. */
  readonly title?: { readonly text: string; readonly query: string };
}

/** Shown in place of the footer until the next key. */
export interface Message {
  readonly text: string;
  readonly isProblem?: boolean;
  /** A command that the user may want to select and copy. */
  readonly command?: string;
}

/** What the user has done, as far as several features share it. It holds no events and no results. */
export interface State {
  readonly query: string;
  /** Earlier queries, oldest first. */
  readonly undo: readonly string[];
  readonly screens: readonly Screen[];
  /** `events`, `timeline`, or the field of a pane. */
  readonly focus: string;
  /** The query when the focus left the events. The layout goes by it until the focus is back, and so holds still. */
  readonly queryAtFocus?: string;
  /** It stays put when a filter hides it, so that undoing the filter returns to the same event. */
  readonly cursor: Row;
  readonly cursorLine: number;
  /** Where the log ended when the cursor left `AT_END`. Later events count as new. */
  readonly pausedAt?: Row;
  readonly sideways: number;
  /** Each with its note, which may be empty. */
  readonly marks: ReadonlyMap<Row, string>;
  /** The marks as they were when they were last written to a case file or an export. */
  readonly savedMarks?: ReadonlyMap<Row, string>;
  /** The names of the fields that are pinned as columns of the event list, and as filter panes. */
  readonly pinned: Readonly<Record<'columns' | 'panes', readonly string[]>>;
  readonly hidesPanes?: boolean;
  readonly showsOnlyEvents?: boolean;
  readonly wrapsLines?: boolean;
  readonly showsContext?: boolean;
  readonly showsRaw?: boolean;
  readonly prompt?: { readonly name: string; readonly editor: Editor };
  readonly message?: Message;
  /** Printed once the explorer's screen is gone. */
  readonly exitMessage?: Message;
  /** Each feature's own state: see `stateSlice`. */
  readonly [slice: symbol]: unknown;
}

/** What a key's effect can do to the world outside the state. */
export interface Shell {
  readonly display: Pick<Terminal, 'redraw' | 'suspend' | 'copy'>;
  apply(change: Change): void;
  /** Applies a change that is on its way, without holding up keys. Quitting waits for it. */
  applyLater(change: Promise<Change>): void;
  /** Runs one piece of work that keys wait for and Esc cancels, such as writing a file. */
  startWork(work: (signal: AbortSignal) => Promise<Change>): void;
  cancelWork(): void;
  /** Work that has been started is finished first. */
  quit(): void;
}

export type Change = Partial<State> & { readonly effect?: (shell: Shell) => void };

interface Slice<Value> {
  get(state: State): Value;
  set(state: State, change: Partial<Value>): Change;
}

/** A part of the state that one feature defines and owns. */
export function stateSlice<Value extends object>(initial: Value): Slice<Value> {
  const key = Symbol();
  const get = (state: State): Value => (state[key] as Value | undefined) ?? initial;
  return { get, set: (state, change) => ({ [key]: { ...get(state), ...change } }) };
}

/** As a cursor: on whichever event is the last, however the log grows. */
export const AT_END: Row = Infinity;

export const STAY_AT_END: Change = { cursor: AT_END, cursorLine: Infinity, pausedAt: undefined };

const UNDO_DEPTH = 200;

export function initialState(query: string): State {
  const screens = [{ view: 'events' }];
  const pinned = { columns: [], panes: [] };
  return { query, undo: [], screens, focus: 'events', cursor: 0, cursorLine: 0, sideways: 0, marks: new Map(), pinned };
}

export function refuse(text: string): Change {
  return { message: { text, isProblem: true } };
}

export function topScreen({ screens }: State): Screen {
  return screens.at(-1)!;
}

export function changeTopScreen(state: State, change: Partial<Screen>): Change {
  return { screens: [...state.screens.slice(0, -1), { ...topScreen(state), ...change }] };
}

/** The query that the screen is laid out for. */
export function layoutQuery({ query, focus, queryAtFocus = query }: State): string {
  return focus === 'events' ? query : queryAtFocus;
}

export function setQuery(state: State, query: string, previous = state.query): Change {
  return query === previous ? { query } : { query, undo: [...state.undo, previous].slice(-UNDO_DEPTH) };
}

/** Lists the events of another query in such a way that Esc comes back here. */
export function showEvents(state: State, query: string, screen: Partial<Screen> = {}): Change {
  if (query === state.query && topScreen(state).view === 'events') return {};
  return {
    ...setQuery(state, query),
    screens: [...state.screens, { view: 'events', queryBefore: state.query, ...screen }],
    focus: 'events',
    showsContext: false,
  };
}

export function openEvent(state: State, row: Row): Change {
  return { screens: [...state.screens, { view: 'event', row }] };
}

export function canGoBack(state: State): boolean {
  return state.screens.length > 1 || state.focus !== 'events' || Boolean(state.showsContext);
}

export function goBack(state: State): Change {
  const { view, queryBefore, hidPanesBefore: hidesPanes = state.hidesPanes } = topScreen(state);
  if (view === 'events' && state.focus !== 'events') return { focus: 'events' };
  if (view === 'events' && state.showsContext) return { showsContext: false };
  if (state.screens.length === 1) return {};
  return { screens: state.screens.slice(0, -1), hidesPanes, ...setQuery(state, queryBefore ?? state.query) };
}
