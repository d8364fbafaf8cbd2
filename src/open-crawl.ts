// One object stands for a crawl, in the library, the command line and the server. Each job loads when it is called.

import { anchorPaths } from './config/config-file.js';
import { flatten, type Given, namesSeeds, withoutSiteSettings } from './config/layers.js';
import { mergeSettings } from './config/merge.js';
import { resolveSettings } from './config/resolve.js';
import type { Settings, SettingsInput } from './config/schema.js';
import type { CrawlRun, RunListeners, RunOptions, StartOptions } from './crawl/run.js';
import { type Damage, describeDamage } from './model/damage.js';
import { DraglineError } from './model/errors.js';
import { listOf, type OneOrMore } from './model/one-or-more.js';
import { limitWarnings } from './model/warnings.js';
import type { BackupOptions } from './operations/backup.js';
import type { ChangesOptions, PageChange } from './operations/changes.js';
import type { CompactProgress } from './operations/compact/compact.js';
import type { CopyProgress } from './operations/compact/rewrite.js';
import type { DumpRequest } from './operations/dump/dump.js';
import type { Watcher } from './operations/export/batches.js';
import type { ExportSummary } from './operations/export/export.js';
import type { ExportOptions, SectionOptions } from './operations/export/request.js';
import type { ImportOptions } from './operations/import.js';
import type { FillOptions, IndexOptions } from './operations/indexing.js';
import type { FetchedPage } from './operations/links/get.js';
import type { DocumentOptions } from './operations/links/one-document.js';
import type { CrawledPage, MarkdownOptions } from './operations/page-reader.js';
import type { RemoveOptions } from './operations/remove.js';
import type { ReparseOptions } from './operations/reparse/reparse.js';
import type { ReportKind } from './operations/reports/kind-names.js';
import type { ReportOptions, Reports } from './operations/reports/report.js';
import type { Story, UrlExplainer } from './operations/reports/why.js';
import type { SettingsView } from './operations/settings-edit.js';
import { type CrawlStatus, crawlOutline, crawlStatus } from './operations/status.js';
import type { VerifyWatcher } from './operations/verify/verify.js';
import type { SearchResult } from './search/hits.js';
import { CrawlSearch, type SearchOptions, type SuggestOptions } from './search/search.js';
import type { SectionRow } from './storage/content/markdown.js';
import { LinkGraph } from './storage/graph/link-graph.js';
import { type Location, type LocationOptions, locationOf } from './storage/location.js';
import { readRemovals } from './storage/publishing/removals.js';
import { lastCaptureId, publishedCaptures } from './storage/queries/captures.js';
import { topRanked } from './storage/queries/link-rank.js';
import { unfetchedSeed } from './storage/queries/seeds.js';
import { pageUrls } from './storage/queries/urls.js';
import { currentSettings, readSettingsFiles, type SettingsFiles } from './storage/settings.js';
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

/** The library's part of an open crawl. docs/library.md describes each method. */
export type Crawl = Pick<
  OpenCrawl,
  | 'run'
  | 'pages'
  | 'markdown'
  | 'sections'
  | 'changes'
  | 'search'
  | 'suggest'
  | 'status'
  | 'why'
  | 'report'
  | 'wholeReport'
  | 'settings'
  | 'clearSettings'
  | 'export'
  | 'dump'
  | 'get'
  | 'links'
  | 'import'
  | 'reparse'
  | 'index'
  | 'rank'
  | 'remove'
  | 'removeSeeds'
  | 'removals'
  | 'backUp'
  | 'compact'
  | 'verify'
  | 'repair'
  | 'join'
  | 'close'
  | typeof Symbol.asyncDispose
>;

type Warn = (message: string) => void;
/** A job's options, less those that the crawl supplies. */
type Own<Options> = Partial<Omit<Options, 'given' | 'location' | 'warn'>>;

type RepairOptions = Partial<VerifyWatcher> & { copied?: CopyProgress; acceptLoss?: boolean | undefined };

const ignore = async (): Promise<void> => undefined;

/** What is kept open between calls. The last two are made when they are first needed. */
interface Parts {
  storage: Storage;
  graph: LinkGraph;
  search: CrawlSearch;
  reports?: Reports;
  explainer?: UrlExplainer;
}

