import { LRUCache } from 'lru-cache';
import { DraglineError } from '../../model/errors.js';
import { chunksOf } from './copy.js';
import { NoSegmentsError } from './local.js';
import type { S3Bucket } from './s3-bucket.js';
import { type SegmentStore, type SegmentWriter, segmentIds, segmentName } from './segment-store.js';

/** Readers mostly go through a segment in order, and a request costs as much as receiving this. */
const BLOCK_BYTES = 512 << 10;
const MAX_CACHED_BLOCKS = 64;
const MAX_SINGLE_UPLOAD_BYTES = 16 << 20;

/** Segments as objects in S3. */
export class S3Segments implements SegmentStore {
  readonly isWriteOnce = true;
  private readonly blocks = new LRUCache<string, Buffer>({ max: MAX_CACHED_BLOCKS });

  constructor(private readonly bucket: S3Bucket) {}

  locate(id: number): string {
    return this.bucket.locate(segmentName(id));
  }

  /** A second append uploads the first again. */
  async create(id: number): Promise<SegmentWriter> {
    let content = Buffer.alloc(0);
    return {
      append: (parts) => {
        content = Buffer.concat([content, ...parts]);
        return this.bucket.put(segmentName(id), content);
      },
      close: async () => undefined,
    };
  }

  async copyFrom(source: SegmentStore, id: number, bytes: number, newId = id): Promise<void> {
    const name = segmentName(newId);
    if (bytes <= MAX_SINGLE_UPLOAD_BYTES) await this.bucket.put(name, await source.read(id, 0, bytes));
    else await this.bucket.putInParts(name, chunksOf(source, id, bytes));
  }

  async read(id: number, start: number, length: number): Promise<Uint8Array> {
    const end = start + length;
    if (length > BLOCK_BYTES) return this.range(id, start, end, end);
    const parts: Buffer[] = [];
    for (let from = start - (start % BLOCK_BYTES); from < end; from += BLOCK_BYTES) {
      const block = await this.block(id, from, Math.min(end, from + BLOCK_BYTES));
      parts.push(block.subarray(Math.max(0, start - from), end - from));
    }
    return Buffer.concat(parts);
  }

  async size(id: number): Promise<number | null> {
    const size = await this.bucket.size(segmentName(id));
    if (size === null && !(await this.bucket.hasObjects())) throw new NoSegmentsError(this.locate(id));
    return size;
  }

  async list(): Promise<number[]> {
    return segmentIds(await this.bucket.names());
  }

  async truncate(id: number, bytes: number): Promise<void> {
    await this.copyFrom(this, id, bytes);
    this.blocks.clear();
  }

  async remove(id: number): Promise<void> {
    await this.bucket.request(segmentName(id), (client, key) => client.deleteObject(key));
    this.blocks.clear();
  }

  async close(): Promise<void> {
    this.blocks.clear();
  }

  private async block(id: number, start: number, neededEnd: number): Promise<Buffer> {
    const key = `${id} ${start}`;
    let block = this.blocks.get(key);
    if (!block || start + block.length < neededEnd) block = await this.range(id, start, start + BLOCK_BYTES, neededEnd);
    this.blocks.set(key, block);
    return block;
  }

  private async range(id: number, start: number, end: number, neededEnd: number): Promise<Buffer> {
    const bytes = await this.bucket.get(segmentName(id), { start, end });
    if (!bytes) throw new DraglineError(`${this.locate(id)} is missing.`);
    if (start + bytes.length >= neededEnd) return bytes;
    throw new DraglineError(`${this.locate(id)} is cut short: it ends before byte ${neededEnd}.`);
  }
}
