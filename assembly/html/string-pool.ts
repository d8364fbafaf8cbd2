// Gathers the short strings of a page, each after a NUL, so that they are decoded in one call. A call for each costs
// more than scanning its tag does.

import {
  AMPERSAND,
  CARRIAGE_RETURN,
  COLON,
  firstLane,
  LANES,
  LINE_FEED,
  lanesOf,
  repeated,
  SPACE,
  spells,
} from '../ascii';
import { Output } from './arena';
import { decodeReference, endOfReference, mostDecodedBytes, writeUtf8 } from './character-references';

/** A string's number in the pool. */
export type Pooled = u32;
export const EMPTY: Pooled = 0;

const REPLACEMENT_CHARACTER: u32 = 0xfffd;
const SCRIPT_SCHEME = 'javascript';

export const bytes = Output.at(memory.data(offsetof<Output>(), 4));
/** Whether the value added last has `javascript:` in it. */
export let lastHadScriptScheme = false;
/** The offset of the value added last. */
export let lastStart: usize = 0;
let count: u32 = 0;

export function begin(capacity: usize): void {
  bytes.begin(capacity);
  count = 0;
}

/** Adds an attribute value as a browser reads it: references decoded, line ends made LF, NUL replaced. */
export function addValue(start: usize, end: usize): Pooled {
  lastHadScriptScheme = false;
  if (start !== end) bytes.appendByte(0);
  lastStart = bytes.length;
  let at = start;
  while (at < end) {
    const chunk = v128.load(at);
    const marks = v128.or(inline.always(lanesOf(chunk, AMPERSAND)), inline.always(lanesOf(chunk, COLON)));
    const specials = v128.or(
      marks,
      v128.or(inline.always(lanesOf(chunk, 0)), inline.always(lanesOf(chunk, CARRIAGE_RETURN))),
    );
    const length = min(inline.always(firstLane(specials)), end - at);
    v128.store(bytes.reserve(LANES), chunk);
    bytes.length += length;
    at += length;
    if (length < LANES && at < end) at = addSpecial(at, end);
  }
  return start === end ? EMPTY : ++count;
}

/** Takes back the value added last. */
export function remove(value: Pooled): void {
  if (value === EMPTY) return;
  bytes.length = lastStart - 1;
  count--;
}

/** Adds a stretch of collapsed text as one trimmed line, cut between characters if it is too long. */
export function addLine(from: usize, to: usize, maxBytes: usize): Pooled {
  // The text may have been cut since `from` was noted.
  let start = min(from, to);
  while (start < to && (load<u8>(start) <= SPACE || (load<u8>(start) & 0xc0) === 0x80)) start++;
  let end = start + min(to - start, maxBytes);
  while (end > start && end < to && (load<u8>(end) & 0xc0) === 0x80) end--;
  if (end > start && load<u8>(end - 1) <= SPACE) end--;
  if (end === start) return EMPTY;
  bytes.appendByte(0);
  const length = end - start;
  const output = bytes.reserve(length);
  // Line feeds, the only bytes below it, become spaces.
  for (let i: usize = 0; i < length; i += LANES)
    v128.store(output + i, i8x16.max_u(v128.load(start + i), inline.always(repeated(SPACE))));
  bytes.length += length;
  return ++count;
}

function addSpecial(at: usize, end: usize): usize {
  const byte = load<u8>(at);
  const after = byte === AMPERSAND ? endOfReference(at, end) : at + 1;
  if (byte === CARRIAGE_RETURN && after < end && load<u8>(after) === LINE_FEED) return after;
  const output = bytes.reserve(mostDecodedBytes(after - at));
  const canFollowScheme = bytes.length - lastStart >= usize(SCRIPT_SCHEME.length);
  if (byte === AMPERSAND) bytes.length += decodeReference(at, after, true, output);
  else if (byte === 0) bytes.length += writeUtf8(REPLACEMENT_CHARACTER, output);
  else bytes.length += writeUtf8(byte === CARRIAGE_RETURN ? LINE_FEED : byte, output);
  if (canFollowScheme && load<u8>(output) === COLON && spells(output - SCRIPT_SCHEME.length, SCRIPT_SCHEME)) {
    lastHadScriptScheme = true;
  }
  return after;
}
