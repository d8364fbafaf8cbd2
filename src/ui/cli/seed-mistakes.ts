// The usual slips in naming a seed, and how to mend each.
import { existsSync, statSync } from 'node:fs';
import type { SettingsInput } from '../../config/schema.js';
import { UsageError } from '../../model/errors.js';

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

export function unfetchedSeedMessage(url: string, cause: string): string {
  const hint = NOT_TLS.test(cause) ? ` That port does not speak https; try ${url.replace(/^https:/, 'http:')}` : '';
  return `No seed could be fetched. ${url}: ${cause}.${hint}`;
}
