import { REQUEST_KEYS } from '../../../analysis/requests/requests';
import { addTerm, fieldTerm } from '../../../query/edit';
import { diff } from '../../../reports/diff';
import { patterns } from '../../../reports/patterns';
import { columnsFor, inOrder, ROOMY_WIDTH, type Order, type Report, type Table } from '../../../reports/report';
import { requests } from '../../../reports/requests';
import { toOneLine } from '../../../text/escape';
import type { Glyphs } from '../../../text/glyphs';
import { plural } from '../../../text/numbers';
import { span, type Line } from '../../../text/styled';
import { HEADING, KEY, QUIET } from '../../../text/styles';
import { layOutTable, type TableLayout } from '../../../text/table';
import { memoizeLast } from '../../computation';
import { matchingRows, type Binding, type Exportable, type Job, type Scene, type View } from '../../scene';
import { refuse, setQuery, showEvents, type State } from '../../state';
import { newBadge } from '../../widgets/event-row';
import { highlight, rule, spread, wrapText } from '../../widgets/text';
import { listView, type ItemKey, type ListView } from '../../widgets/views';
import { choicesOf, choose, reportJob } from './state';

/** What a report's view has beyond what every report gets. */
interface Extras<Item> extends Partial<Pick<ListView<Item>, 'itemKeys' | 'keys' | 'onOpen'>> {
  readonly job?: Job<Table<Item>>;
  /** Its name on the screen, if not the command's. */
  readonly title?: string;
  readonly description?: string;
  /** Words after the name in the title, if not the count and the order. */
  subtitle?(scene: Scene): string;
  badge?(scene: Scene, item: Item): Line;
  detailRule?(scene: Scene, item: Item): Line;
}

/** Columns are as wide as this many items from each end of the table need. */
const ITEMS_MEASURED = 1000;

const DETAIL_HEIGHT = 5;

function layOutReport<Item>(table: Table<Item>, glyphs: Glyphs, columns: number): TableLayout<Item> {
  const { items } = table;
  const measured = [...items.slice(0, ITEMS_MEASURED), ...items.slice(ITEMS_MEASURED).slice(-ITEMS_MEASURED)];
  const page = { width: columns - 1, cutWidth: columns - 1, glyphs, show: toOneLine };
  return layOutTable(
    columnsFor(table, 'explorer', columns),
    measured,
    page,
    columns >= ROOMY_WIDTH || table.columns.at(-1)!.alignRight ? '  ' : ' ',
  );
}

export function nextOrderKey<Item>(report: Report<Item>): Binding {
  return {
    keys: ['o'],
    hint: 'sort',
    description: 'Change the order',
    run: ({ state }) => choose(report, state, { order: (choicesOf(report, state).order + 1) % report.orders!.length }),
  };
}

