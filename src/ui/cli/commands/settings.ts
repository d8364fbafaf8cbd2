import type { Command } from 'commander';
import { pathsOf, valueAt } from '../../../config/setting-paths.js';
import { UsageError } from '../../../model/errors.js';
import type { OpenCrawl } from '../../../open-crawl.js';
import type { SeedSettings, SettingsView } from '../../../operations/settings-edit.js';
import { type LocationOptions, withLocationOptions } from '../location.js';
import { listOption, withCrawl } from '../options.js';
import { formatCount, formatTable, print, printJson } from '../terminal.js';

interface Options extends LocationOptions {
  clear?: string[];
  seed?: string[];
  json?: boolean;
}

const SHOWN_SEEDS = 5;

/** One line for each value, under the name that clears it. */
function section(heading: string, settings: object, files: Record<string, string>): string {
  const rows = pathsOf(settings).flatMap((path) => {
    const [name, value] = [path.join('.'), valueAt(settings, path)];
    const row = (shown: string, item: unknown): string[] => [
      `  ${shown}`,
      `${typeof item === 'string' ? item : JSON.stringify(item)}${files[name] ? `  (from ${files[name]})` : ''}`,
    ];
    const isListed = Array.isArray(value) && value.length > 0 && name !== 'include';
    return isListed ? value.map((item, i) => row(`${name}[${i}]`, item)) : [row(name, value)];
  });
  return `${heading}:\n${rows.length > 0 ? formatTable(rows) : '  the defaults'}`;
}

function seedHeading({ seeds, seedCount }: SeedSettings): string {
  const more = seedCount > SHOWN_SEEDS ? ` and ${formatCount(seedCount - SHOWN_SEEDS)} more` : '';
  return `${seedCount === 1 ? 'The seed' : 'The seeds'} ${seeds.slice(0, SHOWN_SEEDS).join(' ')}${more}`;
}

function show({ settings, files, seeds, elsewhere }: SettingsView): void {
  const sections = [
    section('The whole crawl', settings, files),
    ...seeds.map((group) => section(seedHeading(group), group.settings, group.files)),
    ...(Object.keys(elsewhere).length > 0 ? [section("Outside the seeds' scope", elsewhere, {})] : []),
  ];
  print(sections.join('\n\n'));
}

async function run(options: Options): Promise<void> {
  if (options.seed && !options.clear) throw new UsageError('--seed needs --clear.');
  const edit = async (crawl: OpenCrawl): Promise<SettingsView> => {
    if (options.clear) await crawl.clearSettings(options.clear, { seeds: options.seed ?? [] });
    return crawl.settings();
  };
  (options.json ? printJson : show)(await withCrawl(options, edit, { files: null }));
}

export function define(command: Command): void {
  withLocationOptions(command)
    .description('show the settings that are stored with the crawl, or clear some')
    .option('--clear <name...>', 'return these to their defaults, such as solr, fast, "exclude[0]" or all')
    .option('--seed <url>', 'with --clear: for this seed only; may be repeated', listOption)
    .option('--json', 'print results as JSON')
    .action(run);
}
