// Adds a command's seeds, and drops those that have been deleted from a config file.
import { existsSync } from 'node:fs';
import { flatten, type Given } from '../../config/layers.js';
import { SECRET_KEYS, type SeedSecrets } from '../../config/seeds/secrets.js';
import type { Discovery } from '../../model/batch.js';
import type { Notes } from '../../model/records.js';
import type { Seed } from '../../model/seed.js';
import { REMOVED, Removals } from '../../storage/policy/removal.js';
import { readRemovals } from '../../storage/publishing/removals.js';
import { removeSecretUrls } from '../../storage/publishing/secret-urls.js';
import { writeMetas } from '../../storage/store/meta.js';
import { dropSeeds } from '../../storage/store/seeds.js';
import { seedsOf } from '../plan.js';
import { openWriter, type RuleParts } from './parts.js';

const SEEDS_PER_COMMIT = 10_000;
/** In `meta`: the normalised seeds that each config file had when it was last used. */
const LISTED = 'listed-seeds';
const NAMED_IN_WARNINGS = 10;

function discoveryOf({ url: written, score, ...rest }: Seed, { urlFilter, settings }: RuleParts): Discovery {
  const { url, fingerprint, skip } = urlFilter.check(written, 'page', true);
  const notes: Notes = { ...rest, ...(url !== written && { written }) };
  const share = score ?? settings.scoring.seedScore;
  const discovery: Discovery = { url, fingerprint, kind: 'page', depth: 0, referrerId: null, via: 'seed', skip, share };
  if (Object.keys(notes).length > 0) discovery.notes = notes;
  return skip ? discovery : { ...discovery, seed: true };
}

export async function addSeeds(parts: RuleParts, seeds: readonly Seed[]): Promise<void> {
  const { storage, store, warn } = parts;
  const commit = openWriter(store);
  for (let start = 0; start < seeds.length; start += SEEDS_PER_COMMIT) {
    const discoveries = seeds.slice(start, start + SEEDS_PER_COMMIT).map((seed) => discoveryOf(seed, parts));
    await commit({ discoveries });
    for (const { url, skip } of discoveries)
      if (skip) warn(`The seed ${url} is skipped: ${skip.detail ?? skip.reason}.`);
  }
  const removals = new Removals(seeds.length > 0 ? await readRemovals(storage.database) : []);
  for (const { url } of seeds) if (removals.has(url)) warn(`The seed ${url} is skipped: it was ${REMOVED.detail}.`);
}

/** A secret that a seed gives for the first time may be stored already: by format 1, or as part of a link. */
export async function recordSecrets(
  { storage: { database }, settings, warn }: RuleParts,
  secrets: SeedSecrets,
): Promise<void> {
  if (secrets.fresh.origins.size === 0) return;
  const policy = { order: settings.order, schedule: settings.schedule, rounds: false };
  if (await removeSecretUrls(database, (url) => secrets.showsFresh(url), policy))
    warn('Stored URLs that showed a secret of these seeds are removed. After this run, "dragline compact" erases it.');
  // Last, so that after a kill the secrets are still fresh.
  await database.write((statements) => writeMetas(statements, { [SECRET_KEYS]: secrets.known }));
  secrets.fresh.origins.clear();
}

/** Call it after `added`, the command's own seeds, are stored, so that a redirect target which they share stays a seed. */
export async function dropUnlistedSeeds(
  parts: RuleParts,
  given: Given,
  added: readonly Seed[],
  secrets: SeedSecrets,
): Promise<void> {
  const { storage, urlFilter, warn } = parts;
  const normalised = (seeds: readonly Seed[]): string[] =>
    seeds.map(({ url }) => urlFilter.check(secrets.hide(url), 'page', true).url);
  const named = flatten(given);
  for (const { file, settings } of given) {
    if (file === undefined) continue;
    const { [file]: before = [], ...others } = (await storage.reader.meta<Record<string, string[]>>(LISTED)) ?? {};
    // Flags may have taken the place of the file's seeds in this command.
    const isAdded = settings.seeds === named.seeds && settings.seedFile === named.seedFile;
    const now = normalised(isAdded ? added : seedsOf(settings));
    if (before.length === now.length && before.every((url, i) => url === now[i])) continue;
    // A file that has been moved or deleted must not keep its seeds alive for ever.
    const elsewhere = Object.entries(others).flatMap(([path, urls]) => (existsSync(path) ? urls : []));
    const kept = new Set([...now, ...elsewhere, ...normalised(added)]);
    const deleted = before.filter((url) => !kept.has(url));
    const dropped = await storage.database.write(async (statements) => {
      await writeMetas(statements, { [LISTED]: { ...others, [file]: now } });
      return deleted.length > 0 ? dropSeeds(statements, deleted) : [];
    });
    if (dropped.length === 0) continue;
    const more = dropped.length > NAMED_IN_WARNINGS ? ` and ${dropped.length - NAMED_IN_WARNINGS} more` : '';
    const names = dropped.slice(0, NAMED_IN_WARNINGS).join(', ') + more;
    warn(`No longer among the seeds of ${file}: ${names}. Stored pages stay; "dragline remove" takes them out.`);
  }
}
