// Drops superseded captures, and rewrites the segments that hold bytes which nothing refers to. The caller holds the lock.
import { setImmediate } from 'node:timers/promises';
import { encodeWarcinfo } from '../../formats/warc/write.js';
import type { Capture } from '../../model/records.js';
import { captureBytes } from '../../storage/segments/captures.js';
import { segmentName } from '../../storage/segments/segment-store.js';
import { dropCaptures } from '../../storage/store/capture-upkeep.js';
import { inspectHead, type SegmentSurvey, sizeFlaw, surveySegments } from '../verify/records.js';
import type { StoredCrawl } from '../verify/verify.js';

export interface RewriteParts extends StoredCrawl {
  openSegment(): Promise<number>;
  /** The recovery that follows a crash, which removes these segments once they have no committed bytes. */
  sealSegments(ids: readonly number[]): Promise<void>;
  progress(copiedBytes: number, totalBytes: number): void;
  /** Sees each segment that is to be deleted, before any is. */
  beforeRewrite?: ((survey: SegmentSurvey) => Promise<void>) | undefined;
}

/** A new segment is held in memory and written at once, since S3 has no append. */
const SEGMENT_BYTES = 64 << 20;

/**
 * A capture stays if it is its URL's latest answer, its published document, or one that is held. A revisit record
 * stays only as the latest answer, and then its payload is that of the URL's document.
 */
const SUPERSEDED = `EXISTS (SELECT 1 FROM capture later WHERE later.url_id = capture.url_id AND later.id > capture.id)
  AND NOT EXISTS (SELECT 1 FROM visit v WHERE v.url_id = capture.url_id AND v.capture_id = capture.id)
  AND NOT EXISTS (SELECT 1 FROM pending p WHERE p.url_id = capture.url_id AND p.capture_id = capture.id)`;

/** Requests made on the side, such as for robots.txt, have no URL number and so no index to go by. */
const SUPERSEDED_ON_THE_SIDE = `SELECT id, payload_bytes FROM (
    SELECT id, payload_bytes, max(id) OVER (PARTITION BY url) AS latest FROM capture WHERE url_id IS NULL
  ) side WHERE id < latest LIMIT 100000`;

/** Returns how many it dropped. */
export async function dropSuperseded(
  { database, reader }: StoredCrawl,
  progress: (dropped: number) => void,
): Promise<number> {
  let dropped = 0;
  const drop = async (captures: Capture[]): Promise<void> => {
    await database.write((statements) => dropCaptures(statements, captures));
    dropped += captures.length;
    progress(dropped);
    await setImmediate();
  };
  // Revisits go first, so that none is ever left without its original, even by a kill.
  for (const condition of [`revisit = 1 AND ${SUPERSEDED}`, SUPERSEDED]) {
    for await (const captures of reader.scan<Capture>('capture', condition)) await drop(captures);
  }
  for (;;) {
    const captures = await database.all<Capture>(SUPERSEDED_ON_THE_SIDE);
    if (captures.length === 0) return dropped;
    await drop(captures);
  }
}

async function hasWaste({ segments }: StoredCrawl, survey: SegmentSurvey): Promise<boolean> {
  if (sizeFlaw(survey) || survey.firstStart + survey.captureBytes !== survey.committedBytes) return true;
  return (await inspectHead(segments, survey)) !== true;
}

/** A kill before the commit leaves a segment with no committed bytes, which recovery removes. */
async function moveToNewSegment(parts: RewriteParts, captures: readonly Capture[]): Promise<void> {
  const { database, segments } = parts;
  const segmentId = await parts.openSegment();
  const info = encodeWarcinfo(segmentName(segmentId));
  const records = [info];
  const moved: Pick<Capture, 'id' | 'segmentId' | 'start'>[] = [];
  let end = info.length;
  for (const capture of captures) {
    records.push(await segments.read(capture.segmentId, capture.start, captureBytes(capture)));
    moved.push({ id: capture.id, segmentId, start: end });
    end += captureBytes(capture);
  }
  const file = await segments.create(segmentId);
  await file.append(records).finally(() => file.close());
  await database.write(async (statements) => {
    await statements.update('capture', moved, 'id', ['segmentId', 'start']);
    await statements.run('UPDATE segment SET committed_bytes = ?, sealed = 1 WHERE id = ?', [end, segmentId]);
  });
}

/** The rows are marked before the files go, so that a kill in between cannot leave a file that nothing knows of. */
async function retire(parts: RewriteParts, emptied: readonly SegmentSurvey[]): Promise<void> {
  const ids = emptied.map(({ id }) => id);
  if (ids.length === 0) return;
  await parts.database.write((statements) =>
    statements.run('UPDATE segment SET committed_bytes = 0, sealed = 0 WHERE id IN ?', [ids]),
  );
  await parts.sealSegments(ids);
}

/** Copies, commits the new positions, and deletes each old segment as soon as it is empty. Returns how many went. */
export async function rewriteSegments(parts: RewriteParts): Promise<number> {
  const wasteful: SegmentSurvey[] = [];
  for (const survey of await surveySegments(parts.database, parts.segments)) {
    if (await hasWaste(parts, survey)) wasteful.push(survey);
  }
  const ids = new Set(wasteful.map(({ id }) => id));
  if (ids.size === 0) return 0;
  for (const survey of wasteful) await parts.beforeRewrite?.(survey);
  const totalBytes = wasteful.reduce((sum, survey) => sum + survey.captureBytes, 0);
  let left = wasteful;
  let gathered: Capture[] = [];
  let [seenBytes, copiedBytes] = [0, 0];
  const move = async (throughId: number): Promise<void> => {
    if (gathered.length > 0) await moveToNewSegment(parts, gathered);
    const isEmptied = ({ lastCaptureId }: SegmentSurvey): boolean => lastCaptureId <= throughId;
    await retire(parts, left.filter(isEmptied));
    [left, gathered, copiedBytes] = [left.filter((survey) => !isEmptied(survey)), [], seenBytes];
    parts.progress(copiedBytes, totalBytes);
  };
  await move(0);
  for await (const captures of parts.reader.scan<Capture>('capture')) {
    for (const capture of captures.filter(({ segmentId }) => ids.has(segmentId))) {
      gathered.push(capture);
      seenBytes += captureBytes(capture);
      if (seenBytes - copiedBytes >= SEGMENT_BYTES) await move(capture.id);
    }
  }
  await move(Number.POSITIVE_INFINITY);
  return ids.size;
}
