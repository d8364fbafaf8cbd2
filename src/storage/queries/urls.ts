// Sets of URLs, each in order of discovery.
import type { UrlRecord } from '../../model/records.js';
import type { Reads } from '../database.js';
import { scan } from '../slices.js';
import { nextId } from '../store/working-set.js';

type Urls = AsyncGenerator<UrlRecord[]>;

export const allUrls = (database: Reads): Urls => scan(database, 'url');
export const fetchedUrls = (database: Reads): Urls => scan(database, 'url', "state = 'fetched'");
export const pageUrls = (database: Reads): Urls =>
  scan(database, 'url', "state = 'fetched' AND kind NOT IN ('script', 'sitemap')");

/** URLs are numbered from 0, and none is ever deleted. */
export const urlCount = (database: Reads): Promise<number> => nextId(database, 'url', 'id', 0);

export async function urlsById(database: Reads, ids: readonly number[]): Promise<Map<number | null, string>> {
  const rows = await database.all<{ id: number; url: string }>('SELECT id, url FROM url WHERE id IN ?', [ids]);
  return new Map(rows.map(({ id, url }) => [id, url]));
}
