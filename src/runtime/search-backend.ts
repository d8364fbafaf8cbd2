import { join } from 'node:path';
import { FtsIndex } from '../search/fts-index.js';
import type { SearchIndex } from '../search/search-index.js';
import type { Storage } from './storage.js';

/** The one place that chooses the index behind `search`. */
export async function openSearchIndex(storage: Storage): Promise<SearchIndex> {
  return new FtsIndex(join(storage.cacheFolder, 'search.db'));
}
