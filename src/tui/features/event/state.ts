import type { Row } from '../../../model/rows';
import { span } from '../../../text/styled';
import { NOTICE } from '../../../text/styles';
import type { Movable, Scene, ShownEvent } from '../../scene';
import { changeTopScreen, topScreen } from '../../state';
import { scrollable, windowAt } from '../../widgets/list';
import { drawEventPage, type PageLine } from './page';

const DROPPED: PageLine[] = [{ label: [span('This event has been dropped to stay within the memory limit.', NOTICE)] }];

export function openRow({ state, store }: Scene): Row | undefined {
  const row = topScreen(state).row!;
  return row >= store.firstRow ? row : undefined;
}

/** A page can have thousands of lines, so it is kept for as long as nothing that it shows has changed. */
let kept: { readonly event: ShownEvent; readonly key: string; readonly page: PageLine[] } | undefined;

export function pageOf(scene: Scene): PageLine[] {
  const row = openRow(scene);
  if (row === undefined) return DROPPED;
  const { columns, state, selection } = scene;
  const event = scene.eventAt(row);
  // Traces that arrive later can have been in flight with this one.
  const key = [columns, state.showsRaw, event.isTrace && selection.value?.endRow, state.marks.get(row)].join();
  if (kept?.event !== event || kept.key !== key) kept = { event, key, page: drawEventPage(scene, row) };
  return kept.page;
}

/** The log's own text has nothing to choose, and just scrolls. */
export const hasCursor = (scene: Scene): boolean => pageOf(scene).some(({ isStart }) => isStart);

const textPage = scrollable((scene) => pageOf(scene).length);

export const eventPage: Movable = {
  window: (scene) => {
    if (!hasCursor(scene)) return textPage.window(scene);
    const page = pageOf(scene);
    const start = { index: page.findIndex(({ isStart }) => isStart), line: Infinity };
    return windowAt(topScreen(scene.state).position ?? start, page.length, scene.bodyHeight);
  },
  moveTo: (scene, target) => {
    const page = pageOf(scene);
    const step = target.index < eventPage.window(scene).index ? -1 : 1;
    let { index, line } = target;
    while (page[index]!.isSkipped && page[index + step]) [index, line] = [index + step, line + step];
    return changeTopScreen(scene.state, { position: { index, line } });
  },
};
