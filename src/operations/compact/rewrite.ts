// Rewrites the segments that hold bytes which nothing refers to. The caller holds the lock.

import { encodeWarcinfo } from '../../formats/warc/write.js';
import type { Capture } from '../../model/records.js';
import { allCaptures } from '../../storage/queries/captures.js';
import { captureBytes } from '../../storage/segments/captures.js';
import { sealSegments } from '../../storage/segments/recovery.js';
import { emptySegments, fillSegment } from '../../storage/segments/rows.js';
import { segmentName } from '../../storage/segments/segment-store.js';
import type { Storage } from '../../storage/storage.js';
import { SqlCrawlStore } from '../../storage/store/sql-crawl-store.js';
import { inspectHead, type SegmentSurvey, sizeFlaw, surveySegments } from '../verify/records.js';

export type CopyProgress = (copiedBytes: number, totalBytes: number) => void;

/** A new segment is held in memory and written at once, since S3 has no append. */
const SEGMENT_BYTES = 64 << 20;

async function hasWaste({ segments }: Storage, survey: SegmentSurvey): Promise<boolean> {
  if (sizeFlaw(survey) || survey.firstStart + survey.captureBytes !== survey.committedBytes) return true;
  return (await inspectHead(segments, survey)) !== true;
}

/** A kill before the commit leaves a segment with no committed bytes, which recovery removes. */
async function moveToNewSegment({ database, segments }: Storage, captures: readonly Capture[]): Promise<void> {
  const segmentId = await new SqlCrawlStore(database).openSegment();
  const info = encodeWarcinfo(segmentName(segmentId));
  const records = [info];
  const moved: Capture[] = [];
  let end = info.length;
  for (const capture of captures) {
    records.push(await segments.read(capture.segmentId, capture.start, captureBytes(capture)));
    moved.push({ ...capture, segmentId, start: end });
    end += captureBytes(capture);
  }
  const file = await segments.create(segmentId);
  await file.append(records).finally(() => file.close());
  await database.write((statements) => fillSegment(statements, segmentId, end, moved));
}

/** The rows are marked before the files go, so that a kill in between cannot leave a file that nothing knows of. */
async function retire({ database, segments }: Storage, emptied: readonly SegmentSurvey[]): Promise<void> {
  const ids = emptied.map(({ id }) => id);
  if (ids.length === 0) return;
  await database.write((statements) => emptySegments(statements, ids));
  await sealSegments(new SqlCrawlStore(database), segments, ids);
}

/**
 * Copies, commits the new positions, and deletes each old segment as soon as it is empty. Returns how many went.
 * `beforeRewrite` sees each segment that is to be deleted, before any is.
 */
export async function rewriteSegments(
  storage: Storage,
  progress: CopyProgress,
  beforeRewrite?: (survey: SegmentSurvey) => Promise<void>,
): Promise<number> {
  const wasteful: SegmentSurvey[] = [];
  for (const survey of await surveySegments(storage)) {
    if (await hasWaste(storage, survey)) wasteful.push(survey);
  }
  const ids = new Set(wasteful.map(({ id }) => id));
  if (ids.size === 0) return 0;
  for (const survey of wasteful) await beforeRewrite?.(survey);
  const totalBytes = wasteful.reduce((sum, survey) => sum + survey.captureBytes, 0);
  let left = wasteful;
  let gathered: Capture[] = [];
  let [seenBytes, copiedBytes] = [0, 0];
  const move = async (throughId: number): Promise<void> => {
    if (gathered.length > 0) await moveToNewSegment(storage, gathered);
    const isEmptied = ({ lastCaptureId }: SegmentSurvey): boolean => lastCaptureId <= throughId;
    await retire(storage, left.filter(isEmptied));
    [left, gathered, copiedBytes] = [left.filter((survey) => !isEmptied(survey)), [], seenBytes];
    progress(copiedBytes, totalBytes);
  };
  await move(0);
  for await (const captures of allCaptures(storage.database)) {
    for (const capture of captures.filter(({ segmentId }) => ids.has(segmentId))) {
      gathered.push(capture);
      seenBytes += captureBytes(capture);
      if (seenBytes - copiedBytes >= SEGMENT_BYTES) await move(capture.id);
    }
  }
  await move(Number.POSITIVE_INFINITY);
  return ids.size;
}
