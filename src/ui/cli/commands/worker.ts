import type { Command } from 'commander';
import { UsageError } from '../../../model/errors.js';
import { type LocationOptions, withStoreOptions } from '../location.js';
import { countOption, interruptSignal, withCrawl } from '../options.js';
import { counted, print, printJson } from '../terminal.js';

interface Options extends LocationOptions {
  threads?: number;
  concurrency?: number;
  json?: boolean;
}

async function run({ threads, concurrency, json, ...options }: Options): Promise<void> {
  if (options.store === undefined) throw new UsageError('a worker needs --store, the database of the crawl to join.');
  const signal = interruptSignal();
  (await import('../../../model/threads/v8-flags.js')).setV8Flags();
  const [{ totalsOf }, { followRun }] = await Promise.all([
    import('../../../operations/status.js'),
    import('../crawl-summary.js'),
  ]);
  const sources = { files: null, flags: [{ threads, concurrency }] };
  const { ending, seconds, after } = await withCrawl(options, (crawl) => crawl.join(signal).then(followRun), sources);
  const totals = totalsOf(after);
  const headline = ending === 'interrupted' ? 'This worker has left the crawl, which' : 'The crawl has ended, and';
  if (json) printJson({ ending, seconds, ...totals });
  else print(`${headline} holds ${counted(totals.pages, 'page')}.`);
}

export function define(command: Command): void {
  withStoreOptions(command)
    .description('join a crawl that runs on several machines, and end when it does')
    .option('--threads <n>', "page workers on this machine (default: the crawl's)", countOption)
    .option('--concurrency <n>', "connections from this machine (default: the crawl's)", countOption)
    .option('--json', 'print the result as JSON')
    .action(run);
}
