// The library's view of a crawl.

import { anchorPaths } from './config/config-file.js';
import { flatten, type Given, namesSeeds } from './config/layers.js';
import { resolveSettings } from './config/resolve.js';
import type { SettingsInput } from './config/schema.js';
import { seedsOf } from './crawl/plan.js';
import type { CrawlRun, RunOptions } from './crawl/run.js';
import { startRun } from './crawl/start.js';
import { DraglineError } from './model/errors.js';
import type { Capture, UrlRecord } from './model/records.js';
import { type CrawledPage, PAGE_CONDITION, PUBLISHED_CAPTURE, readPages } from './operations/page-rows.js';
import { closeWhy, explainUrl, type Story } from './operations/reports/why.js';
import { clearSettings, type SettingsView, viewSettings } from './operations/settings-edit.js';
import { type CrawlStatus, crawlStatus } from './operations/status.js';
import type { SearchResult } from './search/hits.js';
import { closeSearch, type SearchOptions, searchCrawl } from './search/search.js';
import { closeGraph } from './storage/graph/open-graph.js';
import { type LocationOptions, locationOf } from './storage/location.js';
import { currentSettings, readSettingsFiles } from './storage/settings.js';
import { hasCrawl, openStorage, type Storage } from './storage/storage.js';

/** Any setting of the config file, and where the crawl is kept. */
export type OpenCrawlOptions = SettingsInput &
  LocationOptions & {
    /** A YAML or JSON file of settings. Those given here win. */
    config?: string;
    /** Nutch's conf folder. */
    nutchConf?: string;
    /** Receives what the command line would print as a warning. By default nothing is printed. */
    onWarning?: (message: string) => void;
  };

export interface Crawl {
  /** Crawls, and yields each page that it stores, once that is durable. Leaving the loop stops the run. */
  run(options?: RunOptions): AsyncGenerator<CrawledPage, void>;
  /** Every stored page, in order of number. */
  pages(): AsyncGenerator<CrawledPage, void>;
  search(query: string, options?: SearchOptions): Promise<SearchResult>;
  status(): Promise<CrawlStatus>;
  /** Why a URL was, or was not, crawled and indexed. */
  why(url: string): Promise<Story>;
  /** The settings that are stored with the crawl. */
  settings(): Promise<SettingsView>;
  /** Returns stored settings to their defaults: for the whole crawl, or for some of its seeds. */
  clearSettings(names: readonly string[], options?: { seeds?: readonly string[] }): Promise<void>;
  /** Stops a run that is under way, and closes the crawl. */
  close(): Promise<void>;
}

class OpenCrawl implements Crawl {
  private current: CrawlRun | undefined;
  private closing: Promise<void> | undefined;

  constructor(
    private readonly storage: Storage,
    private readonly given: Given,
    private readonly onWarning: (message: string) => void,
  ) {}

  async *run(options: RunOptions = {}): AsyncGenerator<CrawledPage, void> {
    for await (const page of this.storedPages(options)) {
      yield page;
      // The caller may have closed the crawl meanwhile, and nothing can be read after that.
      if (this.closing) return;
    }
  }

  private async *storedPages(options: RunOptions): AsyncGenerator<CrawledPage, void> {
    const storage = this.open();
    let wake = (): void => undefined;
    let isOver = false;
    let cursor = (await storage.database.all<{ id: number | null }>('SELECT max(id) AS id FROM capture'))[0]?.id ?? 0;
    const run = await startRun(storage, this.given, options, { warn: this.onWarning, committed: () => wake() });
    const ended = Promise.allSettled([run.done]).then(() => {
      isOver = true;
      wake();
    });
    this.current ??= run;
    try {
      // Pages are read back from the store, so a slow caller costs no memory and never holds the crawl up.
      for (let isLast = false; !isLast && !this.closing; ) {
        isLast = isOver;
        const news = new Promise<void>((resolve) => (wake = resolve));
        for await (const captures of storage.reader.scan<Capture>('capture', PUBLISHED_CAPTURE, [], cursor)) {
          cursor = captures.at(-1)?.id ?? cursor;
          yield* readPages(storage, await storage.reader.records(captures.flatMap((capture) => capture.urlId ?? [])));
        }
        if (!isOver) await news;
      }
    } finally {
      run.stop();
      await ended;
      if (this.current === run) this.current = undefined;
    }
    await run.done;
  }

  async *pages(): AsyncGenerator<CrawledPage, void> {
    const storage = this.open();
    for await (const records of storage.reader.scan<UrlRecord>('url', PAGE_CONDITION))
      yield* readPages(storage, records);
  }

  async search(query: string, options?: SearchOptions): Promise<SearchResult> {
    return searchCrawl(this.storage, await currentSettings(this.open(), this.given), query, options);
  }

  async status(): Promise<CrawlStatus> {
    return crawlStatus(this.storage, await currentSettings(this.open(), this.given));
  }

  async why(url: string): Promise<Story> {
    return explainUrl(this.open(), this.given, url);
  }

  async settings(): Promise<SettingsView> {
    return viewSettings(this.open());
  }

  async clearSettings(names: readonly string[], { seeds }: { seeds?: readonly string[] } = {}): Promise<void> {
    return clearSettings(this.open(), names, seeds);
  }

  close(): Promise<void> {
    this.closing ??= (async () => {
      this.current?.stop();
      await Promise.allSettled([this.current?.done]);
      await closeWhy(this.storage);
      await closeSearch(this.storage);
      await closeGraph(this.storage);
      await this.storage.close();
    })();
    return this.closing;
  }

  private open(): Storage {
    if (this.closing) throw new DraglineError('The crawl has been closed.');
    return this.storage;
  }
}

export async function openCrawl(options: OpenCrawlOptions = {}): Promise<Crawl> {
  const { dir, store, segments, queue, name, config, nutchConf, onWarning = () => undefined, ...input } = options;
  resolveSettings(input);
  const fromFiles = (config ?? nutchConf) ? await readSettingsFiles({ config, nutchConf }, onWarning) : [];
  const given = [...fromFiles, { settings: anchorPaths(input, process.cwd()) }];
  const named = flatten(given);
  // A bad seed should fail here, not in the first step of the loop.
  seedsOf({ seeds: resolveSettings(named).seeds });
  const location = locationOf({ dir, store, segments, queue, name });
  const create = namesSeeds(named);
  if (!create && location.type === 'folder' && !(await hasCrawl(location))) {
    throw new DraglineError(
      `There is no crawl in ${location.dir}. Give "seeds" to start one, or name its folder with "dir".`,
    );
  }
  return new OpenCrawl(await openStorage(location, { create }), given, onWarning);
}
