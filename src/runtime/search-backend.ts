import { join } from 'node:path';
import type { PostgresDatabase } from '../postgres/database.js';
import { FtsIndex } from '../search/fts-index.js';
import type { SearchIndex } from '../search/search-index.js';
import type { Storage } from './storage.js';

/** The one place that chooses the index behind `search`. */
export async function openSearchIndex(storage: Storage): Promise<SearchIndex> {
  if (storage.location.type === 'cluster') {
    const { PostgresIndex } = await import('../search/postgres-index.js');
    return new PostgresIndex(storage.database as PostgresDatabase);
  }
  return new FtsIndex(join(storage.cacheFolder, 'search.db'));
}
