import { Box } from 'ink';
import type { ReactElement } from 'react';
import { includesRow, indexAtOrAfter } from '../../../model/rows';
import { hasTerm } from '../../../query/edit';
import { toOneLine } from '../../../text/escape';
import { formatCount } from '../../../text/numbers';
import { plainText, restyle, span, type Line, type Span } from '../../../text/styled';
import { HEADING, KEY, NOTICE, QUIET } from '../../../text/styles';
import { memoizeLast } from '../../computation';
import { matchingRows, type Scene, type SceneProps, type ShownEvent, type View } from '../../scene';
import { AT_END } from '../../state';
import { Heading, Lines } from '../../widgets/components';
import { baselinePatternsJob, drawEventRow } from '../../widgets/event-row';
import { visibleIndexes } from '../../widgets/list';
import { drawPreview } from '../../widgets/preview';
import { asCursor, gutter, wrapText } from '../../widgets/text';
import { incidentsJob, isRoutine, showsTopIncidents } from '../incidents/state';
import { TopIncidents } from '../incidents/view';
import { HIDE_CONFIGURED, HIDE_NOISE, offersJob } from '../search/state';
import { LIST_KEYS, SHARED_KEYS } from './keys';
import { eventsLayout } from './layout';
import { PANE_KEYS } from './panes/keys';
import { focusedFacet, paneList } from './panes/state';
import { FilterPanes } from './panes/view';
import { cursorRow, eventList, foldJob, foldsOf, hiddenCountJob, isLive, listedRows, listState } from './state';
import { TIMELINE_KEYS } from './timeline/keys';
import { timelineJob } from './timeline/state';
import { TimelineStrip } from './timeline/view';

function EventsBody({ scene }: SceneProps): ReactElement {
  const { timelineHeight, incidentsHeight, middleHeight, previewHeight, panesWidth, listWidth } = eventsLayout(scene);
  const hasBoth = panesWidth > 0 && listWidth > 0;
  const edges = { borderTop: false, borderBottom: false, borderRight: false, borderLeft: hasBoth };
  return (
    <>
      {timelineHeight > 0 && <TimelineStrip scene={scene} height={timelineHeight} />}
      {incidentsHeight > 0 && <TopIncidents scene={scene} height={incidentsHeight} />}
      <Box height={middleHeight} flexShrink={0}>
        {panesWidth > 0 && <FilterPanes scene={scene} width={panesWidth} />}
        {listWidth > 0 && (
          // Ink does not lay a box out again for a change of one edge, so the key makes it a new box.
          <Box
            key={String(hasBoth)}
            flexDirection="column"
            width={scene.columns - panesWidth}
            borderStyle={scene.glyphs.border}
            borderDimColor
            {...edges}
          >
            <EventList scene={scene} />
          </Box>
        )}
      </Box>
      <Lines width={scene.columns} height={previewHeight} lines={drawPreview(scene, scene.selected, previewHeight)} />
    </>
  );
}

function EventList({ scene }: SceneProps): ReactElement {
  const { listWidth, listHeight, hasHeading } = eventsLayout(scene);
  const rows = drawRows(scene, listWidth);
  const lines = rows.length > 0 ? rows : wrapText(whyEmpty(scene), listWidth, NOTICE, 1);
  return (
    <>
      {hasHeading && <ListHeading scene={scene} />}
      <Lines width={listWidth} height={listHeight} lines={lines} />
    </>
  );
}

function ListHeading({ scene }: SceneProps): ReactElement {
  const { state, store, selection } = scene;
  const isPartial = selection.isPending || selection.value?.endRow !== store.endRow;
  const count = ` ${formatCount(matchingRows(scene).length)}${isPartial ? '+' : ''} of ${formatCount(store.count)}`;
  const hidden = scene.results.of(hiddenCountJob).current;
  const modes = [
    hidden !== undefined &&
      (hidden > 0 || hasTerm(state.query, HIDE_NOISE)) &&
      `${formatCount(hidden)} ${hasTerm(state.query, HIDE_CONFIGURED) ? '' : 'routine '}hidden`,
    isLive(scene.load) && describeFollowing(scene),
    listState.get(state).foldsRepeats && !state.showsContext && 'folded',
    state.marks.size > 0 && `${state.marks.size} marked`,
    state.pinned.columns.length > 0 && `with ${toOneLine(state.pinned.columns.join(', '))}`,
    state.showsContext && 'context',
    state.showsRaw && 'raw',
    state.sideways > 0 && `column ${state.sideways + 1}`,
  ].filter(Boolean);
  const { top, height } = eventList.window(scene);
  const showsNoise = listedRows(scene)
    .subarray(top, top + height)
    .some((row) => isRoutine(scene, row));
  const end =
    modes.length > 0
      ? [span(modes.join(', '), NOTICE)]
      : showsNoise && !state.prompt
        ? [span('Z', KEY), span(' hides noise', QUIET)]
        : [];
  return (
    <Heading
      width={eventsLayout(scene).listWidth}
      hotkey="0"
      name="EVENTS"
      isFocused={state.focus === 'events'}
      after={[span(count)]}
      end={end}
    />
  );
}

