import type { ReactElement } from 'react';
import { indexAtOrAfter, type Row, type Rows } from '../../model/rows';
import { formatDuration } from '../../text/duration';
import { toOneLine } from '../../text/escape';
import { formatCount } from '../../text/numbers';
import { lineWidth, span, type Line } from '../../text/styled';
import { Block } from '../components/block';
import { drawEventPage, type PageLine } from '../draw/event-page';
import { gutter } from '../draw/event-row';
import { asCursor, highlight } from '../draw/lines';
import { sourceLocation } from '../draw/preview';
import { HEADING, KEY, NOTICE, QUIET } from '../draw/styles';
import { jumpKey, jumpKeys, type JumpTrack } from '../keys/jumps';
import type { Movable } from '../keys/movement';
import type { Scene } from '../scene';
import { visibleIndexes, windowAt } from '../state/list-position';
import type { Screen } from '../state/state';
import { changeTopScreen, openEvent, topScreen } from '../state/transitions';
import { scrollable } from './text-view';
import type { View } from './view';

const DROPPED: PageLine[] = [{ label: [span('This event has been dropped to stay within the memory limit.', NOTICE)] }];

function openRow({ state, store }: Scene): Row | undefined {
  const row = topScreen(state).row!;
  return store.has(row) ? row : undefined;
}

/** A page can have thousands of lines, so it is kept for as long as nothing that it shows has changed. */
const pages = new WeakMap<object, { readonly key: string; readonly page: PageLine[] }>();

function pageOf(scene: Scene): PageLine[] {
  const row = openRow(scene);
  if (row === undefined) return DROPPED;
  const { store, columns, state, results } = scene;
  // Traces that arrive later can have been in flight with this one.
  const rowsInSight = store.traits(row).isTrace && results.selection.value?.endRow;
  const key = [row, columns, state.showsRaw, store.timeRevision, rowsInSight].join();
  if (pages.get(store)?.key !== key) pages.set(store, { key, page: drawEventPage(scene, row) });
  return pages.get(store)!.page;
}

/** Only a trace has anything to choose. Other pages just scroll. */
const hasCursor = (scene: Scene): boolean => pageOf(scene).some(({ isStart }) => isStart);

const textPage = scrollable((scene) => pageOf(scene).length);

const tracePage: Movable = {
  window: (scene) => {
    const page = pageOf(scene);
    const start = { index: page.findIndex(({ isStart }) => isStart), line: Infinity };
    return windowAt(topScreen(scene.state).position ?? start, page.length, scene.bodyHeight);
  },
  moveTo: (scene, target) => {
    const page = pageOf(scene);
    const step = target.index < tracePage.window(scene).index ? -1 : 1;
    let { index, line } = target;
    while (page[index]!.isSkipped && page[index + step]) [index, line] = [index + step, line + step];
    return changeTopScreen(scene.state, { position: { index, line } });
  },
};

const movable: Movable = {
  window: (scene) => (hasCursor(scene) ? tracePage : textPage).window(scene),
  moveTo: (scene, position) => (hasCursor(scene) ? tracePage : textPage).moveTo(scene, position),
};

const traceAtCursor = (scene: Scene): Row | undefined => pageOf(scene)[movable.window(scene).index]?.opens;

const parentScreen = ({ state }: Scene): Screen => state.screens.findLast(({ view }) => view !== 'event')!;

/** Jumps go through the list that the event was opened from, and take that list's cursor along. */
const track: JumpTrack = {
  rows: (scene): Rows =>
    (parentScreen(scene).view === 'slowest' && scene.results.slowest.value) || scene.results.listed(scene.state),
  index: (scene) => {
    const rows = track.rows(scene);
    const row = topScreen(scene.state).row!;
    if (parentScreen(scene).view === 'slowest') return rows.indexOf(row);
    const index = indexAtOrAfter(rows, row);
    return rows[index] === row ? index : index - 0.5;
  },
  land: (scene, index) => {
    const row = track.rows(scene)[index]!;
    const parent = parentScreen(scene);
    const below = scene.state.screens
      .slice(0, -1)
      .map((screen) =>
        screen === parent && parent.view === 'slowest' ? { ...screen, position: { index, line: Infinity } } : screen,
      );
    return { screens: [...below, { view: 'event', row }], cursor: row };
  },
};

function title(scene: Scene): Line {
  const { selected, results, state, glyphs } = scene;
  if (selected === undefined) return [span('event', HEADING)];
  const event = scene.events.get(selected);
  const { trace, durationMs, severity } = event;
  const modes = [
    ...(state.marks.has(selected) ? [span(`  ${glyphs.mark} marked`, KEY)] : []),
    ...(state.showsRaw ? [span('  raw', NOTICE)] : []),
  ];
  if (!trace) return [span(`${severity}  ${sourceLocation(event)}`, HEADING), ...modes];
  const slowest = results.slowest.current;
  const rank = slowest ? slowest.indexOf(selected) + 1 : 0;
  return [
    span(toOneLine(`Trace[${trace.id}]  ${trace.operation}  ${formatDuration(durationMs ?? trace.totalMs)}`), HEADING),
    span(
      rank === 0 ? '' : `  ${rank === 1 ? 'slowest' : `#${formatCount(rank)}`} of ${formatCount(slowest!.length)}`,
      QUIET,
    ),
    ...modes,
  ];
}

function EventBody({ scene }: { readonly scene: Scene }): ReactElement {
  const page = pageOf(scene);
  const window = movable.window(scene);
  const cursor = hasCursor(scene) ? window.index : -1;
  const first = cursor < 0 ? window.index : window.top;
  const lines = visibleIndexes({ count: page.length, height: scene.bodyHeight, top: first, index: first }).map(
    (index) => {
      const { label, bar = [], opens } = page[index]!;
      const line = [gutter(scene, index === cursor, opens), ...highlight(scene, label)];
      return [...(index === cursor ? asCursor(scene, line, lineWidth(line)) : line), ...bar];
    },
  );
  return <Block scene={scene} height={scene.bodyHeight} lines={lines} />;
}

export const eventView: View = {
  name: 'event',
  title,
  selected: openRow,
  Body: EventBody,
  areas: [
    {
      title: 'In an open event or trace',
      movable,
      hasEvent: true,
      keys: [
        {
          keys: ['enter'],
          hint: 'open',
          description: 'Open the trace under the cursor',
          whyNot: (scene) =>
            traceAtCursor(scene) === undefined ? 'Enter opens one of the other traces in flight.' : undefined,
          run: (scene) => openEvent(scene.state, traceAtCursor(scene)!),
        },
        { ...jumpKey(track, 'n', 'event', () => true), hint: 'next' },
        ...jumpKeys(track, { t: 'trace' }),
      ],
      footer: (scene) => ['enter', hasCursor(scene) ? 't' : 'n', '*', 'r', 'x', '[', 'm'],
    },
  ],
};
