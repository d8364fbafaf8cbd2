import type { SegmentStore } from './segment-store.js';

/** Also the size of the parts of an upload, which S3 wants to be 5 MB or more. */
const CHUNK_BYTES = 16 << 20;

/** The first `bytes` of a segment, in pieces that fit in memory. */
export async function* chunksOf(segments: SegmentStore, id: number, bytes: number, start = 0) {
  for (let at = start; at < bytes; at += CHUNK_BYTES)
    yield await segments.read(id, at, Math.min(CHUNK_BYTES, bytes - at));
}

/** Writes the first `bytes` of a segment as the new segment `newId`. */
export async function copySegment(
  from: SegmentStore,
  to: SegmentStore,
  id: number,
  bytes: number,
  newId = id,
): Promise<void> {
  if (to.copyFrom) return to.copyFrom(from, id, bytes, newId);
  const writer = await to.create(newId);
  try {
    for await (const chunk of chunksOf(from, id, bytes)) await writer.append([chunk]);
  } finally {
    await writer.close();
  }
}
