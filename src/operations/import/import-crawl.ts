import { flatten } from '../../config/layers.js';
import type { Guard } from '../../crawl/coordinator/router.js';
import { inOfflineRun, planOffline } from '../../crawl/offline-run.js';
import { offlinePipeline } from '../../crawl/pipeline/create.js';
import { limitUserHooks } from '../../crawl/pipeline/offline-hook-limit.js';
import { ResponseHandler } from '../../crawl/worker/responses.js';
import type { ArchiveItem } from '../../model/damage.js';
import { DraglineError } from '../../model/errors.js';
import { classifyAddress } from '../../net/dns/address-class.js';
import { COPY_MARK, copyCrawl } from '../../storage/copy-crawl.js';
import { fullCaptures } from '../../storage/queries/captures.js';
import { allHosts } from '../../storage/queries/hosts.js';
import { hasNamedSeed } from '../../storage/queries/seeds.js';
import { urlCount } from '../../storage/queries/urls.js';
import { readExchange } from '../../storage/segments/captures.js';
import { openStorage, type Storage } from '../../storage/storage.js';
import { writeMeta } from '../../storage/store/reader.js';
import { SqlCrawlStore } from '../../storage/store/sql-crawl-store.js';
import type { DumpSource } from '../dump/sources.js';
import { Importer, type ImportOptions, type ImportTotals } from './importer.js';

/** Through its database, so that only committed captures are read. */
async function* readCrawl(dir: string, segmentId: number | null): AsyncGenerator<ArchiveItem> {
  const source = await openStorage({ type: 'folder', dir });
  try {
    for await (const captures of fullCaptures(source.database)) {
      for (const capture of captures.filter((capture) => capture.segmentId === (segmentId ?? capture.segmentId))) {
        yield await readExchange(source.segments, capture).then(
          (exchange) => ({ exchange }),
          (error: unknown) => {
            if (!(error instanceof DraglineError)) throw error;
            const file = source.segments.locate(capture.segmentId);
            return { damage: { file, offset: capture.start, message: `cannot read the capture of ${capture.url}` } };
          },
        );
      }
    }
  } finally {
    await source.close();
  }
}

/**
 * With no seeds to go by, the address guard would keep a refresh from an intranet's own pages. An archive is not
 * trusted as seeds are: only if every host in it is a loopback or private address is it an intranet crawl.
 */
async function settleGuard({ database }: Storage): Promise<void> {
  if (await hasNamedSeed(database)) return;
  const found = new Set<string>();
  for await (const hosts of allHosts(database)) {
    for (const { name } of hosts.filter(({ fetched }) => fetched > 0))
      found.add(name === 'localhost' ? 'loopback' : classifyAddress(name.replace(/^\[|\]$/g, '')));
  }
  const inside = (['loopback', 'private'] as const).filter((name) => found.has(name));
  const guard: Guard = { classes: inside.length === found.size ? inside : [], hosts: [] };
  await writeMeta(database, 'guard', { ...guard, seedHosts: 0 });
}

/** Moves one crawl folder, whole, into a cluster's store that holds no crawl yet. Null when that is not the case. */
export async function moveIntoStore(
  storage: Storage,
  [source, ...others]: readonly DumpSource[],
): Promise<{ urls: number; segments: number } | null> {
  const isWholeCrawl = source && others.length === 0 && 'crawlDir' in source && source.segmentId === null;
  if (!isWholeCrawl || storage.location.type !== 'cluster') return null;
  if ((await urlCount(storage.database)) > 0 && !(await storage.reader.meta(COPY_MARK))) return null;
  const from = await openStorage({ type: 'folder', dir: source.crawlDir });
  return copyCrawl(from, storage).finally(() => from.close());
}

export async function importArchives(
  storage: Storage,
  sources: readonly DumpSource[],
  options: ImportOptions,
): Promise<ImportTotals> {
  const lock = await storage.lock();
  try {
    const store = new SqlCrawlStore(storage.database);
    const plan = await planOffline(storage, options);
    const { include = plan.settings.include } = flatten(options.given);
    const everything = await offlinePipeline(
      { ...plan.settings, include, scope: 'any', assets: true },
      () => undefined,
    );
    limitUserHooks(everything.hooks, plan.settings);
    const responses = new ResponseHandler(plan.pipeline, storage.segments, plan.settings, options.warn);
    return await inOfflineRun({ storage, store, plan }, options, async (batcher) => {
      const importer = new Importer(storage, store, batcher, responses, everything.urlFilter, options);
      for (const source of sources) {
        await importer.read('items' in source ? source.items : readCrawl(source.crawlDir, source.segmentId));
      }
      await settleGuard(storage);
      return importer.totals;
    }).finally(() => Promise.all([plan.pipeline.hooks.close(), everything.hooks.close()]));
  } finally {
    await lock.release();
  }
}
