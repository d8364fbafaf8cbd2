// Checks all that the user gave, before anything is written or fetched.
import { mergeSettings, resolveSettings } from '../config/resolve.js';
import type { Settings, SettingsInput } from '../config/schema.js';
import { userInfoOf, withoutUserInfo, withSecrets } from '../config/secrets.js';
import { readSeedList } from '../config/seed-list.js';
import { takeQuerySecrets } from '../config/seed-secrets.js';
import type { HttpClientOptions } from '../http/client.js';
import type { Seed } from '../model/seed.js';
import { checkServerUrls } from '../sinks/server.js';
import { parseSeedUrl } from '../url/seed-url.js';
import type { Pipeline } from '../worker/pipeline.js';
import { socketAllowance } from './descriptors.js';
import { offlinePipeline } from './pipeline.js';
import { httpOptions, threadCount } from './threads.js';

export interface CrawlPlan {
  /** What the user set, for the store. */
  input: SettingsInput;
  /** With secrets filled in, and without seeds. */
  settings: Settings;
  seeds: Seed[];
  http: HttpClientOptions;
  /** For judging URLs on this thread. */
  pipeline: Pipeline;
  /** It only takes part in a cluster's run, and never starts one. */
  isJoining?: true;
}

export function namesSeeds({ seeds, seedFile }: SettingsInput): boolean {
  return Boolean(seeds?.length || seedFile);
}

export function seedsOf({ seeds, seedFile }: Pick<Settings, 'seeds' | 'seedFile'>): Seed[] {
  const listed = seeds.map((seed) => (typeof seed === 'string' ? { url: seed } : seed));
  const parsed = listed.map((seed) => ({ ...seed, url: parseSeedUrl(seed.url) }));
  return seedFile === undefined ? parsed : parsed.concat(readSeedList(seedFile));
}

/** A seed such as https://name:password@host/ gives that origin's credentials. */
function takeCredentials(seeds: Seed[]): NonNullable<SettingsInput['credentials']> {
  const byOrigin = new Map<string, { username: string; password: string }>();
  for (const seed of seeds) {
    const url = seed.url.includes('@') ? new URL(seed.url) : null;
    if (!url?.username) continue;
    byOrigin.set(url.origin, userInfoOf(url));
    seed.url = withoutUserInfo(url);
  }
  return [...byOrigin].map(([origin, userInfo]) => ({ origin, ...userInfo }));
}

/** Settings that name seeds replace the stored ones, and a search server would go stale unnoticed. */
export function warnOfDroppedServers(
  stored: SettingsInput | undefined,
  settings: Settings,
  warn: (message: string) => void,
): void {
  for (const name of ['solr', 'opensearch'] as const) {
    if (!stored?.[name] || settings[name]) continue;
    const remedy = `To keep it up to date, add --${name} or the setting "${name}".`;
    warn(`The last run sent its pages to a search server, and this one does not. ${remedy}`);
  }
}

/** Settings that name seeds stand alone. Others go on top of `stored`, as a crawl is then resumed. */
export async function planCrawl(
  given: SettingsInput,
  stored: SettingsInput | undefined,
  warn: (message: string) => void,
): Promise<CrawlPlan> {
  const merged = mergeSettings(namesSeeds(given) ? undefined : stored, given);
  const seeds = seedsOf(resolveSettings(merged));
  const { seeds: _, seedFile: __, ...input } = merged;
  const fromSeeds = takeCredentials(seeds);
  if (fromSeeds.length > 0) input.credentials = [...(input.credentials ?? []), ...fromSeeds];
  takeQuerySecrets(seeds, input);
  const settings = withSecrets(resolveSettings(input), process.env);
  checkServerUrls(settings);
  if (namesSeeds(given)) warnOfDroppedServers(stored, settings, warn);
  settings.concurrency = Math.min(settings.concurrency, Math.floor(socketAllowance(threadCount(settings)) / 2));
  const http = httpOptions(settings);
  return { input, settings, seeds, http, pipeline: await offlinePipeline(settings, [], warn) };
}
