import type { PatternCount } from '../../analysis/patterns/patterns';
import { SEVERITY_LETTER, SEVERITY_RANK } from '../../model/severity';
import { addTerm, fieldTerm } from '../../query/edit';
import { drawSparkline } from '../../text/bars';
import { formatClock, formatDateTime } from '../../text/clock';
import { toOneLine } from '../../text/escape';
import { formatShortCount, plural } from '../../text/numbers';
import { span, type Line } from '../../text/styled';
import { newBadge } from '../draw/event-row';
import { highlight, numberColumn, rule, wrapText } from '../draw/lines';
import { CHART, HEADING, KEY, QUIET, SEVERITY_STYLES } from '../draw/styles';
import { memoizeLast } from '../memoize';
import type { Scene } from '../scene';
import { LIST_START } from '../state/list-position';
import { changeTopScreen, setQuery, showEvidence } from '../state/transitions';
import { tableView } from './table-view';

const ORDERS: readonly [name: string, compare: (a: PatternCount, b: PatternCount) => number][] = [
  ['most frequent', (a, b) => b.count - a.count],
  ['rarest', (a, b) => a.count - b.count || SEVERITY_RANK[b.severity] - SEVERITY_RANK[a.severity]],
  ['most serious', (a, b) => SEVERITY_RANK[b.severity] - SEVERITY_RANK[a.severity] || b.count - a.count],
  ['newest', (a, b) => (b.first ?? 0) - (a.first ?? 0)],
];

const WIDTH_FOR_SPARKLINE = 60;
const WIDTH_FOR_TIMES = 110;

const sorted = memoizeLast((patterns: PatternCount[] | undefined, order: number) =>
  patterns?.toSorted(ORDERS[order]![1]),
);

function drawTimes({ store }: Scene, { first, last }: PatternCount): Line {
  const clock = (time: number | undefined): string =>
    time === undefined ? ' '.repeat(8) : formatClock(time, store.zoneOffset, 0);
  return [span(`${clock(first)} ${clock(last)} `, QUIET)];
}

export const patternsView = tableView<PatternCount>({
  name: 'patterns',
  helpTitle: 'In the patterns',
  opener: { keys: ['p'], hint: 'patterns', description: 'Patterns: the distinct messages' },
  title: ({ results, state }) => [
    span('patterns', HEADING),
    span(`  ${results.patterns.value?.length ?? ''}, ${ORDERS[state.patternOrder]![0]} first`),
  ],
  items: ({ results, state }) => sorted(results.patterns.value, state.patternOrder),
  whyEmpty: () => 'No event matches the filter. U clears it.',
  header: ({ columns }) => {
    const middle =
      (columns >= WIDTH_FOR_SPARKLINE ? 'over time    ' : '') +
      (columns >= WIDTH_FOR_TIMES ? 'first    last     ' : '');
    return [[span(` count ${middle}  pattern`, QUIET)]];
  },
  row: (scene, pattern) => [
    numberColumn(formatShortCount(pattern.count), 5),
    ...(scene.columns >= WIDTH_FOR_SPARKLINE
      ? [span(`${drawSparkline(pattern.histogram, scene.glyphs)} `, CHART)]
      : []),
    ...(scene.columns >= WIDTH_FOR_TIMES ? drawTimes(scene, pattern) : []),
    span(`${SEVERITY_LETTER[pattern.severity]} `, SEVERITY_STYLES[pattern.severity]),
    ...newBadge(scene, pattern.id),
    ...highlight(scene, [
      span(toOneLine(pattern.template), pattern.isNoise ? QUIET : SEVERITY_STYLES[pattern.severity]),
    ]),
  ],
  detail: {
    height: () => 5,
    lines: (scene, { id, template, source, count, first, last, isNoise }) => {
      const zone = scene.store.zoneOffset;
      const when =
        first === undefined ? '' : `, first ${formatDateTime(first, zone, 0)}, last ${formatClock(last!, zone, 0)}`;
      return [
        rule(scene, [span(`pattern:${id}`, KEY)], source ? [span(toOneLine(source), QUIET)] : []),
        [span(` ${plural(count, 'event')}${when}${isNoise ? ', known to be harmless' : ''}`, QUIET)],
        ...wrapText(template, scene.columns, undefined, 1),
      ];
    },
  },
  itemKeys: [
    {
      keys: ['enter'],
      hint: 'events',
      description: 'Show the events of this pattern',
      run: ({ state }, { id }) => showEvidence(state, fieldTerm('pattern', id)),
    },
    {
      keys: ['!'],
      hint: 'exclude',
      description: 'Exclude this pattern',
      run: ({ state }, { id }) => setQuery(state, addTerm(state.query, `-${fieldTerm('pattern', id)}`)),
    },
  ],
  keys: [
    {
      keys: ['o'],
      hint: 'order',
      description: 'Order: most frequent, rarest, most serious, newest first',
      run: ({ state }) => ({
        ...changeTopScreen(state, { position: LIST_START }),
        patternOrder: (state.patternOrder + 1) % ORDERS.length,
      }),
    },
  ],
  footer: ['enter', '!', 'o', '/', 'v', 'u', 'x'],
});
