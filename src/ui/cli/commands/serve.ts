import type { Command } from 'commander';
import type { OpenCrawl } from '../../../open-crawl.js';
import { type CrawlOptions, interruptSignal, withCrawl, withCrawlOptions } from '../options.js';
import { type ServeOptions, serveCrawl, untilAborted, withServeFlags } from '../serving.js';
import { printJson } from '../terminal.js';

async function run(options: CrawlOptions & ServeOptions): Promise<void> {
  const signal = interruptSignal();
  const serve = async (crawl: OpenCrawl): Promise<void> => {
    const server = await serveCrawl(crawl, options);
    if (options.json) printJson({ url: server.url });
    await untilAborted(signal);
    await server.close();
  };
  await withCrawl(options, serve, { files: options });
}

export function define(command: Command): void {
  withServeFlags(withCrawlOptions(command)).description('serve the dashboard and the HTTP API').action(run);
}
