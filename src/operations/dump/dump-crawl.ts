import { resolve } from 'node:path';
import { flatten, type Given } from '../../config/layers.js';
import { checkDumpOptions, type DumpClient, type DumpOptions, thisMachine } from '../../formats/commoncrawl/options.js';
import type { DumpReport, MimeCounts } from '../../formats/commoncrawl/report.js';
import { type Damage, describeDamage } from '../../model/damage.js';
import { DraglineError, UsageError } from '../../model/errors.js';
import { LinkGraph } from '../../storage/graph/link-graph.js';
import { currentSettings } from '../../storage/settings.js';
import { type Location, openStorage, type Storage } from '../../storage/storage.js';
import { BatchThreads } from '../export/batch-threads.js';
import type { Watcher } from '../export/batches.js';
import { openScratch } from '../export/scratch.js';
import { type DumpJob, dumpArchive, dumpCrawl } from './dump.js';
import { crawlInlinks, type InlinkSource, LINKDB_TABLE, nutchInlinks } from './inlinks.js';
import { findDumpSource, isCrawlFolder } from './sources.js';
import { DumpWork } from './work.js';

export interface DumpRequest extends Omit<DumpOptions, 'client' | 'importedAt'> {
  /** A crawl, its segments, WARC files or Nutch segments: one, or a folder of them. */
  segment?: string | undefined;
  /** Adds `inlinks`, from the crawl that is dumped or from the crawl or Nutch linkdb in this folder. */
  linkdb?: boolean | string | undefined;
  threads?: number | undefined;
}

export interface DumpCommonCrawlOptions extends DumpRequest {
  /** The crawl to dump when there is no `segment`; `./crawl` by default. */
  dir?: string | undefined;
  signal?: AbortSignal | undefined;
  /** Receives each damaged record. Without it, damage makes the dump reject, once all the rest is written. */
  onDamage?: ((damage: Damage) => void) | undefined;
  onWarning?: ((message: string) => void) | undefined;
}

interface DumpContext extends Watcher {
  /** The crawl to dump when there is no `segment`. */
  location: Location;
  given: Given;
  warn(message: string): void;
}

/** What to close at the end, in order of opening. */
type Closers = (() => Promise<void>)[];

async function openCrawlAt(location: Location, closers: Closers): Promise<Storage> {
  const storage = await openStorage(location);
  closers.push(() => storage.close());
  return storage;
}

async function openInlinks(
  linkdb: DumpRequest['linkdb'],
  dumped: Storage | null,
  watcher: Watcher,
  closers: Closers,
): Promise<InlinkSource | null> {
  if (!linkdb) return null;
  if (linkdb !== true && !isCrawlFolder(linkdb)) {
    const scratch = openScratch(LINKDB_TABLE);
    closers.push(() => scratch.close());
    return nutchInlinks(linkdb, scratch, watcher);
  }
  const crawl = linkdb === true ? dumped : await openCrawlAt({ type: 'folder', dir: resolve(linkdb) }, closers);
  if (!crawl) throw new UsageError('This source has no links of its own: give --linkdb a crawl or a Nutch linkdb.');
  const graph = new LinkGraph(crawl);
  closers.push(() => graph.close());
  return crawlInlinks(graph, crawl.database);
}

/** Of another tool's files, only the user's settings can say who crawled. */
async function clientOf(storage: Storage | null, given: Given): Promise<DumpClient> {
  const { agentName, contact } = storage ? await currentSettings(storage, given) : flatten(given);
  const machine = storage?.location.type === 'folder' ? thisMachine() : {};
  return { ...machine, contactName: agentName, contactEmail: contact?.replace(/^mailto:/, '') };
}

async function dumpSource(request: DumpRequest, context: DumpContext): Promise<DumpReport> {
  const { segment, linkdb, threads, ...chosen } = request;
  checkDumpOptions(chosen);
  const source = segment === undefined ? null : findDumpSource(segment, context.warn);
  const closers: Closers = [];
  const jobFor = async (storage: Storage | null): Promise<DumpJob> => ({
    options: { ...chosen, client: await clientOf(storage, context.given), importedAt: Date.now() },
    inlinks: await openInlinks(linkdb, storage, context, closers),
    watcher: context,
  });
  try {
    if (source && 'items' in source) return await dumpArchive(source.items, await jobFor(null));
    const storage = await openCrawlAt(source ? { type: 'folder', dir: source.crawlDir } : context.location, closers);
    const { reader, segments, location } = storage;
    const batchThreads = new BatchThreads(
      new DumpWork(segments),
      { job: 'dump', location },
      { load: 'light', threads },
    );
    closers.push(() => batchThreads.close());
    return await dumpCrawl(
      { reader, segments, segmentId: source?.segmentId ?? null },
      batchThreads,
      await jobFor(storage),
    );
  } finally {
    for (const close of closers.reverse()) await close();
  }
}

export async function runDump(request: DumpRequest, context: DumpContext): Promise<DumpReport> {
  const report = await dumpSource(request, context);
  if (report.counts.total.length === 0) {
    context.warn(`${request.segment ?? 'The crawl'} holds no readable response with content, so nothing was dumped.`);
  }
  return report;
}

export async function dumpCommonCrawl(options: DumpCommonCrawlOptions): Promise<MimeCounts> {
  const { dir = 'crawl', signal, onDamage, onWarning = () => undefined, ...request } = options ?? {};
  let first: Damage | undefined;
  let damaged = 0;
  const remember = (damage: Damage): void => {
    first ??= damage;
    damaged++;
  };
  const location = { type: 'folder', dir: resolve(dir) } as const;
  const { counts } = await runDump(request, {
    location,
    given: [],
    signal,
    onDamage: onDamage ?? remember,
    warn: onWarning,
  });
  if (!first) return counts;
  const others = damaged > 1 ? `, and ${damaged - 1} more` : '';
  throw new DraglineError(`All but the damaged records were dumped: ${describeDamage(first)}${others}.`);
}
