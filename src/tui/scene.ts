import type { ReactElement } from 'react';
import type { Incident } from '../analysis/diagnosis/incidents';
import type { Run } from '../analysis/runs/run';
import type { Attribution } from '../analysis/traces/attribution';
import type { OwnWords } from '../export/note';
import type { LogEvent } from '../model/event';
import { indexAtOrAfter, NO_ROWS, type Row, type Rows } from '../model/rows';
import type { Task } from '../model/task';
import type { Selection } from '../query/searcher';
import type { Report, Slice, Table } from '../reports/report';
import type { CaseFile } from '../settings/case-file';
import type { Config } from '../settings/parse-config';
import type { EventStore } from '../store/event-store';
import type { Glyphs } from '../text/glyphs';
import type { Line } from '../text/styled';
import { hasEnded, type Load } from '../workspace/load';
import type { RunOptions } from '../workspace/runs';
import type { Workspace } from '../workspace/workspace';
import type { Computation, Results, WorkRequest } from './computation';
import type { Change, Editor, ListPosition, State } from './state';

/** What the explorer was started on. */
export interface Launch {
  readonly load: Load;
  readonly baseline?: Load;
  /** Where the baseline merges several runs: each diagnosed by itself. */
  readonly goodRuns?: readonly Run[];
  /** How to read the inputs again as runs. Absent for a pipe, a host or a cluster. */
  readonly runs?: RunOptions & { readonly operands: readonly string[] };
  readonly query: string;
  readonly config: Config;
  readonly caseFile?: CaseFile;
  /** The command line that writes the same export. */
  repeatCommand(query: string, output: string, redact: boolean, own?: OwnWords): string;
}

/** The query's matches, with the snapshot of the log that keeps their rows readable. */
export interface Matches extends Selection {
  readonly store: EventStore;
}

export interface ShownEvent extends LogEvent {
  readonly attribution?: Attribution;
}

/** What jobs decide from: all that is known before the screen is laid out. */
export interface Context {
  readonly state: State;
  readonly launch: Launch;
  readonly load: Load;
  readonly workspace: Workspace;
  readonly baseline: Workspace | undefined;
  readonly store: EventStore;
  readonly results: Results<Context>;
  readonly selection: Computation<Matches, Rows>;
  readonly columns: number;
  readonly rows: number;
}

/** All that a view draws from and a key decides from. Neither changes any of it. */
export interface Scene extends Context {
  readonly view: View;
  readonly eventAt: (row: Row) => ShownEvent;
  readonly keySections: readonly KeySection[];
  readonly glyphs: Glyphs;
  /** Work from `Shell.startWork` is under way. */
  readonly isBusy: boolean;
  /** The rows between the title and the lines at the bottom. */
  readonly bodyHeight: number;
  /** The event that keys such as Enter and `m` act on. */
  readonly selected: Row | undefined;
}

/** Something slow that a view shows. `results.of(job)` has its value, which is kept in step with the state and the log. */
export type Job<Value = unknown, Early = unknown> = (context: Context) => WorkRequest<Value, Early> | undefined;

/** A key says everything about itself here. The footer, the help view and the manual's table are made from it. */
export interface Binding {
  readonly keys: readonly string[];
  /** How the help writes the keys, if not one by one. */
  readonly label?: string;
  readonly description: string;
  /** A word or two for the footer. A key without one is listed only in the help. */
  readonly hint?: string | ((scene: Scene) => string);
  /** Why the key would do nothing just now. It is then left out of the footer, and pressing it shows the reason. */
  readonly whyNot?: (scene: Scene) => string | undefined;
  /** It acts on this job's result, and so waits for it. */
  readonly waitsFor?: Job;
  readonly run: (scene: Scene, key: string) => Change;
}

export interface KeySection {
  readonly title: string;
  readonly bindings: readonly Binding[];
}

/** The part of a list that is on screen. */
export interface ListWindow {
  readonly count: number;
  readonly height: number;
  readonly top: number;
  readonly index: number;
  /** How many items the page above holds, in a list whose items differ in height. */
  readonly heightAbove?: number;
  /** How many more items than it must a step scrolls into sight. */
  readonly lookAhead?: number;
}

