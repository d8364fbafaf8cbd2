// Indexing outside a crawl. It needs the crawl's lock, so that only one process writes to a sink.

import { once } from 'node:events';
import { adopting, type Given } from '../config/layers.js';
import type { Settings } from '../config/schema.js';
import { withSecrets } from '../config/secrets.js';
import { UsageError } from '../model/errors.js';
import { FeedLoop } from '../search/feed/feed-loop.js';
import { openFeeds } from '../search/feed/open-feeds.js';
import type { CrawlSearch } from '../search/search.js';
import { checkServerUrls, type RemoteName } from '../search/servers/server.js';
import { settleContent } from '../storage/content/settle.js';
import { heldPages } from '../storage/publishing/held.js';
import { storeRunFacts } from '../storage/queries/run-facts.js';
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
  /** The changes that each index has been sent so far. */
  onProgress?(sent: ReadonlyMap<string, number>): void;
}

export interface IndexOptions extends FillOptions {
  forget?: RemoteName | undefined;
  acceptDeletions?: boolean | undefined;
}

export type IndexOutcome = Awaited<ReturnType<typeof indexCrawl>>;

const MAX_REFUSALS_LISTED = 20;
const SINK_KEYS: readonly string[] = ['solr', 'opensearch', 'index', 'content'];

/** Stores the sinks, index fields and content settings in `given`, so that later crawls keep them up to date. */
async function adoptSinks({ database }: Storage, given: Given, forget?: RemoteName): Promise<Settings> {
  const stored = await readStored(database, { withLists: true });
  const { shared, settings } = settingsAfter(stored, [...given, { settings: {}, unset: forget ? [forget] : [] }]);
  checkServerUrls(settings);
  const adopted = adopting(stored.shared, shared, SINK_KEYS);
  await database.write((statements) => writeStored(statements, { ...stored, shared: adopted }));
  return settings;
}

/** Catches every index up. One that is out of reach keeps its backlog, and its error is stored. */
export async function fillIndexes(storage: Storage, settings: Settings, options: FillOptions) {
  const { signal, warn } = options;
  const { solr, opensearch } = settings;
  const withSinkSecrets = { ...settings, ...withSecrets({ solr, opensearch }, process.env) };
  const { feeds, close } = await openFeeds(storage, withSinkSecrets, warn);
  const sent = new Map<string, number>();
  try {
    const filled = feeds.map(async (feed) => {
      if (options.rebuild) await feed.rewind();
      if (options.resend) await feed.retryRefused();
      const loop = new FeedLoop(feed, new Outbox(storage.database), () => {});
      loop.finish();
      const count = (changes: number): void => {
        sent.set(feed.name, (sent.get(feed.name) ?? 0) + changes);
        options.onProgress?.(sent);
      };
      await loop.run({ signal, onProgress: count });
    });
    await Promise.race([Promise.all(filled), signal.aborted || once(signal, 'abort')]);
    return sent;
  } finally {
    await close();
  }
}

async function acceptDeletions(storage: Storage, { order, schedule }: Settings): Promise<void> {
  const store = new SqlCrawlStore(storage.database);
  await store.joinRun({ order, schedule, rounds: false });
  await store.endRun(Date.now(), true);
  await storeRunFacts(storage.database);
}

export async function indexCrawl(storage: Storage, given: Given, search: CrawlSearch, options: IndexOptions) {
  const settings = await adoptSinks(storage, given, options.forget);
  // After a crawl that put the embedded index off, that index is what is meant, unless there is a server to fill.
  settings.index.embedded ||= !settings.solr && !settings.opensearch;
  if (options.acceptDeletions) await acceptDeletions(storage, settings);
  await settleContent(storage, settings, { signal: options.signal });
  const sent = await fillIndexes(storage, settings, options);
  const sinks = [];
  for (const sink of await search.backlogs(settings)) {
    const refusals = await new Outbox(storage.database).refusals(sink.name, -1, MAX_REFUSALS_LISTED);
    const listed = refusals.map(({ url, reason }) => ({ url, reason }));
    sinks.push({ ...sink, sent: sent.get(sink.name) ?? 0, refusals: listed });
  }
  const held = [];
  for await (const { url, symptom } of heldPages(storage.database)) held.push({ url, reason: symptom });
  return { sinks, held };
}

/** Sends new link ranks on; the embedded index reads them where they are. Resolves to the causes that keep any waiting. */
export async function sendBoosts(storage: Storage, settings: Settings, options: FillOptions): Promise<string[]> {
  if (!settings.solr && !settings.opensearch && settings.plugins.length === 0) return [];
  try {
    await fillIndexes(storage, { ...settings, index: { ...settings.index, embedded: false } }, options);
  } catch (error) {
    if (error instanceof UsageError) return [error.message];
    throw error;
  }
  return (await new Outbox(storage.database).sinks()).flatMap(({ error }) => error ?? []);
}
