// A 32-bit checksum: xxHash32's round, on 32 lanes at once. It notices a file that has changed, not an attack.

const PRIME_1: i32 = 0x9e3779b1;
const PRIME_2: i32 = 0x85ebca77;
const ROTATION = 13;
/** Eight vectors, which is enough to hide the latency of a multiplication. */
const STRIPE_BYTES = 128;

function round(state: i32, word: i32): i32 {
  return rotl(state + word * PRIME_2, ROTATION) * PRIME_1;
}

function vectorRound(state: v128, words: v128): v128 {
  const sum = i32x4.add(state, i32x4.mul(words, i32x4.splat(PRIME_2)));
  const rotated = v128.or(i32x4.shl(sum, ROTATION), i32x4.shr_u(sum, 32 - ROTATION));
  return i32x4.mul(rotated, i32x4.splat(PRIME_1));
}

function fold(state: i32, lanes: v128): i32 {
  state = round(round(state, i32x4.extract_lane(lanes, 0)), i32x4.extract_lane(lanes, 1));
  return round(round(state, i32x4.extract_lane(lanes, 2)), i32x4.extract_lane(lanes, 3));
}

export function checksum(at: i32, length: i32): i32 {
  const end = at + length;
  const seed = i32x4.splat(PRIME_1);
  // prettier-ignore
  let a = seed, b = seed, c = seed, d = seed, e = seed, f = seed, g = seed, h = seed;
  for (; at + STRIPE_BYTES <= end; at += STRIPE_BYTES) {
    a = inline.always(vectorRound(a, v128.load(at, 0)));
    b = inline.always(vectorRound(b, v128.load(at, 16)));
    c = inline.always(vectorRound(c, v128.load(at, 32)));
    d = inline.always(vectorRound(d, v128.load(at, 48)));
    e = inline.always(vectorRound(e, v128.load(at, 64)));
    f = inline.always(vectorRound(f, v128.load(at, 80)));
    g = inline.always(vectorRound(g, v128.load(at, 96)));
    h = inline.always(vectorRound(h, v128.load(at, 112)));
  }
  let state = fold(fold(fold(fold(length, a), b), c), d);
  state = fold(fold(fold(fold(state, e), f), g), h);
  for (; at < end; at++) state = round(state, load<u8>(at));
  return state;
}
