import type { Command } from 'commander';
import type { Settings } from '../../../config/schema.js';
import { UsageError } from '../../../model/errors.js';
import type { RankSummary } from '../../../operations/rank/rank.js';
import type { Storage } from '../../../storage/storage.js';
import { locationFlags } from '../location.js';
import { type CrawlOptions, countOption, interruptSignal, withCrawlOptions, withStorage } from '../options.js';
import { ProgressLine } from '../progress-line.js';
import { counted, formatTable, print, printJson, tell } from '../terminal.js';

interface Options extends CrawlOptions {
  top?: number;
}

function explainNoEdges({ ignoredEdges }: RankSummary): string {
  if (ignoredEdges === 0) return 'The graph has no edges: no stored page links to another. Nothing was ranked.';
  return (
    `The graph has no edges: links within a host or domain are ignored, and there are no others (${ignoredEdges} ` +
    'ignored). Nothing was ranked. Turn off scoring.ignoreInternalHost, ignoreInternalDomain and limitDomain ' +
    "(Nutch's link.ignore.*)."
  );
}

async function sendBoosts(storage: Storage, settings: Settings, signal: AbortSignal, flags: string): Promise<void> {
  if (!settings.solr && !settings.opensearch && settings.plugins.length === 0) return;
  const [{ fillIndexes }, { Outbox }] = await Promise.all([
    import('../../../operations/index-crawl.js'),
    import('../../../storage/store/outbox.js'),
  ]);
  const progress = new ProgressLine();
  const onProgress = (name: string): void => progress.update(() => `Sending the new boosts to ${name}`);
  const later = (cause: string): void => tell(`The new boosts wait for "dragline index${flags}": ${cause}`);
  const sinksOnly = { ...settings, index: { ...settings.index, embedded: false } };
  try {
    await fillIndexes(storage, sinksOnly, { signal, warn: tell, onProgress });
    for (const { error } of await new Outbox(storage.database).sinks()) if (error) later(error);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    later(error.message);
  }
  progress.clear();
}

async function rank(storage: Storage, settings: Settings, options: Options): Promise<void> {
  const { rankLinks, topRanked } = await import('../../../operations/rank/rank.js');
  const summary = await rankLinks(storage.database, settings.scoring);
  const top = summary.edges > 0 ? await topRanked(storage.database, options.top ?? 10) : [];
  if (options.json) printJson({ ...summary, top });
  if (summary.edges === 0) return tell(explainNoEdges(summary));
  if (!options.json) {
    print(`Ranked ${counted(summary.nodes, 'page')} by ${counted(summary.edges, 'link')}.`);
    print(
      formatTable(
        top.map(({ url, score }) => [score.toFixed(4), url]),
        '  ',
      ),
    );
  }
  await sendBoosts(storage, settings, interruptSignal(), locationFlags(options));
}

function run(options: Options): Promise<void> {
  return withStorage(options, async (storage, given) => {
    const { currentSettings } = await import('../../../storage/settings.js');
    const settings = await currentSettings(storage, given);
    const lock = await storage.lock();
    await rank(storage, settings, options).finally(() => lock.release());
  });
}

export function define(command: Command): void {
  withCrawlOptions(command)
    .description('score pages by the links to them (LinkRank), which lifts them in search results')
    .option('--top <n>', 'pages to list (default: 10)', countOption)
    .action(run);
}
