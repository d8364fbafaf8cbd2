// What the database knows of segment files.

import type { SegmentRecord } from '../../model/records.js';
import type { Statements } from '../database.js';
import { readCounters } from '../store/tally.js';

export function segmentRows(statements: Pick<Statements, 'all'>): Promise<SegmentRecord[]> {
  return statements.all('SELECT id, committed_bytes, sealed FROM segment ORDER BY id');
}

/** The highest number that a segment of this crawl has had. */
export async function lastSegmentId(statements: Pick<Statements, 'all'>): Promise<number> {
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
