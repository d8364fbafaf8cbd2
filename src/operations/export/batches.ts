// Work is cut into batches, which any thread can do and which are small enough to hold several at once.
import { setImmediate } from 'node:timers/promises';
import type { Damage } from '../../model/damage.js';
import type { Capture } from '../../model/records.js';
import { captureBytes } from '../../storage/segments/captures.js';

/** As stored. Building a DOM is slow, and smaller batches share it out more evenly. */
export const BATCH_BYTES = { plain: 384 << 10, dom: 128 << 10 };
const BATCH_ITEMS = 250;
/** Roughly how much smaller a page is in a segment. */
const COMPRESSION = 4;

export interface Progress {
  /** Pages, URLs or responses so far. */
  records: number;
  /** From 0 to 1, where the source can tell. */
  share: number | null;
}

export interface Watcher {
  signal?: AbortSignal | undefined;
  onDamage(damage: Damage): void;
  onProgress?(progress: Progress): void;
}

/** Cuts slices of rows into batches by the size of what they store. */
export async function* batchesOf<Item extends { capture: Capture | null }>(
  slices: AsyncIterable<Item[]>,
  maxBytes = BATCH_BYTES.plain,
): AsyncGenerator<Item[]> {
  let batch: Item[] = [];
  let bytes = 0;
  for await (const items of slices) {
    for (const item of items) {
      batch.push(item);
      if (item.capture) bytes += Math.max(captureBytes(item.capture), item.capture.payloadBytes / COMPRESSION);
      if (bytes < maxBytes && batch.length < BATCH_ITEMS) continue;
      yield batch;
      [batch, bytes] = [[], 0];
    }
  }
  if (batch.length > 0) yield batch;
}

/** Works on `width` batches at once and yields the results in order. It ends only when no work is under way. */
export async function* inOrder<Batch, Result>(
  batches: AsyncIterable<Batch>,
  { width, signal }: { width: number; signal: AbortSignal | undefined },
  work: (batch: Batch) => Promise<Result>,
): AsyncGenerator<[Batch, Result]> {
  const pending: Promise<[Batch, Result]>[] = [];
  try {
    for await (const batch of batches) {
      // Reading and writing are synchronous underneath, and a signal needs a turn of the event loop.
      await setImmediate();
      signal?.throwIfAborted();
      const result = work(batch).then((value): [Batch, Result] => [batch, value]);
      // A failure surfaces in its turn.
      result.catch(() => undefined);
      pending.push(result);
      if (pending.length >= width) yield await (pending.shift() as typeof result);
    }
    for (const result of pending) yield await result;
  } finally {
    await Promise.allSettled(pending);
  }
}
