import type { UrlRecord } from '../../model/records.js';
import type { Database } from '../database.js';

/** A slice of the pages that only say that there is no such page, less those that only guesses lead to. */
export function soft404s(
  database: Pick<Database, 'all'>,
  { afterId, limit }: { afterId: number; limit: number },
): Promise<UrlRecord[]> {
  const sql = `SELECT u.* FROM visit v JOIN url u ON u.id = v.url_id
    WHERE v.url_id > ? AND v.exclusion = 'soft-404' AND u.state = 'fetched' AND u.guess = 0 ORDER BY v.url_id LIMIT ?`;
  return database.all(sql, [afterId, limit]);
}
