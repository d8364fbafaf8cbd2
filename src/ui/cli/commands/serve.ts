import type { Command } from 'commander';
import { type CrawlOptions, interruptSignal, withCrawlOptions } from '../options.js';
import { withServeFlags } from '../serve-flags.js';
import { type ServeOptions, serveCrawl, untilAborted } from '../serving.js';
import { printJson, tell } from '../terminal.js';

async function run(options: CrawlOptions & ServeOptions): Promise<void> {
  const signal = interruptSignal();
  const { readSettingsFiles } = await import('../../../storage/settings.js');
  const server = await serveCrawl(options, await readSettingsFiles(options, tell));
  if (options.json) printJson({ url: server.url });
  await untilAborted(signal);
  await server.close();
}

export function define(command: Command): void {
  withServeFlags(withCrawlOptions(command)).description('serve the dashboard and the HTTP API').action(run);
}
