import type { SegmentStore } from '../contracts/segment-store.js';
import type { Batcher } from '../worker/batcher.js';

/** Commits what the batcher holds. Where a segment takes only one append, the next batch starts another. */
export function flushBatch(batcher: Batcher, segments: SegmentStore): Promise<void> {
  return segments.isWriteOnce ? batcher.close() : batcher.flush();
}
