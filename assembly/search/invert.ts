// From the tokens of pages to the lists of keys, with no sorting. The pages are gone through twice: first to measure
// each list, and then to write each number in its place.
import { addEntry } from './dictionary';
import { keysInOrder } from './key-order';
import { keyCount, keyLength, keyStart } from './keys';
import { lists, MOST_POSTING_BYTES, putNumber, putPosting } from './lists';
import { Region } from './region';
import { KEY_SHIFT, tokens, WORD } from './tokenizer';

class List {
  // In the current page.
  positionCount: u32;
  lastPosition: u32;
  prominence: u32;
  // Sizes while it is measured, and then offsets in `lists`.
  positions: u32;
  postings: u32;
  lastPage: u32;
  pageCount: u32;
}

const LIST_BYTES: usize = 32;
const PROMINENCE_BITS: u32 = (1 << KEY_SHIFT) - 1 - WORD;
/** Takes the numbers that are only measured. */
const NOWHERE: usize = memory.data(i32(MOST_POSTING_BYTES));

const byKey = new Region(4 << 20);
/** The lists of the current page. */
const touched = new Region(1 << 19);
let isWriting = false;
let page: u32 = 0;
let nextPosition: u32 = 0;

function listOf(key: u32): List {
  return changetype<List>(byKey.start + LIST_BYTES * key);
}

export function beginMeasuring(): void {
  memory.fill(byKey.reserve(LIST_BYTES * keyCount()), 0, LIST_BYTES * keyCount());
  touched.reserve(4 * keyCount());
  isWriting = false;
  page = 0;
}

export function beginWriting(): void {
  let to: u32 = 0;
  const order = keysInOrder();
  for (let at = order.start; at < order.end; at += 4) {
    const key = load<u32>(at);
    const list = listOf(key);
    if (list.pageCount === 0) continue;
    addEntry(keyStart(key), keyLength(key), list.pageCount, list.postings, list.positions);
    const positions = to + list.postings;
    list.postings = to;
    to = positions + list.positions;
    list.positions = positions;
    list.lastPage = 0;
  }
  lists.extend(to);
  isWriting = true;
  page = 0;
}

/** Returns its size. Gaps of one and two bytes come in no order, so they take one path. */
function putGap(at: usize, gap: u32): u32 {
  if (gap >= 1 << 14) return u32(inline.always(putNumber(at, gap)) - at);
  const isLong = u32(gap > 0x7f);
  store<u8>(at + isLong, gap >> 7);
  store<u8>(at, gap | (isLong << 7));
  return 1 + isLong;
}

export function addField(start: usize, end: usize): void {
  const first = byKey.start;
  const output = lists.start;
  let position = nextPosition - 1;
  let nextTouched = touched.end;
  for (let at = tokens.start + start, last = tokens.start + end; at < last; at += 4) {
    const token = load<u32>(at);
    const list = changetype<List>(first + LIST_BYTES * (token >> KEY_SHIFT));
    position += token & WORD;
    store<List>(nextTouched, list);
    nextTouched += 4 * usize(list.positionCount++ === 0);
    if (token & PROMINENCE_BITS) list.prominence = max(list.prominence, (token & PROMINENCE_BITS) >> 1);
    const to = isWriting ? output + list.positions : NOWHERE;
    const gap = position - list.lastPosition;
    list.positions += inline.always(putGap(to, gap));
    list.lastPosition = position;
  }
  touched.end = nextTouched;
  // A position between two fields keeps a phrase within one.
  nextPosition = position + 2;
}

export function addKeys(start: usize, end: usize): void {
  for (let at = start; at < end; at += 4) {
    const list = listOf(load<u32>(tokens.start + at) >> KEY_SHIFT);
    // Having no positions, it can note there that the page has it.
    if (list.lastPosition++ === 0) store<List>(touched.extend(4), list);
  }
}

export function endPage(): void {
  for (let at = touched.start, end = touched.end; at < end; at += 4) {
    const list = load<List>(at);
    const to = isWriting ? lists.start + list.postings : NOWHERE;
    const pageGap = page - list.lastPage;
    const positionCount = list.positionCount;
    const prominence = list.prominence;
    list.postings += u32(inline.always(putPosting(to, pageGap, positionCount, prominence)) - to);
    list.lastPage = page;
    list.pageCount++;
    list.positionCount = list.lastPosition = list.prominence = 0;
  }
  touched.length = nextPosition = 0;
  page++;
}
