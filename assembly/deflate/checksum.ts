// CRC-32 (RFC 1952, section 8), mostly by exclusive-or of whole vectors. x^300 + x^155 + x^117 + x^89 + 1 is a multiple
// of its polynomial (Russell, "Chorba", 2024), and so is that in powers of x^8. So a byte can be taken out and added to
// four later ones, and the checksum stays the same. That leaves only the last bytes for a table.

export const LANES: usize = 16;
const POLYNOMIAL: u32 = 0xedb88320;
const FARTHEST: usize = 300;

/** Entry b of table n is the checksum's state after the byte b and n zeros. */
const TABLES: usize = memory.data(8 * 256 * 4, 4);
for (let byte: u32 = 0; byte < 256; byte++) {
  let state = byte;
  for (let table: u32 = 0; table < 8; table++) {
    for (let bit = 0; bit < 8; bit++) state = (state >> 1) ^ (state & 1 ? POLYNOMIAL : 0);
    store<u32>(TABLES + 4 * (256 * table + byte), state);
  }
}

/** The caller leaves this many zeros in front of the input. */
export const LEAD_BYTES: usize = FARTHEST;

function entry(table: usize, word: u64, place: u64): u32 {
  return load<u32>(TABLES + 4 * (256 * table + usize((word >> (8 * place)) & 0xff)));
}

function byTable(start: usize, end: usize, earlier: u32): u32 {
  let state = earlier;
  let at = start;
  for (; at + 8 <= end; at += 8) {
    const word = load<u64>(at) ^ state;
    state =
      entry(7, word, 0) ^
      entry(6, word, 1) ^
      entry(5, word, 2) ^
      entry(4, word, 3) ^
      entry(3, word, 4) ^
      entry(2, word, 5) ^
      entry(1, word, 6) ^
      entry(0, word, 7);
  }
  for (; at < end; at++) state = (state >> 8) ^ entry(0, state ^ load<u8>(at), 0);
  return state;
}

/** The vector at `at`, with what earlier bytes add to it. */
function withEarlier(at: usize): v128 {
  const first = at - FARTHEST;
  const far = v128.xor(v128.load(first), v128.load(first, 89));
  const near = v128.xor(v128.load(first, 117), v128.load(first, 155));
  return v128.xor(v128.xor(v128.load(at), far), near);
}

/** With room for a vector more. */
const REST: usize = memory.data(i32(FARTHEST + 2 * LANES), 16);

/** Carries `earlier` on over the bytes from `start` to `end`, and spoils them. */
export function checksum(start: usize, end: usize, earlier: u32): u32 {
  if (end - start < 2 * FARTHEST) return ~byTable(start, end, ~earlier);
  store<u32>(start, load<u32>(start) ^ ~earlier);
  let at = start;
  for (; at + LANES + FARTHEST <= end; at += LANES) v128.store(at, inline.always(withEarlier(at)));
  const restBytes = end - at;
  // These bytes stay where they are, so they add nothing to one another.
  for (let i: usize = 0; i < restBytes; i += LANES) {
    v128.store(REST + i, inline.always(withEarlier(at + i)));
    v128.store(at + i, i8x16.splat(0));
  }
  return ~byTable(REST, REST + restBytes, 0);
}
