import type { Settings } from '../../config/schema.js';
import type { Storage } from '../../storage/storage.js';
import { openSearchIndex } from '../embedded/open-index.js';
import type { IndexFeed } from './index-feed.js';
import { SearchFeed } from './search-feed.js';

/** One feed for each index that the settings name. Their secrets must be filled in. */
export async function openFeeds(storage: Storage, settings: Settings, warn: (message: string) => void) {
  const hasSinks = settings.solr || settings.opensearch || settings.plugins.length > 0;
  const sinks = hasSinks ? await (await import('./open-sinks.js')).openSinkFeeds(storage, settings, warn) : undefined;
  const feeds: IndexFeed[] = [...(sinks?.feeds ?? [])];
  if (settings.index.embedded) feeds.unshift(new SearchFeed(storage, await openSearchIndex(storage), settings.index));
  return {
    feeds,
    async close() {
      await Promise.all(feeds.map((feed) => feed.close()));
      await sinks?.close();
    },
  };
}
