import { escapeRegex } from '../quoting';

/**
 * Looks for one piece of ASCII text, in any letter case, between two offsets. `onHit` gets the offset of a match and
 * returns a later one to go on from.
 */
export type Finder = (bytes: Uint8Array, from: number, to: number, onHit: (offset: number) => number) => void;

/** For a Node without WebAssembly, and the reference that the fast finder is tested against. */
export function plainFinder(needle: string): Finder {
  const regex = new RegExp(escapeRegex(needle), 'gi');
  return (bytes, from, to, onHit) => {
    const text = Buffer.from(bytes.buffer, bytes.byteOffset + from, to - from).toString('latin1');
    regex.lastIndex = 0;
    while (regex.test(text)) regex.lastIndex = onHit(from + regex.lastIndex - needle.length) - from;
  };
}
