import { Argument, type Command, InvalidArgumentError, Option } from 'commander';
import { UsageError } from '../../../model/errors.js';
import { REPORT_KINDS, type ReportKind } from '../../../operations/reports/kind-names.js';
import { type CrawlOptions, withCrawl, withCrawlOptions } from '../options.js';
import type { ReportFormat } from '../print-report.js';
import { EXIT, tell } from '../terminal.js';

interface Options extends CrawlOptions {
  format?: ReportFormat;
  csv?: boolean;
  reason?: string;
  failOn?: ReportKind[];
}

function kindsOption(text: string, earlier: ReportKind[] = []): ReportKind[] {
  const named = text.split(',').map((name) => REPORT_KINDS.find((kind) => kind === name.trim()));
  if (named.every((kind) => kind !== undefined)) return [...earlier, ...named];
  throw new InvalidArgumentError(`Choose from ${REPORT_KINDS.join(', ')}.`);
}

async function run(named: ReportKind | undefined, options: Options): Promise<void> {
  const { failOn = [] } = options;
  const kind = named ?? failOn[0];
  if (kind === undefined) throw new UsageError(`name a report: ${REPORT_KINDS.join(', ')}.`);
  if (options.reason !== undefined && kind !== 'skipped') throw new UsageError('--reason is for the report "skipped".');
  const [{ REPORTS }, { printReport }] = await Promise.all([
    import('../../../operations/reports/kinds.js'),
    import('../print-report.js'),
  ]);
  await withCrawl(options, async (crawl) => {
    // The verdict comes first, so it holds if a reader such as `head` leaves early.
    for (const guarded of new Set(failOn)) {
      const reason = guarded === 'skipped' ? options.reason : undefined;
      if ((await crawl.report(guarded, { limit: 1, reason })).rows.length === 0) continue;
      tell(`dragline: the crawl has ${REPORTS[guarded].nouns[1]}.`);
      process.exitCode = EXIT.fatal;
    }
    const format = options.json ? 'jsonl' : options.csv ? 'csv' : (options.format ?? 'table');
    await printReport(crawl, kind, format, options.reason);
  });
}

export function define(command: Command): void {
  withCrawlOptions(command)
    .description(
      'list broken or unchecked links, problems, redirects, duplicates, skipped URLs, traps, orphans or changes',
    )
    .addArgument(new Argument('[kind]', 'which report').choices(REPORT_KINDS))
    .addOption(new Option('--format <format>', 'how to print it').choices(['table', 'jsonl', 'csv']).conflicts('json'))
    .addOption(new Option('--csv', 'the same as --format csv').conflicts(['json', 'format']))
    .option('--reason <reason>', 'only URLs that were skipped for this reason')
    .option('--fail-on <kinds>', 'exit with 1 if any of these reports has a row', kindsOption)
    .action(run);
}
