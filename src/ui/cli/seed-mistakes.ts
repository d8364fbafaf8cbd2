// The usual slips in naming a seed, and how to mend each.

import { existsSync, statSync } from 'node:fs';
import type { SettingsInput } from '../../config/schema.js';
import type { RunSummary } from '../../crawl/run.js';
import { DraglineError, UsageError } from '../../model/errors.js';
import type { OpenCrawl } from '../../open-crawl.js';

/** What OpenSSL makes of an answer in plain HTTP, which depends on its version. */
const NOT_TLS = /ERR_SSL_(?:WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG)/;

/** `sites.csv` would pass for a host name, and stay among the crawl's seeds for good. */
export function refuseFilesAsSeeds({ seeds = [] }: SettingsInput): void {
  const file = seeds.find(
    (seed) => typeof seed === 'string' && !seed.includes('://') && existsSync(seed) && statSync(seed).isFile(),
  );
  if (file === undefined) return;
  throw new UsageError(
    `the seed ${JSON.stringify(file)} is a file. Name a list of seeds with --seeds or seedFile, or write a host with https://.`,
  );
}

/** A crawl that has never had a page from a seed has failed, however orderly its end. */
export async function requireFetchedSeed(crawl: OpenCrawl, { ending, after }: RunSummary): Promise<void> {
  if (ending === 'interrupted' || after['seeds:fetched'] || (after.documents && !after.seeds)) return;
  const seed = await crawl.unfetchedSeed();
  if (!seed) return;
  const { url = '', state, reason, detail } = seed;
  const cause = detail ?? reason ?? (state === 'redirected' ? 'it redirects in a loop' : 'the run ended first');
  const hint = NOT_TLS.test(cause) ? ` That port does not speak https; try ${url.replace(/^https:/, 'http:')}` : '';
  throw new DraglineError(`No seed could be fetched. ${url}: ${cause}.${hint}`);
}
