import type { Command } from 'commander';
import { UsageError } from '../../../model/errors.js';
import type { VerifyTotals, VerifyWatcher } from '../../../operations/verify/verify.js';
import type { Storage } from '../../../storage/storage.js';
import { FaultLog } from '../fault-log.js';
import { locationFlags } from '../location.js';
import { type CrawlOptions, withCrawlOptions, withStorage } from '../options.js';
import { ProgressLine } from '../progress-line.js';
import { counted, EXIT, formatBytes, formatCount, PROGRAM, print, printJson } from '../terminal.js';

interface Options extends CrawlOptions {
  repair?: boolean;
  acceptLoss?: boolean;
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

function adviseOnUnknown({ unknownFiles }: VerifyTotals): void {
  if (unknownFiles.length === 0) return;
  print(
    `The database does not know ${counted(unknownFiles.length, 'segment')}, so it may be an old copy. No command changes such a file. ` +
      `Restore the newer database, or move the files elsewhere and read them in with: ${PROGRAM} import FOLDER`,
  );
}

async function check(storage: Storage, options: Options): Promise<void> {
  const { verifyCrawl } = await import('../../../operations/verify/verify.js');
  const [log, line] = [new FaultLog(), new ProgressLine()];
  const totals = await verifyCrawl(storage, await watcherOf(storage, log, line)).finally(() => line.clear());
  log.setExitCode();
  if (options.json) return printJson({ ok: log.faultCount === 0, ...totals, ...log.fields });
  print(findings(totals, log));
  adviseOnUnknown(totals);
  if (log.faultCount === totals.unknownFiles.length) return;
  if (totals.captures > 0 && totals.lostCaptures === totals.captures)
    return print("Nothing can be read. Check that the segments' volume is mounted.");
  print(`Restore the files, or drop what is damaged with: ${PROGRAM} verify --repair${locationFlags(options)}`);
}

async function repair(storage: Storage, options: Options): Promise<void> {
  const { repairCrawl } = await import('../../../operations/compact/compact.js');
  const [log, line] = [new FaultLog(), new ProgressLine()];
  const copied = (bytes: number, total: number): void =>
    line.update(() => `Copied ${formatBytes(bytes)} of ${formatBytes(total)}`);
  const watcher = await watcherOf(storage, log, line);
  const totals = await repairCrawl(storage, watcher, copied, options.acceptLoss).finally(() => line.clear());
  const ok = totals.unknownFiles.length === 0;
  if (!ok) process.exitCode ??= EXIT.fatal;
  if (options.json) return printJson({ ok, ...totals, ...log.fields });
  print(findings(totals, log));
  adviseOnUnknown(totals);
  if (ok && log.faultCount > 0) print('The crawl is whole again.');
  for (const path of totals.keptFiles) print(`The old file is kept as ${path}.`);
  if (totals.queuedPages === 0) return;
  print(`To fetch ${counted(totals.queuedPages, 'lost page')} again: ${PROGRAM} crawl${locationFlags(options)}`);
}

export function define(command: Command): void {
  withCrawlOptions(command)
    .description('check every segment against the database')
    .option('--repair', 'drop what is damaged, and queue the lost pages for the next crawl')
    .option('--accept-loss', 'with --repair: go on even though no capture at all can be read')
    .action((options: Options) => {
      if (options.acceptLoss && !options.repair) throw new UsageError('--accept-loss needs --repair.');
      return withStorage(options, (storage) => (options.repair ? repair : check)(storage, options));
    });
}
