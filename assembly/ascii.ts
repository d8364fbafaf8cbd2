export const LINE_FEED: u8 = 0x0a;
export const CARRIAGE_RETURN: u8 = 0x0d;
export const SPACE: u8 = 0x20;
export const BANG: u8 = 0x21;
export const DOUBLE_QUOTE: u8 = 0x22;
export const HASH: u8 = 0x23;
export const DOLLAR: u8 = 0x24;
export const AMPERSAND: u8 = 0x26;
export const SINGLE_QUOTE: u8 = 0x27;
export const SLASH: u8 = 0x2f;
export const COLON: u8 = 0x3a;
export const SEMICOLON: u8 = 0x3b;
export const LESS_THAN: u8 = 0x3c;
export const EQUALS: u8 = 0x3d;
export const GREATER_THAN: u8 = 0x3e;
export const QUESTION_MARK: u8 = 0x3f;
export const OPENING_BRACKET: u8 = 0x5b;
export const BACKSLASH: u8 = 0x5c;
export const CLOSING_BRACKET: u8 = 0x5d;
/** The bit that makes a letter lower case. */
export const LOWER_CASE: u8 = 0x20;

const CONTROL_SPACES: u32 = (1 << 0x09) | (1 << 0x0a) | (1 << 0x0c) | (1 << 0x0d);

/** The bytes in a vector. */
export const LANES: usize = 16;
const REPEATED: usize = memory.data(256 * i32(LANES), 16);
for (let byte: usize = 0; byte < 256; byte++) v128.store(REPEATED + LANES * byte, i8x16.splat(i8(byte)));

/** Tab, line feed, form feed, carriage return or space. */
export function isSpace(byte: u32): bool {
  return byte === SPACE || (byte < SPACE && ((CONTROL_SPACES >> byte) & 1) !== 0);
}

export function isLetter(byte: u32): bool {
  return (byte | LOWER_CASE) - 0x61 < 26;
}

export function isDigit(byte: u32): bool {
  return byte - 0x30 < 10;
}

export function isWordByte(byte: u32): bool {
  return isLetter(byte) || isDigit(byte) || byte >= 0x80;
}

/** Whether the bytes at `at` spell `word`, which is in lower case. Letters match in either case. */
export function spells(at: usize, word: string): bool {
  for (let i = 0; i < word.length; i++) {
    const byte: u32 = load<u8>(at + i);
    if (i32(isLetter(byte) ? byte | LOWER_CASE : byte) !== word.charCodeAt(i)) return false;
  }
  return true;
}

// Functions that take vectors must always be inlined, or the compiler warns that they could be called from outside.

/** V8 builds a constant vector anew at each use, in five instructions. To load one takes one. */
export function repeated(byte: u8): v128 {
  return v128.load(REPEATED + LANES * usize(byte));
}

export function lanesOf(bytes: v128, byte: u8): v128 {
  return i8x16.eq(bytes, inline.always(repeated(byte)));
}

/** The lanes that hold a member of the vector at `set`, which has each member in the lane of its low four bits. */
export function lanesIn(bytes: v128, set: usize): v128 {
  return i8x16.eq(bytes, i8x16.swizzle(v128.load(set), v128.and(bytes, inline.always(repeated(0x0f)))));
}

/** The number of the first lane that is set, or LANES. */
export function firstLane(lanes: v128): usize {
  return ctz(i8x16.bitmask(lanes) | (1 << i32(LANES)));
}

/** The first place of `byte` from `from` on, or `end`. */
export function find(byte: u8, from: usize, end: usize): usize {
  for (let at = from; at < end; at += LANES) {
    const matches = i8x16.bitmask(inline.always(lanesOf(v128.load(at), byte)));
    if (matches !== 0) return min(at + usize(ctz(matches)), end);
  }
  return end;
}
