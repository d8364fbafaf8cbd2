import { type Command, Option } from 'commander';
import type { UrlRecord } from '../../model/records.js';
import { type CrawlOptions, withCrawlOptions, withStorage } from '../options.js';
import { toJson, writeOut } from '../terminal.js';

async function run(options: CrawlOptions & { all?: boolean }): Promise<void> {
  const { PAGE_CONDITION, readPage } = await import('../../jobs/page-rows.js');
  await withStorage(options, async ({ reader, segments }) => {
    for await (const records of reader.scan<UrlRecord>('url', options.all ? undefined : PAGE_CONDITION)) {
      for (const known of await reader.describe(records)) {
        const { record, visit, referrer } = known;
        const { id, url, kind, state, reason, detail, depth, representative } = record;
        const facts = {
          status: visit?.status ?? null,
          redirectTo: visit?.redirectTo ?? null,
          representative,
          referrer,
        };
        const row = (await readPage(segments, known)) ?? { id, url, kind, state, reason, detail, depth, ...facts };
        await writeOut(`${toJson(row)}\n`);
      }
    }
  });
}

export function define(command: Command): void {
  withCrawlOptions(command)
    .description('write the crawl out')
    .addOption(new Option('--format <format>').choices(['jsonl']).default('jsonl'))
    .option('--all', 'add every other known URL with its state')
    .action(run);
}
