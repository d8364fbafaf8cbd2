const BLOCK_BYTES = 256 << 10;
const MAX_SPARE_BLOCKS = 24;

/**
 * Holds records until they are written, in blocks that are used again. Records that waited in buffers of their own
 * would reach V8's old generation, and set off a full collection every few megabytes.
 */
export class RecordBuffer {
  private readonly spares: Uint8Array[] = [];
  private blocks: Uint8Array[] = [];
  private room = 0;

  add(record: Uint8Array): void {
    for (let rest = record; rest.length > 0; ) {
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

  /** All that was added since the last call. */
  take(): Uint8Array[] {
    const { blocks, room } = this;
    this.blocks = [];
    this.room = 0;
    return blocks.map((block, i) => (i < blocks.length - 1 ? block : block.subarray(0, BLOCK_BYTES - room)));
  }

  /** For what `take` gave, once nothing reads it any more. */
  giveBack(parts: readonly Uint8Array[]): void {
    for (const { buffer } of parts) if (this.spares.length < MAX_SPARE_BLOCKS) this.spares.push(new Uint8Array(buffer));
  }
}
