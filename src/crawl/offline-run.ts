// What import and reparse share with a crawl: its rules, its recovery, its batches and its indexes.

import type { Given } from '../config/layers.js';
import type { Settings } from '../config/schema.js';
import { withSecrets } from '../config/secrets.js';
import { SECRET_KEYS, SeedSecrets } from '../config/seeds/secrets.js';
import { startIndexer } from '../search/feed/indexer.js';
import { checkServerUrls } from '../search/servers/server.js';
import { followContentSettings, settleContent } from '../storage/content/settle.js';
import { sealSegments } from '../storage/segments/recovery.js';
import { settingsAfter } from '../storage/settings.js';
import type { Storage } from '../storage/storage.js';
import type { CrawlStore, PackedBatch } from '../storage/store/crawl-store.js';
import { readStored } from '../storage/stored-settings.js';
import { lookUpIn } from './pipeline/look-up.js';
import type { CrawlPlan } from './plan.js';
import { CrawlRules } from './rules/crawl-rules.js';
import { replayPipeline } from './rules/replay.js';
import { SeedFollower } from './rules/seed-follower.js';
import { previewSettings, storeSettings, updateOf } from './rules/seed-settings.js';
import { httpOptions } from './threads.js';

export interface OfflineOptions {
  /** Goes on top of the stored settings. Its seeds are left out. */
  given: Given;
  signal: AbortSignal;
  acceptDeletions?: boolean | undefined;
  warn(message: string): void;
}

/** The caller closes `plan.pipeline.hooks`. */
export async function planOffline(storage: Storage, { given, warn }: OfflineOptions): Promise<CrawlPlan> {
  const { shared, changes, settings } = settingsAfter(await readStored(storage.database), given);
  checkServerUrls(settings);
  const pipeline = await replayPipeline(lookUpIn(storage.reader), settings, warn, {});
  const http = httpOptions({ ...settings, proxy: undefined, caFiles: [], credentials: [] });
  const secrets = new SeedSecrets(await storage.reader.meta(SECRET_KEYS), settings);
  const plan = { given, shared, changes, settings, seeds: [], secrets, http, pipeline };
  await previewFollower(storage, plan).catchUp((news) => pipeline.urlFilter.scope.learn(news));
  return plan;
}

/** Tells the scope under the plan's settings, which need not be stored. */
export function previewFollower({ database }: Storage, plan: CrawlPlan): SeedFollower {
  return new SeedFollower(database, (stored) => previewSettings(database, updateOf(plan), stored));
}

/** Commits the batches, those that there are, in one transaction. */
export type Commit = (batches: readonly (PackedBatch | null)[]) => Promise<void>;

interface OfflineRun {
  storage: Storage;
  store: CrawlStore;
  plan: CrawlPlan;
  /** The work reads every stored page again, and so finds out by itself which may be indexed. */
  rereadsPages?: boolean;
}

/** Runs `work` as one run of the crawl, under the plan's rules, and brings the indexes up to date. It needs the lock. */
export async function inOfflineRun<Value>(
  { storage, store, plan, rereadsPages }: OfflineRun,
  options: OfflineOptions,
  work: (commit: Commit) => Promise<Value>,
): Promise<Value> {
  const { signal, warn } = options;
  const { order, schedule } = plan.settings;
  await sealSegments(store, storage.segments);
  await storeSettings(storage, updateOf(plan));
  await store.beginRun({ order, schedule, rounds: false }, Date.now(), false);
  await followContentSettings(storage, plan.settings, signal);
  await new CrawlRules(storage, store, plan, warn).apply([], [], { rereadsPages });
  const indexer = startIndexer({ location: storage.location, settings: withSinkSecrets(plan.settings), warn });
  const commit: Commit = async (batches) => {
    const filled = batches.filter((batch) => batch !== null);
    if (filled.length === 0) return;
    await store.commit(filled);
    indexer.notify();
  };
  try {
    const value = await work(commit);
    await sealSegments(store, storage.segments);
    if (!signal.aborted) {
      await store.endRun(Date.now(), options.acceptDeletions === true);
      await settleContent(storage, plan.settings, { signal, committed: indexer.notify });
    }
    await indexer.finish(signal);
    return value;
  } finally {
    await indexer.stop();
  }
}

/** The secrets of sites are not needed, so they need not be in the environment. */
function withSinkSecrets(settings: Settings): Settings {
  const { solr, opensearch, plugins } = settings;
  return { ...settings, ...withSecrets({ solr, opensearch, plugins }, process.env) };
}
