import { Box } from 'ink';
import type { ReactElement } from 'react';
import { includesRow, indexAtOrAfter } from '../../../model/rows';
import { hasTerm } from '../../../query/edit';
import { toOneLine } from '../../../text/escape';
import { formatCount, listChoices } from '../../../text/numbers';
import { plainText, restyle, span, type Line, type Span } from '../../../text/styled';
import { HEADING, KEY, NOTICE, QUIET } from '../../../text/styles';
import { hasEnded } from '../../../workspace/load';
import { isLive, matchingRows, type Scene, type View } from '../../scene';
import { AT_END, topScreen } from '../../state';
import { Lines } from '../../widgets/components';
import { visibleIndexes } from '../../widgets/list';
import { drawPreview } from '../../widgets/preview';
import { asCursor, gutter, paneName, rule, wrapText } from '../../widgets/text';
import { bannerLines } from '../incidents/banner';
import { incidentsJob, isRoutine, showsBanner } from '../incidents/state';
import { bootsJob } from '../runs/state';
import { HIDE_CONFIGURED, HIDE_NOISE, offersJob, searchState, suggestionsOf } from '../search/state';
import { LIST_KEYS, SHARED_KEYS } from './keys';
import { eventsLayout, linesAt } from './layout';
import { PANE_KEYS } from './panes/keys';
import { focusedFacet, paneList } from './panes/state';
import { describeCursorValue, FilterPanes } from './panes/view';
import { foldJob, foldsRepeats, listedRows } from './rows';
import { cursorRow, eventList, hiddenCountJob } from './state';
import { TIMELINE_KEYS } from './timeline/keys';
import { timelineJob } from './timeline/state';
import { drawTimeline } from './timeline/view';

function drawBody(scene: Scene): ReactElement {
  const { timelineHeight, bannerHeight, middleHeight, previewHeight, panesWidth, listWidth } = eventsLayout(scene);
  const divider = Array<Line>(middleHeight).fill([span(scene.glyphs.vertical, QUIET)]);
  return (
    <>
      <Lines width={scene.columns} height={bannerHeight} lines={bannerLines(scene)} />
      <Lines width={scene.columns} height={timelineHeight} lines={drawTimeline(scene, timelineHeight)} />
      <Box height={middleHeight} flexShrink={0}>
        {panesWidth > 0 && <FilterPanes scene={scene} width={panesWidth} />}
        {panesWidth > 0 && listWidth > 0 && <Lines width={1} lines={divider} />}
        {listWidth > 0 && <Lines width={listWidth} height={middleHeight} lines={drawList(scene)} />}
      </Box>
      <Lines
        width={scene.columns}
        height={previewHeight}
        lines={drawPreview(scene, scene.selected, previewHeight, describeCursorValue(scene))}
      />
    </>
  );
}

function drawList(scene: Scene): Line[] {
  const { listWidth, listHeight, hasHeading } = eventsLayout(scene);
  const rows = drawRows(scene, listWidth, listHeight);
  const lines = rows.length > 0 ? rows : wrapText(whyEmpty(scene), listWidth, {}, 1);
  return hasHeading ? [drawHeading(scene), ...lines] : lines;
}

