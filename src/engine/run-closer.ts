import type { CrawlStore } from '../contracts/crawl-store.js';
import type { CrawlReader } from '../store/reader.js';

const RECENT_DELETIONS_MS = 86_400_000;

/** Ends runs. A watching crawl meets an outage a few pages at a time, so a day's deletions are weighed together. */
export class RunCloser {
  private deletions: { at: number; count: number }[] = [];

  constructor(private readonly reader: CrawlReader) {}

  async endRun(store: CrawlStore, acceptDeletions: boolean): Promise<void> {
    const at = Date.now();
    this.deletions = this.deletions.filter((earlier) => earlier.at > at - RECENT_DELETIONS_MS);
    const recent = this.deletions.reduce((sum, { count }) => sum + count, 0);
    const count = (await this.reader.counters())['index:leaving'] ?? 0;
    const { counters } = await store.endRun(at, acceptDeletions, recent);
    if (count > 0 && !counters['index:leaving'] && !acceptDeletions) this.deletions.push({ at, count });
  }
}
