import wasm from '#wasm/find';
import { isAscii } from 'node:buffer';
import { BLOCK_ROWS } from '../../store/block';
import { escapeRegex } from '../syntax/query';
import { emptyMask, intersection, nextClear, nextSet, setBit } from './mask';
import { COST, quickMatcher, type Matcher } from './matcher';

/** Scanning through a gap this short between candidates is cheaper than starting again after it. */
const SHORT_GAP_BYTES = 1024;

/**
 * Finds ASCII text that has no line break, in any letter case, without decoding anything. With `orEscape` it
 * also accepts every event in which an escape could hide the text, and may accept a few more.
 */
export function literalMatcher(text: string, orEscape = false): Matcher {
  const needle = text.toLowerCase();
  const find = simdFinder(needle, orEscape) ?? plainFinder(needle, orEscape);
  const matcher = quickMatcher(JSON.stringify([needle, orEscape]), COST.bytes, (block, candidates) => {
    const found = emptyMask();
    for (let next = nextSet(candidates, 0); next < BLOCK_ROWS;) {
      const { bytes: buffer, starts, end: last } = block.readText(next);
      // A Buffer's subarray is several times slower than a plain array's.
      const bytes = new Uint8Array(buffer.buffer, buffer.byteOffset, buffer.length);
      let index = next;
      let end: number;
      do {
        end = Math.min(nextClear(candidates, next), last);
        next = nextSet(candidates, end);
      } while (next < last && starts[next]! - starts[end]! < SHORT_GAP_BYTES);
      find(bytes, starts[index]!, starts[end]!, (offset) => {
        while (starts[index + 1]! <= offset) index++;
        setBit(found, index);
        return starts[++index]!;
      });
    }
    return intersection(found, candidates);
  });
  return orEscape ? matcher : { ...matcher, needle };
}

/** Rules out whole blocks for text in other alphabets. */
export function mayBeNonAscii(): Matcher {
  return quickMatcher('non-ASCII', COST.bytes, (block, candidates) => {
    for (let next = nextSet(candidates, 0); next < BLOCK_ROWS;) {
      const { bytes, end } = block.readText(next);
      if (!isAscii(bytes)) return candidates;
      next = nextSet(candidates, end);
    }
    return emptyMask();
  });
}

/**
 * Looks for one piece of ASCII text, in any letter case, between two offsets. `onHit` gets the offset of a match and
 * returns a later one to go on from.
 */
export type Finder = (bytes: Uint8Array, from: number, to: number, onHit: (offset: number) => number) => void;

/** For a Node without WebAssembly, and the reference that the fast finder is tested against. */
export function plainFinder(needle: string, orEscape = false): Finder {
  const regex = new RegExp(escapeRegex(needle) + (orEscape ? '|%[2-7]|\\\\u00' : ''), 'gi');
  return (bytes, from, to, onHit) => {
    const text = Buffer.from(bytes.buffer, bytes.byteOffset + from, to - from).toString('latin1');
    regex.lastIndex = 0;
    for (let hit; (hit = regex.exec(text));) regex.lastIndex = onHit(from + hit.index) - from;
  };
}

/** The module's memory holds the needles, and then a window of the text. */
const MAX_NEEDLE_BYTES = 256;
export const WINDOW_START = MAX_NEEDLE_BYTES;

/** WebAssembly can read only its own memory. A window this small is still in the CPU's nearest cache after its copy. */
export const WINDOW_BYTES = 16 * 1024;

/** The functions of find/assembly/index.ts. */
interface Engine {
  readonly memory: Uint8Array;
  find(at: number, limit: number, needle: number, length: number): number;
  findOrEscape: Engine['find'];
  hashValue(at: number, end: number, needle: number, length: number, stop: number, seed: number): number;
  needles?: Uint8Array;
}

/** Null where WebAssembly or its SIMD is missing, as under `--jitless`, or where its memory cannot be reserved. */
let shared: Engine | null | undefined;

function startEngine(): Engine | null {
  try {
    const instance = new WebAssembly.Instance(new WebAssembly.Module(wasm));
    const exports = instance.exports as Omit<Engine, 'memory'> & { memory: WebAssembly.Memory };
    return { ...exports, memory: new Uint8Array(exports.memory.buffer) };
  } catch {
    return null;
  }
}

/** The engine with these bytes at address 0, until it is next asked for. */
export function engineWith(needles: Uint8Array): Engine | null {
  if (shared === undefined) shared = startEngine();
  if (shared && shared.needles !== needles) shared.memory.set((shared.needles = needles));
  return shared;
}

export function simdFinder(text: string, orEscape = false): Finder | undefined {
  const needle = Buffer.from(text.toLowerCase(), 'latin1');
  const { length } = needle;
  if (length > MAX_NEEDLE_BYTES || !engineWith(needle)) return undefined;

  return (bytes, from, to, onHit) => {
    const engine = engineWith(needle)!;
    const find = orEscape ? engine.findOrEscape : engine.find;
    for (let position = from; position + length <= to;) {
      const end = Math.min(to, position + WINDOW_BYTES);
      engine.memory.set(bytes.subarray(position, end), WINDOW_START);
      const shift = WINDOW_START - position;
      // A match that starts later than this does not fit, and is left to the next window.
      const limit = end - length + 1;
      while (position < limit) {
        const hit = find(position + shift, limit + shift, 0, length);
        position = hit < 0 ? limit : onHit(hit - shift);
      }
    }
  };
}
