// Feeds a source to the Common Crawl writer.

import { allowsSeveralWriters, type DumpOptions } from '../../formats/commoncrawl/options.js';
import { type DumpReport, mergeDumpReports } from '../../formats/commoncrawl/report.js';
import { createDumpWriter, type DumpWriter } from '../../formats/commoncrawl/writer.js';
import type { ArchiveItem } from '../../model/damage.js';
import type { Capture } from '../../model/records.js';
import { captureHistories } from '../../storage/queries/captures.js';
import type { SegmentStore } from '../../storage/segments/segment-store.js';
import type { CrawlReader } from '../../storage/store/reader.js';
import type { BatchThreads } from '../export/batch-threads.js';
import { batchesOf, inOrder, type Watcher } from '../export/batches.js';
import { incompleteError } from '../export/output.js';
import { asPublished, shareOfCrawl } from '../export/selection.js';
import type { InlinkSource } from './inlinks.js';
import { type DumpItem, type DumpWork, writeCaptures } from './work.js';

export interface DumpJob {
  options: DumpOptions;
  inlinks: InlinkSource | null;
  watcher: Watcher;
}

export interface StoredCrawl {
  reader: CrawlReader;
  segments: SegmentStore;
  /** Null for all of them. */
  segmentId: number | null;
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

export function dumpArchive(
  items: AsyncIterable<ArchiveItem>,
  { options, inlinks, watcher }: DumpJob,
): Promise<DumpReport> {
  return withWriter(options, async (writer) => {
    let records = 0;
    for await (const item of items) {
      watcher.signal?.throwIfAborted();
      if ('damage' in item) watcher.onDamage(item.damage);
      else writer.write({ ...item, inlinks: (await inlinks?.([item.exchange.url]))?.[0] });
      watcher.onProgress?.({ records: ++records, share: null });
    }
  });
}

/** Documents and redirects, which is what a Nutch segment holds. */
function isDumped({ documentBytes, revisit, status }: Capture): boolean {
  return !revisit && (documentBytes > 0 || (status >= 300 && status < 400 && status !== 304));
}

async function* selectItems({ reader, segmentId }: StoredCrawl, options: DumpOptions): AsyncGenerator<DumpItem[]> {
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

async function* itemBatches(crawl: StoredCrawl, { options, inlinks }: DumpJob): AsyncGenerator<DumpItem[]> {
  for await (const batch of batchesOf(selectItems(crawl, options))) {
    const lists = await inlinks?.(batch.map(({ capture }) => capture.url));
    yield batch.map(({ capture }, index) => ({ capture, inlinks: lists?.[index] }));
  }
}

export async function dumpCrawl(
  crawl: StoredCrawl,
  threads: BatchThreads<DumpWork>,
  job: DumpJob,
): Promise<DumpReport> {
  const { options, watcher } = job;
  const shareAt = await shareOfCrawl(crawl.reader);
  let records = 0;
  let hasDamage = false;
  const run = async (width: number, write: (items: DumpItem[]) => ReturnType<typeof writeCaptures>): Promise<void> => {
    for await (const [items, found] of inOrder(itemBatches(crawl, job), { width, signal: watcher.signal }, write)) {
      for (const damage of found) watcher.onDamage(damage);
      hasDamage ||= found.length > 0;
      records += items.length;
      watcher.onProgress?.({ records, share: shareAt(items.at(-1)?.capture.urlId) });
    }
  };
  if (!allowsSeveralWriters(options)) {
    return withWriter(options, async (writer) => {
      await run(1, (items) => writeCaptures(crawl.segments, items, writer));
      if (hasDamage && (options.warc || options.tarGz)) throw incompleteError(`the archive in ${options.outputDir}`);
    });
  }
  // This makes the folder and the empty report, even for a crawl with nothing to dump.
  let total = createDumpWriter(options).finish();
  await run(threads.width, async (items) => {
    const { report, damage } = await threads.call((work) => work.files(items, options));
    total = mergeDumpReports([total, report]);
    return damage;
  });
  return total;
}
