// What the dashboard shows of a crawl, with the tables and series that are kept between requests.

import type { LinkGraph } from '../../storage/graph/link-graph.js';
import { type HostOrder, HostTable } from '../../storage/queries/hosts.js';
import type { Paging } from '../../storage/slices.js';
import type { Storage } from '../../storage/storage.js';
import type { KnownUrl } from '../../storage/store/reader.js';
import { totalsOf } from '../status.js';
import { type QueueSample, QueueSeries, type Throughput, ThroughputSeries } from './activity.js';
import { type LinkList, linksIn, linksOut, type PageView, type StoredBody, storedBody, viewPage } from './page-view.js';
import { Structure, type StructureView } from './structure.js';
import type { Group } from './structure-tree.js';

const STRUCTURE_BUDGET_MS = 40;

export class Views {
  private readonly hostTable: HostTable;
  private readonly throughput: ThroughputSeries;
  private readonly queue = new QueueSeries();
  private readonly folders: Structure;

  constructor(
    private readonly storage: Storage,
    private readonly graph: LinkGraph,
  ) {
    this.hostTable = new HostTable(storage.database);
    this.throughput = new ThroughputSeries(storage.database);
    this.folders = new Structure(storage.database);
  }

  async charts(): Promise<{ throughput: Throughput; queue: QueueSample[] }> {
    await this.sampleQueue();
    return { throughput: await this.throughput.read(), queue: this.queue.samples };
  }

  async sampleQueue(): Promise<void> {
    const { reader } = this.storage;
    const { queued, pages } = totalsOf(await reader.counters());
    this.queue.note((await reader.latestRun())?.id, { at: Date.now(), queued, pages });
  }

  hosts(order: HostOrder, paging: Paging): ReturnType<HostTable['list']> {
    return this.hostTable.list(order, paging);
  }

  async page(id: number): Promise<PageView | null> {
    const known = await this.known(id);
    return known ? viewPage(this.storage, known) : null;
  }

  async links(id: number, direction: 'in' | 'out', paging: Paging): Promise<LinkList | null> {
    const { storage } = this;
    const known = await this.known(id);
    if (!known) return null;
    return direction === 'in' ? linksIn(storage, this.graph, known, paging) : linksOut(storage, known, paging);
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

  updateGraph(): Promise<void> {
    return this.graph.update();
  }

  private async known(id: number): Promise<KnownUrl | undefined> {
    const { reader } = this.storage;
    return (await reader.describe(await reader.records([id])))[0];
  }
}
