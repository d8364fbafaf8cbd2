import { DraglineError } from '../../model/errors.js';
import type { CrawlStore } from '../store/crawl-store.js';
import type { SegmentStore } from './segment-store.js';

/**
 * Cuts unsealed segments back to their committed length and seals them: no scan, no replay. The same steps follow a
 * crash, a dead worker and a clean stop. Without `ids`, the caller must hold the crawl's lock.
 */
export async function sealSegments(store: CrawlStore, segments: SegmentStore, ids?: readonly number[]): Promise<void> {
  const unsealed = (await store.unsealedSegments()).filter(({ id }) => !ids || ids.includes(id));
  for (const { id, committedBytes } of unsealed) {
    if (committedBytes === 0) {
      await segments.remove(id);
      continue;
    }
    const size = (await segments.size(id)) ?? 0;
    if (size < committedBytes) {
      throw new DraglineError(
        `${segments.locate(id)} is damaged: it has ${size} of its ${committedBytes} bytes. ` +
          'Restore it, or run "dragline verify --repair" to queue its pages again.',
      );
    }
    if (size > committedBytes) await segments.truncate(id, committedBytes);
  }
  if (unsealed.length > 0) await store.sealSegments(unsealed.map(({ id }) => id));
}
