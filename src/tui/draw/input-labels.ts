import type { EventStore } from '../../store/event-store';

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
