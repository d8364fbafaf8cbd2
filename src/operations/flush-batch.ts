import type { Batcher } from '../crawl/worker/batcher.js';
import type { SegmentStore } from '../storage/segments/segment-store.js';

/** Commits what the batcher holds. Where a segment takes only one append, the next batch starts another. */
export function flushBatch(batcher: Batcher, segments: SegmentStore): Promise<void> {
  return segments.isWriteOnce ? batcher.close() : batcher.flush();
}
