import type { EventStore } from '../../store/event-store';
import { isSameDay } from '../../text/clock';
import { toOneLine } from '../../text/escape';
import { padEnd, sliceCells, textWidth, truncate } from '../../text/width';
import type { Scene } from '../scene';

const known = new WeakMap<EventStore, { traitsSeen: number; labels: Map<string, string> }>();

/** Each input's name without the start and end that all share, since a narrow column would show nothing else. */
export function inputLabels(store: EventStore): ReadonlyMap<string, string> {
  const entry = known.get(store) ?? { traitsSeen: 0, labels: new Map<string, string>() };
  known.set(store, entry);
  const { labels } = entry;
  const before = labels.size;
  for (; entry.traitsSeen < store.allTraits.length; entry.traitsSeen++) {
    const { input, format } = store.allTraits[entry.traitsSeen]!;
    // The banner above a journal is all that its file has to its own name, and does not make it two inputs.
    if (format !== 'banner' && !labels.has(input)) labels.set(input, input);
  }
  if (labels.size === before || labels.size < 2) return labels;

  const names = [...labels.keys()];
  const shared = (ends: readonly string[], has: (name: string, end: string) => boolean): number =>
    ends.find((end) => names.every((name) => name.length > end.length && has(name, end)))?.length ?? 0;
  const cuts = [...names[0]!.matchAll(/[/_. -]/g)].map(({ index }) => index);
  const prefix = shared(cuts.map((cut) => names[0]!.slice(0, cut + 1)).reverse(), (name, start) =>
    name.startsWith(start),
  );
  const suffix = shared(
    cuts.map((cut) => names[0]!.slice(cut)),
    (name, end) => name.slice(prefix + 1).endsWith(end),
  );
  for (const name of names) labels.set(name, name.slice(prefix, name.length - suffix));
  return labels;
}

export function inputLabel(store: EventStore, input: string): string {
  return inputLabels(store).get(input) ?? input;
}

/** A name is told apart from this many of the others. */
const NAMES_COMPARED = 200;

/**
 * Cuts a name to `width` cells. Where it would then look like one of the `others`, the cut is in the part that they
 * share: `kube…scheduler` and `kube…apiserver`.
 */
export function shortenAmong(name: string, others: Iterable<string>, width: number, ellipsis: string): string {
  const text = toOneLine(name);
  if (textWidth(text) <= width) return text;
  let shared = 0;
  let compared = 0;
  for (const other of others) {
    if (++compared > NAMES_COMPARED) break;
    let length = 0;
    while (length < name.length && name[length] === other[length]) length++;
    if (other !== name) shared = Math.max(shared, length);
  }
  if (shared < width - 3) return truncate(text, width, ellipsis);
  const head = Math.floor(width / 4);
  const room = width - head - 1;
  const wordStart = name.slice(0, shared).search(/[^/_.@: -]*$/);
  const from = Math.min(Math.max(wordStart, shared + 3 - room), name.length - room);
  if (from <= head) return truncate(text, width, ellipsis);
  return sliceCells(text, 0, head) + ellipsis + truncate(toOneLine(name.slice(from)), room, ellipsis);
}

/** An input's name in exactly `width` cells. */
export function fitInput({ store, glyphs }: Pick<Scene, 'store' | 'glyphs'>, input: string, width: number): string {
  return padEnd(shortenAmong(inputLabel(store, input), inputLabels(store).values(), width, glyphs.ellipsis), width);
}

export function spansDays({ timeSpan, zone }: EventStore): boolean {
  return timeSpan !== undefined && !isSameDay(timeSpan.start, timeSpan.end, zone);
}
