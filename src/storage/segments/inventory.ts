// Holds the list of segment files against the database: the files may be away, and the database may be an old copy.
import type { Database } from '../database.js';
import { copySegment } from './copy.js';
import { NoSegmentsError } from './local.js';
import { lastSegmentId, reserveSegmentIds, segmentRows } from './rows.js';
import type { SegmentStore } from './segment-store.js';

interface Crawl {
  database: Database;
  segments: SegmentStore;
}

/** Files that no row names. It is safe beside a writer, which adds a row before its file and drops it afterwards. */
export async function unknownSegments({ database, segments }: Crawl): Promise<number[]> {
  const listed = await segments.list();
  const known = new Set((await segmentRows(database)).map(({ id }) => id));
  const unknown = listed.filter((id) => !known.has(id));
  if (unknown.length === 0) return unknown;
  const stillListed = new Set(await segments.list());
  return unknown.filter((id) => stillListed.has(id));
}

/** Throws when the crawl has segments and not one of them is there. */
export async function requireSegments({ database, segments }: Crawl): Promise<void> {
  const used = (await segmentRows(database)).filter(({ committedBytes }) => committedBytes > 0);
  if (!used[0]) return;
  const listed = new Set(await segments.list());
  if (!used.some(({ id }) => listed.has(id))) throw new NoSegmentsError(segments.locate(used[0].id));
}

/**
 * Files with numbers that the database has not given out show that it is older than they are. New segments must not
 * take those numbers, and what recovery would cut off an open segment may be all that is left of many pages, so such a
 * segment is copied first. The caller holds the lock.
 */
async function protectUnknownSegments({ database, segments }: Crawl): Promise<void> {
  const listed = await segments.list();
  let last = listed.at(-1) ?? 0;
  if (last <= (await lastSegmentId(database))) return;
  for (const { id, committedBytes, sealed } of await segmentRows(database)) {
    const size = (!sealed && listed.includes(id) && (await segments.size(id))) || 0;
    if (size > committedBytes) await copySegment(segments, segments, id, size, ++last);
  }
  await database.write((statements) => reserveSegmentIds(statements, last));
}

/** What has to hold before a command that has just taken the lock changes a crawl. */
export async function checkInventory(crawl: Crawl, acceptsLoss = false): Promise<void> {
  if (!acceptsLoss) await requireSegments(crawl);
  await protectUnknownSegments(crawl);
}
