// Joins the lists that one key has in several shards.
import { addEntry } from './dictionary';
import { keyRoom } from './keys';
import { lists, MOST_POSTING_BYTES, putPosting } from './lists';
import { Region } from './region';

// The list that is being written. Its postings go straight to `lists`.
const positions = new Region(1 << 19);
let postingBytes: u32 = 0;
let pageCount: u32 = 0;
let lastPage: u32 = 0;

let reading: usize = 0;

function nextNumber(): u32 {
  let byte: u32 = load<u8>(reading++);
  let value = byte & 0x7f;
  for (let shift: u32 = 7; byte > 0x7f; shift += 7) {
    byte = load<u8>(reading++);
    value |= (byte & 0x7f) << shift;
  }
  return value;
}

function afterNumbers(start: usize, count: u32): usize {
  let at = start;
  for (let left = count; left > 0; at++) left -= u32(load<u8>(at) <= 0x7f);
  return at;
}

export function copyList(postings: usize, count: u32, positionsStart: usize, end: usize, places: usize): void {
  const start = lists.reserve(MOST_POSTING_BYTES * count);
  let to = start;
  // The positions of the pages between two deleted ones are copied in one piece.
  let from = positionsStart;
  let passed: u32 = 0;
  reading = postings;
  for (let left = count, page: u32 = 0; left > 0; left--) {
    page += inline.always(nextNumber());
    const head = inline.always(nextNumber());
    const prominence: u32 = head & 1 ? load<u8>(reading++) : 0;
    const place = load<i32>(places + 4 * page);
    if (place >= 0) {
      to = inline.always(putPosting(to, place - lastPage, head >> 1, prominence));
      lastPage = place;
      pageCount++;
      passed += head >> 1;
      continue;
    }
    const deleted = afterNumbers(from, passed);
    positions.append(from, deleted - from);
    from = afterNumbers(deleted, head >> 1);
    passed = 0;
  }
  positions.append(from, end - from);
  lists.end = to;
  postingBytes += u32(to - start);
}

export function endList(keyBytes: usize): void {
  if (pageCount === 0) return;
  addEntry(keyRoom(keyBytes), keyBytes, pageCount, postingBytes, u32(positions.length));
  lists.append(positions.start, positions.length);
  positions.length = 0;
  postingBytes = pageCount = lastPage = 0;
}
