import type { ByteString } from '../model/byte-string';

/** Narrows a registry to the entries that a line's first byte allows, so that a line is tried against two or three. */
export function byFirstByte<Entry extends { readonly lead: RegExp }>(
  entries: readonly Entry[],
): (line: ByteString) => readonly Entry[] {
  const table = new Array<readonly Entry[] | undefined>(256).fill(undefined);
  return (line) => {
    if (line === '') return [];
    return (table[line.charCodeAt(0)] ??= entries.filter(({ lead }) => lead.test(line[0]!)));
  };
}
