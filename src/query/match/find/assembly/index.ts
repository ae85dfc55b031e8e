// Finds ASCII text in any letter case, 32 places at a time. match/text.ts drives it.
//
// The needle is at address 0, in lower case. Three of its bytes (first, middle, last) are compared with the text at
// every place, with bit 0x20 set on both sides. That bit is all that tells the cases of a letter apart, so no match is
// missed. It also confuses pairs such as [ and {, so each candidate is then checked exactly.

const CASE_BIT: u8 = 0x20;

function matches(at: i32, length: i32): bool {
  for (let index = 0; index < length; index++) {
    const byte = load<u8>(at + index);
    const isUpperCase = byte >= 0x41 && byte <= 0x5a;
    if ((isUpperCase ? byte | CASE_BIT : byte) != load<u8>(index)) return false;
  }
  return true;
}

function folded(at: i32): v128 {
  return v128.or(v128.load(at), i8x16.splat(CASE_BIT));
}

/** All ones in each of the 16 places from `at` where the three bytes agree. */
function candidatesAt(at: i32, length: i32, first: v128, middle: v128, last: v128): v128 {
  const ends = v128.and(i8x16.eq(first, folded(at)), i8x16.eq(last, folded(at + length - 1)));
  return v128.and(ends, i8x16.eq(middle, folded(at + (length >> 1))));
}

/** The first match that starts at or after `at` and before `limit`, or -1. It reads up to 32 bytes past the text. */
export function find(at: i32, limit: i32, length: i32): i32 {
  const first = i8x16.splat(load<u8>(0) | CASE_BIT);
  const middle = i8x16.splat(load<u8>(length >> 1) | CASE_BIT);
  const last = i8x16.splat(load<u8>(length - 1) | CASE_BIT);
  for (; at < limit; at += 32) {
    const low = inline.always(candidatesAt(at, length, first, middle, last));
    const high = inline.always(candidatesAt(at + 16, length, first, middle, last));
    if (!v128.any_true(v128.or(low, high))) continue;
    for (let places = i8x16.bitmask(low) | (i8x16.bitmask(high) << 16); places != 0; places &= places - 1) {
      const place = at + ctz(places);
      if (place >= limit) return -1;
      if (inline.always(matches(place, length))) return place;
    }
  }
  return -1;
}
