import type { Settings } from '../config/schema.js';
import type { Feed } from '../indexing/feed.js';
import { SearchFeed } from '../indexing/search-feed.js';
import { openSearchIndex } from './search-backend.js';
import type { Storage } from './storage.js';

export interface Feeds {
  feeds: Feed[];
  close(): Promise<void>;
}

/** One feed for each index that the settings name. */
export async function openFeeds(storage: Storage, settings: Settings, _warn: (text: string) => void): Promise<Feeds> {
  const feeds: Feed[] = [];
  if (settings.index.embedded) feeds.push(new SearchFeed(storage, await openSearchIndex(storage), settings.index));
  return { feeds, close: async () => void (await Promise.all(feeds.map((feed) => feed.close()))) };
}