/** The crawl need not exist yet: its store is opened by the first call that needs it. */
export class OpenCrawl {
  private opening: Promise<Parts> | undefined;
  private catchingUp: Promise<void> | undefined;
  private closing: Promise<void> | undefined;
  private readonly ending = new AbortController();
  /** Settles when every run that was started has ended. */
  private runs: Promise<void> | undefined;

  constructor(
    readonly location: Location,
    /** From the user's files and options. They go on top of the stored settings. */
    readonly given: Given,
    private readonly warn: Warn = () => undefined,
  ) {}

  /** `settings` go on top of those in `files`. */
  static async at(where: LocationOptions, files: SettingsFiles | null, settings: SettingsInput[], warn: Warn) {
    const own = { settings: anchorPaths(mergeSettings(...settings), process.cwd()) };
    const given = [...(files ? await readSettingsFiles(files, warn) : []), own];
    return new OpenCrawl(locationOf(where, flatten(given)), given, warn);
  }

  /** The same crawl for later runs, whose seeds must not get the pace and scope that were given for this one's. */
  forLaterRuns(): OpenCrawl {
    const given = this.given.map((layer) => (layer.file ? layer : { settings: withoutSiteSettings(layer.settings) }));
    return new OpenCrawl(this.location, given, this.warn);
  }

  async exists(): Promise<boolean> {
    return this.opening !== undefined || hasCrawl(this.location);
  }

  /** Whether there is a crawl to resume, or seeds to start one. */
  async canStart(request: Given = []): Promise<boolean> {
    return namesSeeds(flatten([...this.given, ...request])) || this.exists();
  }

  /** In this process or another. */
  async isRunning(): Promise<boolean> {
    return (await this.exists()) && (await this.storage()).isRunning();
  }

  /** Opens the store now, and not at the first call that needs it. */
  async connect(create: boolean): Promise<void> {
    await this.storage(create);
  }

  /** Starts a run, and creates the crawl if need be. `request` has settings for this run, on top of the given ones. */
  start(options: StartOptions, listeners: Partial<RunListeners> = {}, request: Given = []): Promise<CrawlRun> {
    const signal = this.signalOf(options);
    const run = import('./crawl/start.js').then(async ({ startRun }) => {
      const crawl = (await this.exists()) ? await this.storage(true) : () => this.storage(true);
      return startRun(crawl, [...this.given, ...request], { ...options, signal }, { warn: this.warn, ...listeners });
    });
    const upkeep = options.watch && run.then(({ done }) => this.compactUntil(done, listeners.warn ?? this.warn));
    this.runs = Promise.allSettled([this.runs, run.then(({ done }) => done), upkeep]).then(() => undefined);
    return run;
  }

  private async compactUntil(done: Promise<unknown>, warn: (message: string) => void): Promise<void> {
    const over = new AbortController();
    void Promise.allSettled([done]).then(() => over.abort());
    const { compactWhileWatching } = await import('./operations/compact/while-watching.js');
    await compactWhileWatching(await this.storage(), over.signal, warn);
  }

  /** Takes part in a cluster's run, after a short wait for one that is about to begin. */
  async join(signal: AbortSignal = this.ending.signal): Promise<CrawlRun> {
    const { openToJoin } = await import('./crawl/cluster/join.js');
    await this.open(() => openToJoin(this.location, signal));
    return this.start({ signal, joinOnly: true });
  }

  /** Crawls, and yields each page that it stores, once that is durable. Leaving the loop stops the run. */
  async *run(options: RunOptions = {}): AsyncGenerator<CrawledPage, void> {
    const storage = await this.storage();
    let wake = (): void => undefined;
    let isOver = false;
    let cursor = await lastCaptureId(storage.database);
    const run = await this.start(options, { committed: () => wake() });
    const ended = Promise.allSettled([run.done]).then(() => {
      isOver = true;
      wake();
    });
    try {
      // Pages are read back from the store, so a slow caller costs no memory and never holds the crawl up.
      for (let isLast = false; !isLast && !this.closing; ) {
        isLast = isOver;
        const news = new Promise<void>((resolve) => (wake = resolve));
        for await (const captures of publishedCaptures(storage.database, cursor)) {
          cursor = captures.at(-1)?.id ?? cursor;
          const records = await storage.reader.records(captures.flatMap((capture) => capture.urlId ?? []));
          for await (const page of (await this.pageReader()).pages(records)) {
            yield page;
            // The caller may have closed the crawl meanwhile, and nothing can be read after that.
            if (this.closing) return;
          }
        }
        if (!isOver) await news;
      }
    } finally {
      run.stop();
      await ended;
    }
    await run.done;
  }