/** Anything with a cursor that goes up and down. */
export interface Movable {
  window(scene: Scene): ListWindow;
  moveTo(scene: Scene, position: ListPosition): Change;
}

/** Something to export: some events, which may be an incident's, or a report's table. */
export type Exportable = {
  /** `this trace`, `3 marked events`. */
  readonly description: string;
  /** The end of the file name that is offered, whose extension is the format: `slice.log`. */
  readonly fileName: string;
} & (
  | { readonly rows: Rows; readonly query?: string; readonly incident?: Incident }
  // `slice` is what the table is made from, if that is not what the filter selects.
  | { readonly report: Report; readonly table: Table; readonly slice?: Slice }
);

/** Acts on changes that no key makes. It is called after every change, and returns one of its own, if any. */
export type Watcher = (context: Context, hasHadKey: boolean) => Change | undefined;

/** A part of a view that can have the focus. Most views are a single one. */
interface Area {
  /** The heading of its keys in the help. */
  readonly title: string;
  readonly isFocused?: (scene: Scene) => boolean;
  readonly keys: readonly Binding[];
  readonly movable: Movable;
  /** Whether the keys that act on the selected event apply. */
  readonly hasEvent?: boolean;
  /** Keys wait until it has its result. */
  readonly waitsFor?: Job;
  /** The keys to show in the footer, most useful first. */
  footer(scene: Scene): readonly string[];
}

export interface View {
  readonly name: string;
  /** The key that opens it from anywhere. */
  readonly opener?: Omit<Binding, 'run'>;
  /** It opens on top of whatever is shown, not in place of the other views, and returns to exactly where the user was. */
  readonly isOverlay?: boolean;
  readonly areas: readonly Area[];
  /** They run while the view is on top, the most urgent first. */
  readonly jobs?: readonly Job[];
  /** What else its key changes as it opens. */
  onOpen?(state: State, scene: Scene): Change;
  title?(scene: Scene): Line | undefined;
  selected?(scene: Scene): Row | undefined;
  /** What `x` offers first, if the view shows something other than the query's matches. */
  exportable?(scene: Scene): Exportable | undefined;
  /** The body of the screen: lines across it, or components where it has parts side by side. */
  draw(scene: Scene): Line[] | ReactElement;
}

/** A question at the bottom of the screen. While it is open it gets every key. */
export interface Prompt {
  readonly name: string;
  /** The heading of its keys in the help. Absent if the footer always shows them all. */
  readonly title?: string;
  /** The footer shows those that have a hint, in this order. */
  readonly keys: readonly Binding[];
  readonly jobs?: readonly Job[];
  /** Absent if it takes no text. */
  readonly edit?: (scene: Scene, editor: Editor) => Change;
  rows(scene: Scene): Line[];
  /** What is wrong with the text so far. It takes the footer's place. */
  mistake?(scene: Scene): Error | undefined;
}

export function areaOf(scene: Scene): Area {
  const { areas } = scene.view;
  return areas.find((area) => area.isFocused?.(scene)) ?? areas[0]!;
}

/** The rows that the query matches, or the first of them while a slow search runs. */
export function matchingRows({ selection, store }: Context): Rows {
  const rows = (selection.isPending && selection.partial) || (selection.value?.rows ?? NO_ROWS);
  return store.firstRow === 0 ? rows : rows.subarray(indexAtOrAfter(rows, store.firstRow));
}

/** A request for work on the query's matches. `options` names whatever else the result depends on. */
export function overMatches<Value>(
  { selection: { current } }: Context,
  run: (matches: Matches) => Task<Value>,
  options = '',
): WorkRequest<Value> | undefined {
  return current && { key: `${options} ${current.text}`, source: current, run: () => run(current) };
}

/** Work that reads every event's text waits for this, since it would slow down a load that is about to end. */
export function hasCaughtUp({ state, bytesRead, totalBytes, following }: Load): boolean {
  return state !== 'loading' || totalBytes === undefined || (following && bytesRead >= totalBytes);
}

/** More events may come at any time. */
export function isLive(load: Load): boolean {
  return load.following || (load.totalBytes === undefined && !hasEnded(load));
}
