import { inOfflineRun, planOffline } from '../../crawl/offline-run.js';
import { CrawlRules } from '../../crawl/rules/crawl-rules.js';
import { ProbeReplay } from '../../crawl/rules/replay.js';
import { previewSettings, updateOf } from '../../crawl/rules/seed-settings.js';
import type { Storage } from '../../storage/storage.js';
import { type PackedBatch, type Receipt, unpackBatch } from '../../storage/store/crawl-store.js';
import { SqlCrawlStore } from '../../storage/store/sql-crawl-store.js';
import { type ReparseOptions, Reparser, type ReparseTotals } from './reparser.js';

/** Shows the crawl's own rulings on known URLs to the reparser, and in a dry run commits none of them. */
class WatchedStore extends SqlCrawlStore {
  constructor(
    storage: Storage,
    private readonly reparser: Reparser,
    private readonly dryRun: boolean,
  ) {
    super(storage.database);
  }

  override async commit(packed: readonly PackedBatch[]): Promise<Receipt> {
    await this.reparser.noteRulings(packed.flatMap((batch) => unpackBatch(batch).outcomes));
    return this.dryRun ? { counters: {}, hosts: [], nextRetryAt: null } : super.commit(packed);
  }
}

async function reparse(storage: Storage, options: ReparseOptions): Promise<ReparseTotals> {
  const replay = new ProbeReplay();
  const plan = await planOffline(storage, options, replay);
  const { pipeline } = plan;
  try {
    const reparser = new Reparser(storage, plan, replay, options);
    const store = new WatchedStore(storage, reparser, options.dryRun);
    if (options.dryRun) {
      const unstored = await previewSettings(storage.database, updateOf(plan));
      await new CrawlRules(storage, store, plan, options.warn).preview(unstored);
      await reparser.run(null);
    } else await inOfflineRun({ storage, store, plan }, options, (batcher) => reparser.run(batcher));
    return reparser.totals;
  } finally {
    await pipeline.hooks.close();
  }
}

/** A dry run writes nothing, so it works during a crawl. */
export async function reparseCrawl(storage: Storage, options: ReparseOptions): Promise<ReparseTotals> {
  const lock = options.dryRun ? null : await storage.lock();
  return reparse(storage, options).finally(() => lock?.release());
}
