import type { Command } from 'commander';
import type { VerifyTotals, VerifyWatcher } from '../../jobs/verify.js';
import type { Storage } from '../../runtime/storage.js';
import { FaultLog } from '../fault-log.js';
import { locationFlags } from '../location.js';
import { type CrawlOptions, withCrawlOptions, withStorage } from '../options.js';
import { ProgressLine } from '../progress-line.js';
import { counted, formatBytes, formatCount, PROGRAM, print, printJson } from '../terminal.js';

interface Options extends CrawlOptions {
  repair?: boolean;
}

async function watcherOf(storage: Storage, log: FaultLog, line: ProgressLine): Promise<VerifyWatcher> {
  const total = formatCount((await storage.reader.counters()).captures ?? 0);
  return {
    fault: log.add,
    progress: ({ captures }) => line.update(() => `Checked ${formatCount(captures)} of ${total} captures`),
  };
}

function findings({ segments, captures, bytes, lostCaptures }: VerifyTotals, { faultCount }: FaultLog): string {
  const checked = `Checked ${counted(captures, 'capture')} in ${counted(segments, 'segment')} (${formatBytes(bytes)})`;
  if (faultCount === 0) return `${checked}: all is sound.`;
  return `${checked}: ${counted(faultCount, 'fault')}, and ${counted(lostCaptures, 'capture')} that cannot be read.`;
}

async function check(storage: Storage, options: Options): Promise<void> {
  const { verifyCrawl } = await import('../../jobs/verify.js');
  const [log, line] = [new FaultLog(), new ProgressLine()];
  const totals = await verifyCrawl(storage, await watcherOf(storage, log, line)).finally(() => line.clear());
  log.setExitCode();
  if (options.json) return printJson({ ok: log.faultCount === 0, ...totals, ...log.fields });
  print(findings(totals, log));
  if (log.faultCount === 0) return;
  print(`Restore the files, or drop what is damaged with: ${PROGRAM} verify --repair${locationFlags(options)}`);
}

async function repair(storage: Storage, options: Options): Promise<void> {
  const { repairCrawl } = await import('../../runtime/compaction.js');
  const [log, line] = [new FaultLog(), new ProgressLine()];
  const copied = (bytes: number, total: number): void =>
    line.update(() => `Copied ${formatBytes(bytes)} of ${formatBytes(total)}`);
  const totals = await repairCrawl(storage, await watcherOf(storage, log, line), copied).finally(() => line.clear());
  if (options.json) return printJson({ ok: true, ...totals, ...log.fields });
  print(findings(totals, log));
  if (log.faultCount > 0) print('The crawl is whole again.');
  for (const path of totals.keptFiles) print(`The old file is kept as ${path}.`);
  if (totals.queuedPages === 0) return;
  print(`To fetch ${counted(totals.queuedPages, 'lost page')} again: ${PROGRAM} crawl${locationFlags(options)}`);
}

export function define(command: Command): void {
  withCrawlOptions(command)
    .description('check every segment against the database')
    .option('--repair', 'drop what is damaged, and queue the lost pages for the next crawl')
    .action((options: Options) =>
      withStorage(options, (storage) => (options.repair ? repair : check)(storage, options)),
    );
}
