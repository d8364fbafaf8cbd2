/** So much may be read or written past the end of what was asked for. */
const SLACK_BYTES: usize = 160;
const CACHE_LINE_BYTES: usize = 64;

/** It is all zeros, and is never given back. Until it is written to, it takes up addresses but no memory. */
export function allocate(bytes: usize): usize {
  return (heap.alloc(bytes + SLACK_BYTES + CACHE_LINE_BYTES) + CACHE_LINE_BYTES - 1) & ~(CACHE_LINE_BYTES - 1);
}

/** For memory that is read before it is written, which would otherwise cost the system two faults a page. */
export function allocateTable(bytes: usize): usize {
  const start = allocate(bytes);
  memory.fill(start, 0, bytes);
  return start;
}

/** Bytes that move to a larger block when they need room. Keep offsets into them, not addresses. */
export class Region {
  start: usize;
  length: usize = 0;

  constructor(private capacity: usize) {
    this.start = allocate(capacity);
  }

  get end(): usize {
    return this.start + this.length;
  }

  set end(address: usize) {
    this.length = address - this.start;
  }

  /** Returns where to write. */
  reserve(moreBytes: usize): usize {
    if (moreBytes > this.capacity - this.length) this.grow(moreBytes);
    return this.start + this.length;
  }

  /** Returns where the added bytes start. */
  extend(moreBytes: usize): usize {
    const at = this.reserve(moreBytes);
    this.length += moreBytes;
    return at;
  }

  append(from: usize, bytes: usize): void {
    memory.copy(this.extend(bytes), from, bytes);
  }

  private grow(moreBytes: usize): void {
    this.capacity = max<usize>(2 * this.capacity, this.length + moreBytes);
    const start = allocate(this.capacity);
    memory.copy(start, this.start, this.length);
    this.start = start;
  }
}

export function startOf(region: Region): usize {
  return region.start;
}

export function lengthOf(region: Region): usize {
  return region.length;
}

export function clear(region: Region): void {
  region.length = 0;
}
