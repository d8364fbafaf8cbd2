import type { Command } from 'commander';
import { setV8Flags } from '../../../model/threads/v8-flags.js';
import { settingsOfFlags, withSettingFlags } from '../crawl-flags.js';
import { countOption, interruptSignal, withCrawlOptions } from '../options.js';
import type { CrawlCommandOptions } from '../run-crawl.js';
import { withServeFlags } from '../serving.js';

async function run(seeds: string[], options: CrawlCommandOptions, command: Command): Promise<void> {
  const signal = interruptSignal();
  const [{ lowerHelperPriority }, { startEarly }] = await Promise.all([
    import('../../../model/threads/priority.js'),
    import('../../../model/threads/spawn.js'),
  ]);
  setV8Flags();
  lowerHelperPriority();
  startEarly('page-thread');
  startEarly('store-thread');
  const { runCrawl } = await import('../run-crawl.js');
  await runCrawl([...settingsOfFlags(command), seeds.length > 0 ? { seeds } : {}], { ...options, signal });
}

export function define(command: Command): void {
  withSettingFlags(withCrawlOptions(command))
    .description('crawl from these URLs, or resume with the stored seeds and settings')
    .argument('[url...]', 'where to start; a bare example.com means https')
    .optionsGroup('This run only:')
    .option('--refresh', 'revisit every known page, due or not')
    .option('--watch', 'keep running, and revisit pages as they fall due')
    .option('--accept-deletions', 'let held deletions reach the indexes')
    .option('--rounds <n>', 'crawl in rounds, as Nutch does', countOption)
    .option('--top <k>', 'the most URLs in one round', countOption)
    .optionsGroup('Watching the crawl:')
    .option('--serve', 'serve the dashboard during the crawl, and after it until Ctrl-C');
  withServeFlags(command).action(run);
}
