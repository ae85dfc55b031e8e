import type { ReactElement } from 'react';
import { includesRow, indexAtOrAfter } from '../../model/rows';
import { formatCount } from '../../text/numbers';
import { plainText, restyle, span, type Line } from '../../text/styled';
import { drawEventRow, gutter } from '../draw/event-row';
import { asCursor, rule, wrapText } from '../draw/lines';
import { CURSOR, HEADING, KEY, NOTICE, QUIET } from '../draw/styles';
import { memoizeLast } from '../memoize';
import type { Scene } from '../scene';
import { visibleIndexes } from '../state/list-position';
import { AT_END } from '../state/state';
import { eventList, isLive } from '../views/event-cursor';
import { eventsLayout } from '../views/events-layout';
import type { ShownEvent } from '../work/event-cache';
import { Block } from './block';

export function EventList({ scene }: { readonly scene: Scene }): ReactElement {
  const { listWidth, listHeight, hasHeading } = eventsLayout(scene);
  const rows = drawRows(scene, listWidth);
  const body = rows.length > 0 ? rows : wrapText(whyEmpty(scene), listWidth, NOTICE, 1);
  const lines = hasHeading ? [drawHeading(scene, listWidth), ...body] : body;
  return <Block scene={scene} width={listWidth} height={listHeight + Number(hasHeading)} lines={lines} />;
}

function drawHeading(scene: Scene, width: number): Line {
  const { state, store, results } = scene;
  const isPartial = results.selection.isPending || results.selection.value?.endRow !== store.endRow;
  const matches = formatCount(results.matches(state).length) + (isPartial ? '+' : '');
  const modes = [
    isLive(scene.load) && describeFollowing(scene),
    state.foldsRepeats && !state.showsContext && 'folded',
    state.marks.size > 0 && `${state.marks.size} marked`,
    state.showsContext && 'context',
    state.showsRaw && 'raw',
    state.sideways > 0 && `column ${state.sideways + 1}`,
  ].filter(Boolean);
  const name = span('EVENTS', state.focus === 'events' ? { ...HEADING, ...CURSOR } : HEADING);
  const left = [span('0 ', KEY), name, span(` ${matches} of ${formatCount(store.count)}`)];
  return rule(scene, left, modes.length > 0 ? [span(modes.join(', '), NOTICE)] : [], width);
}

function describeFollowing({ state, results }: Scene): string {
  if (state.cursor === AT_END) return 'following';
  if (state.pausedAt === undefined) return 'G follows';
  const matches = results.matches(state);
  return `paused, ${formatCount(matches.length - indexAtOrAfter(matches, state.pausedAt))} new`;
}

/** A step down changes two rows of the list. The others are kept, for as long as what they depend on stays the same. */
const keptRows = memoizeLast<unknown[], WeakMap<ShownEvent, Line>>(() => new WeakMap());

function drawRows(scene: Scene, width: number): Line[] {
  const { state, results, glyphs } = scene;
  const listed = results.listed(state);
  const matches = results.matches(state);
  const folds = results.folds(state);
  const window = eventList.window(scene);
  const { selection, baselinePatterns } = results;
  const kept = keptRows(
    width,
    state.sideways,
    state.showsRaw,
    state.showsContext,
    state.marks,
    selection.value,
    baselinePatterns.value,
    folds,
    matches,
  );

  const drawRow = (index: number, isCursor: boolean): Line => {
    const row = listed[index]!;
    const edge = gutter(scene, isCursor, row);
    const text = drawEventRow(scene, row, width - 1, folds?.counts[index]);
    if (!state.showsContext || includesRow(matches, row)) return [edge, ...text];
    // Not every terminal can dim, so a row that is only context is also told by its gutter.
    return [edge.text === ' ' ? span(glyphs.separator, QUIET) : edge, span(plainText(text), QUIET)];
  };
  return visibleIndexes(window).map((index) => {
    if (index === window.index) {
      return state.focus === 'events'
        ? asCursor(scene, drawRow(index, true), width)
        : restyle(drawRow(index, true), HEADING);
    }
    const event = scene.events.get(listed[index]!);
    if (!kept.has(event)) kept.set(event, drawRow(index, false));
    return kept.get(event)!;
  });
}

function whyEmpty({ state, store, load, results }: Scene): string {
  const { selection } = results;
  if (selection.isPending || (selection.value?.endRow === 0 && store.count > 0)) return 'Searching.';
  if (store.count === 0)
    return load.error?.message ?? (load.state === 'done' ? 'This log is empty.' : 'Waiting for the first event.');
  const term = selection.value?.emptiedBy;
  const cause =
    term === undefined || term === state.query ? `No event matches ${state.query}.` : `No event is left after ${term}.`;
  return `${cause}\nu undoes the last change, U clears the filter, / edits it.`;
}
