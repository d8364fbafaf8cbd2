// Numbers the keys, which are UTF-16, in the order of their first sighting.
import { allocate, Region } from './region';
import { hashOfText } from './text-hash';

const texts = new Region(8 << 20);
/** Where each key starts in `texts`, and where the last ends. */
const bounds = new Region(1 << 20);
bounds.extend(4);

/** Open-addressed. A slot has a key's number plus one. */
let slotCount: u32 = 1 << 12;
let slots = allocate(4 * slotCount);

export function keyCount(): u32 {
  return u32(bounds.length / 4 - 1);
}

export function keyStart(key: u32): usize {
  return texts.start + load<u32>(bounds.start + 4 * key);
}

/** In bytes. */
export function keyLength(key: u32): usize {
  const at = bounds.start + 4 * key;
  return load<u32>(at, 4) - load<u32>(at);
}

export function keyRoom(bytes: usize): usize {
  return texts.reserve(bytes);
}

/** How many bytes of whole units are the same at the start of both. */
export function sharedBytes(first: usize, second: usize, most: usize): usize {
  for (let done: usize = 0; done < most; done += 8) {
    const different = load<u64>(first + done) ^ load<u64>(second + done);
    if (different !== 0) return min(most, done + 2 * usize(ctz(different) >> 4));
  }
  return most;
}

/** The slot that has this text, or else the free one for it. */
function slotOf(start: usize, bytes: usize): usize {
  let index = u32(hashOfText(start, bytes));
  while (true) {
    const slot = slots + 4 * (index++ & (slotCount - 1));
    const entry = load<u32>(slot);
    if (entry === 0) return slot;
    if (keyLength(entry - 1) === bytes && sharedBytes(keyStart(entry - 1), start, bytes) === bytes) return slot;
  }
}

export function numberOfKey(bytes: usize): u32 {
  const slot = slotOf(texts.end, bytes);
  if (load<u32>(slot) !== 0) return load<u32>(slot) - 1;
  texts.length += bytes;
  store<u32>(bounds.extend(4), texts.length);
  const count = keyCount();
  store<u32>(slot, count);
  if (count > slotCount / 2) {
    slotCount *= 2;
    slots = allocate(4 * slotCount);
    for (let key: u32 = 0; key < count; key++) store<u32>(slotOf(keyStart(key), keyLength(key)), key + 1);
  }
  return count - 1;
}
