// Many records in one block of memory, which another thread can turn into gzip members where they lie.
import { copyBytes } from '../../model/copy-bytes.js';
import { borrowMember, type PlainMember } from './gzip.js';

export type BlockEntry = Omit<PlainMember, 'parts'>;

export const BLOCK_BYTES = 1 << 20;
/** Follows each record. A member of a block's size is larger than its content by no more than this. */
export const GAP_BYTES = 128;

/** Leaves the members back to back at the start of the block, and returns their sizes. */
export function gzipBlock(block: Uint8Array, entries: readonly BlockEntry[]): number[] {
  const target = Buffer.from(block.buffer, block.byteOffset, block.length);
  const sizes: number[] = [];
  let start = 0;
  let end = 0;
  for (const { totalBytes, isCompressed } of entries) {
    const member = borrowMember({ parts: [block.subarray(start, start + totalBytes)], totalBytes, isCompressed });
    sizes.push(member.length);
    start += totalBytes + GAP_BYTES;
    end = copyBytes(member, target, end);
  }
  return sizes;
}
