import type { Command } from 'commander';
import type { DumpReport } from '../../../formats/commoncrawl/report.js';
import { UsageError } from '../../../model/errors.js';
import type { OpenCrawl } from '../../../open-crawl.js';
import type { DumpRequest } from '../../../operations/dump/dump.js';
import { type CrawlOptions, countOption, withCrawl, withCrawlOptions } from '../options.js';
import { counted, printJson, tell } from '../terminal.js';
import { watchJob } from '../watch-job.js';

type Options = CrawlOptions & DumpRequest & { mimetype?: string[] };

/** Nutch writes `--output-dir` as `-outputDir`. It also takes two dashes, and `=` before the value. */
function respelt(argument: string, { options }: Command): string {
  const flags = ['--help', ...options.flatMap(({ long }) => long ?? [])];
  const flagOf = (name: string) => flags.find((flag) => flag.replaceAll('-', '') === name.toLowerCase());
  return argument.replace(/^--?(\w+)(?==|$)/, (whole, name: string) => flagOf(name) ?? whole);
}

function tellReport({ written, leftAlone, leftAlonePaths, undecoded }: DumpReport, outputDir: string): void {
  tell(`Wrote ${counted(written, 'record')} to ${outputDir}.`);
  if (leftAlone > 0) {
    const paths = leftAlone > leftAlonePaths.length ? [...leftAlonePaths, '…'] : leftAlonePaths;
    const why = 'already existed, or came from an earlier record';
    tell(`Left alone ${counted(leftAlone, 'file')} that ${why}:\n  ${paths.join('\n  ')}`);
  }
  if (undecoded > 0)
    tell(`Wrote ${counted(undecoded, 'body', 'bodies')} as received: the Content-Encoding is corrupt.`);
}

async function run(options: Options): Promise<void> {
  if (options.segment !== undefined && options.dir !== undefined) {
    throw new UsageError('--segment and --dir both name the source. Give one of them.');
  }
  const request = { ...options, mimeTypes: options.mimetype?.flatMap((types) => types.split(',')) };
  const dump = (crawl: OpenCrawl) => watchJob({ noun: 'record' }, (watcher) => crawl.dump(request, watcher));
  const report = await withCrawl(options, dump, { files: options });
  if (!report) return;
  tellReport(report, options.outputDir);
  printJson(report.counts);
}

export function define(command: Command): void {
  const parseOptions = command.parseOptions.bind(command);
  command.parseOptions = (argv) => parseOptions(argv.map((argument) => respelt(argument, command)));
  withCrawlOptions(command)
    .alias('commoncrawldump')
    .description('write the Common Crawl CBOR dump of a crawl, WARC files or Nutch segments')
    .requiredOption('--output-dir <dir>', 'the folder to write to')
    .option('--segment <path>', 'a crawl, WARC file or Nutch segment, or a folder of them (default: the crawl)')
    .option('--mimetype <type...>', 'write only these media types')
    .option('--gzip', 'compress each record')
    .option('--epoch-filename', 'lay the files out by host and time')
    .option('--extension <ext>', 'give every file this extension')
    .option('--key-prefix <prefix>', 'put this in front of each key')
    .option('--json-array', 'write headers as a list of [name, value] pairs')
    .option('--linkdb [dir]', 'add inlinks, from this crawl or from the crawl or Nutch linkdb in dir')
    .option('--reverse-key', 'accepted; the key is always reversed')
    .option('--simple-date-format', 'write the Date header in epoch milliseconds')
    .option('--warc', 'write WARC files in place of CBOR')
    .option('--warc-size <bytes>', 'start a new WARC file at this size (default: 1 GB)', countOption)
    .option('--json-in-cbor', 'write each record as JSON inside a CBOR string, as Nutch does')
    .option('--tar-gz', 'write one archive in place of many files')
    .option('--threads <n>', 'threads to work on (default: follows the cores)', countOption)
    .addHelpText('after', "\nNutch's spellings work too: dragline dump -outputDir out -segment crawl/segments -gzip")
    .action(run);
}
