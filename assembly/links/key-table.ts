// Numbers byte strings in the order of their first sighting, in memory of a fixed size.
import { HASH_MULTIPLIER } from '../hash';

export const NONE: i32 = -1;
export const MAX_KEY_BYTES: usize = 512;

const MOST_KEYS: i32 = 48_000;
const SLOT_BITS: u32 = 16;
/** A crowded table leaves a key without a number rather than search on. */
const MOST_PROBES: usize = 128;
/** A slot has an entry's offset in its low bits and some of its hash above them. A free slot is 0. */
const SLOTS_BYTES: usize = 4 * ((1 << SLOT_BITS) + MOST_PROBES);
const OFFSET_BITS: u32 = 22;
const OFFSET_MASK: u32 = (1 << OFFSET_BITS) - 1;
const WORD_BYTES: usize = 8;
/** An entry is the key's number and length, 16 bits each, then the key, padded with zeros to whole words. */
const HEAD_BYTES: usize = 4;
const ENTRIES_BYTES: usize = 1 << OFFSET_BITS;

/** For the entry that is in the making when the others have filled their room. */
const SLACK_BYTES: usize = 2 * MAX_KEY_BYTES;

const slots: usize = (__heap_base + 15) & ~15;
const entries: usize = slots + SLOTS_BYTES;
let used: usize = WORD_BYTES;
let count: i32 = 0;

export function tableEnd(): usize {
  return entries + ENTRIES_BYTES + SLACK_BYTES;
}

export function isFull(): bool {
  return count === MOST_KEYS || used + SLACK_BYTES > ENTRIES_BYTES;
}

export function clear(): void {
  memory.fill(slots, 0, SLOTS_BYTES);
  used = WORD_BYTES;
  count = 0;
}

/** Where the caller writes a key. It may write a vector beyond MAX_KEY_BYTES. */
export function nextKey(): usize {
  return entries + used + HEAD_BYTES;
}

/** The number of the key at `nextKey`. */
export function numberOfKey(length: usize): i32 {
  const key = nextKey();
  store<u64>(key + length, 0);
  let hash: u64 = 0;
  for (let i: usize = 0; i < length; i += WORD_BYTES)
    hash = (rotl<u64>(hash, 29) ^ load<u64>(key + i)) * HASH_MULTIPLIER;
  const mark = u32(hash >> SLOT_BITS) & ~OFFSET_MASK;
  const home = slots + 4 * usize(hash >> (64 - SLOT_BITS));
  for (let slot = home; slot < home + 4 * MOST_PROBES; slot += 4) {
    const value = load<u32>(slot);
    if (value === 0) return add(slot, mark, length);
    const entry = entries + (value & OFFSET_MASK);
    if ((value & ~OFFSET_MASK) === mark && holds(entry, key, length)) return load<u16>(entry);
  }
  return NONE;
}

function holds(entry: usize, key: usize, length: usize): bool {
  if (usize(load<u16>(entry, 2)) !== length) return false;
  for (let i: usize = 0; i < length; i += WORD_BYTES)
    if (load<u64>(entry + i, HEAD_BYTES) !== load<u64>(key + i)) return false;
  return true;
}

function add(slot: usize, mark: u32, length: usize): i32 {
  if (isFull()) return NONE;
  store<u32>(slot, mark | u32(used));
  store<u16>(entries + used, count);
  store<u16>(entries + used, length, 2);
  used += HEAD_BYTES + ((length + WORD_BYTES - 1) & ~(WORD_BYTES - 1));
  return count++;
}
