// Runs one export: selects rows, has the crew encode them, and writes the results in order.
import { basename } from 'node:path';
import type { Settings } from '../../config/schema.js';
import { WaczWriter } from '../../formats/archive/wacz.js';
import { encodeWarcinfo } from '../../formats/warc/write.js';
import { UsageError } from '../../model/errors.js';
import type { Capture } from '../../model/records.js';
import type { CrawlReader, KnownUrl } from '../../storage/store/reader.js';
import { isStoredPage, type StoredPage } from '../page-rows.js';
import { BATCH_BYTES, batchesOf, type Crew, inOrder, type Watcher } from './batches.js';
import type { ContentRules } from './content.js';
import type { Filter } from './filter.js';
import { type Format, isGzipped, isWarcFormat, takesMainContent } from './formats.js';
import { fileOutput, incompleteError, type Output, prepareFile, writeFolder } from './output.js';
import { csvHeader } from './rows.js';
import { type Selected, selectCaptures, selectUrls, shareOfCrawl } from './selection.js';
import type { SiteTemplates } from './templates.js';
import { type Done, type Encoded, type ExportWork, packLines, packMembers } from './work.js';

export type Destination = { path: string } | { write(bytes: Uint8Array): Promise<void> };

export interface ExportRequest {
  format: Format;
  destination: Destination;
  filter: Filter;
  all: boolean;
}

export interface ExportMeans {
  reader: CrawlReader;
  settings: Settings;
  crew: Crew<ExportWork>;
  /** Null where no template is wanted. */
  templates: SiteTemplates | null;
}

const capturesOf = (batch: readonly Selected[]): Capture[] => batch.map(({ capture }) => capture);

export class Export {
  private records = 0;
  private hasDamage = false;

  constructor(
    private readonly request: ExportRequest,
    private readonly means: ExportMeans,
    private readonly watcher: Watcher,
  ) {}

  /** Resolves to the number of pages, URLs or responses written. */
  async run(): Promise<number> {
    const { format, destination } = this.request;
    if (format !== 'markdown' && format !== 'wacz') await this.writeStream(format);
    else if (!('path' in destination)) throw new UsageError(`The format ${format} needs --out.`);
    else if (format === 'markdown') await this.writeMarkdown(destination.path);
    else await this.writeWacz(destination.path);
    return this.records;
  }

  private async writeStream(format: Exclude<Format, 'markdown' | 'wacz'>): Promise<void> {
    const { destination } = this.request;
    const path = 'path' in destination ? destination.path : undefined;
    const gzip = isGzipped(format, path);
    const output: Output =
      'path' in destination ? fileOutput(destination.path) : { ...destination, async finish() {}, discard() {} };
    try {
      if (isWarcFormat(format))
        await output.write(
          packMembers([encodeWarcinfo(basename(path ?? ''), format === 'warc' ? '1.1' : '1.0')], gzip),
        );
      else await output.write(packLines(format === 'csv' ? [csvHeader()] : [], gzip));
      for await (const { bytes } of this.encode(format, gzip)) await output.write(bytes);
      if (path !== undefined && output.isStaged) this.requireWhole(path);
      await output.finish();
    } catch (error) {
      output.discard();
      throw error;
    }
  }

  private encode(format: Exclude<Format, 'markdown' | 'wacz'>, gzip: boolean): AsyncGenerator<Encoded> {
    const { crew } = this.means;
    switch (format) {
      case 'jsonl':
      case 'csv':
        return this.results(this.urls(), (urls) => crew.call((work) => work.rows(format, urls, gzip)));
      case 'graph':
        return this.results(this.pages(), (pages) => crew.call((work) => work.edges(pages, gzip)));
      case 'sections':
        return this.results(this.pages(), async (pages) => {
          const rules = await this.contentRules(pages);
          return crew.call((work) => work.sections(pages, rules, gzip));
        });
      default:
        return this.results<Selected, Encoded>(format === 'wet' ? this.pages() : this.captures(), (batch) =>
          crew.call((work) => work.members(format, capturesOf(batch), gzip)),
        );
    }
  }

  private writeMarkdown(path: string): Promise<void> {
    return writeFolder(path, async (folder) => {
      const results = this.results(this.pages(), async (pages) => {
        const rules = await this.contentRules(pages);
        return this.means.crew.call((work) => work.markdown(pages, rules, folder));
      });
      // The threads write the files themselves.
      while (!(await results.next()).done);
      this.requireWhole(path);
    });
  }

  private requireWhole(path: string): void {
    if (this.hasDamage) throw incompleteError(path);
  }

  private async writeWacz(out: string): Promise<void> {
    const path = prepareFile(out);
    if (path === null) throw new UsageError(`A WACZ archive needs a regular file, and ${out} is not one.`);
    const writer = new WaczWriter({ path });
    try {
      const encode = (batch: Selected[]) => this.means.crew.call((work) => work.wacz(capturesOf(batch)));
      for await (const { entries } of this.results(this.captures(), encode)) {
        for (const entry of entries) writer.add(entry);
      }
      this.requireWhole(out);
      writer.finish();
    } catch (error) {
      writer.abort();
      throw error;
    }
  }

  private async *results<Item extends { capture: Capture | null; record?: { id: number } }, Result extends Done>(
    slices: AsyncIterable<Item[]>,
    work: (batch: Item[]) => Promise<Result>,
  ): AsyncGenerator<Result> {
    const { signal, onDamage, onProgress } = this.watcher;
    const shareAt = await shareOfCrawl(this.means.reader);
    const batches = batchesOf(slices, BATCH_BYTES[takesMainContent(this.request.format) ? 'dom' : 'plain']);
    for await (const [batch, result] of inOrder(batches, { width: this.means.crew.width, signal }, work)) {
      for (const damage of result.damage) onDamage(damage);
      this.hasDamage ||= result.damage.length > 0;
      yield result;
      this.records += result.records;
      const last = batch.at(-1);
      onProgress?.({ records: this.records, share: shareAt(last?.record?.id ?? last?.capture?.urlId) });
    }
    signal?.throwIfAborted();
  }

  private urls(): AsyncGenerator<KnownUrl[]> {
    return selectUrls(this.means.reader, this.request.filter, this.request.all);
  }

  private async *pages(): AsyncGenerator<StoredPage[]> {
    for await (const urls of this.urls()) yield urls.filter(isStoredPage);
  }

  private captures(): AsyncGenerator<Selected[]> {
    return selectCaptures(this.means.reader, this.request.filter, this.request.format === 'wacz');
  }

  private async contentRules(pages: readonly StoredPage[]): Promise<ContentRules> {
    const { content, maxBytes } = this.means.settings;
    const templates = await this.means.templates?.of(pages.map(({ record }) => record.hostId));
    this.watcher.signal?.throwIfAborted();
    return { settings: content, maxBytes, templates: templates ?? new Map() };
  }
}
