import type { Command } from 'commander';
import type { CrawlStatus } from '../../../operations/status.js';
import type { WorkerStatus } from '../../../storage/cluster/roster.js';
import { locationFlags } from '../location.js';
import { type CrawlOptions, withCrawl, withCrawlOptions } from '../options.js';
import { counted, formatBytes, formatCount, formatTable, listCounts, PROGRAM, print, printJson } from '../terminal.js';

function stateOf({ running, complete, queued, states }: CrawlStatus): string {
  if (running) return 'running';
  if (complete) return 'complete';
  return queued > 0
    ? `not complete; "${PROGRAM} crawl" resumes it`
    : `not complete: ${counted(states.deferred ?? 0, 'URL')} deferred`;
}

function describeSink({ name, backlog, refused, error }: CrawlStatus['sinks'][number]): string[] {
  const facts = [
    backlog > 0 ? `backlog of ${formatCount(backlog)}` : 'up to date',
    refused > 0 && `${formatCount(refused)} refused`,
    error,
  ];
  return [`Index ${name}`, facts.filter(Boolean).join('; ')];
}

function describeWorker({ name, pagesPerSecond, partitions, steward }: WorkerStatus): string[] {
  const facts = `${pagesPerSecond.toFixed(1)} pages/s, ${counted(partitions, 'partition')}`;
  return [`Worker ${name}`, steward ? `${facts}, feeds the indexes` : facts];
}

async function run(options: CrawlOptions): Promise<void> {
  const status = await withCrawl(options, (crawl) => crawl.status());
  const { heldLines } = await import('../crawl-summary.js');
  if (options.json) return printJson(status);
  const statuses = Object.entries(status.statuses).map(([code, count]) => `${formatCount(count)} × ${code}`);
  const rows = [
    ['Crawl', stateOf(status)],
    [
      'Pages',
      `${formatCount(status.pages)} (${formatBytes(status.bytes)} received), ${formatCount(status.indexed)} indexed`,
    ],
    ...(status.workers ?? []).map(describeWorker),
    ['Queued', formatCount(status.queued)],
    ['URLs', listCounts(status.states)],
    ['Statuses', statuses.join(', ')],
    ['Types', listCounts(status.types)],
    ['Skipped', listCounts(status.skipped)],
    ['Problems', listCounts(status.problems)],
    ['Not indexed', listCounts(status.notIndexed)],
    ...status.sinks.map(describeSink),
    ['Last run', status.lastRun?.startedAt ?? ''],
    ['Next revisit', status.nextDueAt ?? ''],
  ];
  print(formatTable(rows.filter(([, value]) => value)));
  for (const line of heldLines(status, locationFlags(options))) print(line);
}

export function define(command: Command): void {
  withCrawlOptions(command).description('count what the crawl holds, also while it runs').action(run);
}
