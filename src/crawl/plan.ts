// Checks all that the user gave, before anything is written or fetched.
import { flatten, type Given, LIMITS, namesSeeds, type SeedSource, withoutShared } from '../config/layers.js';
import { withoutMissing } from '../config/missing-secrets.js';
import { resolveSettings } from '../config/resolve.js';
import { withSecrets } from '../config/secrets.js';
import { readSeedList } from '../config/seeds/list.js';
import { SECRET_KEYS, SeedSecrets } from '../config/seeds/secrets.js';
import { parseSeedUrl } from '../formats/url/seed-url.js';
import type { Seed } from '../model/seed.js';
import type { HttpClientOptions } from '../net/http/client.js';
import { checkServerUrls } from '../search/servers/server.js';
import { type CommandSettings, settingsAfter } from '../storage/settings.js';
import type { Storage } from '../storage/storage.js';
import { NOTHING_STORED, readStored } from '../storage/stored-settings.js';
import { socketAllowance } from './descriptors.js';
import { offlinePipeline } from './pipeline/create.js';
import type { Pipeline } from './pipeline/pipeline.js';
import { httpOptions, threadCount } from './threads.js';

/** Its `settings` have their secrets filled in. */
export interface CrawlPlan extends CommandSettings {
  given: Given;
  seeds: Seed[];
  secrets: SeedSecrets;
  http: HttpClientOptions;
  /** For judging URLs on this thread. */
  pipeline: Pipeline;
}

export function seedsOf({ seeds = [], seedFile }: SeedSource): Seed[] {
  const parsed = seeds.map((seed) => {
    if (typeof seed === 'string') return { url: parseSeedUrl(seed) };
    const { settings: _, ...rest } = seed;
    return { ...rest, url: parseSeedUrl(seed.url) };
  });
  return seedFile === undefined ? parsed : parsed.concat(readSeedList(seedFile));
}

/** `storage` is the crawl, if there is one yet. */
export async function planCrawl(
  given: Given,
  storage: Storage | undefined,
  warn: (message: string) => void,
): Promise<CrawlPlan> {
  const stored = storage ? await readStored(storage.database) : NOTHING_STORED;
  const named = flatten(given);
  const endsLimits = namesSeeds(named) && !given.some((layer) => layer.resumes);
  const kept = withoutShared(stored.shared, endsLimits ? LIMITS.map((key) => [key]) : []);
  const { shared, changes, settings: resolved } = settingsAfter({ ...stored, shared: kept }, given, named);
  const seeds = seedsOf(named);
  const input = { ...shared.input };
  const secrets = new SeedSecrets(await storage?.reader.meta(SECRET_KEYS), input);
  secrets.take(seeds, input);
  const unfilled = resolveSettings({ ...resolved, credentials: input.credentials });
  if (endsLimits) unfilled.credentials = withoutMissing(unfilled.credentials, named, seeds, warn);
  const settings = withSecrets(unfilled, process.env);
  checkServerUrls(settings);
  for (const pattern of stored.shared.input.exclude ?? []) {
    if (!settings.exclude.includes(pattern))
      warn(`${pattern} is no longer excluded: the config file does not list it.`);
  }
  settings.concurrency = Math.min(settings.concurrency, Math.floor(socketAllowance(threadCount(settings)) / 2));
  const http = httpOptions(settings);
  const pipeline = await offlinePipeline(settings, warn);
  return { given, shared: { ...shared, input }, changes, settings, seeds, secrets, http, pipeline };
}
