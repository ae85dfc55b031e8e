/** Counts by name. The empty name stands for "unknown" and is not counted. */
export class Tally {
  private readonly counts = new Map<string, number>();

  add(name: string, count = 1): void {
    if (name !== '' && count > 0) this.counts.set(name, (this.counts.get(name) ?? 0) + count);
  }

  /** Largest first, then by name. */
  ranked(): [name: string, count: number][] {
    return [...this.counts].sort(([a, countA], [b, countB]) => countB - countA || (a < b ? -1 : 1));
  }
}

export function tallyOf<Item>(
  items: readonly Item[],
  nameOf: (item: Item) => string | undefined,
): [name: string, count: number][] {
  const tally = new Tally();
  for (const item of items) tally.add(nameOf(item) ?? '');
  return tally.ranked();
}

export function groupBy<Item>(items: readonly Item[], keyOf: (item: Item) => string): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}
