import { indexAtOrAfter, type Row, type Rows } from '../../../model/rows';
import type { Binding, Scene } from '../../scene';
import { openEvent, topScreen, type Screen } from '../../state';
import { jumpKey, jumpKeys, type JumpList } from '../../widgets/event-keys';
import { listedRows } from '../events/state';
import { slowestJob } from '../slowest/view';
import { eventPage, pageOf } from './state';

const traceAtCursor = (scene: Scene): Row | undefined => pageOf(scene)[eventPage.window(scene).index]?.opens;

const parentScreen = ({ state }: Scene): Screen => state.screens.findLast(({ view }) => view !== 'event')!;

/** Jumps go through the list that the event was opened from, and take that list's cursor along. */
const list: JumpList = {
  rows: (scene): Rows =>
    (parentScreen(scene).view === 'slowest' && scene.results.of(slowestJob).value) || listedRows(scene),
  index: (scene) => {
    const rows = list.rows(scene);
    const row = topScreen(scene.state).row!;
    if (parentScreen(scene).view === 'slowest') return rows.indexOf(row);
    const index = indexAtOrAfter(rows, row);
    return rows[index] === row ? index : index - 0.5;
  },
  moveTo: (scene, index) => {
    const row = list.rows(scene)[index]!;
    const parent = parentScreen(scene);
    const below = scene.state.screens
      .slice(0, -1)
      .map((screen) =>
        screen === parent && parent.view === 'slowest' ? { ...screen, position: { index, line: Infinity } } : screen,
      );
    return { screens: [...below, { view: 'event', row }], cursor: row };
  },
};

export const PAGE_KEYS: readonly Binding[] = [
  {
    keys: ['enter'],
    hint: 'open',
    description: 'Open the trace under the cursor',
    whyNot: (scene) =>
      traceAtCursor(scene) === undefined ? 'Enter opens one of the other traces in flight.' : undefined,
    run: (scene) => openEvent(scene.state, traceAtCursor(scene)!),
  },
  { ...jumpKey(list, 'n', 'event', () => true), hint: 'next' },
  ...jumpKeys(list, { t: 'trace' }),
];
