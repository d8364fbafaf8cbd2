// Writes a shard's dictionary, which `decodeBlock` in src/search/embedded/shard/format.ts reads.
import { sharedBytes } from './keys';
import { appendNumber } from './lists';
import { Region } from './region';

/** As in format.ts. */
const BLOCK_KEYS: u32 = 64;

export const dictionary = new Region(1 << 20);
/** Offsets in `dictionary`. */
export const blockStarts = new Region(1 << 16);

// The block that is being written.
const endings = new Region(1 << 12);
const numbers = new Region(1 << 12);
const lastKey = new Region(1 << 10);
let count: u32 = 0;
let listsStart: u32 = 0;
let listsEnd: u32 = 0;

function endBlock(): void {
  store<u32>(blockStarts.extend(4), dictionary.length);
  appendNumber(dictionary, count);
  appendNumber(dictionary, listsStart);
  const units = i32(endings.length / 2);
  const text = lastKey.reserve(3 * units);
  const bytes = String.UTF8.encodeUnsafe(endings.start, units, text, false, String.UTF8.ErrorMode.REPLACE);
  appendNumber(dictionary, u32(bytes));
  dictionary.append(text, bytes);
  dictionary.append(numbers.start, numbers.length);
  endings.length = numbers.length = lastKey.length = 0;
  count = 0;
  listsStart = listsEnd;
}

/** Keys come in order, as their lists do. */
export function addEntry(key: usize, keyBytes: usize, pageCount: u32, postingBytes: u32, positionBytes: u32): void {
  let shared = sharedBytes(lastKey.start, key, min(lastKey.length, keyBytes));
  // UTF-8 has no way to write half a character.
  if (shared > 0 && (load<u16>(key + shared - 2) & 0xfc00) === 0xd800) shared -= 2;
  endings.append(key + shared, keyBytes - shared);
  lastKey.length = 0;
  lastKey.append(key, keyBytes);
  appendNumber(numbers, u32(shared / 2));
  appendNumber(numbers, u32((keyBytes - shared) / 2));
  appendNumber(numbers, pageCount);
  appendNumber(numbers, postingBytes);
  appendNumber(numbers, positionBytes);
  listsEnd += postingBytes + positionBytes;
  if (++count === BLOCK_KEYS) endBlock();
}

export function endDictionary(): u32 {
  if (count > 0) endBlock();
  const listBytes = listsEnd;
  listsStart = listsEnd = 0;
  return listBytes;
}
