import wasm from '#wasm/find';
import { BLOCK_ROWS } from '../../store/block';
import { checksumEngine, SPARE_ADDRESS } from '../../store/checksum';
import { escapeRegex } from '../syntax/query';
import { emptyMask, nextClear, nextSet, setBit } from './mask';
import { COST, quickMatcher, type Matcher } from './matcher';

/**
 * How to look for what an event must hold if it has a value once it is decoded. Escapes that could hide the text count as
 * hits, so the search may accept too much. At the value's `end`, a longer name is no hit.
 */
type ValuePart = 'inner' | 'end';

/** Finds ASCII text that has no line break, in any letter case, without decoding anything. */
export function literalMatcher(text: string, part?: ValuePart): Matcher {
  const lower = text.toLowerCase();
  const needle = needleOf(text);
  const regex = new RegExp(escapeRegex(text) + (part ? '|%[2-7]|\\\\u00' : ''), 'i');
  const matcher = quickMatcher(JSON.stringify([lower, part]), COST.bytes, (block, candidates) => {
    const found = emptyMask();
    for (let index = nextSet(candidates, 0); index < BLOCK_ROWS;) {
      const { bytes, starts, end } = block.readText(index);
      const engine = engineFor(bytes, needle);
      if (!engine) {
        // Text that WebAssembly cannot reach is tested an event at a time.
        if (regex.test(bytes.toString('latin1', starts[index], starts[index + 1]))) setBit(found, index);
        index = nextSet(candidates, index + 1);
        continue;
      }
      const find: Engine['findValue'] = part ? engine.findValue : engine.find;
      const base = bytes.byteOffset;
      const runEnd = Math.min(nextClear(candidates, index), end);
      const limit = base + starts[runEnd]! - text.length + 1;
      for (let hit; (hit = find(base + starts[index]!, limit, SPARE_ADDRESS, text.length, part === 'end')) >= 0;) {
        while (base + starts[index + 1]! <= hit) index++;
        setBit(found, index++);
      }
      index = nextSet(candidates, runEnd);
    }
    return found;
  });
  return part ? matcher : { ...matcher, needle: lower };
}

const MAX_NEEDLES_BYTES = 1024;

/** The functions of find/assembly/index.ts, which work on the store's text where it lies. */
interface Engine {
  readonly memory: Uint8Array;
  find(at: number, limit: number, needle: number, length: number): number;
  findValue(at: number, limit: number, needle: number, length: number, mustEnd: boolean): number;
  hashValue(at: number, end: number, needle: number, length: number, stop: number, seed: number): number;
  needles?: Uint8Array;
}

let shared: Engine | undefined;

/**
 * The engine, with the needles in place until it is next asked for. Undefined if the text is not in its memory: an event
 * of megabytes, or any text where WebAssembly cannot run.
 */
export function engineFor(text: Buffer, needles: Uint8Array): Engine | undefined {
  const { memory } = checksumEngine();
  if (text.buffer !== memory?.buffer || needles.length > MAX_NEEDLES_BYTES) return undefined;
  shared ??= {
    ...(new WebAssembly.Instance(new WebAssembly.Module(wasm), { env: { memory } }).exports as Engine),
    memory: new Uint8Array(memory.buffer),
  };
  if (shared.needles !== needles) shared.memory.set((shared.needles = needles), SPARE_ADDRESS);
  return shared;
}

/** The commonest in control-plane logs first. Any other byte is rarer than these. */
const BY_FREQUENCY = 'e"at silpo10rn=dfcu.2-4/b:3m5g_9867vhky,xw';

/** ASCII text as the engine takes it. */
export function needleOf(text: string): Buffer {
  const lower = text.toLowerCase();
  const rarity = (at: number): number => BY_FREQUENCY.indexOf(lower[at]!) >>> 0;
  const [first = 0, ...others] = Array.from(lower.slice(0, 256), (_, at) => at).sort((a, b) => rarity(b) - rarity(a));
  // Bytes near each other tend to occur together, as in `kube`.
  const second = others.find((at) => 2 * Math.abs(at - first) >= others.length) ?? first;
  return Buffer.from([...Buffer.from(lower, 'latin1'), first, second]);
}
