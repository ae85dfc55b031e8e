import { Box } from 'ink';
import type { ReactElement } from 'react';
import { span } from '../../text/styled';
import { Block } from '../components/block';
import { EventList } from '../components/event-list';
import { FilterPanes } from '../components/filter-panes';
import { TimelineStrip } from '../components/timeline-strip';
import { TopFindings } from '../components/top-findings';
import { drawPreview } from '../draw/preview';
import { QUIET } from '../draw/styles';
import { LIST_KEYS, SHARED_KEYS } from '../keys/list-keys';
import { PANE_KEYS } from '../keys/pane-keys';
import { TIMELINE_KEYS } from '../keys/timeline-keys';
import type { Scene } from '../scene';
import { cursorRow, eventList } from './event-cursor';
import { eventsLayout } from './events-layout';
import { focusedFacet, paneList } from './pane-list';
import type { View } from './view';

function EventsBody({ scene }: { readonly scene: Scene }): ReactElement {
  const { middleHeight, previewHeight, panesWidth, listWidth } = eventsLayout(scene);
  const divider = Array.from({ length: middleHeight }, () => [span(scene.glyphs.vertical, QUIET)]);
  return (
    <>
      <TimelineStrip scene={scene} />
      <TopFindings scene={scene} />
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
      footer: (scene) => {
        const { state } = scene;
        if (state.showsContext) return ['n', 'enter', '[', 'm', 'x', '/'];
        const filtered = state.query === '' ? ['f', 's', 'tab'] : ['u', 'c', 'tab'];
        // Panes that are out of sight can be found only through the footer.
        const first = eventsLayout(scene).panesWidth === 0 ? ['/', 'enter', 'tab'] : ['/', 'enter'];
        return [...new Set([...first, ...filtered, 'x', 'v', 'd', 'p', 'a', 'e', 't', '*', '[', 'm', 'z', 'r'])];
      },
    },
    {
      title: 'In a filter pane',
      isFocused: (scene) => focusedFacet(scene) !== undefined,
      keys: [...PANE_KEYS, ...SHARED_KEYS],
      movable: paneList,
      footer: () => ['space', 'enter', '!', '/', 'tab', 'u', 'x'],
    },
    {
      title: 'In the timeline',
      isFocused: ({ state }) => state.focus === 'timeline',
      keys: [...TIMELINE_KEYS, ...SHARED_KEYS],
      movable: eventList,
      footer: () => ['h', 'space', 'enter', '-', '[', 'H', 'tab', 'u'],
    },
  ],
};
