// Gives links that lead to the same URL the same number. src/formats/url/link-numbers.ts lays the memory out.
// A link's key is an absolute address that the URL parser would read as it reads the link.
import {
  BACKSLASH,
  COLON,
  firstLane,
  HASH,
  LANES,
  lanesOf,
  QUESTION_MARK,
  repeated,
  SLASH,
  SPACE,
  spells,
} from '../ascii';
import { MAX_KEY_BYTES, NONE, nextKey, numberOfKey } from './key-table';

export { clear, isFull, nextKey, numberOfKey, tableEnd } from './key-table';

const PERCENT: u8 = 0x25;
const DOT: u8 = 0x2e;
const TWO: u8 = 0x32;
const DOT_SLASH: u16 = 0x2f2e;
const DOT_DOT_SLASH: u32 = 0x2f2e2e;

// The base URL, with the places just after the first and the last slash of its path.
let base: usize = 0;
let rootEnd: usize = 0;
let folderEnd: usize = 0;

/**
 * From `start` to `end` are a base URL, which may be empty, and the links, each followed by a NUL.
 * Writes a 32-bit number for each link, and returns how many it found.
 */
export function numberLinks(start: usize, end: usize, numbers: usize, most: i32): i32 {
  let count: i32 = 0;
  for (let at = readBase(start); at < end; count++) {
    if (count === most) return NONE;
    const plainEnd = endOfPlain(at);
    const next = load<u8>(plainEnd);
    store<i32>(numbers + 4 * usize(count), next === 0 || next === HASH ? numberOfLink(at, plainEnd) : NONE);
    at = afterNul(plainEnd);
  }
  return count;
}

function readBase(start: usize): usize {
  base = start;
  rootEnd = start;
  folderEnd = start;
  let slashes = 0;
  let at = start;
  for (let byte = load<u8>(at); byte !== 0 && byte !== QUESTION_MARK && byte !== HASH; byte = load<u8>(at)) {
    at++;
    if (byte !== SLASH) continue;
    if (++slashes === 3) rootEnd = at;
    folderEnd = at;
  }
  return afterNul(at);
}

function afterNul(from: usize): usize {
  let at = from;
  let length: usize;
  do {
    length = inline.always(firstLane(inline.always(lanesOf(v128.load(at), 0))));
    at += length;
  } while (length === LANES);
  return at + 1;
}

/** Stops at the fragment, and at what the parser may drop, read as a slash, or encode in the page's charset. */
function endOfPlain(from: usize): usize {
  let at = from;
  let length: usize;
  do {
    const bytes = v128.load(at);
    // As signed numbers, the bytes beyond ASCII are below the space too.
    const others = i8x16.le_s(bytes, inline.always(repeated(SPACE)));
    const marks = v128.or(inline.always(lanesOf(bytes, HASH)), inline.always(lanesOf(bytes, BACKSLASH)));
    length = inline.always(firstLane(v128.or(others, marks)));
    at += length;
  } while (length === LANES);
  return at;
}

function numberOfLink(start: usize, end: usize): i32 {
  const first = load<u8>(start);
  if (start === end || first === QUESTION_MARK) return NONE;
  if (hasScheme(start, end)) {
    return spells(start, 'http://') || spells(start, 'https://') ? numberOfJoined(base, start, end) : NONE;
  }
  if (rootEnd === base) return NONE;
  if (first === SLASH) return load<u8>(start + 1) === SLASH ? NONE : numberOfJoined(rootEnd, start + 1, end);
  let rest = load<u16>(start) === DOT_SLASH ? start + 2 : start;
  let prefixEnd = folderEnd;
  for (; (load<u32>(rest) & 0xffffff) === DOT_DOT_SLASH; rest += 3) {
    if (prefixEnd === rootEnd) continue;
    do prefixEnd--;
    while (load<u8>(prefixEnd - 1) !== SLASH);
  }
  return numberOfJoined(prefixEnd, rest, end);
}

/** Or something like one: a colon before any slash. */
function hasScheme(start: usize, end: usize): bool {
  for (let at = start; at < end; at++) {
    const byte = load<u8>(at);
    if (byte === COLON || byte === SLASH) return byte === COLON;
  }
  return false;
}

function numberOfJoined(prefixEnd: usize, start: usize, end: usize): i32 {
  const prefixBytes = prefixEnd - base;
  if (prefixBytes + (end - start) > MAX_KEY_BYTES) return NONE;
  const key = nextKey();
  copy(key, base, prefixBytes);
  copy(key + prefixBytes, start, end - start);
  const length = prefixBytes + (end - start);
  return mayHaveDotSegment(key, length) ? NONE : numberOfKey(length);
}

/** Node 20 does not always remove them from an absolute address, though it does from a relative one. */
function mayHaveDotSegment(key: usize, length: usize): bool {
  store<u16>(key + length, 0);
  for (let i: usize = 0; i < length; i += LANES) {
    const second = v128.load(key + i, 1);
    const escapes = v128.and(
      inline.always(lanesOf(second, PERCENT)),
      inline.always(lanesOf(v128.load(key + i, 2), TWO)),
    );
    const dots = v128.or(inline.always(lanesOf(second, DOT)), escapes);
    const first = inline.always(firstLane(v128.and(inline.always(lanesOf(v128.load(key + i), SLASH)), dots)));
    if (first < min(LANES, length - i)) return true;
  }
  return false;
}

/** By whole vectors, since `memory.copy` is a call out of the module. */
function copy(to: usize, from: usize, bytes: usize): void {
  for (let i: usize = 0; i < bytes; i += LANES) v128.store(to + i, v128.load(from + i));
}
