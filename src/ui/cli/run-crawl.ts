// `dragline crawl`, from its options to the closing lines. It loads while the first threads do.
import { flatten } from '../../config/layers.js';
import type { SettingsInput } from '../../config/schema.js';
import type { RunOptions, RunSummary } from '../../crawl/run.js';
import { UsageError } from '../../model/errors.js';
import { OpenCrawl } from '../../open-crawl.js';
import { totalsOf } from '../../operations/status.js';
import type { CrawlServer } from '../server/serve.js';
import { closingLines, Meter } from './crawl-summary.js';
import { heldLines } from './held-lines.js';
import { locationFlags } from './location.js';
import type { CrawlOptions } from './options.js';
import { ProgressLine } from './progress-line.js';
import { refuseFilesAsSeeds, requireFetchedSeed } from './seed-mistakes.js';
import { type ServeOptions, serveCrawl, untilAborted } from './serving.js';
import { logEvent, print, printJson, tell, tellWarning } from './terminal.js';

export type CrawlCommandOptions = CrawlOptions & ServeOptions & RunOptions & { serve?: boolean };

const PROGRESS_EVERY_MS = 200;

export async function runCrawl(flags: SettingsInput[], options: CrawlCommandOptions): Promise<void> {
  if (options.top !== undefined && options.rounds === undefined) throw new UsageError('--top needs --rounds.');
  const { serve, port, host, allowHost, allowOrigin, searchOnly, signal } = options;
  if (!serve && (port ?? host ?? allowHost ?? allowOrigin ?? searchOnly) !== undefined) {
    throw new UsageError('--port, --host, --allow-host, --allow-origin and --search-only need --serve.');
  }
  const crawl = await OpenCrawl.at(options, options, flags, tell);
  refuseFilesAsSeeds(flatten(crawl.given));
  if (!(await crawl.canStart())) throw new UsageError('there is no crawl to resume here. Give a URL, or --seeds FILE.');
  const progress = new ProgressLine();
  let server: CrawlServer | undefined;
  let isResting = false;
  try {
    const run = await crawl.start(options, {
      warn(message) {
        tellWarning(message);
        server?.control.noteWarning(message);
      },
      async starting() {
        if (serve) server = await serveCrawl(crawl.forLaterRuns(), options);
      },
      committed: () => (isResting = false),
      async resting(summary, nextDueAt) {
        isResting = true;
        progress.clear();
        await conclude(crawl, summary, options);
        const next = nextDueAt ? `The next page is due at ${new Date(nextDueAt).toISOString()}.` : 'No page is due.';
        tell(`Watching. ${next}`);
      },
    });
    server?.control.adopt(run);
    const meter = new Meter(run.settings.maxPages);
    const timer = setInterval(() => {
      if (isResting) return;
      meter.sample(run.counters);
      progress.update(
        () => meter.line(),
        () => totalsOf(run.counters),
      );
    }, PROGRESS_EVERY_MS);
    const summary = await run.done.finally(() => {
      clearInterval(timer);
      progress.clear();
    });
    if (!isResting) await conclude(crawl, summary, options);
    await requireFetchedSeed(crawl, summary);
    if (server && signal && !signal.aborted) {
      tell(`Still serving at ${server.url} until Ctrl-C.`);
      await untilAborted(signal);
    }
  } finally {
    await server?.close();
    await crawl.close();
  }
}

async function conclude(crawl: OpenCrawl, summary: RunSummary, options: CrawlCommandOptions): Promise<void> {
  const [status, { settings, seeds }] = [await crawl.status(), await crawl.outline()];
  const where = locationFlags(options);
  if (summary.ending !== 'interrupted') for (const line of heldLines(status, where)) tell(line);
  const { pages, queued, errors, bytes } = status;
  logEvent('ended', { ending: summary.ending, seconds: summary.seconds, pages, queued, errors, bytes });
  if (options.json) printJson({ ending: summary.ending, seconds: summary.seconds, ...status });
  else print(closingLines({ summary, status, settings, seed: seeds[0] ?? 'URL', where }).join('\n'));
}
