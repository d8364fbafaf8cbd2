// Indexing outside a crawl. The caller holds the crawl's lock, so that only one process writes to a sink.
import { once } from 'node:events';
import { adopting, type Given } from '../config/layers.js';
import type { Settings } from '../config/schema.js';
import { withSecrets } from '../config/secrets.js';
import { FeedLoop } from '../search/feed/feed-loop.js';
import { openFeeds } from '../search/feed/open-feeds.js';
import { checkServerUrls, type RemoteName } from '../search/servers/server.js';
import { settingsAfter } from '../storage/settings.js';
import type { Storage } from '../storage/storage.js';
import { Outbox } from '../storage/store/outbox.js';
import { SqlCrawlStore } from '../storage/store/sql-crawl-store.js';
import { readStored, writeStored } from '../storage/stored-settings.js';

export interface FillOptions {
  /** Send everything again. */
  rebuild?: boolean | undefined;
  /** Send again what was refused. */
  resend?: boolean | undefined;
  signal: AbortSignal;
  warn(message: string): void;
  onProgress(name: string, changes: number): void;
}

const SINK_KEYS: readonly string[] = ['solr', 'opensearch', 'index'];

/** Stores the sinks and index fields in `given`, so that later crawls keep them up to date. */
export async function adoptSinks({ database }: Storage, given: Given, forget?: RemoteName): Promise<Settings> {
  const stored = await readStored(database, { withLists: true });
  const { shared, settings } = settingsAfter(stored, [...given, { settings: {}, unset: forget ? [forget] : [] }]);
  checkServerUrls(settings);
  const adopted = adopting(stored.shared, shared, SINK_KEYS);
  await database.write((statements) => writeStored(statements, { ...stored, shared: adopted }));
  return settings;
}

/** Catches every index up. One that is out of reach keeps its backlog, and its error is stored. */
export async function fillIndexes(storage: Storage, settings: Settings, options: FillOptions): Promise<void> {
  const { signal, warn } = options;
  const { solr, opensearch } = settings;
  const withSinkSecrets = { ...settings, ...withSecrets({ solr, opensearch }, process.env) };
  const { feeds, close } = await openFeeds(storage, withSinkSecrets, warn);
  try {
    const filled = feeds.map(async (feed) => {
      if (options.rebuild) await feed.rewind();
      if (options.resend) await feed.retryRefused();
      const loop = new FeedLoop(feed, new Outbox(storage.database), () => {});
      loop.finish();
      await loop.run({ signal, onProgress: (changes) => options.onProgress(feed.name, changes) });
    });
    await Promise.race([Promise.all(filled), signal.aborted || once(signal, 'abort')]);
  } finally {
    await close();
  }
}

export async function acceptDeletions(storage: Storage, { order, schedule }: Settings): Promise<void> {
  const store = new SqlCrawlStore(storage.database);
  await store.joinRun({ order, schedule, rounds: false });
  await store.endRun(Date.now(), true);
}
