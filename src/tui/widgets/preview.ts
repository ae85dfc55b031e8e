import { describeRequest } from '../../analysis/traces/traces';
import type { Row } from '../../model/rows';
import { formatDay } from '../../text/clock';
import { formatDuration } from '../../text/duration';
import { toOneLine } from '../../text/escape';
import { plainText, sliceLine, span, type Line } from '../../text/styled';
import { HEADING, KEY, QUIET, SEVERITY_STYLES } from '../../text/styles';
import { padEnd, textWidth, wrap } from '../../text/width';
import type { Scene, ShownEvent } from '../scene';
import { describeMessage } from './event-row';
import { spansDays } from './names';
import { highlight, rule, wrapText } from './text';
import { drawStep } from './waterfall';

/** How far into an event the preview looks for the match. */
const EXCERPT_SEARCH_LENGTH = 20_000;

export function sourceLocation({ source, line }: ShownEvent): string {
  return toOneLine(line ? `${source}:${line}` : source);
}

/** A rule, and under it as much of the event as fits. */
export function drawPreview(scene: Scene, row: Row | undefined, height: number): Line[] {
  if (height === 0) return [];
  if (row === undefined) return [rule(scene)];
  const event = scene.eventAt(row);
  const width = scene.columns - 1;
  const note = scene.state.marks.get(row);
  const room = height - (note ? 2 : 1);
  const lines = (
    event.isTrace || event.isRequest ? callLines(scene, event, width, room) : messageLines(event, width, room)
  )
    .slice(0, room)
    .map((line) => highlight(scene, line));
  const excerpt = showsMatch(lines, width) ? undefined : drawExcerpt(scene, event, width);
  if (excerpt) lines[Math.min(lines.length, room - 1)] = excerpt;
  const location = sourceLocation(event);
  return [
    rule(scene, drawDay(scene, event), location ? [span(location, QUIET)] : []),
    ...(note ? [[span(` ${scene.glyphs.mark} ${toOneLine(note)}`, KEY)]] : []),
    ...lines.map((line) => [span(' '), ...line]),
  ];
}

function drawDay({ store }: Scene, { time }: ShownEvent): Line {
  return time !== undefined && spansDays(store) ? [span(formatDay(time, store.zone), QUIET)] : [];
}

function callLines(scene: Scene, event: ShownEvent, width: number, room: number): Line[] {
  const { verb, target, client } = describeRequest(event);
  const { attribution, namespace, status, durationMs, uri } = event;
  const request = [
    span(toOneLine(`${verb} ${target}`), HEADING),
    span(toOneLine((namespace ? ` in ${namespace}` : '') + (client ? ` by ${client}` : ''))),
  ];
  if (attribution === undefined) {
    const outcome = [status || '', durationMs === undefined ? '' : `after ${formatDuration(durationMs)}`, uri ?? ''];
    return [
      request,
      ...wrapText(
        outcome
          .filter(Boolean)
          .join(' ')
          .slice(0, width * room),
        width,
      ),
    ];
  }
  const steps = room < 4 ? [] : attribution.bars.slice(0, room).map((bar) => drawStep(scene, attribution, bar, width));
  return [request, [span(toOneLine(attribution.verdict))], ...steps.map(({ label, bar }) => [...label, ...bar])];
}

function messageLines(event: ShownEvent, width: number, room: number): Line[] {
  const { message, fields, severity } = event;
  // With a line for each, the fields are easier to read than in a run.
  if (room > 2 && fields.size > 0 && fields.size < room && message.length < width && !message.includes('\n')) {
    const keyWidth = Math.max(...[...fields.keys()].map((key) => textWidth(toOneLine(key))));
    const rows = [...fields].map(([key, value]) => [
      span(`  ${padEnd(toOneLine(key), keyWidth)}  `, QUIET),
      span(toOneLine(value.slice(0, width * 2))),
    ]);
    return [[span(toOneLine(message), SEVERITY_STYLES[severity])], ...rows];
  }
  const line = describeMessage(event, width * room);
  const parts = wrap(plainText(line), width).slice(0, room);
  let end = 0;
  // The last line runs on, so that it ends in an ellipsis if there is more.
  return parts.map((part, index) => sliceLine(line, end, index === room - 1 ? Infinity : (end += textWidth(part))));
}

function showsMatch(lines: readonly Line[], width: number): boolean {
  return lines.some((line) => sliceLine(line, 0, width - 1).some(({ style }) => style?.underline));
}

/** Why the event is listed, when the reason lies in a part of it that is out of sight. */
function drawExcerpt(scene: Scene, event: ShownEvent, width: number): Line | undefined {
  if (scene.state.query === '') return undefined;
  const text = toOneLine(event.text.slice(0, EXCERPT_SEARCH_LENGTH).replace(/\n/g, ' '));
  const [first] = scene.selection.value?.highlights(text) ?? [];
  // After `*` every listed event has the id, and what else it says matters more.
  if (first === undefined || text.slice(...first) === event.auditId) return undefined;
  const from = Math.max(0, first[0] - Math.floor(width / 3));
  const excerpt = highlight(scene, [span(text.slice(from, from + width * 2))]);
  return [span(`match: ${from > 0 ? scene.glyphs.ellipsis : ''}`, QUIET), ...excerpt];
}
