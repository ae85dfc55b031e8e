import type { RequestKey } from '../../analysis/requests/requests';
import type { Row, Rows } from '../../model/rows';
import type { Micros } from '../../model/time';
import type { Facet } from '../../query/facets';
import type { Editor } from './editor';
import type { ListPosition } from './list-position';

export type ViewName =
  'events' | 'event' | 'slowest' | 'findings' | 'patterns' | 'requests' | 'diff' | 'notices' | 'help';

/** One level of the way in. Esc takes the top one off. */
export interface Screen {
  readonly view: ViewName;
  /** The event that an `event` screen shows. */
  readonly row?: Row;
  /** Absent until the user moves, so that the view can choose where to start. */
  readonly position?: ListPosition;
  /** The query to go back to, if opening this screen changed it. */
  readonly queryBefore?: string;
}

export type Focus = 'events' | 'timeline' | Facet;

/** As a cursor: on whichever event is the last, however the log grows. */
export const AT_END: Row = Infinity;

export interface QueryPrompt {
  readonly kind: 'query';
  readonly editor: Editor;
  readonly queryBefore: string;
  /** How many entries back in the history the text came from. */
  readonly recalled: number;
  /** While Tab is stepping through several candidates. */
  readonly completion?: { readonly start: number; readonly candidates: readonly string[]; readonly index: number };
}

export interface FindPrompt {
  readonly kind: 'find';
  readonly editor: Editor;
  readonly facet: Facet;
}

export interface ExportPrompt {
  readonly kind: 'export';
  readonly editor: Editor;
  /** Export all that the query matches, although events are marked or one is open. */
  readonly wholeSlice: boolean;
  readonly withTraces: boolean;
  readonly redact: boolean;
  /** The file exists, and the user is being asked whether to replace it. */
  readonly confirming: boolean;
  readonly problem?: string;
}

export type Prompt = QueryPrompt | FindPrompt | ExportPrompt;

/** Shown in place of the footer until the next key. */
export interface Message {
  readonly text: string;
  readonly isProblem?: boolean;
  /** A command that the user may want to select and copy. */
  readonly command?: string;
}

/** All that the user has done. It holds no events and no results. */
export interface State {
  readonly query: string;
  /** Earlier queries, oldest first. */
  readonly undo: readonly string[];
  /** Queries that were typed, oldest first. */
  readonly history: readonly string[];
  readonly screens: readonly Screen[];
  readonly focus: Focus;
  /** It stays put when a filter hides it, so that undoing the filter returns to the same event. */
  readonly cursor: Row;
  readonly cursorLine: number;
  /** A pane's cursor follows its value, since the order changes with the counts. */
  readonly paneCursors: Readonly<Partial<Record<Facet, { readonly value: string; readonly line: number }>>>;
  /** Where the log ended when the cursor left `AT_END`. Later events count as new. */
  readonly pausedAt: Row | undefined;
  /** The timeline's own cursor, and the other end of the stretch being selected. */
  readonly pick: Micros | undefined;
  readonly pickStart: Micros | undefined;
  /** The timeline covers the time window rather than the whole log. */
  readonly isZoomed: boolean;
  readonly sideways: number;
  readonly marks: ReadonlySet<Row>;
  readonly showsContext: boolean;
  readonly showsRaw: boolean;
  readonly foldsRepeats: boolean;
  readonly patternOrder: number;
  readonly requestsBy: RequestKey;
  readonly requestOrder: number;
  readonly prompt: Prompt | undefined;
  readonly message: Message | undefined;
}

/** What a key asks of the world outside the state. */
export type Effect =
  | { readonly kind: 'quit' | 'interrupt' | 'suspend' | 'redraw' }
  | { readonly kind: 'follow'; readonly on: boolean }
  | { readonly kind: 'copy'; readonly rows: Rows }
  | { readonly kind: 'export'; readonly prompt: ExportPrompt };

export type Change = Partial<State> & { readonly effect?: Effect };

export function initialState(query: string): State {
  return {
    query,
    undo: [],
    history: query === '' ? [] : [query],
    screens: [{ view: 'events' }],
    focus: 'events',
    cursor: 0,
    cursorLine: 0,
    paneCursors: {},
    pausedAt: undefined,
    pick: undefined,
    pickStart: undefined,
    isZoomed: false,
    sideways: 0,
    marks: new Set(),
    showsContext: false,
    showsRaw: false,
    foldsRepeats: false,
    patternOrder: 0,
    requestsBy: 'resource',
    requestOrder: 0,
    prompt: undefined,
    message: undefined,
  };
}
