// What has to happen under the lock before the first request of a run.

import { hostNameOf } from '../formats/url/fingerprint.js';
import { DraglineError, UsageError } from '../model/errors.js';
import type { Seed } from '../model/seed.js';
import type { Resolve } from '../net/dns/resolver.js';
import { COPY_MARK } from '../storage/copy-crawl.js';
import { REMOVED, Removals } from '../storage/policy/removal.js';
import { readRemovals } from '../storage/publishing/removals.js';
import type { Storage } from '../storage/storage.js';
import type { CrawlStore } from '../storage/store/crawl-store.js';
import { writeMeta } from '../storage/store/reader.js';
import { reviewSeeds } from '../storage/store/seeds.js';
import { readStored, siteRulesDigest } from '../storage/stored-settings.js';
import { type Guard, guardForSeeds } from './coordinator/router.js';
import type { CrawlPlan } from './plan.js';
import { addSeeds } from './rules/admission.js';
import { type RuleDigests, ruleDigests, rulesDiffer } from './rules/apply-rules.js';
import { dropUnlistedSeeds } from './rules/listed-seeds.js';
import { markJudged, rejudge } from './rules/rejudging.js';
import { skipMarkedLinks } from './rules/stored-marks.js';

export interface RunParts {
  storage: Storage;
  store: CrawlStore;
  plan: CrawlPlan;
  warn(message: string): void;
}

export async function requireWork({ database, reader }: Storage, plan: CrawlPlan): Promise<void> {
  if (await reader.meta(COPY_MARK))
    throw new DraglineError('This crawl has been moved here only in part. Run the same "dragline import" again.');
  const [known] = await database.all('SELECT id FROM url LIMIT 1');
  if (!known && plan.seeds.length === 0)
    throw new UsageError('there is nothing to crawl. Give a URL, or --seeds FILE.');
}

/** Adds seeds, and judges the known URLs again if the seeds or the rules have changed. */
export async function admit(parts: RunParts, seeds: readonly Seed[]): Promise<void> {
  const { storage, store, plan, warn } = parts;
  const { reader, database } = storage;
  const { settings, pipeline } = plan;
  const stored = await reader.meta<RuleDigests>('rules');
  const digests = ruleDigests(settings, siteRulesDigest(await readStored(database, { withLists: true })));
  const hasNewRules = stored !== undefined && rulesDiffer(stored, digests);
  const review = async (): Promise<void> => {
    for (const url of await database.write(reviewSeeds))
      warn(`No seed redirects to ${url} any more, so it is no seed.`);
  };
  // Marked first, so that a kill before the end of the pass cannot leave it undone.
  if (hasNewRules) await writeMeta(database, 'rules', { ...stored, filters: '' });
  if (stored) await review();
  for (const { url, skip } of await addSeeds(store, seeds, pipeline.urlFilter, settings)) {
    warn(`The seed ${url} is skipped: ${skip?.detail ?? skip?.reason}.`);
  }
  if (seeds === plan.seeds) await dropUnlistedSeeds(parts);
  const removals = new Removals(seeds.length > 0 ? await readRemovals(database) : []);
  for (const { url } of seeds) if (removals.has(url)) warn(`The seed ${url} is skipped: it was ${REMOVED.detail}.`);
  if (stored && stored.identity !== digests.identity) {
    warn('The rules that normalise URLs have changed, so known pages may be fetched again under new URLs.');
  }
  if (stored) {
    // A seed that has come back brings its redirect targets along.
    if (seeds.length > 0) await review();
    await rejudge(parts, hasNewRules ? 'all' : 'by seeds');
  } else await markJudged(parts, (await reader.counters())['seeds:positions'] ?? 0);
  await skipMarkedLinks(parts);
  if (hasNewRules || stored?.identity !== digests.identity) await writeMeta(database, 'rules', digests);
}

/** The verdict on the user's seeds is stored, so that a name which later points inwards opens nothing. */
export async function guardOf({ storage }: RunParts, resolve: Resolve): Promise<Guard> {
  const { reader, database } = storage;
  const stored = await reader.meta<Guard & { seedHosts: number }>('guard');
  // Where a seed redirects is the server's choice, so it opens nothing.
  const named = await database.all<{ url: string }>('SELECT url FROM seed WHERE named = 1');
  const hosts = [...new Set(named.map(({ url }) => hostNameOf(url)))];
  if (stored?.seedHosts === hosts.length) return stored;
  const guard = await guardForSeeds(hosts, resolve);
  if (guard) await writeMeta(database, 'guard', { ...guard, seedHosts: hosts.length });
  return guard ?? { classes: [], hosts: [] };
}
