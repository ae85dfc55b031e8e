import { FIND_WASM } from './find-wasm';
import type { Finder } from './finder';

/** The module's memory holds the needle, and then a window of the text. */
const MAX_NEEDLE_BYTES = 256;
const WINDOW_START = MAX_NEEDLE_BYTES;

/** WebAssembly can read only its own memory. A window this small is still in the CPU's nearest cache after its copy. */
export const WINDOW_BYTES = 16 * 1024;

interface Engine {
  readonly memory: Uint8Array;
  find(at: number, limit: number, length: number): number;
  needle?: Uint8Array;
}

declare const WebAssembly: {
  Module: new (code: Uint8Array) => object;
  Instance: new (module: object) => { exports: { memory: { buffer: ArrayBuffer }; find: Engine['find'] } };
};

/** Null where WebAssembly or its SIMD is missing, as under `--jitless`, or where its memory cannot be reserved. */
let shared: Engine | null | undefined;

function startEngine(): Engine | null {
  try {
    const { exports } = new WebAssembly.Instance(new WebAssembly.Module(Buffer.from(FIND_WASM, 'base64')));
    return { memory: new Uint8Array(exports.memory.buffer), find: exports.find };
  } catch {
    return null;
  }
}

export function simdFinder(text: string): Finder | undefined {
  if (shared === undefined) shared = startEngine();
  const engine = shared;
  if (!engine || text.length > MAX_NEEDLE_BYTES) return undefined;
  const { memory, find } = engine;
  const needle = Buffer.from(text.toLowerCase(), 'latin1');
  const { length } = needle;

  return (bytes, from, to, onHit) => {
    if (engine.needle !== needle) memory.set((engine.needle = needle));
    for (let position = from; position + length <= to;) {
      const end = Math.min(to, position + WINDOW_BYTES);
      memory.set(bytes.subarray(position, end), WINDOW_START);
      const shift = WINDOW_START - position;
      // A match that starts later than this does not fit, and is left to the next window.
      const limit = end - length + 1;
      while (position < limit) {
        const hit = find(position + shift, limit + shift, length);
        position = hit < 0 ? limit : onHit(hit - shift);
      }
    }
  };
}