function drawHeading(scene: Scene): Line {
  const { state, store, selection } = scene;
  const isPartial = selection.isPending || selection.value?.endRow !== store.endRow;
  const count = ` ${formatCount(matchingRows(scene).length)}${isPartial ? '+' : ''} of ${formatCount(store.count)}`;
  const hidden = scene.results.of(hiddenCountJob).current;
  const modes = [
    hidden !== undefined &&
      (hidden > 0 || hasTerm(state.query, HIDE_NOISE)) &&
      `${formatCount(hidden)} ${hasTerm(state.query, HIDE_CONFIGURED) ? '' : 'routine '}hidden`,
    isLive(scene.load) && describeFollowing(scene),
    foldsRepeats(state) && !state.showsContext && 'folded',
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
        ? [span('Z', KEY), span(': hide noise', QUIET)]
        : [];
  const name = [...paneName('0', 'EVENTS', state.focus === 'events'), span(count)];
  return rule(scene, name, end, eventsLayout(scene).listWidth);
}

function describeFollowing(scene: Scene): string {
  const { state } = scene;
  if (state.cursor === AT_END) return 'following';
  if (state.pausedAt === undefined) return 'G follows';
  const matches = matchingRows(scene);
  return `paused, ${formatCount(matches.length - indexAtOrAfter(matches, state.pausedAt))} new`;
}

function drawRows(scene: Scene, width: number, height: number): Line[] {
  const { state, glyphs } = scene;
  const listed = listedRows(scene);
  const matches = matchingRows(scene);
  const window = eventList.window(scene);
  const drawRow = (index: number, isCursor: boolean): Line[] => {
    const row = listed[index]!;
    return linesAt(scene, index, width, height).map((text, at) => {
      const edge = at === 0 ? gutter(scene, isCursor, row) : span(' ');
      if (!state.showsContext || includesRow(matches, row)) {
        return [edge, ...(isRoutine(scene, row) ? text.map(dimUnlessMatch) : text)];
      }
      // Not every terminal can dim, so a row that is only context is also told by its gutter.
      return [edge.text === ' ' ? span(glyphs.separator, QUIET) : edge, span(plainText(text), QUIET)];
    });
  };
  // The start of one more wrapped event fills the last rows.
  return visibleIndexes({ ...window, height: window.height + Number(state.wrapsLines ?? 0) }).flatMap((index) => {
    if (index !== window.index) return drawRow(index, false);
    // A bar of several rows would be hard to read, and costly to send.
    return drawRow(index, true).map((line, at) =>
      at > 0 ? line : state.focus === 'events' ? asCursor(scene, line, width) : restyle(line, HEADING),
    );
  });
}

const dimUnlessMatch = (part: Span): Span => (part.style?.underline ? part : span(part.text, QUIET));

function whyEmpty(scene: Scene): string {
  const { state, store, load, selection, results } = scene;
  if (selection.isPending || (selection.value?.endRow === 0 && store.count > 0)) return 'Searching.';
  if (store.count === 0)
    return load.error?.message ?? (load.state === 'done' ? 'This log is empty.' : 'Waiting for the first event.');
  if (state.query === '') return 'Waiting for the first event.';
  const term = selection.value?.emptiedBy;
  const end = hasEnded(load) && !selection.isBehind ? '.' : ' so far.';
  const cause =
    term === undefined || term === state.query
      ? `No event matches ${state.query}${end}`
      : `Adding ${term} leaves no event${end}`;
  if (state.prompt?.name === 'query') {
    const [first] = suggestionsOf(scene);
    return `${cause}\n${first?.count && !searchState.get(state).choice ? `Tab searches for ${first.text} instead.` : 'Esc goes back to the query as it was.'}`;
  }
  const offers = (results.of(offersJob).current ?? [])
    .slice(0, 3)
    .map(({ label, count }) => (count ? `${label} (${formatCount(count)})` : label));
  return [
    cause,
    offers.length > 0 && `To try ${listChoices(offers)}, press / and then Tab.`,
    !state.prompt &&
      `${state.undo.length > 0 ? 'u undoes the last change, ' : ''}U clears the filter, ${state.focus === 'events' ? '/ edits it' : 'Esc leaves the pane'}.`,
  ]
    .filter(Boolean)
    .join('\n');
}

export const eventsView: View = {
  name: 'events',
  selected: cursorRow,
  title: ({ state }) => {
    const { title } = topScreen(state);
    return title && state.query.includes(title.query) ? [span(toOneLine(title.text), HEADING)] : undefined;
  },
  jobs: [foldJob, timelineJob, bootsJob, incidentsJob, hiddenCountJob, offersJob],
  draw: drawBody,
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
        const modes = [state.showsOnlyEvents && '=', foldsRepeats(state) && 'z', state.wrapsLines && '$'];
        // Panes that are out of sight can be found only through the footer.
        const panes = !state.showsOnlyEvents && eventsLayout(scene).panesWidth === 0 && 'tab';
        const next = showsBanner(scene) ? ['f', 's', 'tab', 'x', '$'] : ['$', 'x', 'u', 'c', 'tab'];
        const keys = ['/', 'enter', panes, ...modes, ...next, ..."'=vZdpaSOet*;[m\\zr"];
        return [...new Set(keys.filter((key) => typeof key === 'string'))];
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
