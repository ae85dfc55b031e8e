import { describeRequest } from '../../analysis/traces/traces';
import type { Row } from '../../model/rows';
import { formatDay } from '../../text/clock';
import { formatDuration } from '../../text/duration';
import { toOneLine } from '../../text/escape';
import { lineWidth, plainText, sliceLine, span, type Line } from '../../text/styled';
import { HEADING, KEY, QUIET } from '../../text/styles';
import { textWidth, truncateMiddle, wrappedRanges } from '../../text/width';
import { keepEnd, wrapAfter } from '../../text/wrap';
import type { Scene, ShownEvent } from '../scene';
import { describeMessage } from './event-row';
import { inputLabels, spansDays } from './names';
import { drawEntry, highlight, rule, wrapText } from './text';
import { drawStep } from './waterfall';

/** How far into an event the preview looks for the match. */
const EXCERPT_SEARCH_LENGTH = 20_000;

export function sourceLocation({ source, line }: ShownEvent): string {
  return toOneLine(line ? `${source}:${line}` : source);
}

/** A rule with a `heading`, and under it as much of the event as fits. */
export function drawPreview(scene: Scene, row: Row | undefined, height: number, heading?: Line): Line[] {
  if (height === 0) return [];
  if (row === undefined) return [rule(scene, heading)];
  const event = scene.eventAt(row);
  const width = scene.columns - 1;
  const note = scene.state.marks.get(row);
  const room = height - (note ? 2 : 1);
  const lines = eventLines(scene, event, width, room).map((line) => highlight(scene, line));
  const excerpt = showsMatch(lines, width) ? undefined : drawExcerpt(scene, event, width);
  if (excerpt) lines[Math.min(lines.length, room - 1)] = excerpt;
  const location = sourceLocation(event);
  return [
    rule(scene, heading ?? drawOrigin(scene, event), location ? [span(location, QUIET)] : []),
    ...(note ? [[span(` ${scene.glyphs.mark} ${toOneLine(note)}`, KEY)]] : []),
    ...lines.map((line) => [span(' '), ...line]),
  ];
}

/** The height at which the preview shows all of the event, if that is less than `most`. */
export function previewHeightFor(scene: Scene, row: Row, most: number): number {
  const note = scene.state.marks.get(row);
  return eventLines(scene, scene.eventAt(row), scene.columns - 1, most).length + (note ? 2 : 1);
}

function eventLines(scene: Scene, event: ShownEvent, width: number, room: number): Line[] {
  return (event.isTrace || event.isRequest ? callLines : messageLines)(scene, event, width, room).slice(0, room);
}

/** The list has little room for the day and for the input's name. */
function drawOrigin({ store, columns, glyphs }: Scene, { time, input }: ShownEvent): Line {
  const facts = [
    time !== undefined && spansDays(store) && formatDay(time, store.zone),
    inputLabels(store).size > 1 && truncateMiddle(toOneLine(input), Math.floor(columns * 0.6), glyphs.ellipsis),
  ].filter(Boolean);
  return facts.length > 0 ? [span(facts.join('  '), QUIET)] : [];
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
  return [
    request,
    ...wrapText(attribution.verdict, room < 4 ? Infinity : width),
    ...steps.map(({ label, bar }) => [...label, ...bar]),
  ];
}

const isErrorKey = (key: string): boolean => /^err(or)?$/i.test(key);

/** The end of a longer message is more likely a dump than a cause. */
const LONGEST_ERROR = 2000;

function messageLines(scene: Scene, event: ShownEvent, width: number, room: number): Line[] {
  const { message, severity } = event;
  const table = room > 2 && event.fields.size < room ? fieldTable(scene, event, width, room) : undefined;
  if (table && table.length <= room) return table;
  // An error goes last, where it is kept.
  const fields = new Map([...event.fields].sort(([a], [b]) => Number(isErrorKey(a)) - Number(isErrorKey(b))));
  // The list has the severity's colour. Here the text is plain, which is easier to read at length.
  const line = describeMessage({ message, severity: 'info', fields }, Math.max(LONGEST_ERROR, width * room));
  const lines = wrapAfter([], sliceLine(line, 0, width * (room + 1)), width, 0);
  if (lines.length <= room || room < 1) return lines;
  const isError = (severity !== 'info' || [...fields.keys()].some(isErrorKey)) && !message.includes('\n');
  const shown = lines.slice(0, room - 1);
  const rest = sliceLine(line, wrappedRanges(plainText(line), width)[room - 1]![0]);
  // Otherwise the last line runs on, so that it ends in an ellipsis.
  if (!isError || lineWidth(line) > LONGEST_ERROR) return [...shown, rest];
  return [...shown, keepEnd(rest, width, scene.glyphs.ellipsis)];
}

/** With a line for each, the fields are easier to read than in a run. */
function fieldTable(scene: Scene, { message, fields }: ShownEvent, width: number, room: number): Line[] | undefined {
  const keyWidth = Math.max(...[...fields.keys()].map((key) => textWidth(toOneLine(key)))) + 3;
  if (fields.size === 0 || keyWidth + 1 > width / 2) return undefined;
  const startOf = (text: string): string => text.slice(0, width * (room + 1));
  const rows = [...fields].flatMap(([key, value]) =>
    drawEntry(scene, span(`  ${key}`, QUIET), keyWidth, startOf(value), width),
  );
  return [...wrapText(startOf(message), width), ...rows];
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
