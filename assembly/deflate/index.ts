// Deflate (RFC 1951) in one pass: one earlier position is tried for each match, and the codes are given beforehand.
// src/formats/warc/deflate.ts works the codes out from the counts that are kept here.
import { HASH_MULTIPLIER } from '../hash';
import { LANES, LEAD_BYTES } from './checksum';

export { checksum } from './checksum';

const HASH_BITS: u32 = 14;
const WINDOW_BYTES: usize = 32_768;
const MIN_MATCH: usize = 4;
const MAX_MATCH: usize = 258;
/** A token is a literal's value, or this plus a match's length. On its own it ends the block. */
const MATCH_TOKENS: usize = 256;
const LAST_BLOCK: u8 = 1;
const STORED_HEADER_BITS: u64 = 3;
/** A length of 0, and its complement. */
const EMPTY_LENGTHS: u32 = 0xffff0000;

// A word is its bits shifted left by 5, with their number in the lowest 5. Each table holds 32-bit entries.
export const TOKEN_WORDS: usize = memory.data(4 * 515, 4);
export const TOKEN_COUNTS: usize = memory.data(4 * 515, 4);
export const DISTANCE_WORDS: usize = memory.data(4 * 30, 4);
export const DISTANCE_COUNTS: usize = memory.data(4 * 30, 4);
export const HEADER_WORDS: usize = memory.data(4 * 512, 4);
/** The low 16 bits of the latest position, by hash. Never cleared: a stale entry is a candidate that does not match. */
const POSITIONS: usize = memory.data(2 << HASH_BITS, 2);

// The bits that do not yet fill a byte, and where they go. As locals they would push others out of the registers.
let bits: u64 = 0;
let bitCount: u64 = 0;
let out: usize = 0;

/** The rest of the memory is the caller's. */
export function firstFreeByte(): usize {
  return (__heap_base + LEAD_BYTES + LANES - 1) & ~(LANES - 1);
}

function countedWord(words: usize, counts: usize, index: usize): u64 {
  store<u32>(counts + 4 * index, load<u32>(counts + 4 * index) + 1);
  return load<u32>(words + 4 * index);
}

function tokenWord(token: usize): u64 {
  return countedWord(TOKEN_WORDS, TOKEN_COUNTS, token);
}

/** The distance's word with its extra bits (section 3.2.5). */
function distanceWord(distance: usize): u64 {
  const excess = u32(distance) - 1;
  const extraBits = 30 - clz(excess | 2);
  const word = countedWord(DISTANCE_WORDS, DISTANCE_COUNTS, 2 * extraBits + (excess >> extraBits));
  return word + extraBits + (u64(excess & ((1 << extraBits) - 1)) << (5 + (word & 31)));
}

/** Hashing six bytes finds fewer and longer matches than four would. */
function slotOf(at: usize): usize {
  return POSITIONS + 2 * usize(((load<u64>(at) << 16) * HASH_MULTIPLIER) >> (64 - HASH_BITS));
}

function remember(at: usize): void {
  store<u16>(inline.always(slotOf(at)), u16(at));
}

/** A bit for each of the 16 bytes that are the same. */
function sameLanes(at: usize, from: usize): i32 {
  return i8x16.bitmask(i8x16.eq(v128.load(at), v128.load(from)));
}

/** Most matches end within two words, which answer sooner than a vector. It may read two vectors past `most`. */
function matchLength(at: usize, from: usize, most: usize): usize {
  const near = load<u64>(at, MIN_MATCH) ^ load<u64>(from, MIN_MATCH);
  const far = load<u64>(at, MIN_MATCH + 8) ^ load<u64>(from, MIN_MATCH + 8);
  const sameBits = select<u64>(ctz(near), 64 + ctz(far), near !== 0);
  let length = MIN_MATCH + usize(sameBits >> 3);
  if ((near | far) !== 0) return min(length, most);
  do {
    const first = inline.always(sameLanes(at + length, from + length));
    const second = inline.always(sameLanes(at + length + LANES, from + length + LANES));
    const different = ~(first | (second << i32(LANES)));
    length += ctz(different);
    if (different !== 0) break;
  } while (length < most);
  return min(length, most);
}

/** At most 7 bits are left over, and the words are no longer than a length's 20 and a distance's 28. */
function put(first: u64, second: u64 = 0): void {
  const middle = bitCount + (first & 31);
  const all = bits | ((first >> 5) << bitCount) | ((second >> 5) << middle);
  const count = middle + (second & 31);
  store<u64>(out, all);
  out += usize(count >> 3);
  bits = all >> (count & 56);
  bitCount = count & 7;
}

/**
 * Returns where it stopped, which is too near the end for a match. Each turn writes a match or two literals, since the
 * processor's wrong guesses between the two are most of the cost.
 */
function putTokens(start: usize, end: usize): usize {
  let at = start;
  while (at + MIN_MATCH <= end) {
    const slot = inline.always(slotOf(at));
    const distance = ((at - 1 - usize(load<u16>(slot))) & (WINDOW_BYTES - 1)) + 1;
    store<u16>(slot, u16(at));
    remember(at + 1);
    // The input comes after POSITIONS, so a whole window before it can be read.
    if (load<u32>(at - distance) === load<u32>(at) && at - distance >= start) {
      const length = inline.always(matchLength(at, at - distance, min(MAX_MATCH, end - at)));
      remember(at + 2);
      at += length;
      remember(at - 2);
      remember(at - 1);
      inline.always(put(tokenWord(MATCH_TOKENS + length), inline.always(distanceWord(distance))));
    } else {
      inline.always(put(tokenWord(load<u8>(at)), tokenWord(load<u8>(at, 1))));
      at += 2;
    }
  }
  return at;
}

/** Writes the bytes from `start` to `end` as one block at `output`, and returns where that ends. */
export function deflate(start: usize, end: usize, output: usize, headerWords: usize, isLast: bool): usize {
  bits = 0;
  bitCount = 0;
  out = output;
  for (let i: usize = 0; i < headerWords; i++) inline.always(put(load<u32>(HEADER_WORDS + 4 * i)));
  for (let at = putTokens(start, end); at < end; at++) put(tokenWord(load<u8>(at)));
  put(tokenWord(MATCH_TOKENS));
  if (isLast) return bitCount > 0 ? out + 1 : out;
  store<u8>(output, load<u8>(output) & ~LAST_BLOCK);
  // An empty stored block lets the next block start on a whole byte (section 3.2.4).
  store<u64>(out, bits);
  out += usize((bitCount + STORED_HEADER_BITS + 7) >> 3);
  store<u32>(out, EMPTY_LENGTHS);
  return out + 4;
}
