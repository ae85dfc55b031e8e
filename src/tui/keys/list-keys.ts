import { includesRow } from '../../model/rows';
import { FACETS } from '../../query/facets';
import { jumpTo } from '../state/list-position';
import type { Focus } from '../state/state';
import { openEvent, setFocus, STAY_AT_END } from '../state/transitions';
import { eventList } from '../views/event-cursor';
import { shownFacets } from '../views/pane-list';
import type { Binding } from './binding';
import { whyNoEvent } from './event-keys';
import { jumpKey, jumpKeys, type JumpTrack } from './jumps';

const SIDEWAYS_STEP = 16;

const track: JumpTrack = {
  rows: ({ state, results }) => results.listed(state),
  index: (scene) => eventList.window(scene).index,
  land: (scene, index) => ({
    cursor: track.rows(scene)[index],
    cursorLine: jumpTo(eventList.window(scene), index).line,
    focus: 'events',
  }),
};

/** These need the focus to be on the event list. */
export const LIST_KEYS: readonly Binding[] = [
  {
    keys: ['enter'],
    hint: 'open',
    description: 'Open the event or trace',
    whyNot: whyNoEvent,
    run: ({ state, selected }) => ({ ...openEvent(state, selected!), cursor: selected }),
  },
  {
    keys: ['l', 'right'],
    description: 'Scroll right',
    run: ({ state }) => ({ sideways: state.sideways + SIDEWAYS_STEP }),
  },
  {
    keys: ['h', 'left'],
    description: 'Scroll left',
    run: ({ state }) => ({ sideways: Math.max(0, state.sideways - SIDEWAYS_STEP) }),
  },
];

/** These work in the event list, the panes and the timeline alike. */
export const SHARED_KEYS: readonly Binding[] = [
  {
    keys: ['tab', 'shift-tab'],
    hint: 'pane',
    description: 'Focus the next, previous pane',
    run: (scene, key) => {
      const order: Focus[] = [
        'events',
        ...shownFacets(scene),
        ...(scene.results.timeline.value ? (['timeline'] as const) : []),
      ];
      return setFocus(order.at((order.indexOf(scene.state.focus) + (key === 'tab' ? 1 : -1)) % order.length)!);
    },
  },
  { keys: ['0'], description: 'Focus the events', run: () => setFocus('events') },
  ...FACETS.map((facet, index): Binding => ({
    keys: [String(index + 1)],
    description: `Focus the ${facet} pane`,
    whyNot: (scene) => (shownFacets(scene).includes(facet) ? undefined : 'There is only one input.'),
    run: () => setFocus(facet),
  })),
  {
    keys: ['5'],
    description: 'Focus the timeline',
    whyNot: ({ results }) => (results.timeline.value ? undefined : 'There are no times to show.'),
    run: () => setFocus('timeline'),
  },
  ...jumpKeys(track, { e: 'error', t: 'trace' }),
  {
    keys: ['c'],
    hint: 'context',
    description: 'Show or hide the events that the filter leaves out',
    whyNot: ({ state }) => (state.query === '' && !state.showsContext ? 'No filter is hiding anything.' : undefined),
    run: (scene) => {
      const { index, top } = eventList.window(scene);
      return {
        showsContext: !scene.state.showsContext,
        cursor: scene.selected ?? scene.state.cursor,
        cursorLine: index - top,
      };
    },
  },
  {
    ...jumpKey(track, 'n', 'match', ({ state, results }, row) => includesRow(results.matches(state), row)),
    hint: 'match',
  },
  {
    keys: ['z'],
    hint: 'fold',
    description: 'Fold runs of repeated messages, or unfold them',
    run: ({ state }) => ({ foldsRepeats: !state.foldsRepeats }),
  },
  {
    keys: ['F'],
    description: 'Follow the log as it grows, or stop',
    run: ({ load, state, selected }) =>
      load.following && state.cursor === STAY_AT_END.cursor
        ? { cursor: selected ?? 0, effect: { kind: 'follow', on: false }, message: { text: 'No longer following.' } }
        : { ...STAY_AT_END, effect: { kind: 'follow', on: true } },
  },
];
