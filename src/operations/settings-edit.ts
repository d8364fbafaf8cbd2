// Shows and clears a crawl's stored settings.

import { withoutShared } from '../config/layers.js';
import { keysAt, resolveSettings } from '../config/resolve.js';
import type { SettingsInput } from '../config/schema.js';
import { withoutSecrets } from '../config/secrets.js';
import { clearValues, membershipOf } from '../config/seeds/groups.js';
import { valueAt } from '../config/setting-paths.js';
import { isSiteKey, type SiteInput } from '../config/site-settings.js';
import { closestName } from '../config/suggest.js';
import { offlinePipeline } from '../crawl/pipeline/create.js';
import { seedsOf } from '../crawl/plan.js';
import { storeSettings } from '../crawl/rules/seed-settings.js';
import { UsageError } from '../model/errors.js';
import { type Storage, withLock } from '../storage/storage.js';
import { readNamedSeeds } from '../storage/store/seeds.js';
import { readStored, type StoredSettings } from '../storage/stored-settings.js';

export interface SeedSettings {
  /** The first few. */
  seeds: string[];
  seedCount: number;
  settings: SiteInput;
  /** The file that gave a setting, if one did. */
  files: Record<string, string>;
}

/** What a crawl has stored. Defaults are left out, and secrets are references to environment variables. */
export interface SettingsView {
  settings: SettingsInput;
  /** The file that gave a setting, if one did. */
  files: Record<string, string>;
  /** The seeds that have the same settings of their own. */
  seeds: SeedSettings[];
  /** For URLs outside the scope of every seed. */
  elsewhere: SiteInput;
}

const LISTED_SEEDS = 20;

export async function viewSettings({ database }: Storage): Promise<SettingsView> {
  const { shared, grouping } = await readStored(database, { withLists: true });
  const settings = withoutSecrets(shared.input);
  // Nothing tells which of a plugin's options are secrets.
  for (const plugin of settings.plugins ?? []) if (plugin.options !== undefined) plugin.options = '(not shown)';
  const given = Object.entries(shared.files).flatMap(([file, paths]) => paths.map((path) => [path.join('.'), file]));
  const groups = grouping.groups.map((group): SeedSettings => ({ seeds: [], seedCount: 0, ...group }));
  const numberOf = membershipOf(grouping.lists);
  for (const [url, named] of await readNamedSeeds(database)) {
    const group = url === named && groups[numberOf(url)];
    if (group && group.seedCount++ < LISTED_SEEDS) group.seeds.push(url);
  }
  const seeds = groups.filter(({ seedCount }) => seedCount > 0);
  return { settings, files: Object.fromEntries(given), seeds, elsewhere: grouping.elsewhere.settings };
}

const ITEM = /^(.*)\[(\d+)\]$/;

function expand(name: string, { shared }: StoredSettings): string[] {
  if (name === 'fast') return ['delay', 'hostConcurrency'];
  if (name === 'all') return [...keysAt([]).filter(isSiteKey), ...Object.keys(shared.input)];
  if (name === 'seeds' || name === 'seedFile')
    throw new UsageError('seeds are not settings, so they cannot be cleared.');
  const path = name.replace(ITEM, '$1').split('.');
  const value = valueAt(shared.input, path);
  const item = ITEM.exec(name)?.[2];
  if (item !== undefined && !(Array.isArray(value) && Number(item) < value.length))
    throw new UsageError(`the crawl has no ${name} stored. "dragline settings" lists what it has.`);
  const wrong = value === undefined ? path.findIndex((key, i) => !keysAt(path.slice(0, i)).includes(key)) : -1;
  if (wrong < 0) return [name];
  const closest = closestName(path[wrong] ?? '', keysAt(path.slice(0, wrong)));
  throw new UsageError(`unknown setting "${name}".${closest ? ` Did you mean "${closest}"?` : ''}`);
}

function withoutItems(input: SettingsInput, names: readonly string[]): SettingsInput {
  const copy = structuredClone(input);
  const items = names.map((name) => ITEM.exec(name)).filter((match) => match !== null);
  // From the end, so that each number means what the listing showed.
  for (const [, list = '', item] of items.sort((a, b) => Number(b[2]) - Number(a[2])))
    (valueAt(copy, list.split('.')) as unknown[]).splice(Number(item), 1);
  return copy;
}

/** The named seeds that these stand for. */
async function storedForms(storage: Storage, { shared }: StoredSettings, seeds: readonly string[]): Promise<string[]> {
  const known = await readNamedSeeds(storage.database);
  const { urlFilter, hooks } = await offlinePipeline(
    resolveSettings({ ...shared.input, credentials: [] }),
    () => undefined,
  );
  try {
    return seedsOf({ seeds: [...seeds] }).map(({ url: written }) => {
      const { url } = urlFilter.check(written, 'page', true);
      const named = known.get(url);
      if (named === undefined) throw new UsageError(`${url} is not a seed of this crawl.`);
      return named;
    });
  } finally {
    await hooks.close();
  }
}

/** Returns settings to their defaults: for these seeds, or for the whole crawl. It takes the crawl's lock. */
export async function clearSettings(
  storage: Storage,
  asked: readonly string[],
  seeds: readonly string[] = [],
): Promise<void> {
  return withLock(storage, async () => {
    const stored = await readStored(storage.database);
    const names = [...new Set(asked.flatMap((name) => expand(name, stored)))];
    const wide = seeds.length > 0 && asked.find((name) => name !== 'all' && name !== 'fast' && !isSiteKey(name));
    if (wide) throw new UsageError(`${wide} is a setting of the whole crawl, so it cannot be cleared for one seed.`);
    const cleared = seeds.length > 0 ? [] : names;
    const input = withoutItems(stored.shared.input, cleared);
    const paths = cleared.flatMap((name) => {
      const path = name.replace(ITEM, '$1').split('.');
      return ITEM.test(name) && (valueAt(input, path) as unknown[]).length > 0 ? [] : [path];
    });
    const shared = withoutShared({ ...stored.shared, input }, paths);
    resolveSettings(shared.input);
    const whose = seeds.length > 0 ? { seeds: await storedForms(storage, stored, seeds) } : 'all';
    const changes = [{ seeds: whose, change: clearValues(names) }] as const;
    await storeSettings(storage, { shared, changes, seeds: [], normalise: (url) => url });
  });
}
