import { verbosityHint } from '../../../analysis/traces/verbosity';
import { slowestRequests, slowestTraces } from '../../../analysis/traces/traces';
import { clamp } from '../../../model/clamp';
import type { Row, Rows } from '../../../model/rows';
import type { Task } from '../../../model/task';
import type { EventStore } from '../../../store/event-store';
import { plural } from '../../../text/numbers';
import { lineWidth, span } from '../../../text/styled';
import { HEADING } from '../../../text/styles';
import { memoizeLast } from '../../computation';
import { matchingRows, overMatches, type Job } from '../../scene';
import { openEvent } from '../../state';
import { drawEventRow, drawGist, drawWhenAndWhere } from '../../widgets/event-row';
import { drawPreview } from '../../widgets/preview';
import { listView } from '../../widgets/views';

/**
 * Traces, or where there are none, access lines and audit events. A watch's length says nothing about slowness, so
 * watches appear only when the query is after them.
 */
function* slowestOf(store: EventStore, rows: Rows, query: string): Task<Rows> {
  const options = { includeLongRunning: /(?<![-!])\b(is:\S*long-running|verb:\S*(watch|connect))/i.test(query) };
  const traces = yield* slowestTraces(store, rows, options);
  return traces.length > 0 ? traces : yield* slowestRequests(store, rows, options);
}

export const slowestJob: Job<Rows> = (context) =>
  overMatches(context, ({ store, rows, text }) => slowestOf(store, rows, text));

const stillHeld = memoizeLast((rows: Rows | undefined, firstRow: Row) => rows?.filter((row) => row >= firstRow));

const inLogOrder = memoizeLast((rows: Rows) => rows.toSorted());

export const slowestView = listView<Row>({
  name: 'slowest',
  opener: { keys: ['s'], hint: 'slowest', description: 'Slowest traces' },
  title: ({ results, store }) => {
    const slowest = results.of(slowestJob);
    const [first] = slowest.value ?? [];
    const areRequests = first !== undefined && first >= store.firstRow && !store.traits(first).isTrace;
    return [
      span('slowest', HEADING),
      span(`  ${areRequests ? 'requests (no traces here)' : plural(slowest.value?.length ?? 0, 'trace')}`),
    ];
  },
  job: slowestJob,
  items: ({ results, store }) => stillHeld(results.of(slowestJob).value, store.firstRow),
  whyEmpty: (scene) =>
    verbosityHint(scene.store) ||
    (matchingRows(scene).length < scene.store.count
      ? `No trace or request matches the filter.${/\b(sev|level)/.test(scene.state.query) ? ' They are all info, so a severity filter hides them.' : ''} U clears it.`
      : 'This log has only watches and other long-running requests. The filter is:long-running lists them.'),
  exportable: ({ results, state, store }) => {
    const rows = stillHeld(results.of(slowestJob).current, store.firstRow);
    if (!rows?.length || state.marks.size > 0) return undefined;
    const noun = store.traits(rows[0]!).isTrace ? 'trace' : 'request';
    return {
      description: `the ${plural(rows.length, noun)} of this list`,
      fileName: 'slowest.log',
      rows: inLogOrder(rows),
    };
  },
  rowOf: (row) => row,
  row: (scene, row) => {
    const width = scene.columns - 1;
    if (scene.state.showsRaw) return drawEventRow(scene, row, width);
    const event = scene.eventAt(row);
    const origin = drawWhenAndWhere(scene, event, width);
    return [...origin, ...drawGist(scene, event, width - lineWidth(origin))];
  },
  detail: {
    height: ({ bodyHeight }) => clamp(Math.floor(bodyHeight * 0.37), 3, 12),
    lines: drawPreview,
  },
  itemKeys: [
    {
      keys: ['enter'],
      hint: 'open',
      description: 'Open the trace (slowest)',
      run: ({ state }, row) => ({ ...openEvent(state, row), cursor: row, cursorLine: 4 }),
    },
  ],
  footer: ['enter', '/', 'u', '*', 'm', 'x', '['],
});
