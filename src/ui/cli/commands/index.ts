import { type Command, Option } from 'commander';
import type { Given } from '../../../config/layers.js';
import type { SinkBacklog } from '../../../search/search.js';
import type { Storage } from '../../../storage/storage.js';
import { locationFlags } from '../location.js';
import { type CrawlOptions, interruptSignal, withCrawlOptions, withStorage } from '../options.js';
import { ProgressLine } from '../progress-line.js';
import { counted, EXIT, formatCount, formatTable, PROGRAM, print, printJson, tell } from '../terminal.js';

interface Options extends CrawlOptions {
  solr?: string;
  opensearch?: string;
  forget?: 'solr' | 'opensearch';
  rebuild?: boolean;
  resend?: boolean;
  acceptDeletions?: boolean;
}

interface Listed {
  url: string;
  reason: string;
}

interface Outcome {
  sinks: (SinkBacklog & { sent: number; refusals: Listed[] })[];
  held: Listed[];
}

const MAX_REFUSALS_LISTED = 20;

async function fill(storage: Storage, given: Given, options: Options): Promise<Outcome> {
  const [jobs, { sinkBacklogs, closeSearch }, { Outbox }] = await Promise.all([
    import('../../../operations/index-crawl.js'),
    import('../../../search/search.js'),
    import('../../../storage/store/outbox.js'),
  ]);
  const { solr, opensearch, rebuild, resend } = options;
  const named = (url: string | undefined): { url: string } | undefined => (url === undefined ? url : { url });
  const input = [...given, { settings: { solr: named(solr), opensearch: named(opensearch) } }];
  const settings = await jobs.adoptSinks(storage, input, options.forget);
  // After `crawl --no-index`, the embedded index is what is meant, unless there is a server to fill.
  settings.index.embedded ||= !settings.solr && !settings.opensearch;
  if (options.acceptDeletions) await jobs.acceptDeletions(storage, settings);
  const sent = new Map<string, number>();
  const progress = new ProgressLine();
  const onProgress = (name: string, changes: number): void => {
    sent.set(name, (sent.get(name) ?? 0) + changes);
    progress.update(() => [...sent].map(([sink, count]) => `${sink}: ${formatCount(count)} sent`).join(', '));
  };
  await jobs.fillIndexes(storage, settings, { rebuild, resend, signal: interruptSignal(), warn: tell, onProgress });
  progress.clear();
  const outcome: Outcome = { sinks: [], held: [] };
  for (const sink of await sinkBacklogs(storage, settings).finally(() => closeSearch(storage))) {
    const refusals = await new Outbox(storage.database).refusals(sink.name, -1, MAX_REFUSALS_LISTED);
    const listed = refusals.map(({ url, reason }) => ({ url, reason }));
    outcome.sinks.push({ ...sink, sent: sent.get(sink.name) ?? 0, refusals: listed });
  }
  const { heldPages } = await import('../../../storage/publishing/held.js');
  for await (const { url, symptom } of heldPages(storage.database)) outcome.held.push({ url, reason: symptom });
  return outcome;
}

function show({ sinks, held }: Outcome, flags: string): void {
  const list = (pages: Listed[]): string => pages.map(({ url, reason }) => `  ${url}  ${reason}`).join('\n');
  const rows = sinks.map(({ name, sent, backlog, refused }) => [name, ...[sent, backlog, refused].map(formatCount)]);
  print(formatTable([['index', 'sent', 'waiting', 'refused'], ...rows]));
  for (const { name, refused, refusals } of sinks.filter((sink) => sink.refused > 0)) {
    print(
      `\n${name} refused ${counted(refused, 'page')}:\n${list(refusals)}${refused > refusals.length ? '\n  …' : ''}`,
    );
    print(`To send them again: ${PROGRAM} index --resend${flags}`);
  }
  if (held.length === 0) return;
  print(`\n${counted(held.length, 'change is', 'changes are')} held:\n${list(held)}`);
  print(`If the site has really changed so: ${PROGRAM} index --accept-deletions${flags}`);
}

async function run(options: Options): Promise<void> {
  const outcome = await withStorage({ ...options, quiet: false }, async (storage, given) => {
    const lock = await storage.lock();
    return fill(storage, given, options).finally(() => lock.release());
  });
  if (options.json) printJson(outcome);
  else show(outcome, locationFlags(options));
  for (const { name, error } of outcome.sinks.filter((sink) => sink.error !== null)) {
    tell(`dragline: the index "${name}" is not up to date: ${error}. Nothing is lost: run the same command again.`);
    process.exitCode ??= EXIT.fatal;
  }
}

export function define(command: Command): void {
  withCrawlOptions(command)
    .description('fill or catch up the indexes from the stored pages')
    .option('--solr <url>', 'a Solr core; later crawls keep it up to date')
    .option('--opensearch <url>', 'an OpenSearch or Elasticsearch index; later crawls keep it up to date')
    .option('--rebuild', 'send every page again')
    .option('--resend', 'send again the pages that an index refused')
    .option('--accept-deletions', 'publish the changes that are held')
    .addOption(new Option('--forget <server>', 'stop keeping it up to date').choices(['solr', 'opensearch']))
    .action(run);
}
