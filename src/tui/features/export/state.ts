import { basename } from 'node:path';
import type { Rows } from '../../../model/rows';
import type { Task } from '../../../model/task';
import { fieldTerm, includeTraces } from '../../../query/edit';
import { plural } from '../../../text/numbers';
import type { Workspace } from '../../../workspace/workspace';
import { overMatches, type Job, type Scene } from '../../scene';
import { stateSlice, topScreen, type Change, type State } from '../../state';
import { editorOf } from '../../widgets/editor';

export interface ExportOptions {
  /** Export all that the query matches, although events are marked or one is open. */
  readonly wholeSlice?: boolean;
  readonly withTraces?: boolean;
  readonly redact?: boolean;
  readonly problem?: string;
}

export const exportState = stateSlice<ExportOptions>({});

export function openExportPrompt(state: State, problem?: string): Change {
  return {
    ...exportState.set(state, { wholeSlice: false, withTraces: false, redact: false, problem }),
    prompt: { name: 'export', editor: editorOf('') },
  };
}

/** Changes the open prompt. The last attempt's problem may no longer apply, so it goes. */
export function changeExport({ state }: Scene, options: ExportOptions, editor = state.prompt!.editor): Change {
  return { ...exportState.set(state, { problem: undefined, ...options }), prompt: { name: 'export', editor } };
}

/** Some events, and the query with which a command selects the same ones. */
export interface Selected {
  readonly rows: Rows;
  readonly query: string | undefined;
}

interface ExportPlan {
  readonly slice: Selected;
  /** Traces are all `info`, so a severity filter hides them. This is the slice with them put back. */
  readonly withTraces: Selected;
}

export function* planExport({ searcher }: Workspace, query: string): Task<ExportPlan> {
  const plain = yield* searcher.select(query);
  const wider = yield* searcher.select(includeTraces(query));
  return {
    slice: { rows: plain.rows, query: plain.explicitText },
    withTraces: { rows: wider.rows, query: wider.explicitText },
  };
}

export const exportPlanJob: Job<ExportPlan> = (context) =>
  overMatches(context, ({ text }) => planExport(context.workspace, text));

interface ChosenEvents extends Selected {
  readonly description: string;
}

/** What the user has singled out, which an export or a copy takes in preference to the whole slice. */
export function chosenEvents({ state, store, eventAt, selected }: Scene): ChosenEvents | undefined {
  if (topScreen(state).view === 'event' && selected !== undefined) {
    const { trace } = eventAt(selected);
    const query = trace?.id ? fieldTerm('trace', trace.id) : undefined;
    return { rows: Uint32Array.of(selected), query, description: trace ? 'this trace' : 'this event' };
  }
  const rows = Uint32Array.from(state.marks)
    .filter((row) => row >= store.firstRow)
    .sort();
  return rows.length === 0 ? undefined : { rows, query: undefined, description: plural(rows.length, 'marked event') };
}

/** What was typed, or else a name after the log's. */
export function exportPath({ load, state }: Scene): string {
  const stem = load.paths.length === 1 ? /^\w[\w-]*/.exec(basename(load.paths[0]!))?.[0] : undefined;
  return state.prompt!.editor.text.trim() || `${stem ?? 'kloupe'}-slice.log`;
}
