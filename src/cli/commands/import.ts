import type { Command } from 'commander';
import type { ImportTotals } from '../../jobs/import.js';
import { FaultLog } from '../fault-log.js';
import { type CrawlOptions, interruptSignal, withCrawlOptions, withStorage } from '../options.js';
import { ProgressLine } from '../progress-line.js';
import { counted, formatCount, print, printJson, tell } from '../terminal.js';

function describe({ imported, documents, known, filtered, ignored }: ImportTotals): string {
  const reasons = { 'already there or outdated': known, 'skipped by the rules': filtered, 'not pages': ignored };
  const rest = Object.entries(reasons).flatMap(([why, count]) => (count > 0 ? `${formatCount(count)} ${why}` : []));
  const stored = `Imported ${counted(imported, 'response')}, with ${counted(documents, 'document')}.`;
  return rest.length > 0 ? `${stored} Left out: ${rest.join(', ')}.` : stored;
}

async function run(paths: string[], options: CrawlOptions): Promise<void> {
  const signal = interruptSignal();
  const [{ findDumpSource }, { importArchives }, { limitWarnings }] = await Promise.all([
    import('../../jobs/dump/sources.js'),
    import('../../runtime/import.js'),
    import('../../runtime/crawl-run.js'),
  ]);
  const warn = limitWarnings(tell);
  // First, so that a wrong path leaves no folder behind.
  const sources = paths.map((path) => findDumpSource(path, warn));
  const [log, line] = [new FaultLog(), new ProgressLine()];
  const watcher = { signal, warn, damage: log.add, progress: (now: ImportTotals) => line.update(() => describe(now)) };
  const totals = await withStorage(
    options,
    (storage, given) => importArchives(storage, sources, { ...watcher, given }),
    { create: true },
  ).finally(() => line.clear());
  log.setExitCode();
  if (options.json) return printJson({ ...totals, ...log.fields });
  print(describe(totals));
  if (log.faultCount > 0) tell(`${counted(log.faultCount, 'damaged place')} could not be read.`);
}

export function define(command: Command): void {
  withCrawlOptions(command)
    .description('take WARC files or Nutch segments into a new or existing crawl')
    .argument('<path...>', 'a WARC file, a Nutch segment, a folder of either, or a crawl folder')
    .action(run);
}
