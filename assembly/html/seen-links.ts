// Lists of members or sections link to one page many times over, and only the first of those links tells anything.

import { find, HASH, SPACE } from '../ascii';
import { HASH_MULTIPLIER } from '../hash';
import { Output } from './arena';
import { Attribute } from './attributes';
import * as tag from './tag';

const SLOT_BITS: usize = 12;
/** A slot is the offset and length of a key. A free slot has length 0. */
const SLOT_BYTES: usize = 8;
/** A crowded table lets a repeat through rather than search on. */
const MOST_PROBES: usize = 4;
const TABLE_BYTES: usize = ((1 << SLOT_BITS) + MOST_PROBES) * SLOT_BYTES;
const TABLE: usize = memory.data(i32(TABLE_BYTES), 8);
const WORD_BYTES: usize = 8;

/** A key is an href up to its fragment, then rel and type with their lengths, padded to whole words. */
const keys = Output.at(memory.data(offsetof<Output>(), 4));
/** Where the latest link, whose key ends `keys`, would be remembered; 0 for nowhere. */
let latestSlot: usize = 0;
let latestStart: usize = 0;

export function begin(capacity: usize): void {
  keys.begin(capacity);
  memory.fill(TABLE, 0, TABLE_BYTES);
  latestSlot = 0;
  latestStart = 0;
}

/** Whether the latest tag, with this decoded href, differs from a remembered one in its fragment at most. */
export function isRepeat(href: usize, hrefEnd: usize): bool {
  keys.length = latestStart;
  latestSlot = 0;
  const fragment = inline.always(find(HASH, href, hrefEnd));
  // White space is trimmed from the end of an address, but not from before its fragment.
  if (fragment > href && load<u8>(fragment - 1) <= SPACE) return false;
  appendPart(href, fragment);
  if (tag.has(Attribute.Rel) || tag.has(Attribute.Type)) {
    appendAttribute(Attribute.Rel);
    appendAttribute(Attribute.Type);
  }
  const key = keys.start + latestStart;
  const length = keys.length - latestStart;
  const home = TABLE + hashOf(key, length) * SLOT_BYTES;
  let slot = home;
  for (; slot < home + MOST_PROBES * SLOT_BYTES && load<usize>(slot, 4) !== 0; slot += SLOT_BYTES) {
    if (load<usize>(slot, 4) === length && areEqual(keys.start + load<usize>(slot), key, length)) return true;
  }
  latestSlot = slot < home + MOST_PROBES * SLOT_BYTES ? slot : home;
  return false;
}

/** Remembers the link that `isRepeat` saw last. */
export function rememberLatest(): void {
  if (latestSlot === 0) return;
  store<usize>(latestSlot, latestStart);
  store<usize>(latestSlot, keys.length - latestStart, 4);
  latestStart = keys.length;
  latestSlot = 0;
}

function appendAttribute(attribute: Attribute): void {
  if (tag.has(attribute)) appendPart(tag.valueStart(attribute), tag.valueEnd(attribute));
  else appendPart(0, 0);
}

function appendPart(start: usize, end: usize): void {
  const length = end - start;
  const output = keys.reserve(length + 2 * WORD_BYTES);
  store<u64>(output, length);
  for (let i: usize = 0; i < length; i += WORD_BYTES) store<u64>(output + WORD_BYTES + i, load<u64>(start + i));
  store<u64>(output + WORD_BYTES + length, 0);
  keys.length += (length + 2 * WORD_BYTES - 1) & ~(WORD_BYTES - 1);
}

function hashOf(key: usize, length: usize): usize {
  let hash: u64 = 0;
  for (let i: usize = 0; i < length; i += WORD_BYTES)
    hash = (rotl<u64>(hash, 29) ^ load<u64>(key + i)) * HASH_MULTIPLIER;
  return usize(hash >> (64 - SLOT_BITS));
}

function areEqual(one: usize, other: usize, length: usize): bool {
  for (let i: usize = 0; i < length; i += WORD_BYTES) if (load<u64>(one + i) !== load<u64>(other + i)) return false;
  return true;
}
