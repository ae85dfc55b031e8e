import { fieldTerm } from '../../../query/edit';
import { formatDuration } from '../../../text/duration';
import { toOneLine } from '../../../text/escape';
import { formatCount } from '../../../text/numbers';
import { lineWidth, span, type Line } from '../../../text/styled';
import { HEADING, KEY, NOTICE, QUIET } from '../../../text/styles';
import type { Scene, View } from '../../scene';
import { visibleIndexes } from '../../widgets/list';
import { sourceLocation } from '../../widgets/preview';
import { asCursor, gutter, highlight } from '../../widgets/text';
import { foldJob } from '../events/rows';
import { slowestJob } from '../slowest/view';
import { PAGE_KEYS } from './keys';
import { eventPage, hasCursor, openRow, pageOf } from './state';

function title(scene: Scene): Line {
  const { selected, results, state, glyphs } = scene;
  if (selected === undefined) return [span('event', HEADING)];
  const event = scene.eventAt(selected);
  const { trace, durationMs, severity } = event;
  const modes = [
    ...(state.marks.has(selected) ? [span(`  ${glyphs.mark} marked`, KEY)] : []),
    ...(state.showsRaw ? [span('  raw', NOTICE)] : []),
  ];
  if (!trace) return [span(event.isRequest ? 'request' : `${severity}  ${sourceLocation(event)}`, HEADING), ...modes];
  const slowest = results.of(slowestJob).current;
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

function drawPage(scene: Scene): Line[] {
  const page = pageOf(scene);
  const window = eventPage.window(scene);
  const cursor = hasCursor(scene) ? window.index : -1;
  return visibleIndexes({ ...window, count: page.length }).map((index) => {
    const { label, bar = [], opens } = page[index]!;
    const line = [gutter(scene, index === cursor, opens), ...highlight(scene, label)];
    return [...(index === cursor ? asCursor(scene, line, lineWidth(line)) : line), ...bar];
  });
}

export const eventView: View = {
  name: 'event',
  title,
  selected: openRow,
  exportable: ({ selected, eventAt }) => {
    if (selected === undefined) return undefined;
    const { trace } = eventAt(selected);
    const query = trace?.id ? fieldTerm('trace', trace.id) : undefined;
    return {
      description: trace ? 'this trace' : 'this event',
      fileName: 'slice.log',
      rows: Uint32Array.of(selected),
      query,
    };
  },
  jobs: [foldJob, slowestJob],
  draw: drawPage,
  areas: [
    {
      title: 'In an open event',
      movable: eventPage,
      hasEvent: true,
      keys: PAGE_KEYS,
      footer: ({ store, selected }) => [
        'enter',
        '!',
        '+',
        selected !== undefined && store.traits(selected).isTrace ? 't' : 'n',
        '*',
        'r',
        'x',
        'O',
        ';',
        '[',
        'm',
      ],
    },
  ],
};
