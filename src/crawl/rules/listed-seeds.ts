// A config file's list of seeds is the whole list: what is deleted there stops being a seed.
import { existsSync } from 'node:fs';
import { flatten, type SeedSource } from '../../config/layers.js';
import { takeQuerySecrets } from '../../config/seeds/secrets.js';
import type { Seed } from '../../model/seed.js';
import { dropSeeds } from '../../storage/store/seeds.js';
import { type CrawlPlan, seedsOf } from '../plan.js';
import type { RunParts } from '../setup.js';

/** The name in `meta` of the normalised seeds that each config file had when it was last used. */
const LISTED = 'listed-seeds';
const NAMED_IN_WARNINGS = 10;

type Listings = Record<string, string[]>;

/** Normalised, and without secrets. */
function storedForms({ pipeline }: CrawlPlan, seeds: readonly Seed[]): string[] {
  return seeds.map(({ url }) => pipeline.urlFilter.check(url, 'page', true).url);
}

/** Flags may have taken the place of the file's seeds in this command. */
function seedsIn(source: SeedSource, plan: CrawlPlan): Seed[] {
  const { seeds, seedFile } = flatten(plan.given);
  if (source.seeds === seeds && source.seedFile === seedFile) return plan.seeds;
  const listed = seedsOf(source);
  takeQuerySecrets(listed, {});
  return listed;
}

async function followFile({ storage, plan, warn }: RunParts, file: string, source: SeedSource): Promise<void> {
  const { [file]: before = [], ...others } = (await storage.reader.meta<Listings>(LISTED)) ?? {};
  const now = storedForms(plan, seedsIn(source, plan));
  if (before.length === now.length && before.every((url, i) => url === now[i])) return;
  // A file that has been moved or deleted must not keep its seeds alive for ever.
  const elsewhere = Object.entries(others).flatMap(([path, urls]) => (existsSync(path) ? urls : []));
  const kept = new Set([...now, ...elsewhere, ...storedForms(plan, plan.seeds)]);
  const deleted = before.filter((url) => !kept.has(url));
  const dropped = await storage.database.write(async (statements) => {
    await statements.insert('meta', [{ name: LISTED, value: JSON.stringify({ ...others, [file]: now }) }], 'name');
    return deleted.length > 0 ? dropSeeds(statements, deleted) : [];
  });
  if (dropped.length === 0) return;
  const more = dropped.length > NAMED_IN_WARNINGS ? ` and ${dropped.length - NAMED_IN_WARNINGS} more` : '';
  const names = dropped.slice(0, NAMED_IN_WARNINGS).join(', ') + more;
  warn(`No longer among the seeds of ${file}: ${names}. Stored pages stay; "dragline remove" takes them out.`);
}

/** Call it after the command's own seeds are stored, so that a redirect target which they share stays a seed. */
export async function dropUnlistedSeeds(parts: RunParts): Promise<void> {
  for (const { file, settings } of parts.plan.given) if (file !== undefined) await followFile(parts, file, settings);
}
