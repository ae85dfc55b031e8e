import { REQUEST_KEYS, type RequestGroup } from '../../analysis/requests/requests';
import { clamp } from '../../model/clamp';
import { formatDuration } from '../../text/duration';
import { formatShortCount } from '../../text/numbers';
import { span, type Line } from '../../text/styled';
import { column, numberColumn, wrapText } from '../draw/lines';
import { HEADING, NOTICE, QUIET, SEVERITY_STYLES } from '../draw/styles';
import { memoizeLast } from '../memoize';
import type { Scene } from '../scene';
import { LIST_START } from '../state/list-position';
import { changeTopScreen, showEvidence } from '../state/transitions';
import { tableView } from './table-view';

interface Measure {
  readonly name: string;
  /** The narrowest screen that has room for it. */
  readonly fromWidth: number;
  valueOf(group: RequestGroup): number | undefined;
  format(value: number): string;
}

const MEASURES: readonly Measure[] = [
  { name: 'count', fromWidth: 0, valueOf: ({ count }) => count, format: formatShortCount },
  { name: 'errors', fromWidth: 40, valueOf: ({ errors }) => errors, format: formatShortCount },
  { name: 'p50', fromWidth: 60, valueOf: ({ p50Ms }) => p50Ms, format: formatDuration },
  { name: 'p90', fromWidth: 70, valueOf: ({ p90Ms }) => p90Ms, format: formatDuration },
  { name: 'p99', fromWidth: 0, valueOf: ({ p99Ms }) => p99Ms, format: formatDuration },
  { name: 'max', fromWidth: 50, valueOf: ({ maxMs }) => maxMs, format: formatDuration },
];

const MEASURE_WIDTH = 7;

const sorted = memoizeLast((groups: readonly RequestGroup[] | undefined, order: number) => {
  const { valueOf } = MEASURES[order]!;
  return groups?.toSorted((a, b) => (valueOf(b) ?? -1) - (valueOf(a) ?? -1));
});

function drawColumns(scene: Scene, key: string, cell: (measure: Measure) => Line): Line {
  const measures = MEASURES.filter(({ fromWidth }) => scene.columns >= fromWidth);
  const keyWidth = clamp(scene.columns - 2 - measures.length * (MEASURE_WIDTH + 1), 2, 60);
  return [column(scene, key, keyWidth), ...measures.flatMap(cell)];
}

export const requestsView = tableView<RequestGroup>({
  name: 'requests',
  helpTitle: 'In the API requests',
  opener: { keys: ['a'], hint: 'requests', description: 'API requests: counts, errors and latencies' },
  title: ({ state }) => [
    span('API requests', HEADING),
    span(`  by ${state.requestsBy}, ordered by ${MEASURES[state.requestOrder]!.name}`),
  ],
  items: ({ results, state }) => sorted(results.requests.current?.groups, state.requestOrder),
  whyEmpty: ({ state }) =>
    state.query === '' ? 'This log records no API requests.' : 'No API request matches the filter. U clears it.',
  header: (scene) => {
    const caveat = scene.results.requests.current?.caveat;
    const names = drawColumns(scene, scene.state.requestsBy, (measure) => [
      numberColumn(measure.name, MEASURE_WIDTH, measure === MEASURES[scene.state.requestOrder] ? HEADING : QUIET),
    ]);
    return [...(caveat ? wrapText(caveat, scene.columns, NOTICE, 1) : []), [span(' '), ...names]];
  },
  row: (scene, group) =>
    drawColumns(scene, group.key[scene.state.requestsBy] || '(none)', ({ name, valueOf, format }) => {
      // A trace has no status, and a zero would say that none of these requests failed.
      const value = name === 'errors' && scene.results.requests.current?.caveat ? undefined : valueOf(group);
      const style = name !== 'errors' ? undefined : value ? SEVERITY_STYLES.error : QUIET;
      return [numberColumn(value === undefined || Number.isNaN(value) ? '-' : format(value), MEASURE_WIDTH, style)];
    }),
  itemKeys: [
    {
      keys: ['enter'],
      hint: 'events',
      description: 'Show these requests',
      run: ({ state }, { query }) => showEvidence(state, query),
    },
  ],
  keys: [
    {
      keys: ['b'],
      hint: 'group by',
      description: `Group by ${REQUEST_KEYS.join(', ')}`,
      run: ({ state }) => ({
        ...changeTopScreen(state, { position: LIST_START }),
        requestsBy: REQUEST_KEYS[(REQUEST_KEYS.indexOf(state.requestsBy) + 1) % REQUEST_KEYS.length]!,
      }),
    },
    {
      keys: ['o'],
      hint: 'order',
      description: 'Order by the next column',
      run: ({ state }) => ({
        ...changeTopScreen(state, { position: LIST_START }),
        requestOrder: (state.requestOrder + 1) % MEASURES.length,
      }),
    },
  ],
  footer: ['enter', 'b', 'o', '/', 'u', 's', 'x'],
});
