// Cuts a shard into the chunks in which it is stored.
import { crc32 } from 'node:zlib';
import { CHUNK_BYTES, type Chunk } from './shard-store.js';

const HELD_BYTES = 64 * CHUNK_BYTES;

/** `bytes` stand at `offset` in the shard, which is where a chunk starts. */
export function chunksOf(shardId: number, bytes: Buffer, offset = 0): Chunk[] {
  const chunks: Chunk[] = [];
  for (let start = 0; start < bytes.length; start += CHUNK_BYTES) {
    const data = bytes.subarray(start, start + CHUNK_BYTES);
    chunks.push({ shardId, number: (offset + start) / CHUNK_BYTES, checksum: crc32(data), data });
  }
  return chunks;
}

/** For a shard that comes piece by piece, and may be too large to hold. */
export class ChunkWriter {
  length = 0;
  private readonly held = Buffer.allocUnsafe(HELD_BYTES);

  constructor(
    readonly shardId: number,
    private readonly store: (chunks: Chunk[]) => Promise<void>,
  ) {}

  async write(piece: Buffer): Promise<void> {
    for (let done = 0; done < piece.length; ) {
      const copied = piece.copy(this.held, this.length % HELD_BYTES, done);
      done += copied;
      this.length += copied;
      if (this.length % HELD_BYTES === 0) await this.store(chunksOf(this.shardId, this.held, this.length - HELD_BYTES));
    }
  }

  /** The chunks that have not been stored. */
  rest(): Chunk[] {
    const count = this.length % HELD_BYTES;
    return chunksOf(this.shardId, this.held.subarray(0, count), this.length - count);
  }
}
