import { verbosityHint } from '../../analysis/diagnosis/verbosity';
import { clamp } from '../../model/clamp';
import type { Row, Rows } from '../../model/rows';
import { plural } from '../../text/numbers';
import { lineWidth, span } from '../../text/styled';
import { clockColumn, drawEventRow, drawGist } from '../draw/event-row';
import { drawPreview } from '../draw/preview';
import { HEADING } from '../draw/styles';
import { memoizeLast } from '../memoize';
import { openEvent } from '../state/transitions';
import { tableView } from './table-view';

const stillHeld = memoizeLast((rows: Rows | undefined, firstRow: Row) => rows?.filter((row) => row >= firstRow));

export const slowestView = tableView<Row>({
  name: 'slowest',
  helpTitle: 'In the slowest traces',
  opener: { keys: ['s'], hint: 'slowest', description: 'Slowest traces' },
  title: ({ results: { slowest }, store }) => {
    const [first] = slowest.value ?? [];
    const areRequests = first !== undefined && store.has(first) && !store.traits(first).isTrace;
    return [
      span('slowest', HEADING),
      span(`  ${areRequests ? 'requests (no traces here)' : plural(slowest.value?.length ?? 0, 'trace')}`),
    ];
  },
  items: ({ results, store }) => stillHeld(results.slowest.value, store.firstRow),
  whyEmpty: ({ state, store }) =>
    verbosityHint(store) ||
    (state.query === ''
      ? 'This log has only watches and other long-running requests. The filter is:long-running lists them.'
      : 'No trace or request matches the filter. They are all info, so a severity filter hides them. U clears it.'),
  rowOf: (row) => row,
  row: (scene, row) => {
    const width = scene.columns - 1;
    if (scene.state.showsRaw) return drawEventRow(scene, row, width);
    const event = scene.events.get(row);
    const clock = clockColumn(scene, event.time, width);
    return [...clock, ...drawGist(scene, event, width - lineWidth(clock))];
  },
  detail: {
    height: ({ bodyHeight }) => clamp(Math.floor(bodyHeight * 0.37), 3, 12),
    lines: drawPreview,
  },
  itemKeys: [
    {
      keys: ['enter'],
      hint: 'open',
      description: 'Open the trace',
      run: ({ state }, row) => ({ ...openEvent(state, row), cursor: row, cursorLine: 4 }),
    },
  ],
  footer: ['enter', '/', 'u', '*', 'm', 'x', '['],
});
