// Tables that decode the Huffman codes of deflate (RFC 1951, section 3.2.2).

// An entry has the length of its code in the lowest byte, then the number of extra bits, two flags, and a value.
export const LITERAL: u32 = 1 << 15;
export const END_OF_BLOCK: u32 = 1 << 14;
/** For a symbol that must not occur. No match is this long or reaches this far back. */
const INVALID: u32 = u32(0xffff) << 16;
export const MOST_SYMBOLS: u32 = 288;
const LONGEST_CODE: u32 = 15;

/** Codes of up to this length take one look-up. Where a longer one starts, the table has 0. */
const TABLE_BITS: u32 = 11;
// After the table come the number of codes of each length, and the entries in the order of their codes.
const COUNTS: usize = 4 << TABLE_BITS;
const ENTRIES: usize = COUNTS + 4 * (LONGEST_CODE + 1);
const CODE_BYTES: i32 = i32(ENTRIES + 4 * MOST_SYMBOLS);

export const TOKEN_CODE: usize = memory.data(CODE_BYTES, 4);
export const DISTANCE_CODE: usize = memory.data(CODE_BYTES, 4);
/** The code in which a block gives the lengths of the other two. */
export const LENGTH_CODE: usize = memory.data(CODE_BYTES, 4);

/** Section 3.2.5. */
function meaningOf(code: usize, symbol: u32): u32 {
  if (code === DISTANCE_CODE) {
    const extraBits = max<u32>(symbol >> 1, 1) - 1;
    return symbol >= 30 ? INVALID : ((((symbol - 2 * extraBits) << extraBits) + 1) << 16) | (extraBits << 8);
  }
  if (symbol <= 256) return symbol === 256 ? END_OF_BLOCK : (symbol << 16) | LITERAL;
  if (symbol >= 285) return symbol === 285 ? 258 << 16 : INVALID;
  const extraBits = max<u32>((symbol - 257) >> 2, 1) - 1;
  return ((((symbol - 257 - 4 * extraBits) << extraBits) + 3) << 16) | (extraBits << 8);
}

/** Returns false unless the lengths, a byte for each symbol, make a complete code. */
export function buildCode(code: usize, lengths: usize, symbols: u32): bool {
  let nextEntry = code + ENTRIES;
  // The next code, with its first bit as bit 14, and the same with its first bit lowest.
  let used: u32 = 0;
  let reversed: u32 = 0;
  store<u64>(code, 0);
  for (let length: u32 = 1; length <= LONGEST_CODE; length++) {
    const firstEntry = nextEntry;
    // The table for codes of one more bit is the last one twice.
    if (length > 1 && length <= TABLE_BITS) memory.copy(code + (2 << length), code, 2 << length);
    for (let symbol: u32 = 0; symbol < symbols; symbol++) {
      if (u32(load<u8>(lengths + symbol)) !== length) continue;
      used += 1 << (LONGEST_CODE - length);
      if (used > 1 << LONGEST_CODE) return false;
      const entry = meaningOf(code, symbol) | length;
      store<u32>(nextEntry, entry);
      nextEntry += 4;
      if (length <= TABLE_BITS) store<u32>(code + 4 * reversed, entry);
      const lastZero: u32 = 1 << (31 - clz(reversed ^ ((1 << length) - 1)));
      reversed = (reversed & (lastZero - 1)) | lastZero;
    }
    store<u32>(code + COUNTS + 4 * length, (nextEntry - firstEntry) / 4);
  }
  return used === 1 << LONGEST_CODE;
}

function longEntry(code: usize, bits: u32): u32 {
  let rank: u32 = 0;
  let entries = code + ENTRIES;
  let length: u32 = 0;
  while (true) {
    rank = 2 * rank + ((bits >> length++) & 1);
    const count = load<u32>(code + COUNTS + 4 * length);
    if (rank < count) return load<u32>(entries + 4 * rank);
    rank -= count;
    entries += 4 * count;
  }
}

/** The entry of the code that `bits` start with. */
export function entryOf(code: usize, bits: u64): u32 {
  const entry = load<u32>(code + 4 * (u32(bits) & ((1 << TABLE_BITS) - 1)));
  return entry !== 0 ? entry : inline.always(longEntry(code, u32(bits)));
}