  /** Every stored page, in order of number. */
  async *pages(): AsyncGenerator<CrawledPage, void> {
    const reader = await this.pageReader();
    for await (const records of pageUrls((await this.storage()).database)) yield* reader.pages(records);
  }

  /** A stored page's main content, by URL or number. It rejects, and says why, when the crawl has no such page. */
  async markdown(url: string | number, options?: MarkdownOptions): Promise<string> {
    const reader = await this.pageReader();
    return reader.markdown((await reader.find(url, (text) => this.why(text))).capture, options);
  }

  /** The sections of every indexed page, as the export has them. */
  async *sections(options: SectionOptions = {}): AsyncGenerator<SectionRow, void> {
    yield* (await this.pageReader()).sections(options);
  }

  async *changes(options: ChangesOptions = {}): AsyncGenerator<PageChange, void> {
    const [{ readChanges }, settings] = await Promise.all([import('./operations/changes.js'), this.currentSettings()]);
    yield* readChanges(await this.storage(), settings, options);
  }

  async search(query: string, options?: SearchOptions): Promise<SearchResult> {
    return (await this.open()).search.find(await this.currentSettings(), query, options);
  }

  /** Queries that complete what has been typed so far, the likeliest first. */
  async suggest(text: string, options?: SuggestOptions): Promise<string[]> {
    return (await this.open()).search.suggest(await this.currentSettings(), text, options);
  }

  async warmUpSearch(signal: AbortSignal): Promise<void> {
    return (await this.open()).search.warmUp(await this.currentSettings(), signal);
  }

  async status(): Promise<CrawlStatus> {
    const { storage, search } = await this.open();
    return crawlStatus(storage, search, await this.currentSettings());
  }

  async counters() {
    return (await this.storage()).reader.counters();
  }

  async outline() {
    return crawlOutline(await this.storage());
  }

  async unfetchedSeed() {
    return unfetchedSeed((await this.storage()).database);
  }

  /** Why a URL was, or was not, crawled and indexed. */
  async why(url: string): Promise<Story> {
    return (await this.explainer()).explain(url);
  }

  async report<Kind extends ReportKind>(kind: Kind, options?: ReportOptions) {
    return (await this.reports()).page(kind, options);
  }

  async *wholeReport<Kind extends ReportKind>(kind: Kind, reason?: string, after?: number) {
    yield* (await this.reports()).stream(kind, reason, after);
  }

  async views() {
    const [{ viewsOf }, { storage, graph }] = await Promise.all([import('./operations/views/views.js'), this.open()]);
    return viewsOf(storage, graph);
  }

  /** The settings that are stored with the crawl. */
  async settings(): Promise<SettingsView> {
    return (await import('./operations/settings-edit.js')).viewSettings(await this.storage());
  }

  /** Returns stored settings to their defaults: for the whole crawl, or for some of its seeds. */
  async clearSettings(names: OneOrMore, { seeds }: { seeds?: OneOrMore } = {}): Promise<void> {
    const { clearSettings } = await import('./operations/settings-edit.js');
    return clearSettings(await this.storage(), listOf(names), seeds === undefined ? undefined : listOf(seeds));
  }

  async export(options: ExportOptions & Partial<Watcher> = {}): Promise<ExportSummary> {
    const { exportCrawl } = await import('./operations/export/export.js');
    const context = { ...options, signal: this.signalOf(options), warn: limitWarnings(this.warn) };
    const [storage, settings] = [await this.storage(), await this.currentSettings()];
    const summary = await exportCrawl(storage, settings, options, context);
    if (options.format === 'warc' || options.format === 'wacz')
      await (await import('./operations/missing-assets.js')).warnOfMissingAssets(storage, settings, this.warn);
    return summary;
  }

  /** The request may name another source than this crawl. */
  async dump(request: DumpRequest, watcher: Partial<Watcher> = {}) {
    const { location, given, warn } = this;
    const context = { location, given, warn, onDamage: this.warnOfDamage, ...watcher };
    return (await import('./operations/dump/dump.js')).runDump(request, context);
  }

  /** Fetches one page or document under the crawl's settings, and gives its Markdown. Nothing is stored. */
  async get(source: string, { base, type }: Own<DocumentOptions> = {}): Promise<FetchedPage> {
    const { getPage } = await import('./operations/links/get.js');
    return getPage(source, this.given, { base, type, location: this.location, warn: limitWarnings(this.warn) });
  }

