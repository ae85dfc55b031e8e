/** `1,234,567`. Written out, because the first use of `Intl` costs more than ten milliseconds of start-up. */
export function formatCount(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ',');
}

/** At most five cells: `99999`, `123k`, `4.5M`. */
export function formatShortCount(count: number): string {
  if (count < 100_000) return String(count);
  return count < 999_500 ? `${Math.round(count / 1000)}k` : `${(count / 1e6).toFixed(count < 99_950_000 ? 1 : 0)}M`;
}

export function formatBytes(bytes: number): string {
  if (bytes < 1000) return `${bytes} B`;
  const power = Math.min(4, Math.floor(Math.log10(bytes) / 3));
  return `${Number((bytes / 1000 ** power).toPrecision(3))} ${' kMGT'[power]}B`;
}

/** `1 event`, `1,200 events`. */
export function plural(count: number, one: string, many = `${one}s`): string {
  return `${formatCount(count)} ${count === 1 ? one : many}`;
}

/** `leases, pods and 3 more`. Only the items that are shown are described. */
export function listFirst<Item>(
  items: readonly Item[],
  most: number,
  describe: (item: Item) => string = String,
  separator = ', ',
): string {
  const rest = items.length - most;
  return (
    items
      .slice(0, most)
      .map((item) => describe(item))
      .join(separator) + (rest > 0 ? ` and ${formatCount(rest)} more` : '')
  );
}

/** `a, b or c`. */
export function listChoices(choices: readonly string[]): string {
  return choices.length > 1 ? `${choices.slice(0, -1).join(', ')} or ${choices.at(-1)}` : choices.join('');
}

const MOST_LISTED = 4;

/** `leases (7), pods (5) and 3 more`. */
export function listCounts(ranked: readonly (readonly [string, number])[], most = MOST_LISTED): string {
  return listNames(
    ranked.map(([name, count]) => `${name} (${formatCount(count)})`),
    most,
  );
}

export function listNames(names: readonly string[], most = MOST_LISTED): string {
  return listFirst(names, most, String, names.length === 2 ? ' and ' : ', ');
}

/** `once`, `12 times`. */
export function times(count: number): string {
  return count === 1 ? 'once' : count === 2 ? 'twice' : `${formatCount(count)} times`;
}
