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
