import { join } from 'node:path';
import type { PostgresDatabase } from '../../storage/postgres/database.js';
import type { Storage } from '../../storage/storage.js';
import type { SearchIndex } from '../search-index.js';
import { FtsIndex } from './fts-index.js';

/** The one place that chooses the index behind `search`. */
export async function openSearchIndex(storage: Storage): Promise<SearchIndex> {
  if (storage.location.type === 'cluster') {
    const { PostgresIndex } = await import('./postgres-index.js');
    return new PostgresIndex(storage.database as PostgresDatabase);
  }
  return new FtsIndex(join(storage.cacheFolder, 'search.db'));
}