  /** What the crawl's rules make of one document. Nothing is stored. */
  async links(source: string, { base, type }: Own<DocumentOptions> = {}) {
    const { linksOf } = await import('./operations/links/links.js');
    return linksOf(source, this.given, { base, type, location: this.location, warn: limitWarnings(this.warn) });
  }

  /** Reads WARC files, Nutch segments or crawls in. A whole crawl folder is `copied` into a new cluster. */
  async import(paths: OneOrMore, options: Own<ImportOptions> = {}) {
    const { findDumpSource } = await import('./operations/dump/sources.js');
    const { importArchives, moveIntoStore } = await import('./operations/import.js');
    // First, so that a wrong path leaves no folder behind.
    const sources = listOf(paths).map((path) => findDumpSource(path, this.warn));
    const storage = await this.storage(true);
    const copied = await moveIntoStore(storage, sources);
    return copied ? { copied } : importArchives(storage, sources, this.offline(options));
  }

  async reparse(options: Own<ReparseOptions> = {}) {
    const { reparseCrawl } = await import('./operations/reparse/reparse.js');
    return reparseCrawl(await this.storage(), { dryRun: false, change: ignore, ...this.offline(options) });
  }

  async index(options: Own<IndexOptions> = {}) {
    const { indexCrawl } = await import('./operations/indexing.js');
    return this.locked(({ storage, search }) => indexCrawl(storage, this.given, search, this.watched(options)));
  }

  /** Computes LinkRank and sends the new boosts. `unsent` has the cause for each index that could not take them. */
  async rank({ top = 10, ...options }: Own<FillOptions> & { top?: number | undefined } = {}) {
    const summary = await this.rankLinks(top);
    return { ...summary, unsent: summary.edges > 0 ? await this.sendBoosts(options) : [] };
  }

  async rankLinks(listed: number) {
    const { rankLinks } = await import('./operations/rank/rank.js');
    return this.locked(async ({ storage: { database } }) => {
      const summary = await rankLinks(database, (await this.currentSettings()).scoring);
      return { ...summary, top: summary.edges > 0 ? await topRanked(database, listed) : [] };
    });
  }

  async sendBoosts(options: Own<FillOptions>) {
    const { sendBoosts } = await import('./operations/indexing.js');
    const settings = await this.currentSettings();
    return this.locked(({ storage }) => sendBoosts(storage, settings, this.watched(options)));
  }

  async remove(urls: OneOrMore, options: Own<RemoveOptions> = {}) {
    const { removeFromCrawl } = await import('./operations/remove.js');
    const [settings, explainer] = [await this.currentSettings(), await this.explainer()];
    return removeFromCrawl(await this.storage(), settings, explainer, listOf(urls), this.watched(options));
  }

  async removeSeeds(urls: OneOrMore): Promise<string[]> {
    const [{ removeNamedSeeds }, explainer] = [await import('./operations/remove-seed.js'), await this.explainer()];
    return this.locked(({ storage }) => removeNamedSeeds(storage, explainer, listOf(urls)));
  }

  async removals() {
    return readRemovals((await this.storage()).database);
  }

  async backUp(path: string, options: BackupOptions = {}) {
    return (await import('./operations/backup.js')).backUpCrawl(await this.storage(), path, options);
  }

  async compact(progress: CompactProgress = { dropped: ignore, copied: ignore }) {
    return (await import('./operations/compact/compact.js')).compactCrawl(await this.storage(), progress, {
      signal: this.ending.signal,
    });
  }

  async verify(watcher: Partial<VerifyWatcher> = {}) {
    const { verifyCrawl } = await import('./operations/verify/verify.js');
    const { fault: report, ...rest } = this.verifying(watcher);
    let ok = true;
    const fault: typeof report = (found) => {
      ok = false;
      report(found);
    };
    const totals = await verifyCrawl(await this.storage(), { ...rest, fault });
    return { ok, ...totals };
  }

