// Numbers the keys, which are UTF-16, in the order of their first sighting.
import { allocateTable, Region } from './region';
import { hashOfText } from './text-hash';

const NUMBER_MASK: u32 = (1 << 24) - 1;

const texts = new Region(4 << 20);
/** Where each key starts in `texts`, and where the last ends. */
const bounds = new Region(1 << 19);
bounds.extend(4);

/** Open-addressed. A slot has a key's number plus one, and above it some of its hash. */
let slotCount: u32 = 1 << 12;
let slots = allocateTable(4 * slotCount);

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

/** The number of the key with this text. If there is none, it is `next` from now on. */
function findOrPlace(start: usize, bytes: usize, next: u32): u32 {
  const hash = hashOfText(start, bytes);
  const mark = u32(hash >> 32) & ~NUMBER_MASK;
  let index = u32(hash);
  while (true) {
    const slot = slots + 4 * (index++ & (slotCount - 1));
    const entry = load<u32>(slot);
    if (entry === 0) {
      store<u32>(slot, mark | (next + 1));
      return next;
    }
    const key = (entry & NUMBER_MASK) - 1;
    const mayBeSame = (entry & ~NUMBER_MASK) === mark && keyLength(key) === bytes;
    if (mayBeSame && sharedBytes(keyStart(key), start, bytes) === bytes) return key;
  }
}

export function numberOfKey(bytes: usize): u32 {
  const count = keyCount();
  if (count === NUMBER_MASK) unreachable();
  const number = findOrPlace(texts.end, bytes, count);
  if (number < count) return number;
  texts.length += bytes;
  store<u32>(bounds.extend(4), texts.length);
  if (count >= slotCount / 2) {
    slotCount *= 2;
    slots = allocateTable(4 * slotCount);
    for (let key: u32 = 0; key <= count; key++) findOrPlace(keyStart(key), keyLength(key), key);
  }
  return number;
}

export function forgetKeys(): void {
  memory.fill(slots, 0, 4 * slotCount);
  texts.length = 0;
  bounds.length = 4;
}
