// The table of elements and its marks, both in document order. src/formats/html/element-table.ts says what they hold.
import { LANES, repeated } from '../../ascii';
import { allocate, Output } from '../arena';
import { pageStart } from '../page';
import * as text from '../text';

export class Row {
  kind: u32 = 0;
  hints: u32 = 0;
  parent: u32 = 0;
  next: u32 = 0;
  markupStart: u32 = 0;
  markupEnd: u32 = 0;
  textStart: u32 = 0;
  textEnd: u32 = 0;
  size: u32 = 0;
  // While the element is open, these three hold the page's totals at its start.
  linkSize: u32 = 0;
  localLinkSize: u32 = 0;
  links: u32 = 0;
  firstMark: u32 = 0;
  nameHash: u32 = 0;
}

export enum MarkType {
  Id,
  Permalink,
  PageLink,
  FileLink,
  Media,
}

export class Mark {
  type: u32 = 0;
  start: u32 = 0;
  end: u32 = 0;
  textAt: u32 = 0;
}

const ROW_BYTES: usize = offsetof<Row>();
const MARK_BYTES: usize = offsetof<Mark>();

export const rows = Output.at(memory.data(offsetof<Output>(), 4));
export const marks = Output.at(memory.data(offsetof<Output>(), 4));
export let rowCount: u32 = 0;
export let markCount: u32 = 0;

export function begin(capacity: usize): void {
  rows.begin(capacity);
  marks.begin(capacity >> 1);
  keepRows(0);
  keepMarks(0);
}

export function rowAt(index: u32): Row {
  return changetype<Row>(rows.start + usize(index) * ROW_BYTES);
}

export function markAt(index: u32): Mark {
  return changetype<Mark>(marks.start + usize(index) * MARK_BYTES);
}

export function keepRows(count: u32): void {
  rowCount = count;
  rows.length = usize(count) * ROW_BYTES;
}

export function keepMarks(count: u32): void {
  markCount = count;
  marks.length = usize(count) * MARK_BYTES;
}

/** Its fields are for the caller to fill. */
export function addRow(): Row {
  const row = changetype<Row>(rows.reserve(ROW_BYTES));
  keepRows(rowCount + 1);
  return row;
}

export function addMark(type: MarkType, start: usize, end: usize): void {
  const mark = changetype<Mark>(marks.reserve(MARK_BYTES));
  mark.type = type;
  mark.start = u32(start - pageStart);
  mark.end = u32(end - pageStart);
  mark.textAt = text.length();
  keepMarks(markCount + 1);
}

/** Turns places in the finished text from bytes into UTF-16 units, by which JavaScript cuts strings. */
export function countInUnits(): void {
  const length = text.length();
  const before = allocate(4 * (u64(usize(length) / LANES) + 1));
  let units: u32 = 0;
  for (let at: usize = 0; at <= length; at += LANES) {
    store<u32>(before + (at >> 2), units);
    units += unitsIn(text.start + at, LANES);
  }
  for (let i: u32 = 0; i < rowCount; i++) {
    const row = rowAt(i);
    row.textStart = unitsBefore(row.textStart, before);
    row.textEnd = unitsBefore(row.textEnd, before);
  }
  for (let i: u32 = 0; i < markCount; i++) {
    const mark = markAt(i);
    mark.textAt = unitsBefore(mark.textAt, before);
  }
}

function unitsBefore(offset: usize, before: usize): u32 {
  const place = min<usize>(offset, text.length());
  const whole = place & ~(LANES - 1);
  return load<u32>(before + (whole >> 2)) + inline.always(unitsIn(text.start + whole, place - whole));
}

/** Each byte that starts a character counts once, and twice if it starts one of four bytes. */
function unitsIn(at: usize, count: usize): u32 {
  const bytes = v128.load(at);
  if (i8x16.bitmask(bytes) === 0) return u32(count);
  const wanted = (1 << i32(count)) - 1;
  const starts = i8x16.bitmask(i8x16.gt_s(bytes, inline.always(repeated(0xbf))));
  const pairs = i8x16.bitmask(i8x16.ge_u(bytes, inline.always(repeated(0xf0))));
  return popcnt(starts & wanted) + popcnt(pairs & wanted);
}
