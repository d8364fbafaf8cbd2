import { EQUALS, HASH, isDigit, isLetter, LOWER_CASE, SEMICOLON, SPACE } from '../ascii';
import { HASH_MULTIPLIER } from '../hash';
import { decodeByLibrary } from './host';

export const NO_BREAK_SPACE: u32 = 0xa0;
const RARE: u32 = 0;
const MOST_DIGITS: usize = 7;
const LETTER_X: u8 = 0x78;

/** A site uses the same few names on every page. A slot has a name, its character in UTF-8, and the length of that. */
const SLOT_BITS: u64 = 10;
const SLOT_BYTES: usize = 16;
const KNOWN_NAMES: usize = memory.data(i32(SLOT_BYTES << usize(SLOT_BITS)), 16);
const LONGEST_NAME: usize = 8;
const LONGEST_CHARACTER: usize = 4;

/** No reference grows by more than a fifth when it is decoded. */
export function mostDecodedBytes(bytes: usize): usize {
  return bytes + (bytes >> 2) + 8;
}

/** The end of what could be a character reference, given the place of its `&`. */
export function endOfReference(ampersand: usize, end: usize): usize {
  let at = ampersand + 1;
  if (at < end && load<u8>(at) === HASH) at++;
  while (at < end && (isLetter(load<u8>(at)) || isDigit(load<u8>(at)))) at++;
  // In an attribute, "=" decides whether a name without its semicolon counts.
  return at < end && (load<u8>(at) === SEMICOLON || load<u8>(at) === EQUALS) ? at + 1 : at;
}

/** Writes what the bytes from `&` to `endOfReference` stand for, and returns the number of bytes written. */
export function decodeReference(start: usize, end: usize, inAttribute: bool, output: usize): usize {
  const length = end - start;
  const last = load<u8>(end - 1);
  const isNumeric = load<u8>(start + 1) === HASH;
  // A lone "&", or the name of a parameter in a query.
  if (length === 1 || (inAttribute && last === EQUALS && !isNumeric)) {
    memory.copy(output, start, length);
    return length;
  }
  if (last !== SEMICOLON) return decodeByLibrary(start, length, inAttribute, output);
  const code = isNumeric ? numberedCode(start + 2, end - 1) : RARE;
  return code === RARE ? decodeName(start, length, inAttribute, output) : writeUtf8(code, output);
}

function decodeName(start: usize, length: usize, inAttribute: bool, output: usize): usize {
  const nameBytes = length - 2;
  if (nameBytes === 0 || nameBytes > LONGEST_NAME) return decodeByLibrary(start, length, inAttribute, output);
  const name = load<u64>(start + 1) << (8 * u64(LONGEST_NAME - nameBytes));
  const slot = KNOWN_NAMES + SLOT_BYTES * usize(((name ^ (name >> 32)) * HASH_MULTIPLIER) >> (64 - SLOT_BITS));
  if (load<u64>(slot) === name) {
    store<u32>(output, load<u32>(slot, 8));
    return load<u32>(slot, 12);
  }
  const written = decodeByLibrary(start, length, inAttribute, output);
  // What keeps its semicolon is no whole name, and may mean something else in an attribute.
  if (written <= LONGEST_CHARACTER && load<u8>(output + written - 1) !== SEMICOLON) {
    store<u64>(slot, name);
    store<u32>(slot, load<u32>(output), 8);
    store<u32>(slot, written, 12);
  }
  return written;
}

/** Control codes, surrogates and what lies beyond Unicode have rules of their own, and count as rare. */
function numberedCode(start: usize, end: usize): u32 {
  if (end - start > MOST_DIGITS) return RARE;
  const isHex = (load<u8>(start) | LOWER_CASE) === LETTER_X;
  const radix: u32 = isHex ? 16 : 10;
  let code: u32 = 0;
  for (let at = start + usize(isHex); at < end; at++) {
    const byte: u32 = load<u8>(at);
    const digit = isDigit(byte) ? byte - 0x30 : (byte | LOWER_CASE) - 0x61 + 10;
    if (digit >= radix) return RARE;
    code = code * radix + digit;
  }
  const isOrdinary =
    (code >= SPACE && code < 0x7f) || (code >= 0xa0 && code < 0xd800) || (code >= 0xe000 && code <= 0x10ffff);
  return isOrdinary ? code : RARE;
}

export function writeUtf8(code: u32, output: usize): usize {
  if (code < 0x80) {
    store<u8>(output, code);
    return 1;
  }
  const length: u32 = code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
  let rest = code;
  for (let i = length - 1; i > 0; i--) {
    store<u8>(output + i, 0x80 | (rest & 0x3f));
    rest >>= 6;
  }
  store<u8>(output, (0xf00 >> length) | rest);
  return length;
}
