import { byteLengthOf, type PlainMember, writeParts } from '../../formats/warc/gzip.js';
import { copyBytes } from '../../model/copy-bytes.js';
import type { Capture } from '../../model/records.js';

export type DocumentKey = Pick<Capture, 'fetchedAt' | 'digest'> & { urlId: number };

/** What a quick crawl reads while the index takes in one batch and gathers the next. */
const RING_BYTES = 16 << 20;
const SLOTS = 8192;
/** The cells of a slot. A start counts from the first byte that was ever written. */
const SLOT = { start: 0, keyBytes: 1, blockBytes: 2, length: 3 } as const;
const LOCK_BYTES = 8;
/** One cell for the count of bytes written, then the slots. */
const CELLS = 1 + SLOTS * SLOT.length;

const textOf = ({ urlId, fetchedAt, digest }: DocumentKey): string => `${urlId} ${fetchedAt} ${digest}`;
const slotOf = ({ urlId }: DocumentKey): number => 1 + (urlId % SLOTS) * SLOT.length;

/**
 * The latest document blocks, in memory that the page workers share with the index thread, which then need not read
 * and inflate them. It is only a cache: nobody waits for its lock, and a thread that dies with it switches it off.
 */
export class RecentDocuments {
  private readonly lock: Int32Array;
  private readonly cells: Float64Array;
  private readonly ring: Buffer;

  static allocate(ringBytes = RING_BYTES): SharedArrayBuffer {
    return new SharedArrayBuffer(LOCK_BYTES + CELLS * Float64Array.BYTES_PER_ELEMENT + ringBytes);
  }

  constructor(memory: SharedArrayBuffer) {
    this.lock = new Int32Array(memory, 0, 1);
    this.cells = new Float64Array(memory, LOCK_BYTES, CELLS);
    this.ring = Buffer.from(memory, LOCK_BYTES + this.cells.byteLength);
  }

  put(key: DocumentKey, block: PlainMember['parts']): void {
    const { cells, ring } = this;
    const keyText = textOf(key);
    const blockBytes = byteLengthOf(block);
    const bytes = keyText.length + blockBytes;
    // One huge document would push out many.
    if (bytes > ring.length / 8 || !this.tryLock()) return;
    const written = cells[0] as number;
    const room = ring.length - (written % ring.length);
    const start = bytes <= room ? written : written + room;
    const at = start % ring.length;
    writeParts(block, ring, at + ring.write(keyText, at, 'latin1'));
    const slot = slotOf(key);
    cells[slot + SLOT.start] = start;
    cells[slot + SLOT.keyBytes] = keyText.length;
    cells[slot + SLOT.blockBytes] = blockBytes;
    cells[0] = start + bytes;
    Atomics.store(this.lock, 0, 0);
  }

  /** A copy of the block, if it is still there. */
  get(key: DocumentKey): Buffer | undefined {
    if (!this.tryLock()) return undefined;
    const { cells, ring } = this;
    const slot = slotOf(key);
    const start = cells[slot + SLOT.start] as number;
    const at = start % ring.length;
    const keyEnd = at + (cells[slot + SLOT.keyBytes] as number);
    const isKept = (cells[0] as number) - start <= ring.length && ring.toString('latin1', at, keyEnd) === textOf(key);
    const block = isKept ? Buffer.allocUnsafe(cells[slot + SLOT.blockBytes] as number) : undefined;
    if (block) copyBytes(ring.subarray(keyEnd, keyEnd + block.length), block, 0);
    Atomics.store(this.lock, 0, 0);
    return block;
  }

  private tryLock(): boolean {
    return Atomics.compareExchange(this.lock, 0, 0, 1) === 0;
  }
}
