import { Box } from 'ink';
import type { ReactElement } from 'react';
import { includesRow } from '../../model/rows';
import { span } from '../../text/styled';
import { Block } from '../components/block';
import { EventList } from '../components/event-list';
import { FilterPanes } from '../components/filter-panes';
import { drawPreview } from '../draw/preview';
import { QUIET } from '../draw/styles';
import type { Binding } from '../keys/binding';
import { whyNoEvent } from '../keys/event-keys';
import { jumpKey, jumpKeys, type JumpTrack } from '../keys/jumps';
import { PANE_KEYS } from '../keys/pane-keys';
import type { Scene } from '../scene';
import { jumpTo } from '../state/list-position';
import type { Focus } from '../state/state';
import { openEvent } from '../state/transitions';
import { cursorRow, eventList } from './event-cursor';
import { eventsLayout } from './events-layout';
import { FACETS, focusedFacet, paneList, shownFacets } from './pane-list';
import type { View } from './view';

const SIDEWAYS_STEP = 16;

const track: JumpTrack = {
  rows: ({ state, results }) => results.listed(state),
  index: (scene) => eventList.window(scene).index,
  land: (scene, index) => ({ ...eventList.moveTo(scene, jumpTo(eventList.window(scene), index)), focus: 'events' }),
};

/** These work wherever the focus is. */
const SHARED_KEYS: readonly Binding[] = [
  {
    keys: ['tab', 'shift-tab'],
    hint: 'panes',
    description: 'Focus the next, previous pane',
    run: ({ state }, key) => {
      const order: Focus[] = ['events', ...shownFacets()];
      return { focus: order.at((order.indexOf(state.focus) + (key === 'tab' ? 1 : -1)) % order.length) };
    },
  },
  { keys: ['0'], description: 'Focus the events', run: () => ({ focus: 'events' }) },
  ...FACETS.map((facet, index): Binding => ({
    keys: [String(index + 1)],
    description: `Focus the ${facet} pane`,
    run: () => ({ focus: facet }),
  })),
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
];

const LIST_KEYS: readonly Binding[] = [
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

function EventsBody({ scene }: { readonly scene: Scene }): ReactElement {
  const { middleHeight, previewHeight, panesWidth, listWidth } = eventsLayout(scene);
  const divider = Array.from({ length: middleHeight }, () => [span(scene.glyphs.vertical, QUIET)]);
  return (
    <>
      <Box height={middleHeight}>
        {panesWidth > 0 && <FilterPanes scene={scene} />}
        {panesWidth > 0 && listWidth > 0 && <Block scene={scene} width={1} lines={divider} />}
        {listWidth > 0 && <EventList scene={scene} />}
      </Box>
      <Block scene={scene} height={previewHeight} lines={drawPreview(scene, scene.selected, previewHeight)} />
    </>
  );
}

export const eventsView: View = {
  name: 'events',
  selected: cursorRow,
  Body: EventsBody,
  areas: [
    {
      title: 'In the event list',
      keys: [...LIST_KEYS, ...SHARED_KEYS],
      movable: eventList,
      hasEvent: true,
      footer: ({ state }) => {
        if (state.showsContext) return ['n', 'enter', '[', 'm', 'x', '/'];
        const filtered = state.query === '' ? ['tab', 'v', 's'] : ['u', 'c', 'tab'];
        return ['/', 'enter', ...filtered, 'x', 'e', 't', '*', '[', 'm', 'r'];
      },
    },
    {
      title: 'In a filter pane',
      isFocused: (scene) => focusedFacet(scene) !== undefined,
      keys: [...PANE_KEYS, ...SHARED_KEYS],
      movable: paneList,
      footer: () => ['space', 'enter', '!', '/', 'tab', 'u', 'x'],
    },
  ],
};