function describeFollowing(scene: Scene): string {
  const { state } = scene;
  if (state.cursor === AT_END) return 'following';
  if (state.pausedAt === undefined) return 'G follows';
  const matches = matchingRows(scene);
  return `paused, ${formatCount(matches.length - indexAtOrAfter(matches, state.pausedAt))} new`;
}

/** A step down changes two rows of the list. The others are kept, for as long as what they depend on stays the same. */
const keptRows = memoizeLast<unknown[], WeakMap<ShownEvent, Line>>(() => new WeakMap());

function drawRows(scene: Scene, width: number): Line[] {
  const { state, results, selection, glyphs } = scene;
  const listed = listedRows(scene);
  const matches = matchingRows(scene);
  const folds = foldsOf(scene);
  const window = eventList.window(scene);
  const kept = keptRows(
    width,
    state.sideways,
    state.showsRaw,
    state.showsContext,
    state.marks,
    state.pinned,
    selection.value,
    results.of(baselinePatternsJob).value,
    results.of(incidentsJob).value,
    folds,
    matches,
  );

  const drawRow = (index: number, isCursor: boolean): Line => {
    const row = listed[index]!;
    const edge = gutter(scene, isCursor, row);
    const text = drawEventRow(scene, row, width - 1, folds?.counts[index]);
    if (!state.showsContext || includesRow(matches, row)) {
      return [edge, ...(isRoutine(scene, row) ? text.map(dimUnlessMatch) : text)];
    }
    // Not every terminal can dim, so a row that is only context is also told by its gutter.
    return [edge.text === ' ' ? span(glyphs.separator, QUIET) : edge, span(plainText(text), QUIET)];
  };
  return visibleIndexes(window).map((index) => {
    if (index === window.index) {
      return state.focus === 'events'
        ? asCursor(scene, drawRow(index, true), width)
        : restyle(drawRow(index, true), HEADING);
    }
    const event = scene.eventAt(listed[index]!);
    if (!kept.has(event)) kept.set(event, drawRow(index, false));
    return kept.get(event)!;
  });
}

const dimUnlessMatch = (part: Span): Span => (part.style?.underline ? part : span(part.text, QUIET));

function whyEmpty({ state, store, load, selection, results }: Scene): string {
  if (selection.isPending || (selection.value?.endRow === 0 && store.count > 0)) return 'Searching.';
  if (store.count === 0)
    return load.error?.message ?? (load.state === 'done' ? 'This log is empty.' : 'Waiting for the first event.');
  const term = selection.value?.emptiedBy;
  const cause =
    term === undefined || term === state.query ? `No event matches ${state.query}.` : `No event is left after ${term}.`;
  if (state.prompt?.name === 'query') return `${cause}\nEsc goes back to the query as it was.`;
  const offers = (results.of(offersJob).current ?? [])
    .slice(0, 3)
    .map(({ label, count }) => (count ? `${label} (${formatCount(count)})` : label));
  return [
    cause,
    offers.length > 0 && `This log has ${offers.join(', ')}: / and Tab take them.`,
    !state.prompt &&
      `${state.undo.length > 0 ? 'u undoes the last change, ' : ''}U clears the filter, ${state.focus === 'events' ? '/ edits it' : 'Esc leaves the pane'}.`,
  ]
    .filter(Boolean)
    .join('\n');
}

export const eventsView: View = {
  name: 'events',
  selected: cursorRow,
  jobs: [foldJob, timelineJob, incidentsJob, hiddenCountJob, offersJob],
  Body: EventsBody,
  areas: [
    {
      title: 'In the event list',
      keys: [...LIST_KEYS, ...SHARED_KEYS],
      movable: eventList,
      hasEvent: true,
      waitsFor: foldJob,
      footer: (scene) => {
        const { state } = scene;
        if (state.showsContext) return ['n', 'enter', '[', 'm', 'x', '/'];
        const filtered = showsTopIncidents(scene) ? ['f', 's', 'tab'] : ['u', 'c', 'tab'];
        // Panes that are out of sight can be found only through the footer.
        const first = eventsLayout(scene).panesWidth === 0 ? ['/', 'enter', 'tab'] : ['/', 'enter'];
        return [
          ...new Set([
            ...first,
            ...filtered,
            'x',
            "'",
            'v',
            'Z',
            'd',
            'p',
            'a',
            'S',
            'O',
            'e',
            't',
            '*',
            ';',
            '[',
            'm',
            '\\',
            'z',
            'r',
          ]),
        ];
      },
    },
    {
      title: 'In a filter pane',
      isFocused: (scene) => focusedFacet(scene) !== undefined,
      keys: [...PANE_KEYS, ...SHARED_KEYS],
      movable: paneList,
      footer: () => ['space', 'enter', '!', '/', 'tab', '+', 'u', 'x'],
    },
    {
      title: 'In the timeline',
      isFocused: ({ state }) => state.focus === 'timeline',
      keys: [...TIMELINE_KEYS, ...SHARED_KEYS],
      movable: eventList,
      waitsFor: timelineJob,
      footer: () => ['h', 'space', 'enter', '-', '[', 'H', 'tab', 'u'],
    },
  ],
};
