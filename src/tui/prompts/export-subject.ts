import { basename } from 'node:path';
import { fieldTerm } from '../../query/edit';
import { plural } from '../../text/numbers';
import type { Scene } from '../scene';
import type { ExportPrompt } from '../state/state';
import { topScreen } from '../state/transitions';
import type { Slice } from '../work/export-plan';

export interface ChosenEvents extends Slice {
  readonly description: string;
}

/** What the user has singled out, which an export or a copy takes in preference to the whole slice. */
export function chosenEvents({ state, store, events, selected }: Scene): ChosenEvents | undefined {
  if (topScreen(state).view === 'event' && selected !== undefined) {
    const { trace } = events.get(selected);
    const query = trace?.id ? fieldTerm('trace', trace.id) : undefined;
    return { rows: Uint32Array.of(selected), query, description: trace ? 'this trace' : 'this event' };
  }
  const rows = Uint32Array.from(state.marks)
    .filter((row) => store.has(row))
    .sort();
  return rows.length === 0 ? undefined : { rows, query: undefined, description: plural(rows.length, 'marked event') };
}

/** What was typed, or else a name after the log's. */
export function exportPath({ load }: Scene, { editor }: ExportPrompt): string {
  const stem = load.paths.length === 1 ? /^\w[\w-]*/.exec(basename(load.paths[0]!))?.[0] : undefined;
  return editor.text.trim() || `${stem ?? 'kloupe'}-slice.log`;
}
