// What the database knows of segment files.

import type { Capture, SegmentRecord } from '../../model/records.js';
import type { Reads, Statements } from '../database.js';
import { readCounters } from '../store/tally.js';

export function segmentRows(statements: Reads): Promise<SegmentRecord[]> {
  return statements.all('SELECT id, committed_bytes, sealed FROM segment ORDER BY id');
}

export interface SegmentUse extends SegmentRecord {
  /** Of its captures: their bytes, where the first starts, and the highest id. */
  captureBytes: number;
  firstStart: number;
  lastCaptureId: number;
}

/** The segments from `firstId` on that have committed bytes. */
export function usedSegments(statements: Reads, firstId: number): Promise<SegmentUse[]> {
  const sql = `SELECT s.id, s.committed_bytes, s.sealed, coalesce(c.bytes, 0) AS capture_bytes,
      coalesce(c.first_start, 0) AS first_start, coalesce(c.last_id, 0) AS last_capture_id
    FROM segment s LEFT JOIN (
      SELECT segment_id, sum(request_bytes + response_bytes + document_bytes + rendering_bytes) AS bytes,
        min(start) AS first_start, max(id) AS last_id FROM capture GROUP BY segment_id
    ) c ON c.segment_id = s.id WHERE s.committed_bytes > 0 AND s.id >= ? ORDER BY s.id`;
  return statements.all(sql, [firstId]);
}

export async function isSegmentUsed(statements: Reads, id: number): Promise<boolean> {
  return (await statements.all('SELECT id FROM segment WHERE id = ? AND committed_bytes > 0', [id])).length > 0;
}

export const committedBytesOf = (rows: readonly SegmentRecord[]): number =>
  rows.reduce((sum, row) => sum + row.committedBytes, 0);

/** Commits a segment that was written whole, and the new positions of the captures in it. */
export async function fillSegment(statements: Statements, id: number, bytes: number, moved: Capture[]): Promise<void> {
  await statements.update('capture', moved, 'id', ['segmentId', 'start']);
  await statements.run('UPDATE segment SET committed_bytes = ?, sealed = 1 WHERE id = ?', [bytes, id]);
}

/** Leaves them for `sealSegments` to remove. */
export function emptySegments(statements: Statements, ids: readonly number[]): Promise<void> {
  return statements.run('UPDATE segment SET committed_bytes = 0, sealed = 0 WHERE id IN ?', [ids]);
}

/** The highest number that a segment of this crawl has had. */
export async function lastSegmentId(statements: Reads): Promise<number> {
  return (await readCounters(statements))['segments:opened'] ?? 0;
}

/** Has new segments numbered above `id`. */
export function reserveSegmentIds(statements: Statements, id: number): Promise<void> {
  return statements.insert('counter', [{ name: 'segments:opened', value: id }], 'name');
}

/** For a copy of a crawl, which has the committed bytes of each segment and no more. */
export async function sealCopiedSegments(statements: Statements): Promise<void> {
  await statements.run('DELETE FROM segment WHERE committed_bytes = 0');
  await statements.run('UPDATE segment SET sealed = 1 WHERE sealed = 0');
}
