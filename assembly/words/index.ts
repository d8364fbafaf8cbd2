// Hashes a text with one space between its words, and notes whether it may show a time.
import { COLON, isDigit, isLetter, LANES, LOWER_CASE, SPACE } from '../ascii';
import { mix } from '../hash';

/** Comes before the two bytes of a unit that does not fit into one. */
const WIDE: u32 = 0xff;
/** The digits of a Unix time. */
const EPOCH_DIGITS: usize = 10;
const DIGEST_BYTES: usize = 32;
const C: u32 = 0x63;
const E: u32 = 0x65;
const I: u32 = 0x69;
const M: u32 = 0x6d;
const S: u32 = 0x73;

/** Of the text that was packed last. */
export let mayHaveClock = false;

/** The rest of the memory is the caller's. */
export function firstFreeByte(): usize {
  return (__heap_base + 2 * LANES) & ~(LANES - 1);
}

function unitAt(at: usize, index: usize): u32 {
  return load<u16>(at + 2 * index);
}

/** Whether the digit at `at` comes before minutes or a unit of time, or begins a Unix time. */
function beginsClock(at: usize): bool {
  if (unitAt(at, 1) === COLON) return isDigit(unitAt(at, 2));
  let digits: usize = 1;
  while (digits < EPOCH_DIGITS && isDigit(unitAt(at, digits))) digits++;
  return digits === EPOCH_DIGITS || beginsUnitOfTime(at + (unitAt(at, 1) === SPACE ? 4 : 2));
}

/** As s, seconds, ms, milliseconds and minutes do. */
function beginsUnitOfTime(at: usize): bool {
  const second = unitAt(at, 1) | LOWER_CASE;
  if (unitAt(at, 0) === S) return !isLetter(second) || (second === E && (unitAt(at, 2) | LOWER_CASE) === C);
  return unitAt(at, 0) === M && (second === S || second === I);
}

/**
 * Reads UTF-16 from `start` to `end`, before which a space must stand and after which 18 units of zero. Writes up to
 * three bytes for each unit, and returns where they end.
 */
export function pack(start: usize, end: usize, output: usize): usize {
  let out = output;
  mayHaveClock = false;
  for (let at = start; at < end; ) {
    const spaces = i16x8.splat(SPACE);
    const units = i16x8.max_u(v128.load(at), spaces);
    const isRepeat = v128.and(i16x8.eq(units, spaces), i16x8.le_u(v128.load(at - 2), spaces));
    const isFigure = i16x8.lt_u(i16x8.sub(units, i16x8.splat(0x30)), i16x8.splat(10));
    const isWide = i16x8.ge_u(units, i16x8.splat(i16(WIDE)));
    for (let figures = i16x8.bitmask(isFigure); figures !== 0 && !mayHaveClock; figures &= figures - 1)
      mayHaveClock = beginsClock(at + 2 * ctz(figures));
    if (at + LANES <= end && !v128.any_true(v128.or(isRepeat, isWide))) {
      store<u64>(out, i64x2.extract_lane(i8x16.narrow_i16x8_u(units, units), 0));
      out += LANES / 2;
      at += LANES;
      continue;
    }
    for (const stop = min(at + LANES, end); at < stop; at += 2) {
      const unit = max<u32>(load<u16>(at), SPACE);
      if (unit === SPACE && load<u16>(at - 2) <= SPACE) continue;
      store<u32>(out, unit < WIDE ? unit : WIDE | (unit << 8));
      out += unit < WIDE ? 1 : 3;
    }
  }
  return out > output && load<u16>(end - 2) <= SPACE ? out - 1 : out;
}

/**
 * Turns the bytes from `start` to `end` into a digest of DIGEST_BYTES at `start`, in a third of SHA-1's time. It need
 * not withstand forgery, since a page that wants to pass for another can simply copy it.
 */
export function digest(start: usize, end: usize): void {
  memory.fill(end, 0, DIGEST_BYTES);
  let first = u64(end - start);
  let second = first;
  let third = first;
  let fourth = first;
  for (let at = start; at < end; at += DIGEST_BYTES) {
    first = inline.always(mix(first, load<u64>(at)));
    second = inline.always(mix(second, load<u64>(at, 8)));
    third = inline.always(mix(third, load<u64>(at, 16)));
    fourth = inline.always(mix(fourth, load<u64>(at, 24)));
  }
  store<u64>(start, first);
  store<u64>(start, second, 8);
  store<u64>(start, third, 16);
  store<u64>(start, fourth, 24);
}
