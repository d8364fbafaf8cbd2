import {
  AMPERSAND,
  DOUBLE_QUOTE,
  EQUALS,
  GREATER_THAN,
  HASH,
  isDigit,
  isLetter,
  LESS_THAN,
  LOWER_CASE,
  SEMICOLON,
  SPACE,
} from '../ascii';
import { decodeRareReference } from './host';

export const NO_BREAK_SPACE: u32 = 0xa0;
const COPYRIGHT_SIGN: u32 = 0xa9;
const RARE: u32 = 0;
const MOST_DIGITS: usize = 7;
const LETTER_X: u8 = 0x78;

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
  let code = RARE;
  if (last === SEMICOLON) code = isNumeric ? numberedCode(start + 2, end - 1) : namedCode(start + 1, end - 1);
  return code === RARE ? decodeRareReference(start, length, inAttribute, output) : writeUtf8(code, output);
}

/** Most names on real pages are one of six. */
function namedCode(start: usize, end: usize): u32 {
  if (end - start > 4) return RARE;
  let name: u32 = 0;
  for (let at = start; at < end; at++) name = (name << 8) | load<u8>(at);
  if (name === 0x6c74) return LESS_THAN; // lt
  if (name === 0x6774) return GREATER_THAN; // gt
  if (name === 0x6e627370) return NO_BREAK_SPACE; // nbsp
  if (name === 0x616d70) return AMPERSAND; // amp
  if (name === 0x636f7079) return COPYRIGHT_SIGN; // copy
  return name === 0x71756f74 ? DOUBLE_QUOTE : RARE; // quot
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
