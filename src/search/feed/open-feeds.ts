import { join } from 'node:path';
import type { Settings } from '../../config/schema.js';
import type { Storage } from '../../storage/storage.js';
import { openSearchIndex } from '../embedded/open-index.js';
import type { IndexFeed } from './index-feed.js';
import { SearchFeed } from './search-feed.js';

type Warn = (message: string) => void;

export interface Feeds {
  feeds: IndexFeed[];
  close(): Promise<void>;
}

async function openSinkFeeds(storage: Storage, settings: Settings, warn: Warn): Promise<Feeds> {
  const [{ openSinks }, { SinkFeed }, { PageReader }, { AnchorIndex }] = await Promise.all([
    import('./open-sinks.js'),
    import('./sink-feed.js'),
    import('./page-reader.js'),
    import('../../storage/graph/anchor-index.js'),
  ]);
  const { index } = settings;
  const hasAnchors = index.anchors !== 'none' && index.maxAnchors > 0;
  const anchors = hasAnchors ? new AnchorIndex(join(storage.cacheFolder, 'anchors.db'), storage, index) : null;
  const pages = new PageReader(storage, index, anchors);
  const sinks = await openSinks(settings, warn);
  return {
    feeds: sinks.targets.map((target) => new SinkFeed(storage, target, pages, warn)),
    async close() {
      anchors?.close();
      await sinks.close();
    },
  };
}

/** One feed for each index that the settings name. Their secrets must be filled in. */
export async function openFeeds(storage: Storage, settings: Settings, warn: Warn): Promise<Feeds> {
  const hasSinks = settings.solr || settings.opensearch || settings.plugins.length > 0;
  const sinks = hasSinks ? await openSinkFeeds(storage, settings, warn) : undefined;
  const feeds = [...(sinks?.feeds ?? [])];
  if (settings.index.embedded) feeds.unshift(new SearchFeed(storage, await openSearchIndex(storage), settings.index));
  return {
    feeds,
    async close() {
      await Promise.all(feeds.map((feed) => feed.close()));
      await sinks?.close();
    },
  };
}
