// Deflate (RFC 1951) in one pass: one earlier position is tried for each match, and the codes are given beforehand.
// src/warc/deflate.ts works the codes out from the counts that are kept here.

const HASH_BITS: u32 = 14;
const WINDOW_BYTES: usize = 32_768;
const MIN_MATCH: usize = 4;
const MAX_MATCH: usize = 258;
/** A token is a literal's value, or this plus a match's length. On its own it ends the block. */
const MATCH_TOKENS: usize = 256;

// A word is its bits shifted left by 5, with their number in the lowest 5. Each table holds 32-bit entries.
export const TOKEN_WORDS: usize = memory.data(4 * 515, 4);
export const TOKEN_COUNTS: usize = memory.data(4 * 515, 4);
export const DISTANCE_WORDS: usize = memory.data(4 * 30, 4);
export const DISTANCE_COUNTS: usize = memory.data(4 * 30, 4);
export const HEADER_WORDS: usize = memory.data(4 * 512, 4);
/** The low 16 bits of the latest position, by hash. Never cleared: a stale entry is a candidate that does not match. */
const POSITIONS: usize = memory.data(2 << HASH_BITS, 2);

/** The rest of the memory is the caller's. */
export function firstFreeByte(): usize {
  return __heap_base;
}

function countedWord(words: usize, counts: usize, index: usize): u32 {
  store<u32>(counts + 4 * index, load<u32>(counts + 4 * index) + 1);
  return load<u32>(words + 4 * index);
}

/** It may read up to 7 bytes past `most`. */
function matchLength(at: usize, from: usize, most: usize): usize {
  let length = MIN_MATCH;
  while (length < most) {
    const difference = load<u64>(at + length) ^ load<u64>(from + length);
    if (difference !== 0) return min(length + usize(ctz(difference) >> 3), most);
    length += 8;
  }
  return most;
}

/** The distance's word with its extra bits (section 3.2.5). It needs 64 bits. */
function distanceWord(distance: usize): u64 {
  const excess = u32(distance) - 1;
  const extraBits = 30 - clz(excess | 2);
  const word = inline.always(countedWord(DISTANCE_WORDS, DISTANCE_COUNTS, 2 * extraBits + (excess >> extraBits)));
  const extra = u64(excess & ((1 << extraBits) - 1));
  return u64(word + extraBits) | (extra << (5 + (word & 31)));
}

/** Writes the bytes from `start` to `end` as one stream at `output`, and returns where that ends. */
export function deflate(start: usize, end: usize, output: usize, headerWords: usize): usize {
  let bits: u64 = 0;
  let bitCount: u64 = 0;
  let out = output;
  let headerAt: usize = 0;
  for (let at = start; at <= end; ) {
    let word: u64;
    if (headerAt < headerWords) {
      word = load<u32>(HEADER_WORDS + 4 * headerAt++);
    } else {
      const four = load<u32>(at);
      // Hashing five bytes finds longer matches than four would.
      const slot = POSITIONS + 2 * usize(((load<u64>(at) << 24) * 0x9e3779b185) >> (64 - HASH_BITS));
      const distance = (at - usize(load<u16>(slot))) & 0xffff;
      store<u16>(slot, u16(at));
      const isNear = distance - 1 < min(WINDOW_BYTES, at - start);
      if (isNear && load<u32>(at - distance) === four && at + MIN_MATCH <= end) {
        const length = inline.always(matchLength(at, at - distance, min(MAX_MATCH, end - at)));
        const lengthWord = inline.always(countedWord(TOKEN_WORDS, TOKEN_COUNTS, MATCH_TOKENS + length));
        bits |= u64(lengthWord >> 5) << bitCount;
        bitCount += lengthWord & 31;
        word = inline.always(distanceWord(distance));
        at += length;
      } else {
        word = inline.always(countedWord(TOKEN_WORDS, TOKEN_COUNTS, at < end ? usize(four & 0xff) : MATCH_TOKENS));
        at++;
      }
    }
    // At most 7 bits left over, 20 of a length and 28 of a distance.
    bits |= (word >> 5) << bitCount;
    bitCount += word & 31;
    store<u64>(out, bits);
    out += usize(bitCount >> 3);
    bits >>= bitCount & 56;
    bitCount &= 7;
  }
  return bitCount > 0 ? out + 1 : out;
}
