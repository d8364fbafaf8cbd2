import type { Command } from 'commander';
import type { RunSummary } from '../../../crawl/run.js';
import type { OpenCrawl } from '../../../open-crawl.js';
import { settingsOfFlags, withSettingFlags } from '../crawl-flags.js';
import { type CrawlOptions, interruptSignal, withCrawlOptions } from '../options.js';
import { counted, EXIT, formatDuration, tell, tellWarning, writeOut } from '../terminal.js';

async function conclude(crawl: OpenCrawl, { ending, after, seconds }: RunSummary, json: boolean): Promise<void> {
  if (ending === 'interrupted') return tell('Interrupted before all links were checked.');
  const { printReport } = await import('../print-report.js');
  // The verdict comes first, so it holds if a reader such as `head` leaves early.
  if ((await crawl.report('broken', { limit: 1 })).rows.length > 0) process.exitCode = EXIT.fatal;
  const unchecked = (await crawl.report('unchecked', { limit: 1 })).rows.length > 0;
  if (unchecked && !json) {
    await printReport(crawl, 'unchecked', 'table');
    await writeOut('\n');
  }
  await printReport(crawl, 'broken', json ? 'jsonl' : 'table');
  tell(`Checked the links of ${counted(after.documents ?? 0, 'page')} in ${formatDuration(seconds)}.`);
  if (unchecked && json) tell('Some links were not checked. The same command without --json lists them.');
  if (ending !== 'finished') tellWarning(`A limit ended the check with ${counted(after.queued ?? 0, 'URL')} left.`);
}

async function run(seeds: string[], options: CrawlOptions, command: Command): Promise<void> {
  const signal = interruptSignal();
  const [{ withCheckedLinks }, { followRun }] = await Promise.all([
    import('../../../check-links.js'),
    import('../crawl-summary.js'),
  ]);
  const settings = [...settingsOfFlags(command), seeds.length > 0 ? { seeds } : {}];
  const request = { where: options, files: options, settings, signal, warn: tellWarning, follow: followRun };
  await withCheckedLinks(request, (crawl, summary) => conclude(crawl, summary, options.json === true));
}

export function define(command: Command): void {
  withSettingFlags(withCrawlOptions(command))
    .description('crawl a site and check every link; it keeps nothing unless --dir or --store is given')
    .argument('[url...]', 'where to start; a bare example.com means https')
    .action(run);
}
