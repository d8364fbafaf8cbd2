// What LinkRank reads and stores.
import type { UrlRecord } from '../../model/records.js';
import type { Database, Reads } from '../database.js';
import { slices } from '../slices.js';

export type RankedUrl = Pick<UrlRecord, 'id' | 'hostId' | 'url' | 'fingerprint' | 'state'>;

const SMALL_ROWS = 20_000;
const LINK_LISTS = 2000;

/**
 * The URLs below `endId` that links may count for: no skipped URLs, sitemaps, assets or wrong guesses. `url` is there
 * only if it is asked for.
 */
export function rankedUrls(database: Reads, endId: number, withUrl: boolean): AsyncGenerator<RankedUrl[]> {
  const sql = `SELECT id, host_id, fingerprint, state${withUrl ? ', url' : ''} FROM url
    WHERE id > ? AND id < ? AND state <> 'skipped' AND kind NOT IN ('sitemap', 'asset')
      AND NOT (guess = 1 AND state IN ('gone', 'failed')) ORDER BY id`;
  return slices<RankedUrl>(database, sql, (last) => [last?.id ?? -1, endId], SMALL_ROWS);
}

export function redirectTargets(database: Reads, endId: number) {
  const sql =
    'SELECT url_id, redirect_to FROM visit WHERE redirect_to IS NOT NULL AND url_id > ? AND url_id < ? ORDER BY url_id';
  return slices<{ urlId: number; redirectTo: string }>(database, sql, (last) => [last?.urlId ?? -1, endId], SMALL_ROWS);
}

/** Each page's packed link targets. */
export function allOutlinks(database: Reads) {
  const sql = 'SELECT url_id, targets FROM outlinks WHERE url_id > ? ORDER BY url_id';
  return slices<{ urlId: number; targets: Uint8Array }>(database, sql, (last) => [last?.urlId ?? -1], LINK_LISTS);
}

/** One transaction, so that a kill leaves the old scores or the new ones, and no sink misses the change. */
export function saveScores(database: Database, scores: Float64Array, isFetched: Uint8Array): Promise<void> {
  return database.write(async (statements) => {
    await statements.run('DELETE FROM link_rank');
    for (let start = 0; start < scores.length; start += SMALL_ROWS) {
      const slice = scores.subarray(start, start + SMALL_ROWS);
      const rows = Array.from(slice, (score, i) => ({ urlId: start + i, score }));
      const kept = rows.filter(({ urlId, score }) => score > 0 || isFetched[urlId]);
      await statements.insert('link_rank', kept);
    }
    // Every boost has changed. The embedded index keeps its position elsewhere, and reads scores when it searches.
    await statements.run('UPDATE sink SET position = 0');
  });
}

export function topRanked(database: Database, count: number): Promise<{ url: string; score: number }[]> {
  const sql = `SELECT u.url, r.score FROM link_rank r JOIN url u ON u.id = r.url_id
    WHERE u.state NOT IN ('redirected', 'gone', 'failed') AND u.kind <> 'script'
    ORDER BY r.score DESC, r.url_id LIMIT ?`;
  return database.all(sql, [count]);
}
