// Feeds a source to the Common Crawl writer.

import { resolve } from 'node:path';
import { flatten, type Given } from '../../config/layers.js';
import {
  allowsSeveralWriters,
  checkDumpOptions,
  type DumpClient,
  type DumpOptions,
  thisMachine,
} from '../../formats/commoncrawl/options.js';
import { type DumpReport, type MimeCounts, mergeDumpReports } from '../../formats/commoncrawl/report.js';
import { createDumpWriter, type DumpWriter } from '../../formats/commoncrawl/writer.js';
import { type ArchiveItem, type Damage, describeDamage } from '../../model/damage.js';
import { DraglineError, UsageError } from '../../model/errors.js';
import type { Capture } from '../../model/records.js';
import { LinkGraph } from '../../storage/graph/link-graph.js';
import { captureHistories } from '../../storage/queries/captures.js';
import { currentSettings } from '../../storage/settings.js';
import { ScratchMap } from '../../storage/sqlite/scratch.js';
import { type Location, openStorage, type Storage } from '../../storage/storage.js';
import type { CrawlReader } from '../../storage/store/reader.js';
import { BatchThreads } from '../export/batch-threads.js';
import { batchesOf, inOrder, type Watcher } from '../export/batches.js';
import { incompleteError } from '../export/output.js';
import { asPublished, shareOfCrawl } from '../export/selection.js';
import { crawlInlinks, type InlinkSource, nutchInlinks } from './inlinks.js';
import { findDumpSource, isCrawlFolder } from './sources.js';
import { type DumpItem, DumpWork, writeCaptures } from './work.js';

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

async function withWriter(options: DumpOptions, feed: (writer: DumpWriter) => Promise<void>): Promise<DumpReport> {
  const writer = createDumpWriter(options);
  try {
    await feed(writer);
    return writer.finish();
  } catch (error) {
    writer.abort();
    throw error;
  }
}

/** Documents and redirects, which is what a Nutch segment holds. */
function isDumped({ documentBytes, revisit, status }: Capture): boolean {
  return !revisit && (documentBytes > 0 || (status >= 300 && status < 400 && status !== 304));
}

async function* selectItems(
  reader: CrawlReader,
  segmentId: number | null,
  options: DumpOptions,
): AsyncGenerator<DumpItem[]> {
  // Where a URL has one name, its published version gets it.
  const keepsHistory = options.epochFilename || options.warc;
  for await (const histories of captureHistories(reader.database, segmentId)) {
    const records = segmentId === null ? await reader.records(histories.flatMap(([first]) => first?.urlId ?? [])) : [];
    const unpublished = new Set<number | null>(records.filter(({ state }) => state !== 'fetched').map(({ id }) => id));
    const chosen = keepsHistory || segmentId !== null ? histories : await asPublished(reader, histories);
    yield chosen.flatMap((history) => {
      const dumped = history.filter(isDumped);
      const isLatest = (capture: Capture): boolean =>
        capture === dumped.at(-1) && !(capture.documentBytes > 0 && unpublished.has(capture.urlId));
      return dumped.filter((capture) => keepsHistory || isLatest(capture)).map((capture) => ({ capture }));
    });
  }
}

/** Of another tool's files, only the user's settings can say who crawled. */
async function clientOf(storage: Storage | null, given: Given): Promise<DumpClient> {
  const { agentName, contact } = storage ? await currentSettings(storage, given) : flatten(given);
  const machine = storage?.location.type === 'folder' ? thisMachine() : {};
  return { ...machine, contactName: agentName, contactEmail: contact?.replace(/^mailto:/, '') };
}

class Dump {
  /** What to close at the end, in order of opening. */
  private readonly opened: { close(): Promise<void> }[] = [];

  constructor(
    private readonly request: DumpRequest,
    private readonly context: DumpContext,
  ) {}