  async repair({ copied = ignore, acceptLoss, ...watcher }: RepairOptions = {}) {
    const { repairCrawl } = await import('./operations/verify/repair.js');
    return repairCrawl(await this.storage(), this.verifying(watcher), copied, acceptLoss);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  /** Stops a run that is under way, and closes the crawl. */
  close(): Promise<void> {
    this.closing ??= (async () => {
      this.ending.abort();
      await Promise.allSettled([this.runs, this.catchingUp]);
      const parts = await this.opening?.catch(() => undefined);
      for (const part of [parts?.explainer, parts?.search, parts?.graph, parts?.storage]) await part?.close();
    })();
    return this.closing;
  }

  private async pageReader() {
    const { PageReader } = await import('./operations/page-reader.js');
    return new PageReader(await this.storage(), await this.currentSettings());
  }

  private signalOf({ signal }: { signal?: AbortSignal | undefined }): AbortSignal {
    return AbortSignal.any([this.ending.signal, signal ?? []].flat());
  }

  private readonly warnOfDamage = (damage: Damage): void => this.warn(`Damaged: ${describeDamage(damage)}`);

  private watched<Options extends { signal?: AbortSignal }>(options: Options) {
    return { ...options, signal: this.signalOf(options), warn: this.warn };
  }

  private offline<Options extends { signal?: AbortSignal }>(options: Options) {
    const means = { given: this.given, warn: limitWarnings(this.warn) };
    return { damage: this.warnOfDamage, progress: ignore, ...this.watched(options), ...means };
  }

  private verifying(watcher: Partial<VerifyWatcher>): VerifyWatcher {
    return {
      fault: ({ file, message }) => this.warn(file ? `${file}: ${message}` : message),
      progress: ignore,
      ...watcher,
    };
  }

  private async open(opener = () => openStorage(this.location)): Promise<Parts> {
    if (this.closing) throw new DraglineError('The crawl has been closed.');
    this.opening ??= opener().then(
      (storage) => ({ storage, graph: new LinkGraph(storage), search: new CrawlSearch(storage, this.warn) }),
      (error: unknown) => {
        // A server outlives the fault, and tries again at its next request.
        this.opening = undefined;
        throw error;
      },
    );
    return this.opening;
  }

  private async storage(create = false): Promise<Storage> {
    return (await this.open(() => openStorage(this.location, { create }))).storage;
  }

  /** An older format, or a content setting that was cleared, leaves work that must not wait for a run. */
  private async catchUp(): Promise<void> {
    const [{ catchUpContent }, storage] = await Promise.all([import('./storage/content/catch-up.js'), this.storage()]);
    this.catchingUp ??= catchUpContent(storage, this.ending.signal).finally(() => (this.catchingUp = undefined));
    await this.catchingUp;
  }

  private async currentSettings(): Promise<Settings> {
    await this.catchUp();
    return currentSettings(await this.storage(), this.given);
  }

  private async reports(): Promise<Reports> {
    await this.catchUp();
    const [{ Reports }, parts] = await Promise.all([import('./operations/reports/report.js'), this.open()]);
    parts.reports ??= new Reports(parts.storage, parts.graph);
    return parts.reports;
  }

  private async explainer(): Promise<UrlExplainer> {
    const [{ UrlExplainer }, reports] = await Promise.all([import('./operations/reports/why.js'), this.reports()]);
    const parts = await this.open();
    parts.explainer ??= new UrlExplainer(parts.storage, this.given, reports, parts.search);
    return parts.explainer;
  }

  private async locked<Value>(work: (parts: Parts) => Promise<Value>): Promise<Value> {
    const parts = await this.open();
    const lock = await parts.storage.lock();
    return work(parts).finally(() => lock.release());
  }
}

export async function openCrawl(options: OpenCrawlOptions = {}): Promise<Crawl> {
  const { dir, store, segments, queue, name, config, nutchConf, onWarning = () => undefined, ...input } = options;
  resolveSettings(input);
  const fromFiles = (config ?? nutchConf) ? await readSettingsFiles({ config, nutchConf }, onWarning) : [];
  const given = [...fromFiles, { settings: anchorPaths(input, process.cwd()) }];
  const named = flatten(given);
  // A bad seed should fail here, not in the first step of the loop.
  (await import('./crawl/plan.js')).seedsOf({ seeds: resolveSettings(named).seeds });
  const location = locationOf({ dir, store, segments, queue, name }, named);
  const crawl = new OpenCrawl(location, given, onWarning);
  if (location.type === 'folder' && !(await crawl.canStart())) {
    throw new DraglineError(
      `There is no crawl in ${location.dir}. Give "seeds" to start one, or name its folder with "dir".`,
    );
  }
  await crawl.connect(namesSeeds(named));
  return crawl;
}
