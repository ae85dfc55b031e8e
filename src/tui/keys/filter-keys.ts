import { cycleSeverity } from '../../query/edit';
import { openExportPrompt } from '../prompts/export-prompt';
import { openQueryPrompt } from '../prompts/query-prompt';
import { setQuery, undoQuery } from '../state/transitions';
import type { Binding } from './binding';

/** Every view shows the current slice of the log, so these work in all of them. */
export const FILTER_KEYS: readonly Binding[] = [
  { keys: ['/'], hint: 'filter', description: 'Edit the query', run: ({ state }) => openQueryPrompt(state) },
  {
    keys: ['v'],
    hint: 'level',
    description: 'Lowest severity shown: all, warning, error',
    run: ({ state }) => setQuery(state, cycleSeverity(state.query)),
  },
  {
    keys: ['u'],
    hint: 'undo',
    description: 'Undo the last filter change',
    whyNot: ({ state }) => (state.undo.length === 0 ? 'There is no filter change to undo.' : undefined),
    run: ({ state }) => undoQuery(state),
  },
  {
    keys: ['U'],
    description: 'Clear the filter',
    whyNot: ({ state }) => (state.query === '' ? 'There is no filter to clear.' : undefined),
    run: ({ state }) => setQuery(state, ''),
  },
  {
    keys: ['x'],
    hint: 'export',
    description: 'Export the open event, else the marked ones, else the slice',
    run: () => openExportPrompt(),
  },
];
