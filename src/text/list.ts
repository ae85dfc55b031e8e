import { formatCount } from './numbers';

/** `leases, pods and 3 more`. Only the items that are shown are described. */
export function listFirst<Item>(
  items: readonly Item[],
  most: number,
  describe: (item: Item) => string = String,
): string {
  const rest = items.length - most;
  return (
    items
      .slice(0, most)
      .map((item) => describe(item))
      .join(', ') + (rest > 0 ? ` and ${formatCount(rest)} more` : '')
  );
}

/** `a, b or c`. */
export function listChoices(choices: readonly string[]): string {
  return choices.length > 1 ? `${choices.slice(0, -1).join(', ')} or ${choices.at(-1)}` : choices.join('');
}
