// Sets of captures, each in order of id unless it says otherwise.
import type { Capture } from '../../model/records.js';
import type { Database, Reads } from '../database.js';
import { scan, slices } from '../slices.js';
import { nextId } from '../store/working-set.js';

type Captures = AsyncGenerator<Capture[]>;

const HISTORIES_PER_SLICE = 200;

/** 0 when there is none. */
export const lastCaptureId = async (database: Reads): Promise<number> =>
  (await nextId(database, 'capture', 'id', 1)) - 1;

export const allCaptures = (database: Reads): Captures => scan(database, 'capture');
export const capturesThrough = (database: Reads, id: number): Captures => scan(database, 'capture', 'id <= ?', [id]);

/** Requests made on the side, such as for robots.txt, have no URL number. */
export const sideCaptures = (database: Reads): Captures => scan(database, 'capture', 'url_id IS NULL');

/** The answers of URLs that hold a payload of their own. */
export const fullCaptures = (database: Reads): Captures =>
  scan(database, 'capture', 'url_id IS NOT NULL AND revisit = 0');

/** The captures after `afterId` that are the published version of their page. */
export function publishedCaptures(database: Reads, afterId: number): Captures {
  const condition = 'EXISTS (SELECT 1 FROM visit v WHERE v.url_id = capture.url_id AND v.capture_id = capture.id)';
  return scan(database, 'capture', condition, [], afterId);
}

/** Newest first. */
export function latestCaptures(database: Reads, urlId: number, count: number): Promise<Capture[]> {
  return database.all('SELECT * FROM capture WHERE url_id = ? ORDER BY id DESC LIMIT ?', [urlId, count]);
}

/** The URLs, by number, that have that very answer stored. */
export async function urlsWithCapture(
  database: Database,
  answers: readonly [urlId: number, fetchedAt: number, status: number][],
): Promise<Set<number>> {
  const sql = 'SELECT url_id FROM capture WHERE url_id = ? AND fetched_at = ? AND status = ? LIMIT 1';
  return new Set((await database.allEach<{ urlId: number }>(sql, answers)).map(({ urlId }) => urlId));
}

function isSameFetch(a: Capture, b: Capture): boolean {
  return a.fetchedAt === b.fetchedAt && a.digest === b.digest && a.status === b.status;
}

/** The captures of each URL that has any, oldest first: all of them, or those in one segment. */
export async function* captureHistories(database: Reads, segmentId: number | null = null): AsyncGenerator<Capture[][]> {
  const from = `FROM capture WHERE ${segmentId === null ? '' : `segment_id = ${segmentId} AND `}`;
  const urlsSql = `SELECT DISTINCT url_id ${from} url_id > ? ORDER BY url_id`;
  const capturesSql = `SELECT * ${from} url_id BETWEEN ? AND ? ORDER BY url_id, fetched_at, id`;
  for await (const urls of slices<{ urlId: number }>(
    database,
    urlsSql,
    (last) => [last?.urlId ?? -1],
    HISTORIES_PER_SLICE,
  )) {
    const ids = urls.map(({ urlId }) => urlId);
    const histories: Capture[][] = [];
    let previous: Capture | undefined;
    for (const capture of await database.all<Capture>(capturesSql, [Math.min(...ids), Math.max(...ids)])) {
      if (capture.urlId !== previous?.urlId) histories.push([]);
      // A response that was parsed again has a second row.
      else if (isSameFetch(capture, previous)) histories.at(-1)?.pop();
      histories.at(-1)?.push(capture);
      previous = capture;
    }
    yield histories;
  }
}