/** The explorer's view of any report that is a table. */
export function reportView<Item>(report: Report<Item>, extras: Extras<Item> = {}): View {
  const { name, orders = [] } = report;
  const { job = reportJob(report), title = name, badge, itemKeys = [], keys = [] } = extras;
  const orderOf = ({ state }: Scene): Order<Item> | undefined => orders[choicesOf(report, state).order];
  const [sorted, layOut] = [memoizeLast(inOrder<Item>), memoizeLast(layOutReport<Item>)];
  const tableOf = (scene: Scene): Table<Item> | undefined => {
    const table = scene.results.of(job).current;
    return table && sorted(table, orderOf(scene));
  };
  const layoutOf = (scene: Scene): TableLayout<Item> => layOut(tableOf(scene)!, scene.glyphs, scene.columns);
  const countAndOrder = (scene: Scene): string =>
    [tableOf(scene)?.items.length, orderOf(scene) && `${orderOf(scene)!.label} first`].filter(Boolean).join(', ');

  const showItem: ItemKey<Item> = {
    keys: ['enter'],
    hint: 'show events',
    description: "Show this row's events",
    run: (scene, item) => {
      const query = tableOf(scene)!.queryOf?.(item);
      if (query === undefined) return refuse('This row has no events in this log.');
      // The row was counted within the filter, so the filter stays.
      return { ...showEvents(scene.state, addTerm(scene.state.query, query)), cursor: 0 };
    },
  };

  return listView<Item>({
    name,
    opener: {
      keys: [report.key!],
      hint: name,
      description: extras.description ?? `${name}: ${report.description}`,
      whyNot: ({ baseline }) =>
        report.needsBaseline && !baseline
          ? 'There is nothing to compare with. Start kloupe with --baseline GOOD.log.'
          : undefined,
    },
    title: (scene) => [span(title, HEADING), span(`  ${(extras.subtitle ?? countAndOrder)(scene)}`)],
    job,
    onOpen: extras.onOpen,
    exportable: (scene) => {
      const table = tableOf(scene);
      if (!table?.items.length) return undefined;
      return {
        description: `this table of ${plural(table.items.length, 'row')}`,
        fileName: `${name}.csv`,
        report,
        table,
      } as Exportable;
    },
    items: (scene) => tableOf(scene)?.items,
    whyEmpty: (scene) => {
      const isFilteredOut = scene.state.query !== '' && matchingRows(scene).length === 0;
      return isFilteredOut
        ? 'No event matches the filter. U clears it.'
        : (tableOf(scene)!.whyEmpty ?? 'There is nothing to list.');
    },
    header: (scene) => {
      const table = tableOf(scene);
      if (table === undefined) return [];
      const notes = [(report.needsBaseline && scene.launch.baseline!.error?.message) || [], table.notes ?? []].flat();
      const names = layoutOf(scene).heading(({ title }) => (title === orderOf(scene)?.name ? HEADING : QUIET));
      return [...notes.flatMap((note) => wrapText(note, scene.columns, {}, 1)), [span(' '), ...names]];
    },
    row: (scene, item) => {
      const cells = highlight(scene, layoutOf(scene).row(item));
      const end = badge?.(scene, item) ?? [];
      return end.length > 0 ? spread(scene, cells, end, scene.columns - 1) : cells;
    },
    detail: {
      height: (scene) => (tableOf(scene)!.describe ? DETAIL_HEIGHT : 0),
      lines: (scene, item) => [
        extras.detailRule?.(scene, item) ?? rule(scene),
        ...tableOf(scene)!.describe!(item).flatMap(({ text, style }) => wrapText(text, scene.columns, style, 1)),
      ],
    },
    itemKeys: [showItem, ...itemKeys],
    keys: [...keys, ...(orders.length > 1 ? [nextOrderKey(report)] : [])],
    footer: ['enter', '!', 'b', 'e', 'o', 'x', '/', 'v', 'u'],
  });
}

export const patternsView = reportView(patterns, {
  description: 'Patterns: the distinct messages',
  badge: (scene, { id }) => newBadge(scene, id),
  detailRule: (scene, { id, source }) =>
    rule(scene, [span(`pattern:${id}`, KEY)], source ? [span(toOneLine(source), QUIET)] : []),
  itemKeys: [
    {
      keys: ['!'],
      hint: 'exclude',
      description: 'Exclude this pattern (patterns)',
      run: ({ state }, { id }) => setQuery(state, addTerm(state.query, `-${fieldTerm('pattern', id)}`)),
    },
  ],
});

const groupingOf = (state: State): string => choicesOf(requests, state).by?.[0] ?? REQUEST_KEYS[0];

export const requestsView = reportView(requests, {
  title: 'API requests',
  description: 'API requests, with their latencies',
  subtitle: ({ state }) =>
    `by ${groupingOf(state)}, ordered by ${requests.orders![choicesOf(requests, state).order]!.name}`,
  keys: [
    {
      keys: ['b'],
      hint: 'group by',
      description: 'Group by another field (requests, stats)',
      run: ({ state }) => {
        const next = (REQUEST_KEYS.findIndex((key) => key === groupingOf(state)) + 1) % REQUEST_KEYS.length;
        return choose(requests, state, { by: [REQUEST_KEYS[next]!] });
      },
    },
  ],
});

export const diffView = reportView(diff, {
  description: 'What is new since --baseline',
  subtitle: ({ launch }) => `against ${toOneLine(launch.baseline!.title)}`,
});
