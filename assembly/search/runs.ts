// Finds the runs of word characters in a UTF-16 text.
import { LANES, repeated } from '../ascii';
import { foldUnspaced, isWordUnit } from './host';
import { allocate, Region } from './region';

export const RUN_BYTES: usize = 8;
const BLOCK_UNITS: usize = 64;
const UNKNOWN: u8 = 0;
/** The lowest bit of a class says whether it is part of a word. */
const KNOWN: u8 = 2;
const UNSPACED: u8 = 4;

export const text = new Region(2 << 20);
/** Where each run starts and ends, in units. */
export const runs = new Region(2 << 20);

const classes = allocate(1 << 16);
const letters = allocate(2 << 16);
/** The bits of all the classes in the latest text. */
let classesSeen: u8 = 0;
/** For the low four bits of an ASCII character, a bit for each value of the high ones that makes it part of a word. */
const ASCII_ROWS: usize = memory.data(16, 16);
const ROW_BITS: usize = memory.data<u8>([1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0], 16);
const FIRST_WIDE: usize = memory.data<u16>([128, 128, 128, 128, 128, 128, 128, 128], 16);
for (let unit: u32 = 0; unit < 128; unit++) {
  const row = ASCII_ROWS + (unit & 15);
  if (isWordUnit(unit)) store<u8>(row, load<u8>(row) | (1 << u8(unit >> 4)));
}

export function textRoom(bytes: usize): usize {
  return text.reserve(bytes);
}

export function hasUnspaced(): bool {
  return (classesSeen & UNSPACED) !== 0;
}

/** As `foldUnspaced`, for a unit of the text. */
export function foldedLetter(unit: u32): u32 {
  return load<u16>(letters + 2 * unit);
}

function classify(unit: u32): void {
  const letter = foldUnspaced(unit);
  store<u16>(letters + 2 * unit, letter);
  store<u8>(classes + unit, KNOWN | u8(isWordUnit(unit)) | (letter === 0 ? 0 : UNSPACED));
}

function wideBit(unit: u32): u32 {
  if (load<u8>(classes + unit) === UNKNOWN) classify(unit);
  classesSeen |= load<u8>(classes + unit);
  return load<u8>(classes + unit) & 1;
}

/** A bit for each of 16 units that is part of a word. */
function wordBits(at: usize): u64 {
  const limit = v128.load(FIRST_WIDE);
  const bytes = i8x16.narrow_i16x8_u(i16x8.min_u(v128.load(at), limit), i16x8.min_u(v128.load(at, 16), limit));
  const lowBits = inline.always(repeated(15));
  const rows = i8x16.swizzle(v128.load(ASCII_ROWS), v128.and(bytes, lowBits));
  const row = i8x16.swizzle(v128.load(ROW_BITS), v128.and(i16x8.shr_u(bytes, 4), lowBits));
  let bits: u32 = i8x16.bitmask(i8x16.eq(v128.and(rows, row), i8x16.splat(0))) ^ 0xffff;
  for (let wide = i8x16.bitmask(bytes); wide !== 0; wide &= wide - 1)
    bits |= inline.always(wideBit(load<u16>(at + 2 * ctz(wide)))) << ctz(wide);
  return bits;
}

export function findRuns(units: usize): void {
  // The zeros end the last run.
  memory.fill(text.start + 2 * units, 0, 2 * BLOCK_UNITS);
  runs.length = 0;
  classesSeen = 0;
  let carry: u64 = 0;
  for (let first: usize = 0; first <= units; first += BLOCK_UNITS) {
    const block = text.start + 2 * first;
    let bits: u64 = 0;
    for (let unit: usize = 0; unit < BLOCK_UNITS; unit += LANES)
      bits |= inline.always(wordBits(block + 2 * unit)) << u64(unit);
    let edges = bits ^ ((bits << 1) | carry);
    carry = bits >> 63;
    let to = runs.extend(4 * usize(popcnt(edges)));
    // Writing too many costs less than a wrong guess of their number.
    do {
      for (const end = to + 32; to < end; to += 8) {
        store<u32>(to, first + usize(ctz(edges)));
        edges &= edges - 1;
        store<u32>(to, first + usize(ctz(edges)), 4);
        edges &= edges - 1;
      }
    } while (edges !== 0);
  }
}
