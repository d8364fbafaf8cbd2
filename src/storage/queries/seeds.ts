import type { UrlRecord } from '../../model/records.js';
import type { Reads } from '../database.js';
import { IS_SEED_ROW } from '../store/seeds.js';

export async function firstSeeds(database: Reads, limit: number): Promise<string[]> {
  const sql = `SELECT url FROM seed WHERE ${IS_SEED_ROW} ORDER BY position LIMIT ?`;
  return (await database.all<{ url: string }>(sql, [limit])).map(({ url }) => url);
}

export type SeedFate = Pick<UrlRecord, 'url' | 'state' | 'reason' | 'detail'>;

/** Null if any seed has ever given a page. Otherwise a seed, where possible one whose record tells what went wrong. */
export async function unfetchedSeed(database: Reads): Promise<Partial<SeedFate> | null> {
  const [fetched] = await database.all(`SELECT 1 AS found FROM visit v JOIN url u ON u.id = v.url_id
    WHERE u.seed = 1 AND v.capture_id IS NOT NULL LIMIT 1`);
  if (fetched) return null;
  const [seed = {}] = await database.all<SeedFate>(`SELECT url, state, reason, detail FROM url
    WHERE depth = 0 AND kind <> 'sitemap' ORDER BY CASE WHEN reason IS NULL THEN 1 ELSE 0 END, id LIMIT 1`);
  return seed;
}

export async function hasNamedSeed(database: Reads): Promise<boolean> {
  return (await database.all('SELECT position FROM seed WHERE named = 1 LIMIT 1')).length > 0;
}
