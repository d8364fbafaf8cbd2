// Memory is handed out in order, and all taken back when the next page begins.
import { LANES } from '../ascii';
import { outOfMemory } from './host';

/** Every block has this much to spare, so that a vector may be read or written anywhere up to just past its end. */
export const SLACK_BYTES: usize = 2 * LANES;
const WASM_PAGE_BITS: u64 = 16;
const MOST_WASM_PAGES: u64 = 65_535;

let firstFree: usize = 0;

export function freeAll(): void {
  firstFree = __heap_base;
}

export function allocate(bytes: u64): usize {
  const start = (firstFree + LANES - 1) & ~(LANES - 1);
  const end = u64(start) + bytes + u64(SLACK_BYTES);
  const pages = (end >> WASM_PAGE_BITS) + 1;
  if (pages > MOST_WASM_PAGES) outOfMemory();
  if (i32(pages) > memory.size() && memory.grow(i32(pages) - memory.size()) < 0) outOfMemory();
  firstFree = usize(end);
  return start;
}

/** Output that moves to a larger block when it is full. Keep offsets into it, not addresses. */
export class Output {
  start: usize = 0;
  length: usize = 0;
  private capacity: usize = 0;

  /** Outputs live in static memory, since `new` would take from the arena's. */
  static at(address: usize): Output {
    return changetype<Output>(address);
  }

  begin(capacity: usize): void {
    this.start = allocate(capacity);
    this.length = 0;
    this.capacity = capacity;
  }

  /** Returns where to write. */
  reserve(moreBytes: usize): usize {
    if (moreBytes > this.capacity - this.length) this.grow(moreBytes);
    return this.start + this.length;
  }

  appendByte(byte: u8): void {
    store<u8>(this.reserve(1), byte);
    this.length++;
  }

  private grow(moreBytes: usize): void {
    const capacity = 2 * u64(this.length) + u64(moreBytes);
    const start = allocate(capacity);
    memory.copy(start, this.start, this.length);
    this.start = start;
    this.capacity = usize(capacity);
  }
}
