import { borrowMember, type PlainMember } from '../../formats/warc/gzip.js';

/** The compressed records of one batch. */
export interface PackedRecords {
  parts: Uint8Array[];
  /** Of each record, in order. */
  sizes: number[];
  /** Call it once nothing reads the parts any more. */
  giveBack(): void;
}

const BLOCK_BYTES = 256 << 10;
const MAX_SPARE_BLOCKS = 24;

/**
 * Compresses records and holds them until they are written, in blocks that are used again. Records that waited in
 * buffers of their own would reach V8's old generation, and set off a full collection every few megabytes.
 */
export class RecordBuffer {
  /** Of the records since the last `take`. */
  bytes = 0;
  private sizes: number[] = [];
  private readonly spares: Uint8Array[] = [];
  private blocks: Uint8Array[] = [];
  private room = 0;

  add(record: PlainMember): void {
    const member = borrowMember(record);
    this.sizes.push(member.length);
    this.bytes += member.length;
    for (let rest = member; rest.length > 0; ) {
      if (this.room === 0) {
        this.blocks.push(this.spares.pop() ?? new Uint8Array(BLOCK_BYTES));
        this.room = BLOCK_BYTES;
      }
      const part = rest.length <= this.room ? rest : rest.subarray(0, this.room);
      this.blocks.at(-1)?.set(part, BLOCK_BYTES - this.room);
      this.room -= part.length;
      if (part === rest) return;
      rest = rest.subarray(part.length);
    }
  }

  take(): PackedRecords {
    const { blocks, sizes, room, spares } = this;
    this.blocks = [];
    this.sizes = [];
    this.room = 0;
    this.bytes = 0;
    return {
      parts: blocks.map((block, i) => (i < blocks.length - 1 ? block : block.subarray(0, BLOCK_BYTES - room))),
      sizes,
      giveBack: () => void spares.push(...blocks.slice(0, MAX_SPARE_BLOCKS - spares.length)),
    };
  }
}
