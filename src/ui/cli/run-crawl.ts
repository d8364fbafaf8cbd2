import { anchorPaths } from '../../config/config-file.js';
import { flatten, type Given, namesSeeds, withoutSiteSettings } from '../../config/layers.js';
import { mergeSettings } from '../../config/resolve.js';
import type { Settings, SettingsInput } from '../../config/schema.js';
import type { RunOptions, RunSummary } from '../../crawl/run.js';
import { startRun } from '../../crawl/start.js';
import { DraglineError, UsageError } from '../../model/errors.js';
import { crawlStatus, totalsOf } from '../../operations/status.js';
import { closeSearch } from '../../search/search.js';
import { readSettingsFiles } from '../../storage/settings.js';
import { hasCrawl, openStorage, type Storage } from '../../storage/storage.js';
import { readStored, strictestOf } from '../../storage/stored-settings.js';
import type { CrawlServer } from '../server/serve.js';
import { closingLines, Meter } from './crawl-summary.js';
import { heldLines } from './held-lines.js';
import { locationFlags, locationOf } from './location.js';
import type { CrawlOptions } from './options.js';
import { ProgressLine } from './progress-line.js';
import { refuseFilesAsSeeds, unfetchedSeedMessage } from './seed-mistakes.js';
import { type ServeOptions, serveCrawl, untilAborted } from './serving.js';
import { logEvent, print, printJson, tell, tellWarning } from './terminal.js';

export type CrawlCommandOptions = CrawlOptions & ServeOptions & Omit<RunOptions, 'signal'> & { serve?: boolean };

const PROGRESS_EVERY_MS = 200;

async function conclude(
  storage: Storage,
  given: Settings,
  summary: RunSummary,
  options: CrawlCommandOptions,
): Promise<void> {
  const settings = { ...given, ...strictestOf(await readStored(storage.database)) };
  const status = await crawlStatus(storage, settings);
  const [first] = await storage.database.all<{ url: string }>('SELECT url FROM seed ORDER BY position LIMIT 1');
  const where = locationFlags(options);
  const lines = closingLines({ summary, status, settings, seed: first?.url ?? 'URL', where });
  if (summary.ending !== 'interrupted') for (const line of heldLines(status, where)) tell(line);
  const { pages, queued, errors, bytes } = status;
  logEvent('ended', { ending: summary.ending, seconds: summary.seconds, pages, queued, errors, bytes });
  if (options.json) printJson({ ending: summary.ending, seconds: summary.seconds, ...status });
  else print(lines.join('\n'));
}

/** A crawl that has never had a page from a seed has failed, however orderly its end. */
async function requireFetchedSeed({ database }: Storage, { ending, after }: RunSummary): Promise<void> {
  if (ending === 'interrupted' || after['seeds:fetched'] || (after.documents && !after.seeds)) return;
  const [once] = await database.all(
    'SELECT 1 AS found FROM visit v JOIN url u ON u.id = v.url_id WHERE u.seed = 1 AND v.capture_id IS NOT NULL LIMIT 1',
  );
  if (once) return;
  const [seed] = await database.all<{ url: string; state: string; reason: string | null; detail: string | null }>(
    "SELECT url, state, reason, detail FROM url WHERE depth = 0 AND kind <> 'sitemap' ORDER BY CASE WHEN reason IS NULL THEN 1 ELSE 0 END, id LIMIT 1",
  );
  const cause =
    seed?.detail ?? seed?.reason ?? (seed?.state === 'redirected' ? 'it redirects in a loop' : 'the run ended first');
  throw new DraglineError(unfetchedSeedMessage(seed?.url ?? '', cause));
}

async function crawl(
  given: Given,
  exists: boolean,
  open: () => Promise<Storage>,
  options: CrawlCommandOptions & RunOptions,
  warn: (message: string) => void,
  serve: () => Promise<CrawlServer | undefined>,
): Promise<void> {
  const progress = new ProgressLine();
  let isResting = false;
  let server: CrawlServer | undefined;
  const run = await startRun(exists ? await open() : open, given, options, {
    warn,
    starting: async () => {
      server = await serve();
    },
    committed: () => (isResting = false),
    resting: async (summary, nextDueAt) => {
      isResting = true;
      progress.clear();
      await conclude(await open(), run.settings, summary, options);
      tell(
        `Watching. ${nextDueAt ? `The next page is due at ${new Date(nextDueAt).toISOString()}.` : 'No page is due.'}`,
      );
    },
  });
  server?.control.adopt(run);
  const meter = new Meter(run.settings.maxPages);
  const showProgress = (): void => {
    meter.sample(run.counters);
    progress.update(
      () => meter.line(),
      () => totalsOf(run.counters),
    );
  };
  const timer = setInterval(() => isResting || showProgress(), PROGRESS_EVERY_MS);
  const summary = await run.done.finally(() => {
    clearInterval(timer);
    progress.clear();
  });
  if (!isResting) await conclude(await open(), run.settings, summary, options);
  await requireFetchedSeed(await open(), summary);
}

export async function runCrawl(layers: SettingsInput[], options: CrawlCommandOptions & RunOptions): Promise<void> {
  if (options.top !== undefined && options.rounds === undefined) throw new UsageError('--top needs --rounds.');
  const { serve, port, host, allowHost, allowOrigin, searchOnly, signal } = options;
  if (!serve && (port ?? host ?? allowHost ?? allowOrigin ?? searchOnly) !== undefined) {
    throw new UsageError('--port, --host, --allow-host, --allow-origin and --search-only need --serve.');
  }
  let server: CrawlServer | undefined;
  const warn = (message: string): void => {
    tellWarning(message);
    server?.control.noteWarning(message);
  };
  const flags = anchorPaths(mergeSettings(...layers), process.cwd());
  const files = await readSettingsFiles(options, tell);
  const given = [...files, { settings: flags }];
  const named = flatten(given);
  refuseFilesAsSeeds(named);
  const location = locationOf(options);
  const exists = await hasCrawl(location);
  if (!exists && !namesSeeds(named))
    throw new UsageError('there is no crawl to resume here. Give a URL, or --seeds FILE.');
  let storage: Storage | undefined;
  const open = async (): Promise<Storage> => (storage ??= await openStorage(location, { create: true }));
  try {
    await crawl(given, exists, open, options, warn, async () => {
      if (serve) server = await serveCrawl(options, [...files, { settings: withoutSiteSettings(flags) }]);
      return server;
    });
    if (server && signal && !signal.aborted) {
      tell(`Still serving at ${server.url} until Ctrl-C.`);
      await untilAborted(signal);
    }
  } finally {
    await server?.close();
    if (storage) await closeSearch(storage);
    await storage?.close();
  }
}
