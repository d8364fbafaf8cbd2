import { memberOf, type PlainMember, writeParts } from '../../formats/warc/gzip.js';
import { BLOCK_BYTES, type BlockEntry, GAP_BYTES } from '../../formats/warc/gzip-block.js';
import type { PackedRecords, RecordPacker } from './record-buffer.js';

/** The function of this name, on another thread. */
export interface Compressor {
  gzipBlock(block: Uint8Array, entries: readonly BlockEntry[]): Promise<number[]>;
}

/** Members that lie back to back. */
interface Stretch {
  bytes: Uint8Array;
  sizes: number[];
}

/** Enough for one batch in the making and one on its way to the disk. */
const MOST_BLOCKS = 20;

/**
 * Has another thread compress the records, in blocks that the two share. While that thread is behind, records
 * are compressed here. So is one that is too large for a block, since sending a copy would take as long.
 */
export class SharedBlocks implements RecordPacker {
  bytes = 0;
  private readonly spares: Buffer[] = [];
  private blockCount = 0;
  private open: { block: Buffer; entries: BlockEntry[]; end: number } | undefined;
  private stretches: (Stretch | Promise<Stretch>)[] = [];
  private sent: Buffer[] = [];

  constructor(private readonly compressor: Compressor) {}

  add(record: PlainMember): void {
    const { parts, totalBytes, isCompressed } = record;
    const needed = totalBytes + GAP_BYTES;
    if (this.open && this.open.end + needed > BLOCK_BYTES) this.send();
    if (needed <= BLOCK_BYTES) this.open ??= this.openBlock();
    if (this.open) {
      this.open.end = writeParts(parts, this.open.block, this.open.end) + GAP_BYTES;
      this.open.entries.push({ totalBytes, isCompressed });
    } else {
      const bytes = memberOf(record);
      this.stretches.push({ bytes, sizes: [bytes.length] });
      this.bytes += bytes.length;
    }
  }

  async take(): Promise<PackedRecords> {
    this.send();
    const { stretches, sent, spares } = this;
    this.stretches = [];
    this.sent = [];
    this.bytes = 0;
    const packed = await Promise.all(stretches);
    return {
      parts: packed.map(({ bytes }) => bytes),
      sizes: packed.flatMap(({ sizes }) => sizes),
      giveBack: () => void spares.push(...sent),
    };
  }

  private openBlock(): SharedBlocks['open'] {
    if (this.spares.length === 0 && this.blockCount < MOST_BLOCKS) {
      this.spares.push(Buffer.from(new SharedArrayBuffer(BLOCK_BYTES)));
      this.blockCount++;
    }
    const block = this.spares.pop();
    return block && { block, entries: [], end: 0 };
  }

  private send(): void {
    if (!this.open) return;
    const { block, entries } = this.open;
    this.open = undefined;
    this.sent.push(block);
    const stretch = this.compressor.gzipBlock(block, entries).then((sizes) => {
      const length = sizes.reduce((sum, size) => sum + size, 0);
      return { bytes: block.subarray(0, length), sizes };
    });
    // `take` reports a failure, and may come much later.
    stretch.catch(() => undefined);
    this.stretches.push(stretch);
  }
}
