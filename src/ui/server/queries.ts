// All that the server reads from a crawl. It runs on the query threads.
import type { OpenCrawl } from '../../open-crawl.js';
import type { CrawlOverview } from './overview.js';

export async function queriesOf(crawl: OpenCrawl) {
  const views = await crawl.views();
  return Object.assign(views, {
    status: crawl.status.bind(crawl),
    search: crawl.search.bind(crawl),
    why: crawl.why.bind(crawl),
    report: crawl.report.bind(crawl),
    close: crawl.close.bind(crawl),
    async overview(): Promise<CrawlOverview> {
      return { status: await crawl.status(), ...(await crawl.outline()), ...(await views.charts()) };
    },
    async prepare(): Promise<void> {
      await views.updateGraph();
      await crawl.report('orphans');
    },
  });
}

export type Queries = Awaited<ReturnType<typeof queriesOf>>;
