// All that the server reads from a crawl. It runs on the query threads.

import type { Given } from '../../config/layers.js';
import type { Settings } from '../../config/schema.js';
import { type HostOrder, HostTable } from '../../operations/reports/hosts.js';
import {
  type LinkList,
  linksIn,
  linksOut,
  type PageView,
  type StoredBody,
  storedBody,
  viewPage,
} from '../../operations/reports/page-view.js';
import { type ReportKind, type ReportOptions, type ReportPage, reportRows } from '../../operations/reports/report.js';
import { Structure, type StructureView } from '../../operations/reports/structure.js';
import type { Group } from '../../operations/reports/structure-tree.js';
import { explainUrl, type Story } from '../../operations/reports/why.js';
import { type CrawlStatus, crawlStatus, totalsOf } from '../../operations/status.js';
import type { SearchResult } from '../../search/hits.js';
import { type SearchOptions, searchCrawl } from '../../search/search.js';
import { linkGraph } from '../../storage/graph/open-graph.js';
import { currentSettings } from '../../storage/settings.js';
import type { Storage } from '../../storage/storage.js';
import type { KnownUrl } from '../../storage/store/reader.js';
import { IS_SEED_ROW } from '../../storage/store/seeds.js';
import { readStored, strictestOf } from '../../storage/stored-settings.js';
import { QueueSeries, ThroughputSeries } from './activity.js';
import type { CrawlOverview } from './overview.js';

interface Paging {
  cursor: number;
  limit: number;
}

const LISTED_SEEDS = 5;
const STRUCTURE_BUDGET_MS = 40;

export class Queries {
  private readonly hostTable: HostTable;
  private readonly throughput: ThroughputSeries;
  private readonly queue = new QueueSeries();
  private readonly folders: Structure;

  constructor(
    private readonly storage: Storage,
    private readonly given: Given,
  ) {
    this.hostTable = new HostTable(storage.database);
    this.throughput = new ThroughputSeries(storage.database);
    this.folders = new Structure(storage.database);
  }

  async status(): Promise<CrawlStatus> {
    return crawlStatus(this.storage, await this.settings());
  }

  async overview(): Promise<CrawlOverview> {
    const { database, reader } = this.storage;
    const { maxPages = null, maxDepth = null } = await currentSettings(this.storage);
    const { scope, delay, hostConcurrency } = strictestOf(await readStored(this.storage.database));
    const seeds = await database.all<{ url: string }>(
      `SELECT url FROM seed WHERE ${IS_SEED_ROW} ORDER BY position LIMIT ${LISTED_SEEDS}`,
    );
    await this.sampleQueue();
    return {
      status: await this.status(),
      seeds: seeds.map(({ url }) => url),
      seedCount: (await reader.counters()).seeds ?? 0,
      settings: { scope, delay, hostConcurrency, maxPages, maxDepth },
      throughput: await this.throughput.read(),
      queue: this.queue.samples,
    };
  }

  async sampleQueue(): Promise<void> {
    const { reader } = this.storage;
    const { queued, pages } = totalsOf(await reader.counters());
    this.queue.note((await reader.latestRun())?.id, { at: Date.now(), queued, pages });
  }

  hosts(order: HostOrder, paging: Paging): ReturnType<HostTable['list']> {
    return this.hostTable.list(order, paging);
  }

  async search(text: string, options: SearchOptions): Promise<SearchResult> {
    return searchCrawl(this.storage, await this.settings(), text, options);
  }

  async why(url: string): Promise<Story> {
    return explainUrl(this.storage, this.given, url);
  }

  async page(id: number): Promise<PageView | null> {
    const known = await this.known(id);
    return known ? viewPage(this.storage, known) : null;
  }

  async links(id: number, direction: 'in' | 'out', paging: Paging): Promise<LinkList | null> {
    const { storage } = this;
    const known = await this.known(id);
    if (!known) return null;
    return direction === 'in' ? linksIn(storage, linkGraph(storage), known, paging) : linksOut(storage, known, paging);
  }

  body(captureId: number): Promise<StoredBody | null> {
    return storedBody(this.storage, captureId);
  }

  structure(path: string | undefined): Promise<StructureView | null> {
    return this.folders.view(path, STRUCTURE_BUDGET_MS);
  }

  async folderUrls(path: string, group: Group | undefined, paging: Paging): ReturnType<Structure['list']> {
    await this.folders.update(STRUCTURE_BUDGET_MS);
    return this.folders.list(path, group, paging);
  }

  report(kind: ReportKind, options: ReportOptions): Promise<ReportPage> {
    return reportRows(this.storage, kind, options);
  }

  async prepare(): Promise<void> {
    await linkGraph(this.storage).update();
    await this.report('orphans', {});
  }

  private settings(): Promise<Settings> {
    return currentSettings(this.storage, this.given);
  }

  private async known(id: number): Promise<KnownUrl | undefined> {
    const { reader } = this.storage;
    return (await reader.describe(await reader.records([id])))[0];
  }
}
