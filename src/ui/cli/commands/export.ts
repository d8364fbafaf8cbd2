import { type Command, Option } from 'commander';
import { UsageError } from '../../../model/errors.js';
import { setV8Flags } from '../../../model/threads/v8-flags.js';
import type { OpenCrawl } from '../../../open-crawl.js';
import { FORMATS, type Format } from '../../../operations/export/format-names.js';
import type { ExportFormat } from '../../../operations/export/formats.js';
import type { SectionOptions } from '../../../operations/export/request.js';
import { type CrawlOptions, countOption, listOption, withCrawl, withCrawlOptions } from '../options.js';
import { counted, listCounts, printJson, tell, writeOut } from '../terminal.js';
import { watchJob } from '../watch-job.js';

interface Options extends CrawlOptions, SectionOptions {
  format: Format;
  out?: string;
  all?: boolean;
  mainContent?: boolean;
  keep?: string[];
  drop?: string[];
  threads?: number;
}

/** The path to write to, or undefined for stdout. */
function checkedOut(options: Options, { output, content, defaultOut }: ExportFormat): string | undefined {
  const { format, out = defaultOut, mainContent, keep, drop } = options;
  if ((mainContent ?? keep ?? drop) !== undefined && !content) {
    throw new UsageError('--keep, --drop and --no-main-content are for the formats that hold main content.');
  }
  if (out === '') throw new UsageError('--out needs a path.');
  if (out !== undefined && out !== '-' && out !== '/dev/stdout') return out;
  if (defaultOut) throw new UsageError(`The format ${format} cannot go to stdout. Give --out a path.`);
  if (output === 'warc' && process.stdout.isTTY) {
    throw new UsageError(`The format ${format} is binary. Name a file with --out, or redirect the output.`);
  }
  return undefined;
}

async function run(options: Options): Promise<void> {
  const { format, all, mainContent: main, keep, drop } = options;
  const [{ EXPORT_FORMATS }, { checkedRequest }] = await Promise.all([
    import('../../../operations/export/formats.js'),
    import('../../../operations/export/request.js'),
  ]);
  const out = checkedOut(options, EXPORT_FORMATS[format]);
  const request = { ...options, out: out ?? writeOut };
  checkedRequest(request);
  setV8Flags();
  const noun = all ? 'URL' : (EXPORT_FORMATS[format].noun ?? EXPORT_FORMATS[format].rows.noun);
  const write = (crawl: OpenCrawl) =>
    watchJob({ noun, isStreaming: !out }, (watcher) => crawl.export({ ...request, ...watcher }));
  const summary = await withCrawl(options, write, { flags: [{ content: { main, keep, drop } }] });
  if (summary === null) return;
  const { records, written = records, removed = 0 } = summary;
  if (out !== undefined && options.json) printJson({ format, out, ...summary });
  else if (out !== undefined) {
    const rest =
      written < records || removed > 0 ? ` Besides: ${listCounts({ unchanged: records - written, removed })}.` : '';
    tell(`Wrote ${counted(written, noun)} to ${out}.${rest}`);
  }
  if (records === 0 && options.status && !all && EXPORT_FORMATS[format].rows.noun === 'page') {
    tell('No page has that status. Redirects and errors are in jsonl and csv with --all.');
  }
}

export function define(command: Command): void {
  withCrawlOptions(command)
    .description('write the crawl out as data, Markdown or a web archive')
    .addOption(new Option('--format <format>', 'what to write').choices(FORMATS).default('jsonl'))
    .option(
      '--out <path>',
      'the file or folder to write (default: stdout, ./markdown, ./crawl.parquet or ./crawl.wacz)',
    )
    .option('--all', 'add every other known URL with its state (jsonl and csv)')
    .option('--max-chars <n>', 'cut longer sections between their blocks (sections)', countOption)
    .option('--threads <n>', 'threads to work on (default: follows the cores)', countOption)
    .optionsGroup('Filters (all but the dates may be repeated):')
    .option('--url <prefix>', 'only URLs that start like this', listOption)
    .option('--include <regex>', 'only URLs that match', listOption)
    .option('--exclude <regex>', 'no URLs that match', listOption)
    .option('--type <type>', 'only this media type, such as text/html or image/*', listOption)
    .option('--status <status>', 'only this HTTP status, such as 200 or 4xx', listOption)
    .option('--since <date>', 'only what was fetched on or after this date or time (ISO 8601, UTC)')
    .option('--until <date>', 'only what was fetched on or before it')
    .optionsGroup('Main content:')
    .option('--keep <selector>', 'take this as the content, on pages where it matches', listOption)
    .option('--drop <selector>', 'leave this out', listOption)
    .option('--main-content', "leave out each site's menus and footers (the default)")
    .option('--no-main-content', 'keep the whole page')
    .action(run);
}