  async run(): Promise<DumpReport> {
    const { segment, linkdb, threads, ...chosen } = this.request;
    const { location, given, warn } = this.context;
    checkDumpOptions(chosen);
    const source = segment === undefined ? null : findDumpSource(segment, warn);
    const optionsFor = async (storage: Storage | null): Promise<DumpOptions> => ({
      ...chosen,
      client: await clientOf(storage, given),
      importedAt: Date.now(),
    });
    try {
      if (source && 'items' in source) return await this.dumpArchive(source.items, await optionsFor(null));
      const storage = this.closeLater(await openStorage(source ? { type: 'folder', dir: source.crawlDir } : location));
      return await this.dumpCrawl(storage, source?.segmentId ?? null, await optionsFor(storage));
    } finally {
      for (const resource of this.opened.reverse()) await resource.close();
    }
  }

  private closeLater<Resource extends { close(): Promise<void> }>(resource: Resource): Resource {
    this.opened.push(resource);
    return resource;
  }

  private async openInlinks(dumped: Storage | null): Promise<InlinkSource | null> {
    const { linkdb } = this.request;
    if (!linkdb) return null;
    if (linkdb !== true && !isCrawlFolder(linkdb))
      return nutchInlinks(linkdb, this.closeLater(new ScratchMap()), this.context);
    const crawl =
      linkdb === true ? dumped : this.closeLater(await openStorage({ type: 'folder', dir: resolve(linkdb) }));
    if (!crawl) throw new UsageError('This source has no links of its own: give `linkdb` a crawl or a Nutch linkdb.');
    return crawlInlinks(this.closeLater(new LinkGraph(crawl)), crawl.database);
  }

  private async dumpArchive(items: AsyncIterable<ArchiveItem>, options: DumpOptions): Promise<DumpReport> {
    const { signal, onDamage, onProgress } = this.context;
    const inlinks = await this.openInlinks(null);
    return withWriter(options, async (writer) => {
      let records = 0;
      for await (const item of items) {
        signal?.throwIfAborted();
        if ('damage' in item) onDamage(item.damage);
        else writer.write({ ...item, inlinks: (await inlinks?.([item.exchange.url]))?.[0] });
        onProgress?.({ records: ++records, share: null });
      }
    });
  }

  /** A null `segmentId` stands for all segments. */
  private async dumpCrawl(storage: Storage, segmentId: number | null, options: DumpOptions): Promise<DumpReport> {
    const { reader, segments, location } = storage;
    const { signal, onDamage, onProgress } = this.context;
    const inlinks = await this.openInlinks(storage);
    const shareAt = await shareOfCrawl(reader);
    let records = 0;
    let hasDamage = false;
    const writeAll = async (width: number, write: (items: DumpItem[]) => Promise<Damage[]>): Promise<void> => {
      const batches = batchesOf(selectItems(reader, segmentId, options));
      const withInlinks = async (items: DumpItem[]): Promise<Damage[]> => {
        const lists = await inlinks?.(items.map(({ capture }) => capture.url));
        return write(items.map(({ capture }, index) => ({ capture, inlinks: lists?.[index] })));
      };
      for await (const [items, found] of inOrder(batches, { width, signal }, withInlinks)) {
        for (const damage of found) onDamage(damage);
        hasDamage ||= found.length > 0;
        records += items.length;
        onProgress?.({ records, share: shareAt(items.at(-1)?.capture.urlId) });
      }
    };
    if (!allowsSeveralWriters(options)) {
      return withWriter(options, async (writer) => {
        await writeAll(1, (items) => writeCaptures(segments, items, writer));
        if (hasDamage && (options.warc || options.tarGz)) throw incompleteError(`the archive in ${options.outputDir}`);
      });
    }
    const load = { load: 'light', threads: this.request.threads } as const;
    const threads = this.closeLater(new BatchThreads(new DumpWork(segments), { job: 'dump', location }, load));
    // This makes the folder and the empty report, even for a crawl with nothing to dump.
    let total = createDumpWriter(options).finish();
    await writeAll(threads.width, async (items) => {
      const { report, damage } = await threads.call((work) => work.files(items, options));
      total = mergeDumpReports([total, report]);
      return damage;
    });
    return total;
  }
}

export async function runDump(request: DumpRequest, context: DumpContext): Promise<DumpReport> {
  const report = await new Dump(request, context).run();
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
