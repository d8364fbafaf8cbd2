// Reads a name, and recognises it in any case with one comparison and no string.

import { EQUALS, firstLane, LANES, LOWER_CASE, lanesIn, lanesOf, repeated, SPACE } from '../ascii';
import { HASH_MULTIPLIER } from '../hash';

const SLOT_BITS: usize = 9;
export const NAME_SLOTS: usize = 1 << SLOT_BITS;
/** A slot is a name, padded with spaces, and then its value. A free slot is all zero. */
const SLOT_BYTES: usize = 2 * LANES;
/** After those come slots for the short names that were read lately: a name as it was spelt, and then its value. */
const RECENT_BITS: u64 = 8;
const RECENT_SLOT_BYTES: usize = 16;
export const NAME_TABLE_BYTES: i32 = i32(NAME_SLOTS * SLOT_BYTES + (RECENT_SLOT_BYTES << usize(RECENT_BITS)));
/** Every letter has this bit, and nothing that ends a name. */
const LETTER_BITS: u64 = (u64(0x40404040) << 32) | 0x40404040;
/** White space, `>` and `/`. */
const NAME_ENDS = memory.data<u8>([0x20, 0, 0, 0, 0, 0, 0, 0, 0, 0x09, 0x0a, 0, 0x0c, 0x0d, 0x3e, 0x2f], 16);
const LANE_NUMBERS = memory.data<u8>([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15], 16);
const SPELLING: usize = memory.data(i32(LANES), 16);

/** Of the name that was read last: its bits in the low half, and its number, up to NAME_SLOTS, above. 0 if it is unknown. */
export let valueOfName: u32 = 0;

/** The name's slot, or the free one where it belongs. */
function slotOf(table: usize, name: v128): usize {
  let index = usize((u64(i64x2.extract_lane(name, 0)) * HASH_MULTIPLIER) >> (64 - SLOT_BITS));
  let slot = table + index * SLOT_BYTES;
  while (v128.any_true(v128.xor(v128.load(slot), name)) && load<u8>(slot) !== 0) {
    index = (index + 1) & (NAME_SLOTS - 1);
    slot = table + index * SLOT_BYTES;
  }
  return slot;
}

/** The number of the name at `start` in `names`, which is added if it is new. */
export function numberOfName(table: usize, names: string, start: i32): u32 {
  v128.store(SPELLING, inline.always(repeated(SPACE)));
  for (let i = start; i < names.length && names.charCodeAt(i) !== SPACE; i++)
    store<u8>(SPELLING + i - start, names.charCodeAt(i));
  const slot = slotOf(table, v128.load(SPELLING));
  const number = u32((slot - table) / SLOT_BYTES) + 1;
  v128.store(slot, v128.load(SPELLING));
  store<u32>(slot + LANES, load<u32>(slot + LANES) | (number << 16));
  return number;
}

/** Adds `bits` to the value of each of the names, which are separated by spaces and shorter than LANES. */
export function defineNames(table: usize, names: string, bits: u32): void {
  for (let i = 0; i < names.length; i++) {
    if (i > 0 && names.charCodeAt(i - 1) !== SPACE) continue;
    const value = table + usize(numberOfName(table, names, i) - 1) * SLOT_BYTES + LANES;
    store<u32>(value, load<u32>(value) | bits);
  }
}

/**
 * Returns where the name ends. Its first byte may be anything. All that follows in a tag waits for the answer, and a
 * word of eight bytes gives it sooner than a vector does.
 */
export function readName(table: usize, start: usize, endsAtEquals: bool): usize {
  const word = load<u64>(start);
  const stops = (~word & LETTER_BITS) << 1;
  // The letters and the byte after them, filled up with ones so that no key is that of a free slot.
  const key = word | ~(stops ^ (stops - 1));
  const afterLetters = start + usize(ctz(stops) >> 3);
  const slot =
    table + NAME_SLOTS * SLOT_BYTES + usize((key * HASH_MULTIPLIER) >> (64 - RECENT_BITS)) * RECENT_SLOT_BYTES;
  if (load<u64>(slot) === key) {
    valueOfName = load<u32>(slot, 8);
    return afterLetters;
  }
  const end = inline.always(endOfName(start + 1, endsAtEquals));
  valueOfName = lookUpName(table, start, end - start);
  if (end === afterLetters && stops !== 0) {
    store<u64>(slot, key);
    store<u32>(slot, valueOfName, 8);
  }
  return end;
}

function endOfName(from: usize, endsAtEquals: bool): usize {
  let at = from;
  let length: usize;
  do {
    const bytes = v128.load(at);
    const ends = inline.always(lanesIn(bytes, NAME_ENDS));
    length = inline.always(firstLane(endsAtEquals ? v128.or(ends, inline.always(lanesOf(bytes, EQUALS))) : ends));
    at += length;
  } while (length === LANES);
  return at;
}

function lookUpName(table: usize, start: usize, length: usize): u32 {
  const bytes = v128.load(start);
  const capitals = i8x16.lt_u(i8x16.sub(bytes, inline.always(repeated(0x41))), inline.always(repeated(26)));
  const lowered = v128.or(bytes, v128.and(capitals, inline.always(repeated(LOWER_CASE))));
  const inName = i8x16.lt_s(v128.load(LANE_NUMBERS), inline.always(repeated(u8(min(length, LANES)))));
  return load<u32>(
    inline.always(slotOf(table, v128.bitselect(lowered, inline.always(repeated(SPACE)), inName))) + LANES,
  );
}
