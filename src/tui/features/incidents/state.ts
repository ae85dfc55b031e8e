import type { Incident } from '../../../analysis/diagnosis/incidents';
import { clamp } from '../../../model/clamp';
import { includesRow, rowRange, type Row } from '../../../model/rows';
import { incidents } from '../../../reports/incidents';
import { inOrder, type Table } from '../../../reports/report';
import { hasEnded } from '../../../workspace/load';
import { memoizeLast } from '../../computation';
import { hasCaughtUp, type Context, type Job, type Watcher } from '../../scene';
import { AT_END, topScreen } from '../../state';
import { isLoss } from '../notices/state';
import { choicesOf, sliceOf } from '../reports/state';
import { mistakeIn, revisionOf, withoutHiding } from '../search/state';

/** The incidents are on the first screen, and make room once the user has set about filtering. */
export function showsTopIncidents({ state: { query, focus, screens, prompt }, launch }: Context): boolean {
  const filter = withoutHiding(query);
  return (
    (filter === '' || (!mistakeIn(launch.query) && filter === withoutHiding(launch.query))) &&
    focus === 'events' &&
    screens.length === 1 &&
    prompt?.name !== 'query'
  );
}

/** Of the events that the filter matches, with the routine ones: they tell a start or a stop from a fault. */
export const incidentsJob: Job<Table<Incident>> = (context) => {
  const { state, load, workspace } = context;
  if (topScreen(state).view !== incidents.name && !(hasCaughtUp(load) && showsTopIncidents(context))) return undefined;
  const query = withoutHiding(state.query);
  return {
    key: query,
    source: `${revisionOf(workspace.store)} ${load.notices.length} ${load.state === 'failed'}`,
    *run() {
      const store = workspace.store.snapshot();
      const rows =
        query === ''
          ? rowRange(store.firstRow, store.endRow)
          : (yield* workspace.searcher.select(query, { facets: false })).rows;
      const table = yield* incidents.build(sliceOf(context, store, rows, query), {});
      const isPartial = load.state === 'failed' || load.notices.some(isLoss);
      return isPartial ? { ...table, whyEmpty: `Part of the log could not be read (i). ${table.whyEmpty}` } : table;
    },
  };
};

const sorted = memoizeLast(inOrder<Incident>);

export function orderedIncidents({ results, state }: Context): Table<Incident> | undefined {
  const table = results.of(incidentsJob).current;
  return table && sorted(table, incidents.orders![choicesOf(incidents, state).order]);
}

export function selectedIndex(context: Context): number {
  return clamp(topScreen(context.state).position?.index ?? 0, 0, (orderedIncidents(context)?.items.length ?? 0) - 1);
}

export function selectedIncident(context: Context): Incident | undefined {
  return orderedIncidents(context)?.items[selectedIndex(context)];
}

/** Until a key is pressed, the cursor is on the line that best proves the first incident. */
export const startOnEvidence: Watcher = ({ state, results, load, rows }, hasHadKey) => {
  const first = results.of(incidentsJob).current?.items[0];
  if (hasHadKey || (state.cursor === AT_END && !hasEnded(load)) || !first || first.severity === 'info')
    return undefined;
  return first.firstRow === state.cursor ? undefined : { cursor: first.firstRow, cursorLine: Math.floor(rows / 6) };
};

/** What `Z` would hide. A message that is usually noise is not, where it is an incident's evidence. */
export function isRoutine({ workspace, results }: Context, row: Row): boolean {
  const found = results.of(incidentsJob).value?.items ?? [];
  return (
    workspace.patterns.isNoise(row) &&
    !found.some(({ severity, evidence }) => severity !== 'info' && includesRow(evidence, row))
  );
}
